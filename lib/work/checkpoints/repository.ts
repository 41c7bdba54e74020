// What the record asks of git. No call here starts a program that a repository names, or writes anything.
import { createHash } from "node:crypto";
import type { Stats } from "node:fs";
import { type ByteString, bytesOf, toByteString } from "../../base/byte-string.ts";
import { type GitOptions, git, splitNul, tryGit } from "../git/git.ts";
import { statAt } from "./contents.ts";

/** A file as the index lists it. */
export interface Tracked {
  repository: Repository;
  id: string;
  /** While the file has these times and this size, its bytes are the blob's. A size of -1: only hashing it can tell. */
  ctimeMs: number;
  mtimeMs: number;
  size: number;
}

/** No protocol has this name, so a partial clone fetches nothing. */
const OPTIONS: GitOptions = { encoding: "latin1", env: { GIT_ALLOW_PROTOCOL: "none", GIT_NO_REPLACE_OBJECTS: "1" } };
const ENTRY =
  /(.) (\d+) (\w+) (\d)\t([^\0]*)\0(?: {2}ctime: (\d+):(\d+)\n {2}mtime: (\d+):(\d+)\n.*\n.*\n {2}size: (\d+).*\n?)?/g;
const CONVERTING = ["filter", "ident", "working-tree-encoding"];
const BATCH_BYTES = 64 << 20;

/** Whether the index shows that the file's bytes are the blob's. `Stats` is no finer than a microsecond. */
export function vouchesFor({ ctimeMs, mtimeMs, size }: Tracked, stats: Stats): boolean {
  return size === stats.size && Math.abs(ctimeMs - stats.ctimeMs) < 0.001 && Math.abs(mtimeMs - stats.mtimeMs) < 0.001;
}

function millisecondsOf(seconds?: string, nanoseconds?: string): number {
  return Number(seconds) * 1e3 + Number(nanoseconds) / 1e6;
}

export function isBlobOf(id: string, bytes: Buffer): boolean {
  const hash = createHash(id.length === 64 ? "sha256" : "sha1");
  return hash.update(`blob ${bytes.length}\0`).update(bytes).digest("hex") === id;
}

export class Repository {
  readonly root: string;
  /** The folder with its HEAD, and the one with its objects and refs. They differ in a linked worktree. */
  readonly folders: { own: string; common: string };
  /** The root as a byte string, with a final slash. */
  readonly prefix: string;

  private constructor(root: string, own: string, common: string) {
    this.root = root;
    this.folders = { own, common };
    this.prefix = `${toByteString(root)}/`;
  }

  /** Gives nothing unless git takes this very folder for the root of a work tree. */
  static async at(root: string): Promise<Repository | undefined> {
    const asked = ["rev-parse", "--path-format=absolute", "--show-toplevel", "--git-dir", "--git-common-dir"];
    // Without git, the folder is copied like any other.
    const answer = await tryGit(root, asked).catch(() => undefined);
    const [top, own, common] = answer?.stdout.split("\n") ?? [];
    return top === root && own && common ? new Repository(root, own, common) : undefined;
  }

  /** By absolute path. A file whose blob git lacks has an empty `id`. */
  async tracked(): Promise<Map<string, Tracked>> {
    // Taken first: an index that is written meanwhile then only makes more files count as too recent.
    const written = statAt(`${this.folders.own}/index`)?.mtimeMs ?? 0;
    const listing = await git(this.root, ["ls-files", "-z", "-v", "--stage", "--debug"], OPTIONS);
    const tracked = new Map<string, Tracked>();
    const paths: string[] = [];
    for (const entry of listing.matchAll(ENTRY)) {
      const [, tag, mode = "", id = "", , path = ""] = entry;
      const [ctimeMs, mtimeMs] = [millisecondsOf(entry[6], entry[7]), millisecondsOf(entry[8], entry[9])];
      // A file that changed in the instant in which git read it keeps its stamp.
      const size = tag === "H" && Math.max(ctimeMs, mtimeMs) < written ? Number(entry[10]) : -1;
      // A submodule's commit is not here, and a partial clone lacks what a sparse checkout leaves out.
      const hasBlob = mode.startsWith("100") && tag !== "S";
      tracked.set(this.prefix + path, { repository: this, id: hasBlob ? id : "", ctimeMs, mtimeMs, size });
      paths.push(path);
    }
    const [converted] = await Promise.all([this.#converted(paths), this.#checkBlobs([...tracked.values()])]);
    for (const path of converted) (tracked.get(this.prefix + path) as Tracked).size = -1;
    return tracked;
  }

  /** Corrects each entry whose blob is missing, or has another size, as it does when git converts line ends. */
  async #checkBlobs(all: Tracked[]): Promise<void> {
    const entries = all.filter(({ id }) => id);
    const input = entries.length > 0 ? `${entries.map(({ id }) => id).join("\n")}\n` : "";
    const args = ["cat-file", "--batch-check=%(objectsize)", "--buffer"];
    const sizes = (await tryGit(this.root, args, { ...OPTIONS, input })).stdout.split("\n");
    for (const [at, entry] of entries.entries()) {
      const size = Number(sizes[at] || undefined);
      if (Number.isNaN(size)) entry.id = "";
      if (size !== entry.size) entry.size = -1;
    }
  }

  async #converted(paths: string[]): Promise<string[]> {
    const input = bytesOf((paths.length > 0 ? `${paths.join("\0")}\0` : "") as ByteString);
    const fields = splitNul(await git(this.root, ["check-attr", "-z", "--stdin", "--all"], { ...OPTIONS, input }));
    return fields.filter((_, at) => at % 3 === 0 && CONVERTING.includes(fields[at + 1] ?? ""));
  }

  /** Those of the absolute paths that an ignore rule matches. None, if the repository is gone. */
  async ignored(paths: string[]): Promise<string[]> {
    // The `./` keeps a name that starts with a colon from being read as a pathspec.
    const input = bytesOf(paths.map((path) => `./${path.slice(this.prefix.length)}\0`).join("") as ByteString);
    const { stdout } = await tryGit(this.root, ["check-ignore", "-z", "--stdin", "--no-index"], { ...OPTIONS, input });
    return splitNul(stdout).map((path) => this.prefix + path.slice(2));
  }

  /** Hands `take` each blob that git still has, checked against its id. */
  async readBlobs(sizes: Map<string, number>, take: (id: string, bytes: Buffer) => void): Promise<void> {
    const batches = [{ input: "", bytes: 0 }];
    for (const [id, size] of sizes) {
      if ((batches[0]?.bytes ?? 0) > BATCH_BYTES) batches.unshift({ input: "", bytes: 0 });
      const [batch = { input: "", bytes: 0 }] = batches;
      batch.input += `${id}\n`;
      batch.bytes += size + id.length + 20;
    }
    for (const { input } of batches) {
      // Not run in the work tree: the call may have removed a submodule's.
      const { stdout } = await tryGit(this.folders.common, ["--git-dir=.", "--work-tree=.", "cat-file", "--batch"], {
        ...OPTIONS,
        input,
      });
      for (let at = 0, end = stdout.indexOf("\n"); end >= 0; end = stdout.indexOf("\n", at)) {
        const [id = "", , size] = stdout.slice(at, end).split(" ");
        at = end + 1;
        if (size === undefined) continue;
        const bytes = Buffer.from(stdout.slice(at, at + Number(size)), "latin1");
        if (isBlobOf(id, bytes)) take(id, bytes);
        at += Number(size) + 1;
      }
    }
  }
}
