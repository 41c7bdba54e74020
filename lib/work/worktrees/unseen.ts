// What a lane made that is not in its tree. No merge carries it, so the worktree holds the only copy.
import { readdirSync } from "node:fs";
import { basename, join } from "node:path";
import { asByteString, type ByteString, fsPath, textOf, toByteString } from "../../base/byte-string.ts";
import { tryLstat } from "../../base/paths.ts";
import { git, splitPaths } from "../git/git.ts";
import type { LeftOut } from "../git/left-out.ts";

interface Lane {
  path: string;
  dependencies?: string[];
  readyAt?: number;
  unseen?: string[];
}

/** Tools make these again when they are missing. So they do a folder that holds a `CACHEDIR.TAG`. */
const CACHE = /^(node_modules|__pycache__|\.(pytest|mypy|ruff)_cache|\.eslintcache|\.DS_Store)$|\.(pyc|tsbuildinfo)$/;
const IGNORED = ["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"];

/** `changed` are the paths that differ in the lane's tree. A repository among them is only a pointer there. */
export async function unseenIn(lane: Lane, leftOut: LeftOut[], changed: string[]): Promise<string[]> {
  const ignored = splitPaths(await git(lane.path, IGNORED, { encoding: "latin1" }));
  const copied = new Set(lane.dependencies?.map(toByteString));
  const isLanesOwn = (path: ByteString): boolean => {
    const stats = tryLstat(fsPath(lane.path, path));
    if (!stats || copied.has(path) || CACHE.test(basename(path))) return false;
    if (!stats.isDirectory()) return stats.ctimeMs >= (lane.readyAt ?? 0);
    const names = namesIn(fsPath(lane.path, path));
    if (!names) return true;
    return !names.includes("CACHEDIR.TAG") && names.some((name) => isLanesOwn(asByteString(`${path}/${name}`)));
  };
  const written = (lane.unseen ?? []).filter((path) => tryLstat(join(lane.path, path)));
  const made = [...leftOut.map(({ path }) => path), ...ignored, ...(await filteredEdits(lane.path, changed))]
    .filter((path) => isLanesOwn(asByteString(path.replace(/\/$/, ""))))
    .map(textOf);
  const repositories = changed.filter((path) => tryLstat(join(lane.path, path, ".git"))).map((path) => `${path}/`);
  return [...new Set([...written, ...repositories, ...made])];
}

/** Edits that a clean filter drops whole, such as a notebook's new outputs. git lists such a file by its new size. */
async function filteredEdits(root: string, changed: string[]): Promise<ByteString[]> {
  const seen = new Set(changed);
  const modified = splitPaths(await git(root, ["ls-files", "-z", "--modified"], { encoding: "latin1" }));
  return modified.filter((path) => !seen.has(textOf(path)) && tryLstat(fsPath(root, path))?.isFile());
}

function namesIn(folder: Buffer): string[] | undefined {
  try {
    return readdirSync(folder, "latin1");
  } catch {
    return undefined;
  }
}
