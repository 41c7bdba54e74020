// A call as the gate sees it: who makes it, and what it will do.
import type { SessionEntry } from "@earendil-works/pi-coding-agent";

export interface ShellCall {
  command: string;
  /** The absolute folder that it starts in. */
  cwd: string;
}

/** What a call changes besides the files that it names. */
export type Change =
  /** Any file of the project, from inside pi. */
  | "project"
  /** Lanes, with their worktrees and branches. What a lane does comes through the gate by itself. */
  | "lanes"
  /** Dev servers that this package started. */
  | "servers"
  /** Any process of the user's. */
  | "processes"
  /** The issue tracker. */
  | "tracker"
  /** Some other service, such as CI or a web app. */
  | "service"
  | "unknown";

/** What a lane has done to one file. */
export interface FileChange {
  /** From the project's root. */
  path: string;
  /** Such as `new` or `+2 -1`. */
  facts: string[];
  /** Missing for a file that is not compared. `facts` says why. */
  text?: { before: string; after: string };
}

/** What a tool declares about one call. Paths are absolute. `{}` says that it touches nothing. */
export interface Effects {
  /** What the call will do, as a sentence for a user who is asked. A plain command, read or write needs none. */
  says?: string;
  reads?: string[];
  /** It also reads whatever lies below those paths. */
  recursive?: boolean;
  writes?: string[];
  /** It changes some passages of the file, and does not replace it. */
  partial?: boolean;
  /** It takes recorded changes back for the user. That is no work of the agent's, to scope, review or record. */
  restores?: boolean;
  /** The parameter that holds its one path. The gate sets it to the path that was judged. */
  pathParameter?: string;
  runs?: ShellCall;
  /** The command outlives the conversation. */
  detached?: boolean;
  /** Its result holds what an earlier command printed. */
  showsOutput?: boolean;
  /** It reads which processes the user runs. */
  listsProcesses?: boolean;
  hosts?: string[];
  /** The caller chooses what is sent, or where to, so data can leave by it. */
  openWeb?: boolean;
  /** With `openWeb`: whether it is held to servers inside the strict sandbox. None: it never can be. */
  fenced?: boolean;
  changes?: Change;
  /** The finished changes of lanes that a yes accepts. They are read only when the user is asked. */
  accepts?(): Promise<FileChange[]>;
}

export interface LaneOrigin {
  /** Its run goes on while the user and the conversation work. */
  background?: boolean;
  label: string;
  /** The real path of the only folder that the lane may write in. None: it may change nothing. */
  writeRoot?: string;
  /** The files that it reads are a commit's, and need not be on disk. */
  offDisk?: boolean;
  /** The real path of the only folder that the lane may read. None: it may read any. */
  readRoot?: string;
  /** The tools by which it hands in its answer. */
  answerTools?: string[];
}

/** What the user must agree to before a call, whatever the rules say. */
export interface Question {
  heading: string;
  detail: string;
}

export interface Call {
  id: string;
  tool: string;
  input: Record<string, unknown>;
  cwd: string;
  lane?: LaneOrigin;
  /** For a model's call: the entries of its conversation or lane, up to now. */
  entries?(): SessionEntry[];
  /** The id of the call whose script made this one. */
  parent?: string;
  /** The feature whose code makes the call. None: a model does. */
  source?: string;
  /** The user spelt this call out in a command. That answers every question about it, and lifts no block. */
  typed?: boolean;
  /** The user agreed to it beforehand, in a dialog that listed it. That answers the permission mode, and no other rule. */
  agreed?: boolean;
  /** It is asked in one dialog with the rules' questions. */
  question?: Question;
  /** For a call of our own code: its effects, in place of those of the model's tool of that name. */
  effects?: Effects;
  /** A Codex lane has already made this change. It is judged afterwards, and has a path but no text. */
  done?: boolean;
  /** With `done`: the lane's calls did pass the gate, so only rules with `rechecks` are asked. */
  again?: boolean;
}

/** A call with its effects, worked out once for all rules. */
export interface Facts extends Call, Omit<Effects, "runs"> {
  /** Links are followed in these two. */
  reads: string[];
  writes: string[];
  /** The same paths before links are followed. */
  named: { reads: string[]; writes: string[] };
  /** The command that the call would run. */
  shell?: ShellCall;
  hosts: string[];
  /** It writes nothing, runs nothing and changes nothing. */
  harmless: boolean;
}
