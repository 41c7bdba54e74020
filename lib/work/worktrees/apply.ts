// Brings a work tree from one tree to another, all or nothing. git's own checkout would skip paths outside a sparse
// checkout, replace ignored files, change line endings, and stop halfway when a filter fails.
import { chmod, cp, lstat, mkdtemp, readFile, rm, rmdir, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { tryLstat } from "../../base/paths.ts";
import { git, splitNul } from "../git/git.ts";

interface Change {
  path: string;
  /** A, D, M or T. */
  kind: string;
  oldBlob: string;
}

const SUBMODULE = "160000";
const COPY = { verbatimSymlinks: true, preserveTimestamps: true };

/** Gives the paths at which the user has something that git does not see. With any, nothing is changed. */
export async function applyTree(root: string, from: string, to: string): Promise<string[]> {
  const changes = await changesBetween(root, from, to);
  const inTheWay = await unseenFiles(root, changes);
  if (inTheWay.length > 0) return inTheWay;
  const scratch = await mkdtemp(join(tmpdir(), "drydock-"));
  const [fresh, old] = [join(scratch, "new"), join(scratch, "old")];
  const written = changes.filter(({ kind }) => kind !== "D");
  const replaced = changes.filter(({ path, kind }) => kind !== "A" && tryLstat(join(root, path)));
  try {
    const env = { GIT_INDEX_FILE: join(scratch, "index") };
    const input = written.map(({ path }) => `${path}\0`).join("");
    await git(root, ["read-tree", "--no-sparse-checkout", to], { env });
    await git(root, ["checkout-index", "-z", "--stdin", `--prefix=${fresh}/`], { env, input });
    for (const { path } of replaced) await cp(join(root, path), join(old, path), COPY);
    try {
      for (const { path, kind } of replaced) if (kind !== "M") await remove(root, path);
      for (const { path } of written) await replaceFile(join(fresh, path), join(root, path));
    } catch (error) {
      for (const { path, kind } of written) if (kind === "A") await remove(root, path).catch(() => {});
      for (const { path } of replaced) await cp(join(old, path), join(root, path), COPY).catch(() => {});
      throw error;
    }
    return [];
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}

async function changesBetween(root: string, from: string, to: string): Promise<Change[]> {
  const raw = splitNul(await git(root, ["diff-tree", "-r", "-z", "--raw", from, to]));
  return raw.flatMap((field, at) => {
    const [oldMode, newMode, oldBlob = "", , kind = ""] = field.slice(1).split(" ");
    const skip = at % 2 === 1 || oldMode === SUBMODULE || newMode === SUBMODULE;
    return skip ? [] : [{ path: raw[at + 1] ?? "", kind, oldBlob }];
  });
}

/** Ignored files where new ones would go, and local edits behind `assume-unchanged` or `skip-worktree`. */
async function unseenFiles(root: string, changes: Change[]): Promise<string[]> {
  const deleted = changes.flatMap(({ path, kind }) => (kind === "D" ? [path] : []));
  const tagged = splitNul(await git(root, ["ls-files", "-z", "-v"]));
  const unwatched = new Set(tagged.filter((line) => /^[a-zS]/.test(line)).map((line) => line.slice(2)));
  const found: string[] = [];
  for (const { path, kind, oldBlob } of changes) {
    const hidden = unwatched.has(path) && tryLstat(join(root, path))?.isFile();
    if (hidden && (await git(root, ["hash-object", "--", path])) !== oldBlob) found.push(path);
    else if (kind === "A" && isOccupied(root, path, deleted)) found.push(path);
  }
  return found;
}

function isOccupied(root: string, path: string, deleted: string[]): boolean {
  for (let part = path; part !== "."; part = dirname(part)) {
    const entry = tryLstat(join(root, part));
    if (entry?.isDirectory()) return part === path && !deleted.some((gone) => gone.startsWith(`${path}/`));
    if (entry) return !deleted.includes(part);
  }
  return false;
}

/** Removes a file, and the folders that this empties. */
async function remove(root: string, path: string): Promise<void> {
  await rm(join(root, path), { force: true });
  for (let folder = dirname(path); folder !== "."; folder = dirname(folder)) {
    await rmdir(join(root, folder)).catch(() => {});
  }
}

/** An existing file keeps its permissions, and its CRLF endings where git stores it with LF. */
async function replaceFile(source: string, target: string): Promise<void> {
  const [next, present] = [await lstat(source), tryLstat(target)];
  if (!next.isFile() || !present?.isFile()) {
    await rm(target, { force: true });
    return cp(source, target, { verbatimSymlinks: true });
  }
  const [text, before] = [await readFile(source, "latin1"), await readFile(target, "latin1")];
  const wasCrlf = before.includes("\r\n") && !/(?<!\r)\n|\0/.test(before);
  const normalised = wasCrlf && !text.includes("\r") && (await storedWithLf(target));
  await writeFile(target, normalised ? text.replaceAll("\n", "\r\n") : text, "latin1");
  if ((next.mode ^ present.mode) & 0o100) await chmod(target, (present.mode & ~0o111) | (next.mode & 0o111));
}

async function storedWithLf(path: string): Promise<boolean> {
  const hash = (...options: string[]): Promise<string> => git(dirname(path), ["hash-object", ...options, "--", path]);
  return (await hash()) !== (await hash("--no-filters"));
}
