// Trees of unfiltered bytes, for one merge. They lie in a scratch object folder: the user's repository must never hold
// the plain text of a file that a filter encrypts.
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { asByteString, type ByteString } from "../../base/byte-string.ts";
import { look } from "../files/state.ts";
import { type GitOptions, git, joinPaths, splitNul } from "../git/git.ts";
import { LFS_MAY_LACK_FILES } from "../git/worktree.ts";
import { readContent } from "./merge-content.ts";

export const LINK = "120000";
export const EXECUTABLE = "100755";
export const PLAIN = "100644";
export const SUBMODULE = "160000";
/** Among more files than this, git finds only the renames that change no content. */
export const RENAME_LIMIT = 7000;

/** `mode` is git's, such as `100644`. */
export interface Entry {
  mode: string;
  id: string;
}

/** A link's bytes are its target. */
export interface Blob {
  mode: string;
  bytes: Buffer;
}

export class MergeStore {
  readonly #root: string;
  readonly #scratch: string;
  readonly #options: GitOptions;
  readonly #bytes = new Map<string, Buffer>();

  /** `options.env` names the scratch object folder. */
  constructor(root: string, scratch: string, options: GitOptions) {
    this.#root = root;
    this.#scratch = scratch;
    const env = { ...options.env, ...LFS_MAY_LACK_FILES, GIT_INDEX_FILE: join(scratch, "merge-index") };
    this.#options = { ...options, env, encoding: "latin1" };
  }

  #git(args: string[], input?: Buffer): Promise<string> {
    return git(this.#root, ["-c", "core.sparseCheckout=false", ...args], { ...this.#options, input });
  }

  async entries(tree: string): Promise<Map<ByteString, Entry>> {
    const lines = splitNul(await this.#git(["ls-tree", "-r", "-z", tree]));
    return new Map(
      lines.map((line) => {
        const tab = line.indexOf("\t");
        const [mode = "", , id = ""] = line.slice(0, tab).split(" ");
        return [asByteString(line.slice(tab + 1)), { mode, id }];
      }),
    );
  }

  /** The old name of each renamed file, by its new name. */
  async renames(from: string, to: string): Promise<Map<ByteString, ByteString>> {
    const onlyRenames = ["-M", `-l${RENAME_LIMIT}`, "--diff-filter=R"];
    const listed = await this.#git(["diff-tree", "-r", "-z", "--name-status", ...onlyRenames, from, to]);
    const pairs = [...listed.matchAll(/R\d+\0([^\0]+)\0([^\0]+)\0/gy)];
    return new Map(pairs.map(([, old = "", now = ""]) => [asByteString(now), asByteString(old)]));
  }

  /** These files of a tree as a checkout writes them, through filters and with converted line endings. */
  async checkedOut(tree: string, paths: ByteString[]): Promise<Map<ByteString, Buffer | undefined>> {
    if (paths.length === 0) return new Map();
    const folder = await mkdtemp(join(this.#scratch, "files-"));
    await this.#git(["read-tree", tree]);
    await this.#git(["checkout-index", "-z", "--stdin", `--prefix=${folder}/`], joinPaths(paths));
    return new Map(paths.map((path) => [path, readContent(folder, path, look(folder, path))]));
  }

  async bytesOf(id: string): Promise<Buffer> {
    // `git` drops a final newline. The batch form adds one after the content, and a line before it.
    const read = async (): Promise<Buffer> => {
      const output = await this.#git(["cat-file", "--batch"], Buffer.from(`${id}\n`));
      return Buffer.from(output.slice(output.indexOf("\n") + 1), "latin1");
    };
    return this.#bytes.get(id) ?? read();
  }

  /** `tree` with these paths replaced, or removed where they have no blob. */
  async treeWith(tree: string, blobs: Map<ByteString, Blob | undefined>): Promise<string> {
    const present = [...blobs].flatMap(([path, blob]) => (blob ? [{ path, ...blob }] : []));
    const folder = await mkdtemp(join(this.#scratch, "blobs-"));
    for (const [at, { bytes }] of present.entries()) await writeFile(join(folder, `${at}`), bytes);
    const names = Buffer.from(present.map((_, at) => `${join(folder, `${at}`)}\n`).join(""));
    const ids = (await this.#git(["hash-object", "-w", "--no-filters", "--stdin-paths"], names)).split("\n");
    await rm(folder, { recursive: true });
    for (const [at, { bytes }] of present.entries()) this.#bytes.set(ids[at] ?? "", bytes);
    const removals = [...blobs.keys()].map((path) => `0 ${"0".repeat(tree.length)}\t${path}`);
    const additions = present.map(({ mode, path }, at) => `${mode} ${ids[at]}\t${path}`);
    await this.#git(["read-tree", tree]);
    await this.#git(["update-index", "-z", "--index-info"], joinPaths([...removals, ...additions].map(asByteString)));
    return this.#git(["write-tree"]);
  }
}
