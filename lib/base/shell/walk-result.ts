// What a walk through a bash script finds.
import type { Arg } from "./expand.ts";
import type { Folders } from "./folders.ts";
import type { Wrapping } from "./wrappers.ts";

export interface SimpleCommand {
  /** Program and arguments, without quotes, leading assignments or wrappers. Never empty. */
  words: string[];
  /** The same words, with what is known of each. */
  args: Arg[];
  cwd: string | undefined;
  folders: Folders;
  /** What it runs under, outermost first. */
  wrappers: Wrapping[];
  /** `xargs` or `find` hands it more operands. */
  fed: boolean;
  /** The text of its here-document or here-string, if the words in it are taken as they stand. */
  input?: string;
}

/** Syntax whose effect the commands alone do not tell. */
export type Construct =
  | "background"
  | "substitution"
  | "here_document"
  | "variable"
  | "function"
  | "arithmetic"
  | "loop"
  /** Only from `resolvedCommandsOf`: a loop over the files that match now, and one whose rounds are not known. */
  | "glob_loop"
  | "open_loop";

export interface Walk {
  /** `sudo`, `find`, `eval` and `bash -c` are listed, and so is what they run. */
  commands: SimpleCommand[];
  /** False on a parse error, past a limit, or when a command's name cannot be known. */
  complete: boolean;
  /** `before` is the place in `commands` of the first command that starts after it. With `empties` nothing is written. */
  redirects: { target: Arg; writes: boolean; truncates: boolean; folders: Folders; before: number; empties?: true }[];
  /** Variables that the shell itself sets. */
  assigned: string[];
  constructs: Set<Construct>;
  /** Only from `resolvedCommandsOf`: those of `assigned` that a program or bash itself may act on, as `A=value` where known. */
  exported: string[];
  /** Only from `resolvedCommandsOf`: the variables of the environment whose value is used, other than in a test. */
  inherited: string[];
}
