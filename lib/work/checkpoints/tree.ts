// One watched folder. Each look says what has changed since the one before, whoever asked for that one.
import { lstatSync } from "node:fs";
import { homedir } from "node:os";
import { toByteString } from "../../base/byte-string.ts";
import { isInside, realPath } from "../../base/paths.ts";
import { messageOf } from "../../base/text.ts";
import { heldChanges } from "./blobs.ts";
import { capture, fitsOneCopy, sightingsOf } from "./capture.ts";
import { renewContent, statAt } from "./contents.ts";
import { MAX_WATCHED, MAX_WATCHED_WITHOUT_GIT } from "./limits.ts";
import { type Node, nodeOf, nodesFrom, type Sighting } from "./nodes.ts";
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
  /** Why the next look cannot be compared with this one, if so. */
  blind?: Gap;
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

/** Well within the hour for which the store keeps any content. */
const RENEW_MS = 600_000;
/** A file's time of birth may lag the clock by this much. */
const CLOCK_STEP_MS = 25;
/** When one of these changes, so may what is tracked and what is ignored. */
const RULES = /\/\.git(ignore)?$/;

function gapOnly(gap: Gap): Found {
  return { sightings: [], refs: [], gaps: [gap] };
}

export class Tree {
  readonly #root: string;
  readonly #excluded: Set<string>;
  readonly #runBegan: () => number;
  readonly #isHome: boolean;
  readonly #refs = new Map<string, Refs>();
  #table: Table | undefined;
  #rulesChanged = false;
  /** A folder past the bound is walked again only if it gains or loses its `.git`. */
  #tooBig: { inGit: boolean } | undefined;
  #isThorough = false;
  #began = { at: 0, onClock: 0 };
  #renewed = Date.now();
  #last: Look | undefined;
  #queue: Promise<unknown> = Promise.resolve();

  /** A file that is moved in counts as the agent's if it was made after the time that `runBegan` gives. */
  constructor(root: string, excluded: string[], runBegan: () => number = Date.now) {
    this.#root = root;
    this.#excluded = new Set(excluded.map((path) => toByteString(realPath(path))));
    this.#runBegan = runBegan;
    this.#isHome = isInside(root, realPath(homedir()));
  }

  /** It never throws. `thorough` holds from now on: see `WatchOptions`. */
  look(thorough = false): Promise<Look> {
    const looked = this.#queue.then(async () => {
      const last = this.#began;
      this.#began = { at: now(), onClock: Date.now() };
      const found = await this.#find(thorough, last.onClock).catch((error) => {
        this.#table = undefined;
        return gapOnly({ why: "failed", message: messageOf(error) });
      });
      let record: Promise<CallRecord> | undefined;
      const look: Look = { from: last.at, to: now(), record: () => (record ??= recordOf(found)) };
      if (!this.#table) look.blind = found.gaps[0] ?? { why: "too-big" };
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

  async #find(thorough: boolean, lastLook: number): Promise<Found> {
    const turnsThorough = thorough && !this.#isThorough;
    this.#isThorough ||= thorough;
    if (this.#isHome && !this.#isThorough) return gapOnly({ why: "home" });
    const inGit = Boolean(statAt(`${this.#root}/.git`));
    if (this.#tooBig?.inGit === inGit && !turnsThorough) return gapOnly({ why: "too-big" });
    const old = this.#table;
    // A new table is made before the old one is compared, so that no change falls between the two.
    const table = old && !this.#rulesChanged && !turnsThorough ? old : await this.#list(inGit);
    const sightings = old && (await this.#compare(old, lastLook));
    this.#table = old === table && !sightings ? undefined : table;
    this.#tooBig = this.#table ? undefined : { inGit };
    this.#rulesChanged = old === table && (sightings ?? []).some(({ path }) => RULES.test(path));
    const refs = await this.#movedRefs();
    if (sightings) return { sightings, refs, gaps: [] };
    if (old || !table) return gapOnly({ why: "too-big" });
    // A first look falls within a call only if the one before the call gave nothing.
    return gapOnly({ why: "failed", message: "The files could not be read before the call." });
  }

  /** Gives nothing past the bound. */
  async #list(inGit: boolean): Promise<Table | undefined> {
    const top = nodeOf(toByteString(this.#root), lstatSync(this.#root), { kind: "folder", mode: 0 }, false);
    const limit = inGit ? MAX_WATCHED : MAX_WATCHED_WITHOUT_GIT;
    const table = { top, excluded: this.#excluded, repositories: [], size: 0, ignoredSize: 0, limit };
    const walk = new Walk(table);
    await walk.list();
    if (walk.overflow || (!top.repository && !this.#isThorough && !fitsOneCopy(walk.fresh))) return undefined;
    await capture(walk.fresh, this.#isThorough);
    table.limit = MAX_WATCHED;
    return table;
  }

  /** Gives nothing past the bound. */
  async #compare(table: Table, lastLook: number): Promise<Sighting[] | undefined> {
    this.#renewCopies(table);
    const walk = new Walk(table);
    await walk.compare();
    if (walk.overflow) return undefined;
    await capture(walk.fresh, this.#isThorough);
    return sightingsOf(walk.fresh, walk.gone, () => Math.min(lastLook, this.#runBegan()) - CLOCK_STEP_MS);
  }

  /** Keeps the table's copies from expiring in a long conversation, and has those that did taken again. */
  #renewCopies({ top }: Table): void {
    if (Date.now() - this.#renewed < RENEW_MS) return;
    this.#renewed = Date.now();
    for (const node of nodesFrom(top)) {
      if (node.state.kind === "file" && renewContent(node.state.sha256) === undefined) node.recent = true;
    }
  }

  async #movedRefs(): Promise<Found["refs"]> {
    const moved: Found["refs"] = [];
    for (const repository of this.#table?.repositories ?? []) {
      const before = this.#refs.get(repository.root);
      const after = await readRefs(repository, before);
      this.#refs.set(repository.root, after);
      // A repository that was removed has no HEAD, and its `.git` is named already.
      if (before && before !== after && statAt(repository.folders.own)) moved.push([repository, before, after]);
    }
    return moved;
  }
}
