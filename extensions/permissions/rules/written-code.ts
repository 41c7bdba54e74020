// Scripts that the agent wrote and then runs. Their text can meet a floor rule, and never proves them safe.
import { readFileSync } from "node:fs";
import { realPath, tryLstat } from "../../../lib/base/paths.ts";
import { programName } from "../../../lib/base/shell/expand.ts";
import { joinUnresolved } from "../../../lib/base/shell/overwrites.ts";
import { inRoots } from "./paths.ts";
import type { Use, Where } from "./types.ts";
import { REACHES_OUT } from "./uses/files.ts";
import { MAX_BYTES, running } from "./uses/project.ts";

const SHELL = /^(ba|z|da)?sh$/;
const INTERPRETER = /^(python[\d.]*|node|tsx|bun|ruby|php|perl)$/;
/** The removal of a whole folder that is named in the code and is not a temporary one. */
const REMOVES_TREE = /\b(rmtree|rmSync|rm_rf?|remove_tree)[( ]\s*["'](?!\/tmp\/)|["']rm["', ]+-[a-z]*r/;

/** `pending` holds what here-documents of this line put in files, by real path. */
export function writtenCodeUse(
  [name = "", ...words]: string[],
  where: Where,
  pending: Map<string, string>,
): Use | undefined {
  const program = programName(name);
  const isGiven = SHELL.test(program) || INTERPRETER.test(program);
  const file = isGiven ? words.find((word) => !word.startsWith("-")) : /\/|\.py$/.test(program) && name;
  if (!file) return undefined;
  const path = realPath(joinUnresolved(where.folder, file));
  const entry = tryLstat(path);
  const isOwn = entry?.isFile() && entry.size <= MAX_BYTES && where.context.history?.wrote(path);
  const text = pending.get(path) ?? (isOwn ? readFileSync(path, "utf8") : undefined);
  if (!text) return undefined;
  if (isGiven ? SHELL.test(program) : !/^#!(?!.*sh\b)/.test(text) && !file.endsWith(".py")) {
    // A script on disk in the project has been judged by its body already.
    return pending.has(path) || !inRoots(path, where.context)
      ? running([{ command: text, cwd: where.folder }], true)
      : undefined;
  }
  if (REMOVES_TREE.test(text)) return { kind: "floor", reason: "destructive", rule: "written-code" };
  return REACHES_OUT.test(text) ? { kind: "floor", reason: "network", rule: "written-code" } : undefined;
}
