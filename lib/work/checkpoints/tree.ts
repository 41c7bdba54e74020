// One watched folder. Each look says what has changed since the one before, whoever asked for that one.
import { lstatSync } from "node:fs";
import { homedir } from "node:os";
import { toByteString } from "../../base/byte-string.ts";
import { isInside, realPath } from "../../base/paths.ts";
import { messageOf } from "../../base/text.ts";
import { heldChanges } from "./blobs.ts";
import { capture, fitsOneCopy, sightingsOf } from "./capture.ts";
import { diskPath, statAt } from "./contents.ts";
import { MAX_COPY, MAX_WATCHED } from "./limits.ts";
import { type Fresh, type Node, nodesFrom, type Sighting, stampOf } from "./nodes.ts";
import { movesBetween, type Refs, readRefs } from "./refs.ts";
import type { Repository } from "./repository.ts";
import { now } from "./state.ts";
import type { CallRecord, Gap } from "./types.ts";
import { type Table, Walk } from "./walk.ts";

/** The looks form a chain from the oldest on, so one that no watch can reach any more is freed. */
export interface Look {
  /** When the look before began, and when this one ended. */
  from: number;
  to: number;
  /** Asked only of looks that fall within a call, so what the user changed is never read out of git. */
  record(): Promise<CallRecord>;
  next?: Look;
}

interface Found {
  sightings: Sighting[];
  refs: [Repository, Refs, Refs][];
  gaps: Gap[];
}

async function recordOf({ sightings, refs, gaps }: Found): Promise<CallRecord> {
  try {
    const moves = await Promise.all(refs.map((it) => movesBetween(...it)));
    return { changes: await heldChanges(sightings), refs: moves.flat(), gaps };
  } catch (error) {
    return { changes: [], refs: [], gaps: [{ why: "failed", message: messageOf(error) }] };
  }
}

export class Tree {
  readonly #root: string;
  readonly #excluded: Set<string>;
  readonly #refs = new Map<string, Refs>();
  #table: Table | undefined;
  /** Set for good, so that a folder past the bound is walked only once. */
  #refused: Gap | undefined;
  #holdsIgnored = false;
  #began = { at: 0, onClock: 0 };
  #last: Look | undefined;
  #queue: Promise<unknown> = Promise.resolve();

  constructor(root: string, excluded: string[]) {
    this.#root = root;
    this.#excluded = new Set(excluded.map((path) => toByteString(realPath(path))));
    if (isInside(root, realPath(homedir()))) this.#refused = { why: "home" };
  }

  /** It never throws. `holdsIgnored` has small ignored files copied too, from now on. */
  look(holdsIgnored = false): Promise<Look> {
    const looked = this.#queue.then(async () => {
      const last = this.#began;
      this.#began = { at: now(), onClock: Date.now() };
      const found = await this.#find(holdsIgnored, last.onClock).catch((error): Found => {
        this.#table = undefined;
        return { sightings: [], refs: [], gaps: [{ why: "failed", message: messageOf(error) }] };
      });
      let record: Promise<CallRecord> | undefined;
      const look: Look = { from: last.at, to: now(), record: () => (record ??= recordOf(found)) };
      if (this.#last) this.#last.next = look;
      this.#last = look;
      return look;
    });
    this.#queue = looked;
    return looked;
  }

  /** The files and folders whose content is not held at present. */
  unheld(): Node[] {
    return this.#table ? nodesFrom(this.#table.top).filter(({ state }) => state.kind === "unheld") : [];
  }

  async #find(holdsIgnored: boolean, since: number): Promise<Found> {
    const refuse = (gap: Gap): Found => {
      [this.#refused, this.#table] = [gap, undefined];
      return { sightings: [], refs: [], gaps: [gap] };
    };
    if (this.#refused) return refuse(this.#refused);
    const isFirst = !this.#table;
    const table = this.#table ?? this.#emptyTable();
    const walk = new Walk(table);
    await (isFirst ? walk.list() : walk.compare());
    if (walk.overflow || (isFirst && !table.top.repository && !fitsOneCopy(walk.fresh)))
      return refuse({ why: "too-big" });
    table.limit = Math.max(table.limit, MAX_WATCHED);
    this.#table = table;
    await capture(walk.fresh, this.#holdsIgnored || holdsIgnored);
    if (holdsIgnored && !this.#holdsIgnored) await capture(this.#ignoredFiles(), true);
    this.#holdsIgnored ||= holdsIgnored;
    const refs: Found["refs"] = [];
    for (const repository of table.repositories) {
      const before = this.#refs.get(repository.root);
      const after = await readRefs(repository, before);
      this.#refs.set(repository.root, after);
      if (before && before !== after) refs.push([repository, before, after]);
    }
    if (!isFirst) return { sightings: sightingsOf(walk.fresh, walk.gone, since - 25), refs, gaps: [] };
    // A first look falls within a call only after an earlier one has failed.
    return { sightings: [], refs, gaps: [{ why: "failed", message: "The files could not be read before the call." }] };
  }

  #ignoredFiles(): Fresh[] {
    return this.unheld().flatMap((node) => {
      const stats = node.ignored && statAt(node.disk);
      return stats ? [{ node, stats }] : [];
    });
  }

  #emptyTable(): Table {
    const path = toByteString(this.#root);
    const stamp = stampOf(lstatSync(this.#root));
    const top: Node = { path, disk: diskPath(path), state: { kind: "folder", mode: 0 }, ignored: false, ...stamp };
    const limit = statAt(`${this.#root}/.git`) ? MAX_WATCHED : MAX_COPY.files * 2;
    return { top, excluded: this.#excluded, repositories: [], size: 0, ignoredSize: 0, limit };
  }
}
