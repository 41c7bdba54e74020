// Notices commits, moves of HEAD, pushes and stashes. git is asked only when its files have changed.
import { readdirSync } from "node:fs";
import { tryGit } from "../git/git.ts";
import { statAt } from "./contents.ts";
import type { Repository } from "./repository.ts";
import type { RefMove } from "./types.ts";

const MAX_SUBJECTS = 10;
/** A fetch can move thousands of remote branches, and each costs a call of git. */
const MAX_REMOTE_MOVES = 20;
const REMOTES = "refs/remotes/";

export interface Refs {
  stamp: string;
  branch: string;
  head?: string;
  others: Map<string, string>;
}

/** git replaces a ref by renaming, which changes its folder. */
function stampOf({ folders: { own, common } }: Repository): string {
  const paths = [`${own}/HEAD`, `${own}/logs/HEAD`, `${common}/packed-refs`, `${own}/reftable`, `${common}/reftable`];
  const folders = [`${common}/refs`];
  for (const folder of folders) {
    if (!statAt(folder)?.isDirectory()) continue;
    for (const entry of readdirSync(folder, { withFileTypes: true })) {
      if (entry.isDirectory() && entry.name !== "tags") folders.push(`${folder}/${entry.name}`);
    }
  }
  return [...paths, ...folders].map((path) => statAt(path)?.ctimeMs).join();
}

async function ask({ root }: Repository, ...args: string[]): Promise<string> {
  return (await tryGit(root, args)).stdout.trim();
}

export async function readRefs(repository: Repository, last?: Refs): Promise<Refs> {
  const stamp = stampOf(repository);
  if (last?.stamp === stamp) return last;
  const [branch, head, listed] = await Promise.all([
    ask(repository, "symbolic-ref", "--quiet", "--short", "HEAD"),
    ask(repository, "rev-parse", "--quiet", "--verify", "HEAD"),
    ask(repository, "for-each-ref", "--format=%(refname) %(objectname) %(symref)", REMOTES, "refs/stash"),
  ]);
  const rows = listed.split("\n").map((line) => line.split(" "));
  const others = new Map(rows.flatMap(([name, id, symbolic]) => (name && id && !symbolic ? [[name, id]] : [])));
  return { stamp, branch: branch || "HEAD", head: head || undefined, others };
}

export async function movesBetween(repository: Repository, before: Refs, after: Refs): Promise<RefMove[]> {
  if (before === after) return [];
  const moves = await headMove(repository, before, after);
  const moved = [...new Set([...before.others.keys(), ...after.others.keys()])]
    .filter((ref) => before.others.get(ref) !== after.others.get(ref))
    .sort((a, b) => Number(b.endsWith(`/${after.branch}`)) - Number(a.endsWith(`/${after.branch}`)));
  for (const ref of moved.slice(0, MAX_REMOTE_MOVES)) {
    const move = { repository: repository.root, from: before.others.get(ref), to: after.others.get(ref) };
    if (ref === "refs/stash") moves.push({ ...move, kind: "stash", name: "stash" });
    else if (move.to && (await wasPushed(repository, ref))) {
      moves.push({ ...move, kind: "push", name: ref.slice(REMOTES.length) });
    }
  }
  return moves;
}

/** Only the reflog tells a push from a fetch. Without one, it counts as a push. */
async function wasPushed(repository: Repository, ref: string): Promise<boolean> {
  const reason = await ask(repository, "log", "--walk-reflogs", "-1", "--no-show-signature", "--format=%gs", ref, "--");
  return !reason || reason === "update by push";
}

async function headMove(repository: Repository, before: Refs, after: Refs): Promise<RefMove[]> {
  const [from, to] = [before.head, after.head];
  if (from === to && before.branch === after.branch) return [];
  const move = { repository: repository.root, name: after.branch, earlierName: before.branch, from, to };
  const gained = to && from !== to && (!from || (await ask(repository, "merge-base", from, to)) === from);
  // A switch to a branch that is ahead makes no commit.
  if (!gained || before.branch !== after.branch) return [{ ...move, kind: "head" }];
  const listed = await ask(
    repository,
    "rev-list",
    `-${MAX_SUBJECTS}`,
    "--format=>%s",
    from ? `${from}..${to}` : to,
    "--",
  );
  const subjects = listed.split("\n").flatMap((line) => (line.startsWith(">") ? line.slice(1, 200) : []));
  return [{ ...move, kind: "commit", subjects }];
}
