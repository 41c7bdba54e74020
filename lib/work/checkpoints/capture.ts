// Takes the contents of what a walk found, and turns that into changes.
import { CONFIG_DIR_NAME } from "@earendil-works/pi-coding-agent";
import { holdBytes, holdFile, MODE_BITS, readRegular } from "./contents.ts";
import { MAX_COPY, MAX_FILE_BYTES } from "./limits.ts";
import { type Fresh, hasStamp, type InGit, type Node, pacer, type Sighting, type Stamp } from "./nodes.ts";
import { isBlobOf, vouchesFor } from "./repository.ts";
import { ABSENT, isSameState } from "./state.ts";
import type { State } from "./types.ts";

/** Whether the files that git does not have would fit in one copy. */
export function fitsOneCopy(fresh: Fresh[]): boolean {
  const copied = fresh.filter((it) => it.stats.isFile() && !it.tracked && !it.node.ignored);
  const sizes = copied.map(({ stats }) => stats.size).filter((size) => size <= MAX_FILE_BYTES);
  return sizes.length <= MAX_COPY.files && sizes.reduce((sum, size) => sum + size, 0) <= MAX_COPY.bytes;
}

/** Sets each node's state. Where not all can be copied, ignored files and then the largest are left out. */
export async function capture(fresh: Fresh[], holdsIgnored: boolean): Promise<void> {
  const room = { ...MAX_COPY };
  const stateOf = (it: Fresh): State | InGit => {
    const { node, stats, earlier, tracked } = it;
    const { size } = stats;
    const mode = stats.mode & MODE_BITS;
    if (node.children) return { kind: "folder", mode };
    if (stats.isDirectory() || node.path.endsWith("/.git")) return node.state;
    if (!stats.isFile() || size > MAX_FILE_BYTES) return holdFile(node.path, stats);
    if (node.ignored && !holdsIgnored) return { kind: "unheld", why: "ignored" };
    const blob = earlier?.state.kind === "blob" ? earlier.state : tracked;
    const inGit = blob && ({ kind: "blob", mode, id: blob.id, size, repository: blob.repository } as const);
    if (inGit && blob === tracked && vouchesFor(blob, stats)) return inGit;
    const fits = room.files > 0 && room.bytes >= size;
    const bytes = fits || inGit ? readRegular(node.disk) : undefined;
    if (bytes && inGit && isBlobOf(inGit.id, bytes)) return inGit;
    if (!fits) return { kind: "unheld", why: node.ignored ? "ignored" : "too-many" };
    room.files -= 1;
    room.bytes -= size;
    return bytes ? holdBytes(bytes, mode) : { kind: "unheld", why: "unreadable" };
  };
  const pace = pacer();
  for (const it of fresh.toSorted((a, b) => +a.node.ignored - +b.node.ignored || a.stats.size - b.stats.size)) {
    const state = stateOf(it);
    it.node.state = state;
    // There may be room at the next look.
    if (state.kind === "unheld" && state.why === "not-stored") it.node.recent = true;
    const pause = pace();
    if (pause) await pause;
  }
}

function isUnchanged(earlier: Node, node: Node): boolean {
  const [a, b] = [earlier.state, node.state];
  if (a.kind === "unheld" || b.kind === "unheld") return hasStamp(earlier, node);
  if (a.kind === "blob" || b.kind === "blob") return a.kind === "blob" && b.kind === "blob" && a.mode === b.mode;
  return isSameState(a, b);
}

/** The sandbox makes an empty `.pi` in order to protect it. */
function isPlaceholder({ path, children }: Node): boolean {
  return children?.size === 0 && path.endsWith(`/${CONFIG_DIR_NAME}`);
}

/** What a rename keeps. */
function identityOf({ ino, size, mtimeMs }: Stamp): string {
  return `${ino} ${size} ${mtimeMs}`;
}

/** A new file may get the number of one that was just deleted. */
function inodeOf({ ino, birthtimeMs }: Stamp): string {
  return `${ino} ${birthtimeMs}`;
}

/** A file that appears, and was made before the time that `since` gives, has come from elsewhere. */
export function sightingsOf(fresh: Fresh[], gone: Node[], since: () => number): Sighting[] {
  let madeSince: number | undefined;
  const changed = fresh.filter(({ node, earlier }) => (earlier ? !isUnchanged(earlier, node) : !isPlaceholder(node)));
  const left = new Map<Node, Sighting>(
    gone.map((node) => [node, { path: node.path, before: node.state, after: ABSENT, ignored: node.ignored }]),
  );
  const arrivals = changed.map(({ node, earlier, stats }) => {
    const { path, state, ignored } = node;
    const sighting: Sighting = { path, before: earlier?.state ?? ABSENT, after: state, ignored };
    if (earlier) left.set(earlier, sighting);
    return { node, earlier, stats, sighting };
  });
  const origins = new Map([...left].map(([node, sighting]) => [identityOf(node), sighting]));
  const inodes = new Map([...left].map(([node, sighting]) => [inodeOf(node), sighting]));
  for (const { node, earlier, stats, sighting } of arrivals) {
    if (earlier && inodeOf(earlier) === inodeOf(node)) continue;
    const source = inodes.get(inodeOf(node));
    sighting.movedFrom = source?.path;
    if (node.state.kind !== "file") continue;
    const origin = origins.get(identityOf(node));
    // An ignored file that was moved into view is held now, so the move can be taken back.
    if (origin && (origin.ignored || origin.before.kind === "unheld")) {
      Object.assign(origin, { before: node.state, ignored: origin.ignored && node.ignored });
      continue;
    }
    madeSince ??= since();
    // Some file systems keep no time of birth.
    const isOlder = (stats.birthtimeMs || stats.mtimeMs) < madeSince && stats.nlink === 1;
    if (isOlder && (!source || (source.ignored && !node.ignored) || source.before.kind === "unheld")) {
      sighting.after = { kind: "unheld", why: "moved-in" };
    }
  }
  return [...new Set([...left.values(), ...arrivals.map(({ sighting }) => sighting)])];
}
