// What changed on disk round one call. Every rule that asks about a call shares the same two looks.
import { dirname } from "node:path";
import { getAgentDir } from "@earendil-works/pi-coding-agent";
import { asByteString, type ByteString, toByteString } from "../../base/byte-string.ts";
import { lazy } from "../../base/lazy.ts";
import { isInside, realPath } from "../../base/paths.ts";
import { dataPath } from "../../host/data-path.ts";
import type { Dock } from "../../session/dock.ts";
import { commandIn } from "../../session/user-input.ts";
import type { Facts } from "../gate/call.ts";
import type { Outcome } from "../gate/rule.ts";
import { projectOf } from "../sandbox/project.ts";
import { diskPath, holdFile, statAt } from "./contents.ts";
import { sweepWhenDue } from "./expiry.ts";
import { isSameState, now } from "./state.ts";
import type { Look, Tree } from "./tree.ts";
import type { CallRecord, Gap, PathChange, State, Unheld } from "./types.ts";

/** What changed between two moments. */
export interface Span extends CallRecord {
  from: number;
  to: number;
}

export interface Watch {
  /**
   * What changed since the watch began, or since this was last called. Pass the outcome that `Terms.after` got: rules
   * that pass the same one share one look. It never throws; a failure is a gap.
   */
  after(outcome: Outcome): Promise<CallRecord & { spans: Span[] }>;
  /** Why this call's changes under the root will not be seen, if so. */
  blind?: Gap;
  /** The files and folders under the root of which no copy is held at present. */
  unheld(): { path: ByteString; state: Unheld }[];
}

export interface WatchOptions {
  /** The real path of the folder to watch round a command. Default: the conversation's project. */
  root?: string;
  /**
   * Copy ignored files too, within the bounds, so that their changes have states. Also watch the home folder, and a
   * folder of which only a part fits in the first copy.
   */
  thorough?: boolean;
}

export function projectRoot(dock: Dock): string {
  return projectOf(dock.ctx.cwd);
}

/**
 * Call it from `Verdict.decided`, with the facts that the rule got. It never throws. A call that only writes named
 * files is watched at those paths, wherever they are. For any other, the whole root is watched too.
 */
export async function watchCall(dock: Dock, facts: Facts, options: WatchOptions = {}): Promise<Watch> {
  sweepWhenDue(dock);
  const root = options.root ?? projectRoot(dock);
  const wide = facts.shell !== undefined || facts.changes !== undefined;
  const files = watchFiles(facts.writes);
  const tree = wide ? await watchTree(dock, facts, root, options.thorough === true) : undefined;
  const folder = facts.shell && realPath(facts.shell.cwd);
  const outside: Gap[] = folder && !isInside(root, folder) ? [{ why: "outside", folder }] : [];
  // The user goes on working beside a lane of a background run, as beside a job.
  let background = facts.lane?.background === true;
  return {
    blind: tree?.blind,
    unheld: () => tree?.unheld() ?? [],
    async after(outcome) {
      const named = files();
      const looks = (await tree?.after(outcome)) ?? [];
      const mark = (change: PathChange): PathChange => (background ? { ...change, background } : change);
      const spans = [{ ...named, gaps: outside }, ...looks.map((it) => ({ ...it, changes: it.changes.map(mark) }))];
      background = true;
      const seen = new Set(named.changes.map(({ path }) => path));
      const others = spans.slice(1).flatMap(({ changes }) => changes.filter(({ path }) => !seen.has(path)));
      const gaps = [...new Map(spans.flatMap((it) => it.gaps).map((gap) => [gap.why, gap])).values()];
      return { spans, changes: [...named.changes, ...others], refs: spans.flatMap(({ refs }) => refs), gaps };
    },
  };
}

/** The files, and the folders that would have to be made for them. */
function watchFiles(writes: string[]): () => Span {
  const paths = new Set<ByteString>();
  for (const path of writes.map(toByteString)) {
    paths.add(path);
    for (let up = dirname(path); statAt(diskPath(up)) === undefined; up = dirname(up)) paths.add(asByteString(up));
  }
  const read = (path: ByteString): { state: State; stamp: string } => {
    const stats = statAt(diskPath(path));
    return { state: holdFile(path, stats), stamp: `${stats?.ino} ${stats?.size} ${stats?.ctimeMs}` };
  };
  let from = now();
  const last = new Map([...paths].sort().map((path) => [path, read(path)]));
  return () => {
    const changes: PathChange[] = [];
    for (const [path, before] of last) {
      const after = read(path);
      last.set(path, after);
      const held = before.state.kind !== "unheld" && after.state.kind !== "unheld";
      const same = held ? isSameState(before.state, after.state) : before.stamp === after.stamp;
      if (!same) changes.push({ path, before: before.state, after: after.state });
    }
    const span = { from, to: now(), changes, refs: [], gaps: [] };
    from = span.to;
    return span;
  };
}

function lastPromptTime(dock: Dock): number {
  const entry = dock.ctx.sessionManager
    .getBranch()
    .findLast((it) => (it.type === "message" && it.message.role === "user") || commandIn(it));
  return entry ? Date.parse(entry.timestamp) : Date.now();
}

interface SharedTree {
  tree: Tree;
  /** By the facts or the outcome that they were taken for. */
  looks: WeakMap<object, Promise<Look>>;
  thorough: boolean;
}

async function sharedTree(dock: Dock, { lane }: Facts, root: string): Promise<SharedTree> {
  const { Tree } = await dock.service("checkpoint-tree-code", () => lazy(() => import("./tree.ts")));
  // The table of a lane's worktree is freed with the lane.
  const owner = lane && root !== projectRoot(dock) ? lane : dock;
  const owners = dock.service("checkpoint-trees", () => new WeakMap<object, Map<string, SharedTree>>());
  const trees = owners.get(owner) ?? new Map<string, SharedTree>();
  // pi writes these all the time, and they may lie in the project.
  const ours = (): string[] => [dataPath(), getAgentDir(), dock.ctx.sessionManager.getSessionDir()].filter(Boolean);
  const shared = trees.get(root) ?? {
    tree: new Tree(root, ours(), () => lastPromptTime(dock)),
    looks: new WeakMap(),
    thorough: false,
  };
  owners.set(owner, trees.set(root, shared));
  return shared;
}

async function watchTree(
  dock: Dock,
  facts: Facts,
  root: string,
  thorough: boolean,
): Promise<Pick<Watch, "blind" | "unheld"> & { after(outcome: Outcome): Promise<Span[]> }> {
  const shared = await sharedTree(dock, facts, root);
  const { tree, looks } = shared;
  const lookFor = (key: object): Promise<Look> => {
    const look = looks.get(key) ?? tree.look(shared.thorough);
    looks.set(key, look);
    return look;
  };
  if (thorough && !shared.thorough) {
    shared.thorough = true;
    looks.delete(facts);
  }
  let last = await lookFor(facts);
  return {
    blind: last.blind,
    unheld: () => tree.unheld().map(({ path, state }) => ({ path, state: state as Unheld })),
    async after(outcome) {
      const end = await lookFor(outcome);
      const spans: Span[] = [];
      while (last !== end && last.next) {
        last = last.next;
        spans.push({ from: last.from, to: last.to, ...(await last.record()) });
      }
      return spans;
    },
  };
}
