// One `git status`, read in full.
import { git, splitNul } from "../../lib/work/git/git.ts";

/** A file as a commit has it. */
export interface Blob {
  mode: string;
  id: string;
}

export interface Status {
  head?: string;
  /** Each path that differs from HEAD, with what HEAD has there. An untracked repository ends in a slash. */
  dirty: Map<string, Blob | undefined>;
  /** Folders end in a slash. */
  ignored: string[];
  /** Each staged path, with the id of its staged content. */
  staged: Map<string, string>;
}

function blobOf(mode = "", id = ""): Blob | undefined {
  return Number(mode) === 0 ? undefined : { mode, id };
}

export async function statusOf(root: string): Promise<Status> {
  const format = ["--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--no-renames"];
  const output = await git(root, ["status", ...format, "--untracked-files=all", "--ignored=matching"]);
  const status: Status = { dirty: new Map(), ignored: [], staged: new Map() };
  for (const line of splitNul(output)) {
    const words = line.split(" ");
    const rest = (from: number): string => words.slice(from).join(" ");
    if (words[1] === "branch.oid" && words[0] === "#" && words[2] !== "(initial)") status.head = words[2];
    else if (words[0] === "!") status.ignored.push(rest(1));
    // After `git rm --cached` a file is listed twice.
    else if (words[0] === "?") status.dirty.set(rest(1), status.dirty.get(rest(1)));
    else if (words[0] === "u") status.dirty.set(rest(10), blobOf(words[4], words[8]));
    else if (words[0] === "1") {
      status.dirty.set(rest(8), blobOf(words[3], words[6]));
      if (!words[1]?.startsWith(".")) status.staged.set(rest(8), words[7] ?? "");
    }
  }
  return status;
}

/** The paths that differ between two commits, with what the first has there. None stands for an unborn branch. */
export async function pathsChangedBetween(
  root: string,
  from?: string,
  to?: string,
): Promise<Map<string, Blob | undefined>> {
  const paths = new Map<string, Blob | undefined>();
  if (from === to) return paths;
  const empty = from && to ? "" : await git(root, ["hash-object", "-t", "tree", "--stdin"]);
  const raw = splitNul(await git(root, ["diff-tree", "-r", "-z", "--no-renames", from ?? empty, to ?? empty]));
  for (let at = 0; at < raw.length; at += 2) {
    const [mode, , id] = (raw[at] ?? "").slice(1).split(" ");
    paths.set(raw[at + 1] ?? "", blobOf(mode, id));
  }
  return paths;
}
