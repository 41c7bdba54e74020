// What the plain file commands do to each path that they name.
import { programName } from "./expand.ts";
import { gitCall } from "./git.ts";
import { sedCall } from "./sed.ts";

/** `edit` changes a file that exists, `replace` writes it anew, and `add` makes it or adds to its end. */
export type FileStep =
  | { does: "folder" | "add" | "replace" | "edit" | "remove"; path: string }
  /** `path` is the new name, or the folder that gets the source. With `keeps` an existing file is left alone. */
  | { does: "copy" | "move"; path: string; source: string; keeps: boolean };

interface FileCommand {
  /** With any other option the command is not understood. */
  flags: RegExp;
  steps(operands: string[], flags: string): FileStep[];
}

const each = (does: "folder" | "add" | "replace" | "edit" | "remove", paths: string[]): FileStep[] =>
  paths.map((path) => ({ does, path }));

const transfer =
  (does: "copy" | "move"): FileCommand["steps"] =>
  (operands, flags) =>
    operands
      .slice(0, -1)
      .map((source) => ({ does, source, path: operands.at(-1) ?? "", keeps: /^(?!.*f).*(^| )-\w*n/.test(flags) }));

const FILE_COMMANDS = new Map<string, FileCommand>(
  Object.entries({
    mkdir: { flags: /^(-[pv]+|--parents|--verbose)$/, steps: (paths) => each("folder", paths) },
    touch: { flags: /^-[acm]+$/, steps: (paths) => each("add", paths) },
    tee: { flags: /^(-a|--append)$/, steps: (paths, flags) => each(flags ? "add" : "replace", paths) },
    cp: { flags: /^(-[rRapfvn]+|--recursive|--verbose)$/, steps: transfer("copy") },
    mv: { flags: /^(-[fvn]+|--verbose)$/, steps: transfer("move") },
    rm: { flags: /^(-[rRfvd]+|--recursive|--force|--verbose)$/, steps: (paths) => each("remove", paths) },
    rmdir: { flags: /^-v$/, steps: (paths) => each("remove", paths) },
  } satisfies Record<string, FileCommand>),
);

/** Undefined for another program, or a form that is not understood. What a sed script itself does is not included. */
export function fileStepsOf([name = "", ...words]: string[]): FileStep[] | undefined {
  const program = programName(name);
  if (program === "sed") {
    const { files = [], suffix } = sedCall(words) ?? {};
    if (suffix === undefined || files.length === 0) return undefined;
    const backups = suffix
      ? files.map((source): FileStep => ({ does: "copy", source, path: source + suffix, keeps: false }))
      : [];
    return [...backups, ...each("edit", files)];
  }
  const command = FILE_COMMANDS.get(program);
  if (!command) return undefined;
  const first = words.findIndex((word) => !command.flags.test(word));
  const ended = words[first] === "--";
  const operands = first < 0 ? [] : words.slice(first + (ended ? 1 : 0));
  // After an operand, GNU's programs read an option where BSD's read a file.
  if (operands.some((word) => !word || word === "-" || (!ended && word.startsWith("-")))) return undefined;
  const steps = command.steps(operands, words.slice(0, first).join(" "));
  return steps.length > 0 ? steps : undefined;
}

const MOVERS = /^(mv|cp|ln|install|rename|rsync|g?tar|bsdtar|unzip|patch)$/;
const GIT_MOVERS = /^(mv|switch|checkout|stash|merge|rebase|pull|reset|restore|cherry-pick|revert|apply|am)$/;

/** Whether a command that does more than read may put other files, or links, under names that a later one uses. */
export function rearranges([name = "", ...words]: string[]): boolean {
  if (programName(name) !== "git") return MOVERS.test(programName(name));
  const call = gitCall(words);
  return GIT_MOVERS.test(call.verb) && !(call.words.length === 2 && /^(-[bc]|--staged)$/.test(call.words[0] ?? ""));
}
