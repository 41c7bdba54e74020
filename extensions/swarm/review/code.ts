import { lstat, readFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { relativeWithSlashes } from "../../../lib/base/paths.ts";
import { foldPath, isSecretFile } from "../../../lib/base/secrets/files.ts";
import { git, splitNul, tryGit } from "../../../lib/work/git/git.ts";
import { whyWithheld } from "../../../lib/work/git/withheld.ts";
import { SecretGuard } from "../../../lib/work/secrets/guard.ts";
import { type Change, type ChangedFile, repoOf } from "./change.ts";
import { BIG_FILE_MB } from "./diff.ts";
import { digest } from "./digest.ts";
import { isText } from "./omit.ts";

const MAX_LINE_CHARS = 240;
/** A finding's code is its line and this many on either side. */
const ANCHOR_AROUND = 3;

interface Place {
  file: string;
  line: number;
  anchor?: string;
  lineHash?: string;
}

/** The code that findings point at. Each file is read once in a review. */
export class ReviewedCode {
  readonly #change: Pick<Change, "root" | "repos" | "withholds" | "tree">;
  readonly #guard: SecretGuard;
  readonly #changed = new Map<string, ChangedFile>();
  readonly #lines = new Map<string, Promise<string[]>>();
  readonly #anchors = new Map<string, string[]>();
  #tracked: Promise<Set<string>> | undefined;
  #added: Map<string, Set<string>> | undefined;

  constructor(change: Pick<Change, "root" | "repos" | "files" | "withholds" | "tree">, guard = new SecretGuard([])) {
    this.#change = change;
    this.#guard = guard;
    for (const file of change.files) if (file.oldPath) this.#changed.set(file.oldPath, file);
    for (const file of change.files) this.#changed.set(file.path, file);
  }

  changed(path: string): ChangedFile | undefined {
    return this.#changed.get(path);
  }

  isWithheld(path: string): boolean {
    const { root, withholds } = this.#change;
    const file = this.#changed.get(path);
    return withholds !== undefined && whyWithheld(withholds, root, path, file?.path, file?.oldPath) !== undefined;
  }

  /**
   * The one file that a lane can mean by this name, among those that it was `shown`, in the change, or in a repository.
   * Where several fit, the `line` that it gave decides.
   */
  async locate(given: string, shown = new Set<string>(), line = 0): Promise<string | undefined> {
    const { root } = this.#change;
    const name = given.replace(/^[\s`'"]+|[\s`'"]+$/g, "").replace(/(:|#L)\d+([:-]L?\d+)?$/, "");
    const spellings = [name, name.replace(/^[ab]\//, ""), name.replaceAll("\\", "/")]
      .flatMap((path) => [path, path.normalize("NFC"), path.normalize("NFD")])
      .map((path) => relativeWithSlashes(root, resolve(root, path)));
    for (const path of spellings) {
      const found = this.#changed.get(path)?.path ?? ((await this.#trackedFiles()).has(path) ? path : undefined);
      if (!found) continue;
      if (this.#changed.has(path) || line <= (await this.lines(found)).length) return found;
      const others = await this.#withLine(looseMatches(name, shown), line);
      return others.length === 1 ? others[0] : found;
    }
    const changed = new Set([...this.#changed.values()].map(({ path }) => path));
    for (const paths of [shown, changed, await this.#trackedFiles()]) {
      const matches = looseMatches(name, paths);
      if (matches.length === 0) continue;
      const fitting = matches.length > 1 ? await this.#withLine(matches, line) : matches;
      return fitting.length === 1 ? fitting[0] : undefined;
    }
    return undefined;
  }

  /** The changed files among these that have such a line. If the change touches it in some of them, only those. */
  async #withLine(paths: string[], line: number): Promise<string[]> {
    const fitting: string[] = [];
    for (const path of paths)
      if (this.#changed.has(path) && line > 0 && line <= (await this.lines(path)).length) fitting.push(path);
    const touched = fitting.filter((path) =>
      this.#changed.get(path)?.rows.some((row) => row.kind !== " " && row.line === line),
    );
    return touched.length > 0 ? touched : fitting;
  }

  /** A file's lines: as they are, or as they were if it is deleted. None for binary, huge, secret or withheld files. */
  lines(path: string): Promise<string[]> {
    const lines = this.#lines.get(path) ?? this.#read(path);
    this.#lines.set(path, lines);
    return lines;
  }

  /** Numbered lines around `line`, which is marked, with their secrets masked. */
  async excerpt(path: string, line: number, around: number): Promise<string> {
    const first = Math.max(1, line - around);
    const masked = this.#guard.mask((await this.lines(path)).join("\n"));
    const rows = masked ? masked.split("\n").slice(first - 1, line + around) : [];
    const width = String(first + rows.length - 1).length;
    const row = (text: string, n: number): string =>
      `${n === line ? ">" : " "} ${String(n).padStart(width)} | ${text.slice(0, MAX_LINE_CHARS).toWellFormed()}`;
    return rows.map((text, at) => row(text.replaceAll("\0", "␀"), first + at).trimEnd()).join("\n");
  }

  /**
   * A hash of the code at a line, by which it can be found again after it has moved. Undefined if the file cannot be
   * read.
   */
  async anchor(path: string, line: number): Promise<string | undefined> {
    const lines = await this.lines(path);
    return lines.length > 0 ? anchorAt(lines, Math.min(line, lines.length)) : undefined;
  }

  /** The line at which that code stands now, the nearest to `line` if there are several. Nothing if it has changed. */
  async currentLineOf({ file, line, anchor }: Place): Promise<number | undefined> {
    if ((await this.anchor(file, line)) === anchor) return line;
    const lines = await this.lines(file);
    const anchors = this.#anchors.get(file) ?? lines.map((_, at) => anchorAt(lines, at + 1));
    this.#anchors.set(file, anchors);
    const places = anchors.flatMap((it, at) => (it === anchor ? [at + 1] : []));
    return nearest(places, line);
  }

  async lineHash(path: string, line: number): Promise<string> {
    return hashOfLine((await this.lines(path))[line - 1]);
  }

  /** The line that has this text now, the nearest to `line` if there are several. */
  async lineWith({ file, line, lineHash }: Place): Promise<number | undefined> {
    const places = (await this.lines(file)).flatMap((text, at) => (hashOfLine(text) === lineHash ? at + 1 : []));
    return nearest(places, line);
  }

  /**
   * The file that holds a finding's code now. git sees no rename of a file that the change itself adds, so code that
   * has left its file is looked for among the added lines.
   */
  async fileOf(place: Place): Promise<string> {
    const file = this.#changed.get(place.file)?.path ?? place.file;
    if (this.isWithheld(file) || (await this.lineWith({ ...place, file }))) return file;
    this.#added ??= addedLines([...new Set(this.#changed.values())]);
    const others = [...(this.#added.get(place.lineHash ?? "") ?? [])];
    for (const other of others) if (await this.currentLineOf({ ...place, file: other })) return other;
    const isGone = !this.#changed.has(file) && (await this.#now(file)) === undefined;
    return isGone && others.length === 1 ? (others[0] as string) : file;
  }

  #trackedFiles(): Promise<Set<string>> {
    const lists = (): Promise<string[]>[] =>
      this.#change.repos.map(async ({ root, prefix }) =>
        splitNul(await git(root, ["ls-files", "-z"])).map((path) => prefix + path),
      );
    this.#tracked ??=
      this.#change.tree?.entries().then((entries) => new Set(entries.keys())) ??
      Promise.all(lists()).then((all) => new Set(all.flat()));
    return this.#tracked;
  }

  async #read(path: string): Promise<string[]> {
    if (this.isWithheld(path)) return [];
    const now = await this.#now(path);
    if (now && !now.content) return [];
    const text = now ? new TextDecoder().decode(now.content) : await this.#before(path);
    const names = [path, this.#changed.get(path)?.oldPath ?? path];
    if (!isText(text) || names.some((name) => isSecretFile(name, () => text))) return [];
    return text.replace(/\r?\n$/, "").split(/\r?\n/);
  }

  /** Nothing if the file is gone. One that is huge or no plain file has no content. */
  async #now(path: string): Promise<{ content?: Buffer } | undefined> {
    const { root, tree } = this.#change;
    if (tree) return tree.blob(path);
    const file = await lstat(join(root, path)).catch(() => undefined);
    if (!file) return undefined;
    return file.isFile() && file.size <= BIG_FILE_MB << 20 ? { content: await readFile(join(root, path)) } : {};
  }

  async #before(path: string): Promise<string> {
    const repo = repoOf(this.#change.repos, path);
    if (!repo) return "";
    return (await tryGit(repo.root, ["cat-file", "blob", `${repo.from}:${path.slice(repo.prefix.length)}`])).stdout;
  }
}

/** The lines of an `excerpt`, which is how report.json holds a finding's code. */
export function quotedLines(excerpt: string): { number: number; code: string }[] {
  return excerpt.split("\n").flatMap((row) => {
    const [, number, code = ""] = /^[> ] +(\d+) \| ?(.*)/s.exec(row) ?? [];
    return number ? { number: Number(number), code } : [];
  });
}

/** The paths that a name fits with folders missing or added in front, in any letter case. */
function looseMatches(name: string, paths: Set<string>): string[] {
  const given = `/${foldPath(name).replace(/^([ab]|\.{1,3})?\//, "")}`;
  const folded = [...paths].map((path) => ({ path, whole: `/${foldPath(path)}` }));
  const shortened = folded.filter(({ whole }) => whole.endsWith(given));
  // A bare name under an unknown folder could be any file, so only a path with a folder of its own may be lengthened.
  const lengthened = folded.filter(({ path, whole }) => path.includes("/") && given.endsWith(whole));
  return (shortened.length > 0 ? shortened : lengthened).map(({ path }) => path);
}

/** By a line's hash: the files to which the change adds it. */
function addedLines(files: ChangedFile[]): Map<string, Set<string>> {
  const added = new Map<string, Set<string>>();
  for (const { path, rows } of files)
    for (const hash of rows.filter(({ kind }) => kind === "+").map(({ text }) => hashOfLine(text)))
      added.set(hash, (added.get(hash) ?? new Set<string>()).add(path));
  return added;
}

function nearest(places: number[], line: number): number | undefined {
  return places.sort((a, b) => Math.abs(a - line) - Math.abs(b - line))[0];
}

function hashOfLine(text = ""): string {
  return digest([text.trim()]);
}

/** Indentation is left out, so that wrapping the code in a block does not make it other code. */
function anchorAt(lines: string[], line: number): string {
  const trimmed = (from: number, to: number): string[] => lines.slice(Math.max(0, from), to).map((it) => it.trim());
  return digest([trimmed(line - 1 - ANCHOR_AROUND, line - 1), trimmed(line - 1, line + ANCHOR_AROUND)]);
}
