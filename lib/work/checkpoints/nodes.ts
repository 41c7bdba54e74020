// The table of a watched folder: for each thing in it, its stamp and what we know of its content.
import type { Stats } from "node:fs";
import type { ByteString } from "../../base/byte-string.ts";
import { diskPath } from "./contents.ts";
import type { Repository, Tracked } from "./repository.ts";
import type { State } from "./types.ts";

/** A file whose bytes are those of a blob, and which therefore is not copied until it changes. */
export type InGit = { kind: "blob"; mode: number; id: string; size: number; repository: Repository };

export type Stamp = Pick<Stats, "ino" | "mode" | "size" | "mtimeMs" | "ctimeMs" | "birthtimeMs">;

export interface Node extends Stamp {
  path: ByteString;
  disk: string | Buffer;
  state: State | InGit;
  /** It had only just changed, so it may change again and keep its stamp. The next look reads it again. */
  recent: boolean;
  ignored: boolean;
  /** By name, for a folder that is looked into. */
  children?: Map<string, Node>;
  /** For a folder: the repository whose rules hold in it. */
  repository?: Repository;
}

/** One path that a look found changed. Its `before` may still be in git only. */
export interface Sighting {
  path: ByteString;
  before: State | InGit;
  after: State | InGit;
  ignored: boolean;
  movedFrom?: ByteString;
}

/** A thing that is new or has changed, and whose content is still to be taken. */
export interface Fresh {
  node: Node;
  stats: Stats;
  /** What was at its path at the last look. */
  earlier?: Node;
  tracked?: Tracked;
}

/** File times move in steps: of a few milliseconds, or of up to two seconds where they have no fraction. */
function isRecent({ ctimeMs }: Stats, now: number): boolean {
  return Math.abs(now - ctimeMs) < (ctimeMs % 1000 === 0 ? 2500 : 25);
}

export function stampOf(stats: Stats): Stamp & Pick<Node, "recent"> {
  const { ino, mode, size, mtimeMs, ctimeMs, birthtimeMs } = stats;
  return { ino, mode, size, mtimeMs, ctimeMs, birthtimeMs, recent: isRecent(stats, Date.now()) };
}

/** Every field is spelt out, so that all nodes have one compact shape. There may be half a million. */
export function nodeOf(path: ByteString, stats: Stats, state: Node["state"], ignored: boolean): Node {
  const { ino, mode, size, mtimeMs, ctimeMs, birthtimeMs } = stats;
  const [disk, recent] = [diskPath(path), isRecent(stats, Date.now())];
  const [children, repository] = [undefined, undefined];
  return { path, disk, state, ignored, recent, ino, mode, size, mtimeMs, ctimeMs, birthtimeMs, children, repository };
}

export function hasStamp(a: Stamp, b: Stamp): boolean {
  return (
    a.ctimeMs === b.ctimeMs && a.mtimeMs === b.mtimeMs && a.size === b.size && a.ino === b.ino && a.mode === b.mode
  );
}

/** A node and all that is below it. */
export function nodesFrom(top: Node): Node[] {
  const nodes = [top];
  for (const node of nodes) for (const child of node.children?.values() ?? []) nodes.push(child);
  return nodes;
}

/** Gives a function to call at each step of a long loop. Now and then it gives a promise, so that pi's screen lives. */
export function pacer(): (taken?: number) => Promise<void> | undefined {
  let [steps, last] = [0, performance.now()];
  return (taken = 1) => {
    steps += taken;
    if (steps < 64) return undefined;
    steps = 0;
    if (performance.now() - last < 50) return undefined;
    return new Promise<void>((resolve) => setImmediate(resolve)).then(() => {
      last = performance.now();
    });
  };
}
