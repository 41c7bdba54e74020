// Brings the table in line with the disk, by `lstat` alone, and says which things came, changed and went.
import { readdirSync, type Stats } from "node:fs";
import { asByteString, textOf } from "../../base/byte-string.ts";
import { isInside } from "../../base/paths.ts";
import { diskPath, MODE_BITS, statAt } from "./contents.ts";
import { MAX_FILE_BYTES, MAX_IGNORED, MAX_WATCHED } from "./limits.ts";
import { type Fresh, hasStamp, type Node, nodeOf, nodesFrom, pacer, stampOf } from "./nodes.ts";
import { Repository, type Tracked, vouchesFor } from "./repository.ts";
import type { WhyUnheld } from "./types.ts";

const GENERATED = { names: ["node_modules", "__pycache__"], marks: ["CACHEDIR.TAG", "pyvenv.cfg"] };
/** A repository inside another keeps its objects in the tree, where a command can delete them. A small one is copied. */
const MAX_NESTED_COPY = 2000;
/** How many files are compared between two looks at the clock. */
const BATCH = 64;

/** What lasts from one walk to the next. */
export interface Table {
  top: Node;
  /** Paths that are passed over, such as our own store. */
  excluded: Set<string>;
  repositories: Repository[];
  size: number;
  ignoredSize: number;
  /** A walk stops, with `overflow`, at this size. */
  limit: number;
}

/** A folder to compare, with what `lstat` says of it now. */
type Visit = [Node, Stats | undefined | null];

interface Newcomer {
  parent: Node;
  name: string;
  path: string;
  stats: Stats;
  earlier?: Node;
}

/** `undefined` if the folder cannot be listed. */
function namesIn(disk: string | Buffer): string[] | undefined {
  try {
    return readdirSync(disk, "latin1");
  } catch {
    return undefined;
  }
}

export class Walk {
  readonly fresh: Fresh[] = [];
  readonly gone: Node[] = [];
  overflow = false;
  readonly #table: Table;
  readonly #pace = pacer();
  readonly #tracked = new Map<string, Fresh["tracked"]>();
  /** The folders that hold a tracked file. */
  readonly #trackedFolders = new Set<string>();
  /** The ignored folders that this walk has found room for, and the size that the ignored part will come to. */
  readonly #reservedFolders = new Set<Node>();
  #reserved = 0;
  #isFirst = false;
  #newcomers: Newcomer[] = [];

  constructor(table: Table) {
    this.#table = table;
  }

  /** The first walk, which finds everything new. */
  async list(): Promise<void> {
    const { top } = this.#table;
    this.#isFirst = true;
    await this.#enter(top, namesIn(top.disk) ?? []);
    await this.#admitAll();
  }

  async compare(): Promise<void> {
    const { top } = this.#table;
    const folders: Visit[] = [[top, statAt(top.disk)]];
    for (const [folder, own] of folders) {
      if (own && (folder.recent || !hasStamp(folder, own))) this.#relist(folder, own);
      const children = (folder.children as Map<string, Node>).values();
      while (this.#compareSome(folder, children, folders)) {
        const pause = this.#pace(BATCH);
        if (pause) await pause;
      }
    }
    await this.#admitAll();
  }

  /** Nearly all of a look's time is spent here. Gives false when the folder has no more. */
  #compareSome(folder: Node, children: Iterator<Node, undefined>, folders: Visit[]): boolean {
    // Under pi's loader, each use of an imported name goes through a proxy.
    const [stat, isSame] = [statAt, hasStamp];
    for (let done = 0; done < BATCH; done++) {
      const node = children.next().value;
      if (!node) return done > 0;
      const stats = stat(node.disk);
      if (stats === null) continue;
      if (node.children && stats?.isDirectory()) folders.push([node, stats]);
      else if (!stats || node.recent || !isSame(node, stats)) this.#replace(folder, node, stats);
    }
    return true;
  }

  #relist(folder: Node, stats: Stats): void {
    const earlier = { ...folder };
    const names = namesIn(folder.disk);
    Object.assign(folder, stampOf(stats));
    if (folder.mode !== earlier.mode && folder !== this.#table.top) this.fresh.push({ node: folder, stats, earlier });
    for (const name of names ?? []) if (!folder.children?.has(name)) this.#meet(folder, name);
  }

  #replace(parent: Node, earlier: Node, stats: Stats | undefined): void {
    const name = earlier.path.slice(parent.path.length + 1);
    const { state } = earlier;
    const wasFolder = earlier.children !== undefined || (state.kind === "unheld" && state.folder === true);
    if (stats && stats.isDirectory() === wasFolder) {
      const node = nodeOf(earlier.path, stats, state, earlier.ignored);
      parent.children?.set(name, node);
      // What git does in its own folder is no change of the user's files.
      if (name !== ".git") this.fresh.push({ node, stats, earlier });
      return;
    }
    parent.children?.delete(name);
    for (const node of nodesFrom(earlier)) {
      this.#count(node, -1);
      if (!stats || node !== earlier) this.gone.push(node);
    }
    if (stats) this.#newcomers.push({ parent, name, path: earlier.path, stats, earlier });
  }

  #count(node: Node, by: number): void {
    this.#table.size += by;
    if (node.ignored) this.#table.ignoredSize += by;
  }

  #meet(parent: Node, name: string): void {
    const path = `${parent.path}/${name}`;
    const stats = this.#table.excluded.has(path) ? undefined : statAt(diskPath(path));
    if (stats && !this.#admitClean(parent, name, path, stats)) this.#newcomers.push({ parent, name, path, stats });
  }

  /** Most files of a first walk are as git's index says. Settling those at once lets their `Stats` be freed. */
  #admitClean(parent: Node, name: string, path: string, stats: Stats): boolean {
    const tracked = this.#isFirst && this.#table.size < this.#table.limit ? this.#tracked.get(path) : undefined;
    if (!tracked || !stats.isFile() || stats.size > MAX_FILE_BYTES || !vouchesFor(tracked, stats)) return false;
    const { id, size, repository } = tracked;
    const state = { kind: "blob", mode: stats.mode & MODE_BITS, id, size, repository } as const;
    const node = nodeOf(asByteString(path), stats, state, false);
    parent.children?.set(name, node);
    this.#count(node, 1);
    return true;
  }

  /** Level by level, so that git is asked once a level and an ignored folder is known before it is entered. */
  async #admitAll(): Promise<void> {
    while (this.#newcomers.length > 0) {
      const level = this.#newcomers;
      this.#newcomers = [];
      const ignored = await this.#ignoredAmong(level);
      for (const newcomer of level) {
        this.overflow = this.#table.size + this.#newcomers.length > this.#table.limit;
        if (this.overflow) return;
        const pause = this.#pace();
        if (pause) await pause;
        const { parent, path } = newcomer;
        const node = this.#admit(newcomer, parent.ignored || ignored.has(path));
        if (newcomer.stats.isDirectory()) await this.#open(node, newcomer);
      }
    }
  }

  #isTracked(path: string): boolean {
    return this.#tracked.has(path) || this.#trackedFolders.has(path);
  }

  async #ignoredAmong(level: Newcomer[]): Promise<Set<string>> {
    const unsure = level.filter(
      ({ parent, path, name }) => !parent.ignored && name !== ".git" && !this.#isTracked(path),
    );
    const ignored = new Set<string>();
    for (const [repository, group] of Map.groupBy(unsure, ({ parent }) => parent.repository)) {
      for (const path of (await repository?.ignored(group.map(({ path }) => path))) ?? []) ignored.add(path);
    }
    return ignored;
  }

  #admit({ parent, name, path, stats, earlier }: Newcomer, ignored: boolean): Node {
    const state = { kind: "unheld", why: name === ".git" ? "repository" : "unreadable" } as const;
    const node = nodeOf(asByteString(path), stats, state, ignored);
    parent.children?.set(name, node);
    this.#count(node, 1);
    this.fresh.push({ node, stats, earlier, tracked: this.#tracked.get(path) });
    return node;
  }

  async #open(node: Node, { parent, name, path, stats }: Newcomer): Promise<void> {
    const close = (why: WhyUnheld): void => {
      node.state = { kind: "unheld", why, folder: true };
    };
    if (name === ".git") return close("repository");
    const names = namesIn(node.disk);
    if (!names) return close("unreadable");
    const generated = GENERATED.names.includes(name) || names.some((it) => GENERATED.marks.includes(it));
    if (generated && !this.#isTracked(path)) return close("ignored");
    const isCounted = this.#reservedFolders.has(parent);
    if (node.ignored && !isCounted && !this.#reserveIgnored(path)) return close("ignored");
    if (node.ignored) this.#reservedFolders.add(node);
    node.state = { kind: "folder", mode: stats.mode & MODE_BITS };
    node.repository = parent.repository;
    await this.#enter(node, names);
  }

  /** Whether an ignored folder is small enough to look into. */
  #reserveIgnored(top: string): boolean {
    this.#reserved = Math.max(this.#table.ignoredSize, this.#reserved);
    const room = Math.min(MAX_IGNORED.folder, MAX_IGNORED.total - this.#reserved);
    const paths = [top];
    for (const path of paths) {
      if (!statAt(diskPath(path))?.isDirectory()) continue;
      for (const name of namesIn(diskPath(path)) ?? []) if (paths.push(`${path}/${name}`) > room) return false;
    }
    this.#reserved += paths.length;
    return true;
  }

  async #enter(folder: Node, names: string[]): Promise<void> {
    folder.children = new Map();
    const repository = names.includes(".git") && !folder.ignored && (await Repository.at(textOf(folder.path)));
    if (repository) {
      const tracked = await repository.tracked();
      const nested = folder.repository && isInside(repository.root, repository.folders.common);
      this.#learn(repository, tracked, !nested || tracked.size > MAX_NESTED_COPY);
      folder.repository = repository;
    }
    for (const name of names) {
      const pause = this.#pace();
      if (pause) await pause;
      this.#meet(folder, name);
    }
  }

  #learn(repository: Repository, tracked: Map<string, Tracked>, usesBlobs: boolean): void {
    const table = this.#table;
    table.repositories = [...table.repositories.filter(({ root }) => root !== repository.root), repository];
    table.limit = Math.min(MAX_WATCHED, table.limit + tracked.size * 2);
    for (const [path, entry] of tracked) {
      this.#tracked.set(path, usesBlobs && entry.id ? entry : undefined);
      let folder = path.slice(0, path.lastIndexOf("/"));
      for (; folder && !this.#trackedFolders.has(folder); folder = folder.slice(0, folder.lastIndexOf("/"))) {
        this.#trackedFolders.add(folder);
      }
    }
  }
}
