// The files of a commit, read from git's objects. Nothing is checked out, so no filter runs and no link is followed.
import { join } from "node:path";
import { type GitOptions, type GitResult, git, splitNul, tryGit } from "../../../../lib/work/git/git.ts";
import { BIG_FILE_MB, SUBMODULE } from "../diff.ts";

export interface Entry {
  /** As git writes it, such as `100644`. */
  mode: string;
  id: string;
}

/** A symbolic link's content is the path that it names. A file over the size limit has none. */
export interface Blob {
  size: number;
  content?: Buffer;
}

const BATCH_BYTES = 32 << 20;

export class CommitTree {
  readonly root: string;
  readonly commit: string;
  #entries: Promise<Map<string, Entry>> | undefined;
  #folders: Promise<Map<string, Set<string>>> | undefined;
  #gitFolder: Promise<string> | undefined;

  constructor(root: string, commit: string) {
    this.root = root;
    this.commit = commit;
  }

  /** By path from the repository's root. */
  entries(): Promise<Map<string, Entry>> {
    this.#entries ??= git(this.root, ["ls-tree", "-r", "-z", "--full-tree", this.commit]).then((listed) => {
      const entries = new Map<string, Entry>();
      for (const line of splitNul(listed)) {
        const tab = line.indexOf("\t");
        entries.set(line.slice(tab + 1), { mode: line.slice(0, 6), id: line.slice(line.indexOf(" ", 7) + 1, tab) });
      }
      return entries;
    });
    return this.#entries;
  }

  /** The names in each folder. The root is `""`. */
  folders(): Promise<Map<string, Set<string>>> {
    this.#folders ??= this.entries().then((entries) => {
      const folders = new Map([["", new Set<string>()]]);
      const add = (path: string): void => {
        const slash = path.lastIndexOf("/");
        const parent = path.slice(0, Math.max(0, slash));
        if (!folders.has(parent)) add(parent);
        folders.set(parent, (folders.get(parent) ?? new Set<string>()).add(path.slice(slash + 1)));
      };
      for (const path of entries.keys()) add(path);
      return folders;
    });
    return this.#folders;
  }

  async blob(path: string): Promise<Blob | undefined> {
    for await (const [, blob] of this.blobs([path])) return blob;
    return undefined;
  }

  /** Those of the paths that are files or links here, a few megabytes at a time. */
  async *blobs(paths: Iterable<string>, signal?: AbortSignal): AsyncGenerator<[path: string, blob: Blob]> {
    const entries = await this.entries();
    const wanted = [...paths].flatMap((path) => {
      const entry = entries.get(path);
      return entry && entry.mode !== SUBMODULE ? [{ path, id: entry.id, size: 0 }] : [];
    });
    if (wanted.length === 0) return;
    const ask = async (options: string[], files: typeof wanted): Promise<string> => {
      const input = files.map(({ id }) => `${id}\n`).join("");
      return git(this.root, ["cat-file", ...options], { input, signal, encoding: "latin1" });
    };
    const sizes = (await ask(["--batch-check", "--buffer"], wanted)).split("\n");
    const batches: (typeof wanted)[] = [];
    let bytes = BATCH_BYTES;
    for (const [at, file] of wanted.entries()) {
      file.size = Number(sizes[at]?.split(" ")[2]);
      if (Number.isNaN(file.size)) throw new Error(`git lacks the object ${file.id}. Fetch ${this.commit} in full.`);
      if (file.size > BIG_FILE_MB << 20) {
        yield [file.path, { size: file.size }];
        continue;
      }
      if (bytes >= BATCH_BYTES) bytes = 0;
      if (bytes === 0) batches.push([]);
      batches.at(-1)?.push(file);
      bytes += file.size + file.id.length;
    }
    for (const batch of batches) {
      const output = Buffer.from(await ask(["--batch"], batch), "latin1");
      let at = 0;
      for (const { path, size } of batch) {
        const start = output.indexOf("\n", at) + 1;
        at = start + size + 1;
        yield [path, { size, content: output.subarray(start, start + size) }];
      }
    }
  }

  /**
   * What makes git run with no work tree and no index. It would take attributes from those, and in CI they are the
   * target's own, which could then call its files binary.
   */
  async withoutCheckout(): Promise<{ args: string[]; env: NodeJS.ProcessEnv }> {
    this.#gitFolder ??= git(this.root, ["rev-parse", "--absolute-git-dir"]);
    const folder = await this.#gitFolder;
    return {
      args: ["-C", folder, "--git-dir=.", "--work-tree=."],
      env: { GIT_INDEX_FILE: join(folder, "drydock-no-index"), GIT_ATTR_SOURCE: undefined },
    };
  }

  /** `git grep`, whose lines are `path NUL line NUL text`. */
  async grep(words: string[], pathspec: string[], options: GitOptions): Promise<GitResult> {
    const { args, env } = await this.withoutCheckout();
    const format = ["--no-recurse-submodules", "--no-color", "--no-column", "--no-textconv", "--full-name", "-Inz"];
    const all = [...args, "grep", ...format, ...words, this.commit, "--", ...pathspec];
    const result = await tryGit(this.root, all, { ...options, env });
    return { ...result, stdout: `\n${result.stdout}`.replaceAll(`\n${this.commit}:`, "\n").slice(1) };
  }
}
