// What the record asks of git. No call here starts a program that a repository names, or writes anything.
import { createHash } from "node:crypto";
import type { Stats } from "node:fs";
import { type ByteString, bytesOf, toByteString } from "../../base/byte-string.ts";
import { type GitOptions, git, splitNul, tryGit } from "../git/git.ts";
import { statAt } from "./contents.ts";

/** A file as the index lists it. */
export interface Tracked {
  id: string;
  /** While the file has this stamp, its bytes are the blob's. None: only hashing it can tell. */
  stamp?: string;
}

/** No protocol has this name, so a partial clone fetches nothing. */
const OPTIONS: GitOptions = { encoding: "latin1", env: { GIT_ALLOW_PROTOCOL: "none", GIT_NO_REPLACE_OBJECTS: "1" } };
const ENTRY =
  /(.) (\d+) (\w+) (\d)\t([^\0]*)\0(?: {2}ctime: (\d+):(\d+)\n {2}mtime: (\d+):(\d+)\n.*\n.*\n {2}size: (\d+).*\n)?/g;
const CONVERTING = ["filter", "ident", "working-tree-encoding"];
const BATCH_BYTES = 64 << 20;

/** To the microsecond, which is as fine as `Stats` is. */
export function indexStamp({ ctimeMs, mtimeMs, size }: Pick<Stats, "ctimeMs" | "mtimeMs" | "size">): string {
  return `${ctimeMs.toFixed(3)} ${mtimeMs.toFixed(3)} ${size}`;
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
    const entries = [...`${listing}\n`.matchAll(ENTRY)];
    const [sizes, converted] = await Promise.all([
      // A submodule's commit is not here, and a partial clone lacks what a sparse checkout leaves out.
      this.#sizes(entries.map(([, tag, mode, id = ""]) => (mode?.startsWith("100") && tag !== "S" ? id : ""))),
      this.#converted(entries.map((entry) => entry[5] ?? "")),
    ]);
    const tracked = new Map<string, Tracked>();
    for (const [at, [, tag, , id = "", , path = "", ...numbers]] of entries.entries()) {
      const [cs = 0, cns = 0, ms = 0, mns = 0, size = -1] = numbers.map(Number);
      const times = { ctimeMs: cs * 1e3 + cns / 1e6, mtimeMs: ms * 1e3 + mns / 1e6, size };
      // A file that changed in the instant in which git read it keeps its stamp. Converting line ends changes the size.
      const settled = Math.max(times.ctimeMs, times.mtimeMs) < written;
      const plain = tag === "H" && settled && size === sizes[at] && !converted.has(path);
      const hasBlob = !Number.isNaN(sizes[at]);
      tracked.set(this.prefix + path, { id: hasBlob ? id : "", stamp: plain ? indexStamp(times) : undefined });
    }
    return tracked;
  }

  /** NaN for an object that is missing, and for an empty id. */
  async #sizes(ids: string[]): Promise<number[]> {
    const input = ids.map((id) => id && `${id}\n`).join("");
    const { stdout } = await tryGit(this.root, ["cat-file", "--batch-check", "--buffer"], { ...OPTIONS, input });
    const lines = stdout.split("\n").values();
    return ids.map((id) => Number(id ? lines.next().value?.split(" ")[2] : undefined));
  }

  async #converted(paths: string[]): Promise<Set<string>> {
    const input = bytesOf(paths.map((path) => `${path}\0`).join("") as ByteString);
    const fields = splitNul(await git(this.root, ["check-attr", "-z", "--stdin", "--all"], { ...OPTIONS, input }));
    return new Set(fields.filter((_, at) => at % 3 === 0 && CONVERTING.includes(fields[at + 1] ?? "")));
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
