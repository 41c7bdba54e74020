// The record of what the agent's calls changed on disk. Paths are absolute byte strings, with no link in their folders.
//
//   watch.ts        `watchCall`: what changed round one call. It works whether or not the undo feature is on.
//   record.ts       `recordCall`: the undo feature's use of that, which adds to the run's checkpoint.
//   checkpoints.ts  `checkpointsOf`, `markUndone`, `markRedone`, `noteOwnChanges`.
//   authorship.ts   Which files and contents are the agent's.
//   commit-note.ts  The note on a commit that takes the user's own work.
//   contents.ts     `readContent`, `contentPath`, `addContent`, and `holdFile` for what a path holds now.
//
// Every state but `Unheld` is also a `Found` of lib/work/files/state.ts. For the writer, a file's `source` is
// `contentPath(sha256)`.
import type { ByteString } from "../../base/byte-string.ts";

/** `mode` is the permission bits. The content is in our store, until it expires. */
export type HeldFile = { kind: "file"; mode: number; sha256: string };

export type WhyUnheld =
  /** git ignores it, or it is a folder of dependencies or caches. */
  | "ignored"
  | "too-large"
  /** More was to be copied at once than the bound allows. */
  | "too-many"
  | "unreadable"
  /** A pipe, socket or device. */
  | "special"
  /** A `.git` folder. */
  | "repository"
  /** It is older than the run and came from a place that is not watched, so this may be the only copy. */
  | "moved-in"
  /** git had the content, and the call removed it from git. */
  | "gone-from-git"
  /** Our store could not be written, as when the disk is full. */
  | "not-stored";

/** Something is there, and we have no copy. With `folder`, it stands for a whole folder that we do not look into. */
export type Unheld = { kind: "unheld"; why: WhyUnheld; folder?: true };

export type State =
  { kind: "absent" } | { kind: "folder"; mode: number } | { kind: "link"; target: ByteString } | HeldFile | Unheld;

/** A folder that was made or removed is a change, and so is each thing in it. A move is two changes. */
export interface PathChange {
  path: ByteString;
  before: State;
  after: State;
  /** A command changed it and git ignores it. Its states are held only if a watch asked for that. */
  ignored?: true;
  /** It changed while a background job ran, so the user may have changed it instead. */
  background?: true;
  /** The very file or folder that is here now was at that path, which has a change of its own. */
  movedFrom?: ByteString;
}

/** `commit`: HEAD gained commits. `head`: it moved in another way, or to another branch. */
export interface RefMove {
  kind: "commit" | "head" | "push" | "stash";
  /** The work tree's root. */
  repository: string;
  /** The branch afterwards (`main`, or `HEAD` if detached), the remote one (`origin/main`), or `stash`. */
  name: string;
  /** For HEAD: the branch before. */
  earlierName?: string;
  from?: string;
  to?: string;
  /** For `commit`: the first lines of the newest ones. Outside text. */
  subjects?: string[];
}

/** Why a command's changes were not seen, or not all of them. The file tools are covered in spite of it. */
export type Gap =
  /** The conversation runs in the home folder, or above it. */
  | { why: "home" }
  /** The folder is past the bound of the first copy. */
  | { why: "too-big" }
  /** The command ran in this folder, which is outside the project. */
  | { why: "outside"; folder: string }
  | { why: "failed"; message: string };

export interface CallRecord {
  /** Oldest first. A path can occur several times, when other calls ran meanwhile. */
  changes: PathChange[];
  refs: RefMove[];
  gaps: Gap[];
}

/** What one run of the agent changed. */
export interface Checkpoint extends CallRecord {
  id: string;
  /** The user's prompt or command, on one line and cut. */
  title: string;
  /** The project's folder, as a real path. A file tool's change may lie outside it. */
  root: string;
  /** When its first change was seen, in milliseconds since 1970. */
  time: number;
  /**
   * What can be taken back, oldest first; no state here is `Unheld`. A path occurs once, unless someone else changed it
   * between two calls: then the later `before` is not the earlier `after`. Take them back from the last to the first.
   */
  changes: PathChange[];
  /** What changed and cannot be taken back: ignored, or with a state that is `Unheld`. */
  uncovered: PathChange[];
  /** Its list of changes has left the store, in part or whole. */
  expired?: true;
  /** `written` is what `markUndone` was given. Checkpoints that were undone together have the same `time`. */
  undone?: { time: number; written: PathChange[] };
}
