/** Where a call is judged. */
export interface RuleContext {
  /** Real paths, both. */
  project: string;
  extraRoots: string[];
  /** The user's globs: absolute, from `~`, or at any depth. */
  protected: string[];
  vouched: boolean;
  /** Without it no file is the agent's own, and none can be brought back. */
  history?: FileHistory;
}

/** What the conversation knows of the files that exist now. Each takes a real path. */
export interface FileHistory {
  /** The agent made this file or folder, and nobody else has changed it since. */
  made(path: string): boolean;
  /** It holds what the agent last wrote there. */
  wrote(path: string): boolean;
  /** Replacing this file loses nothing. With `byCheckpoint`, a copy in the call's checkpoint counts. */
  canRestore(path: string, byCheckpoint: boolean): Promise<boolean>;
}

/** `unproven` is the reason of every command that meets no floor rule and is not shown to be safe. */
export type Reason =
  | "secrets"
  | "protected_path"
  | "outside_roots"
  | "privilege"
  | "destructive"
  | "network"
  | "hidden_command"
  | "persistence"
  | "untrusted_project_code"
  | "unproven";

/** `rule` is a fixed id: it never holds command text or a file name. */
export interface RuleMatch {
  reason: Reason;
  rule: string;
}

/** Where one command of a command line would run. */
export interface Where {
  /** Absolute. */
  folder: string;
  context: RuleContext;
  /** The project is vouched for, and the folder is inside a root. */
  trusted: boolean;
  /** `xargs` or `find` adds operands that the words do not show. */
  fed: boolean;
  /** All that the line runs before it only reads, so the project is still as it is now. */
  first: boolean;
  /** How many scripts deep the command stands: 0 on the command line, 1 in the body of a package script. */
  depth: number;
  /** Whether the command line may write this absolute path first, so that what it holds now proves nothing. */
  changed(path: string): boolean;
}

/**
 * What a table knows of one use of a program. `reads` and `writes` are judged as paths, from the command's folder.
 * The content of the files in `replaces` is lost.
 * `proven` runs, `model` goes to the model step in place of the program's floor, and `scripts` is as safe as its scripts
 * are.
 */
export type Use =
  | ({ kind: "floor" } & RuleMatch)
  | ({ rule: string; reads?: string[]; writes?: string[]; replaces?: string[] } & (
      | { kind: "proven" | "model" }
      | { kind: "scripts"; scripts: { command: string; cwd: string }[] }
    ));

/** Takes a command's words, the program's name first. */
export type UseFinder = (words: string[], where: Where) => Use | undefined | Promise<Use | undefined>;
