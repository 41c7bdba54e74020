// What has ended in this conversation. It is kept as entries of the conversation, so it outlasts `/reload` and pi.
import { randomBytes } from "node:crypto";
import { utimesSync } from "node:fs";
import type { Dock } from "../../session/dock.ts";
import { secretGuard } from "../secrets/guard.ts";
import type { Ending, Item } from "./item.ts";

const ENTRY = "drydock:activity";
const VERSION = 1;
const MAX_FINISHED = 100;
const MAX_LANES_PER_RUN = 50;
const MAX_TEXT_CHARS = 2000;
const NOT_RECORDED: Ending = { how: "ended when pi was killed or crashed", outcome: "stopped" };
const BEFORE_FORK: Ending = { how: "ended in the conversation that this one came from", outcome: "stopped" };

type Facts = "kind" | "id" | "source" | "title" | "startedAt" | "info" | "logs" | "project" | "ending" | "endedAt";
type Saved = Pick<Item, Facts> & { version: number; key: string; run?: { key: string; title: string } };

export interface Finished {
  /** The latest first, and each run before its lanes. */
  items: Item[];
  /** How many more have ended than are listed. */
  omitted: number;
}

/** The same for an item and for its record. A server is known to every pi by its log. */
export function keyOf(item: Item): string {
  item.key ??= item.kind === "server" ? `${item.logs?.output ?? item.id}` : randomBytes(6).toString("hex");
  return item.key;
}

export class History {
  readonly #dock: Dock;
  /** By key. They are copies, which hold on to nothing of the work. One without an ending was last seen running. */
  readonly #records = new Map<string, Item & Saved>();

  constructor(dock: Dock) {
    this.#dock = dock;
    const { sessionManager } = dock.ctx;
    const header = sessionManager.getHeader();
    for (const entry of sessionManager.getEntries()) {
      const saved = entry.type === "custom" && entry.customType === ENTRY ? (entry.data as Saved) : undefined;
      if (saved?.version !== VERSION) continue;
      const ending = header?.parentSession && entry.timestamp < header.timestamp ? BEFORE_FORK : NOT_RECORDED;
      // A server outlives pi, so only its own feature can tell whether it has ended.
      this.#keep(saved.ending || saved.kind === "server" ? saved : { ...saved, ending });
    }
  }

  /** Notes a start, so that the item is still listed if pi is killed before its end. */
  begin(item: Item): void {
    this.#save(item);
  }

  /** An item's first ending stands. */
  end(item: Item, ending: Ending, endedAt: number | undefined): void {
    if (!this.hasEnded(item)) this.#save(Object.assign(item, { ending, endedAt }));
  }

  hasEnded(item: Item): boolean {
    return this.#records.get(keyOf(item))?.ending !== undefined;
  }

  unfinishedServers(): Item[] {
    return [...this.#records.values()].filter(({ kind, ending }) => kind === "server" && !ending);
  }

  finished(): Finished {
    const time = (it: Item): number => it.endedAt ?? it.startedAt;
    const ended = [...this.#records.values()].filter((it) => it.ending).reverse();
    ended.sort((a, b) => time(b) - time(a));
    for (const it of ended) if (it.run) it.parent = this.#records.get(it.run.key) ?? it.parent;
    const byRun = Map.groupBy(ended, (it) => it.run?.key);
    const lanesOf = (key: string): Item[] => byRun.get(key)?.slice(0, MAX_LANES_PER_RUN) ?? [];
    const heads = ended.filter((it) => !it.run || (!it.parent?.ending && lanesOf(it.run.key).includes(it)));
    const items = heads.slice(0, MAX_FINISHED).flatMap((it) => [it, ...lanesOf(it.key)]);
    return { items, omitted: ended.length - items.length };
  }

  /** Logs expire by the time of their last change, so this starts their time again, for every pi. */
  renewLogs(): void {
    const now = new Date();
    for (const path of this.finished().items.flatMap(({ logs }) => Object.values(logs ?? {}))) {
      try {
        utimesSync(path, now, now);
      } catch {
        // `/ps` says that the log is missing.
      }
    }
  }

  #keep(saved: Saved): void {
    const { run, source, startedAt } = saved;
    const idle = { detail: "", stop() {} };
    const parent: Item | undefined = run && { ...run, ...idle, kind: "run", source, startedAt };
    this.#records.set(saved.key, { ...saved, ...idle, parent });
  }

  #save(item: Item): void {
    const { mask } = secretGuard(this.#dock);
    const text = (given: string): string => {
      const masked = mask(given);
      return masked.length > MAX_TEXT_CHARS ? `${masked.slice(0, MAX_TEXT_CHARS).toWellFormed()}…` : masked;
    };
    const { kind, id, source, startedAt, endedAt, logs, project, parent, ending } = item;
    const saved: Saved = {
      ...{ version: VERSION, key: keyOf(item), kind, source, startedAt, endedAt, logs, project },
      id: id && text(id),
      title: text(item.title),
      info: Object.fromEntries(Object.entries(item.info ?? {}).map(([name, value]) => [name, text(value)])),
      ending: ending && { ...ending, how: text(ending.how) },
      run: parent && { key: keyOf(parent), title: text(parent.title) },
    };
    this.#keep(saved);
    try {
      this.#dock.pi.appendEntry(ENTRY, saved);
    } catch {
      // The conversation's file cannot be written. The work's result must still be delivered.
    }
  }
}

export function historyOf(dock: Dock): History {
  return dock.service("activity-history", () => new History(dock));
}
