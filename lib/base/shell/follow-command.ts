// Lists one simple command, and follows it into what it runs: through wrappers, `find`, `eval` and other shells.
import { homedir } from "node:os";
import { basename } from "node:path";
import { type Arg, programName } from "./expand.ts";
import { type Folders, foldersAfterCd, type Outcome, unchangedFolders } from "./folders.ts";
import type { SimpleCommand, Walk } from "./walk-result.ts";
import { scriptOf, splitFind, unwrap } from "./wrappers.ts";

/** How deep syntax, and wrappers around a command, may be nested. */
export const MAX_DEPTH = 200;

export interface ScriptWalker {
  readonly walk: Walk;
  /** Marks the walk as not complete. */
  giveUp(): Outcome;
  /** Walks a script that a command is given to run. */
  innerScript(source: string, folders: Folders): Outcome;
}

type RunContext = Pick<SimpleCommand, "folders" | "wrappers" | "fed" | "input">;

export function followCommand(walker: ScriptWalker, args: Arg[], setting: RunContext, input?: Arg[]): Outcome {
  const { folders, wrappers, fed } = setting;
  const [name, ...rest] = args;
  if (!name || wrappers.length > MAX_DEPTH) return walker.giveUp();
  if (!name.known || name.glob) walker.giveUp();
  const program = basename(name.text);
  const wrapped = unwrap(program, rest);
  if (typeof wrapped !== "object" || wrapped.wrapping.listed || programName(name.text) !== program) {
    walker.walk.commands.push({ words: args.map((arg) => arg.text), args, cwd: folders[0], ...setting });
  }
  if (wrapped === "unreadable") walker.giveUp();
  else if (wrapped) {
    const { wrapping, inner } = wrapped;
    if (rest.slice(0, -inner.length).some((arg) => arg.glob || arg.output)) walker.giveUp();
    const chdir = wrapping.options.get("-C") ?? wrapping.options.get("--chdir");
    const outcome = followCommand(
      walker,
      markPlaceholders(inner, wrapping.options.get("-I")),
      {
        // Unlike the shell's `cd`, this one follows links before it takes `..`.
        folders: chdir === undefined ? folders : foldersAfterCd(folders, { text: chdir, known: !chdir.includes("..") }),
        wrappers: [...wrappers, wrapping],
        fed: fed || program === "xargs",
      },
      input,
    );
    if (/^(command|builtin)$/.test(name.text)) return outcome;
  } else if (program === "find") {
    for (const { inner, elsewhere } of splitFind(rest).runs) {
      followCommand(walker, markPlaceholders(inner, "{}"), {
        folders: elsewhere ? [undefined] : folders,
        wrappers,
        fed: true,
      });
    }
  } else if (/^(cd|pushd|popd)$/.test(name.text)) {
    const operands = rest.filter((arg) => arg.text !== "--" && arg.text !== "-L");
    const target = operands[0] ?? (program === "cd" ? { text: homedir(), known: true } : undefined);
    const searched = process.env.CDPATH && !/^\.{0,2}(\/|$)/.test(target?.text ?? "");
    return { ok: foldersAfterCd(folders, searched ? undefined : target), failed: folders };
  } else {
    const script = scriptOf(program, rest, input);
    if (script?.some((arg) => !arg.known)) walker.giveUp();
    const outcome = script && walker.innerScript(script.map((arg) => arg.text).join(" "), folders);
    if (outcome && program === "eval") return outcome;
  }
  return unchangedFolders(folders);
}

function markPlaceholders(args: Arg[], placeholder: string | undefined): Arg[] {
  return placeholder
    ? args.map((arg) => (arg.text.includes(placeholder) ? { ...arg, known: false, output: undefined } : arg))
    : args;
}
