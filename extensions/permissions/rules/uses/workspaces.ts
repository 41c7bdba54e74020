// The packages of a JavaScript workspace.
import { globSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import picomatch from "picomatch";
import { isInside } from "../../../../lib/base/paths.ts";
import type { Where } from "../types.ts";
import { field, readData, textsOf, upwards } from "./project.ts";

/** The folders of the packages in the workspace around `folder`, without its root. */
export function workspacePackages(folder: string, where: Where): string[] {
  for (const root of upwards(folder, where)) {
    const listed = field(readData(join(root, "package.json"), where), "workspaces");
    const patterns = [
      ...textsOf(field(listed, "packages") ?? listed),
      ...["pnpm-workspace.yaml", "lerna.json"].flatMap((name) =>
        textsOf(field(readData(join(root, name), where), "packages")),
      ),
    ].filter((pattern) => !pattern.startsWith("!"));
    if (patterns.length === 0) continue;
    const exclude = (path: string): boolean => basename(path) === "node_modules";
    const found = globSync(
      patterns.map((pattern) => join(pattern, "package.json")),
      { cwd: root, exclude },
    );
    return [...new Set(found.map((path) => dirname(resolve(root, path))))].filter((at) => at !== root);
  }
  return [];
}

/** The packages that filters select, by name or by path. One that follows dependencies or changes may select any. */
export function selected(filters: string[], folder: string, where: Where): string[] {
  const all = workspacePackages(folder, where);
  if (filters.length === 0 || filters.some((filter) => !filter || /\.\.\.|[![{^]/.test(filter))) return all;
  return all.filter((at) => {
    const [name = ""] = textsOf(field(readData(join(at, "package.json"), where), "name"));
    return filters.some(
      (filter) =>
        picomatch.isMatch(name, filter, { bash: true }) ||
        picomatch.isMatch(name.replace(/^@.*\//, ""), filter) ||
        picomatch.isMatch(at, resolve(folder, filter)) ||
        isInside(resolve(folder, filter), at),
    );
  });
}
