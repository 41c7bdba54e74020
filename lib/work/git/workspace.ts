// The repositories that a folder stands for: the one around it, or those that it holds side by side.
import { existsSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { repoRoot } from "./repo.ts";

const DEPTH = 2;

/**
 * The work trees in and around a folder, the surrounding one first. Submodules are left out. Throws if there is no
 * repository.
 */
export async function repositoriesOf(folder: string): Promise<string[]> {
  const [around, inside] = await Promise.all([
    repoRoot(folder).catch((error: Error) => error),
    repositoriesBelow(folder, DEPTH),
  ]);
  if (typeof around === "string") return [around, ...inside.filter((root) => existsSync(join(root, ".git", "HEAD")))];
  if (inside.length === 0) throw around;
  return inside;
}

async function repositoriesBelow(folder: string, depth: number): Promise<string[]> {
  if (depth === 0) return [];
  // A folder that cannot be listed holds nothing that we could work in.
  const entries = await readdir(folder, { withFileTypes: true }).catch(() => []);
  const found = entries
    .filter((entry) => !entry.isFile() && !/^(\.|node_modules$|vendor$)/.test(entry.name))
    .map(({ name }) => join(folder, name))
    .map((path) => (existsSync(join(path, ".git")) ? [path] : repositoriesBelow(path, depth - 1)));
  return (await Promise.all(found)).flat().sort();
}
