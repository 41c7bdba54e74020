// The uses of programs that the tables know better than the program's name alone tells.
import { resolve } from "node:path";
import { realPath } from "../../../../lib/base/paths.ts";
import { oneOf } from "../../../../lib/base/shell/options.ts";
import { pathReason } from "../paths.ts";
import type { Use, Where } from "../types.ts";
import { useOf } from "./by-program.ts";
import { running } from "./project.ts";
import { REMOVERS } from "./tool-rows.ts";

const MAX_WORDS = 2000;
const removers = oneOf(REMOVERS);

/** A tool that works in a folder where it may write does not replace the scripts that later commands read there. */
function isWorkingFolder(path: string, rule: string, { folder, context }: Where): boolean {
  return (
    rule.startsWith("project-") && resolve(folder, path) === folder && !pathReason(realPath(folder), "write", context)
  );
}

/** Asked about each command that does more than read, before the floor. No answer leaves it to the floor. */
export async function provenUse(words: string[], where: Where): Promise<Use | undefined> {
  if (!where.trusted || words.length > MAX_WORDS) return undefined;
  // A file that is about to change is still read, so that what it holds now can meet a floor rule.
  let stale = false;
  const changed = (path: string): boolean => {
    stale ||= where.changed(path);
    return false;
  };
  const found = await useOf(words, { ...where, changed });
  if (!found || found.kind === "floor") return found;
  const use = { ...found, writes: found.writes?.filter((path) => !isWorkingFolder(path, found.rule, where)) };
  if (use.kind !== "scripts") return where.fed || stale ? undefined : use;
  // Only a project's own script may clean up: `npx rimraf dist` is a removal like any other.
  const typed = where.depth === 0 && words.slice(1).some((word) => removers.test(word));
  if (typed && use.scripts.some(({ command }) => removers.test(command.replace(/^(env( \S+=\S*)*|shx) /, ""))))
    return { kind: "floor", reason: "destructive", rule: "delete" };
  return where.fed || stale ? { ...use, ...running(use.scripts, true) } : use;
}
