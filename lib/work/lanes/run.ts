// A run of lanes: the one implementation of pool, order and budget, whatever the engine.
import { basename, join } from "node:path";
import type { Static, TSchema } from "typebox";
import { compactNumber, count, messageOf, oneLine, slugify } from "../../base/text.ts";
import type { Dock } from "../../session/dock.ts";
import { type Activity, activityOf } from "../activity/activity.ts";
import { historyOf } from "../activity/history.ts";
import type { Ending, Item } from "../activity/item.ts";
import { modelCallsOf } from "../models/calls.ts";
import { addUsage, noSpend, type Spend, tokensOf } from "../models/spend.ts";
import type { Background } from "./background.ts";
import { CacheOrder, type CacheTurn } from "./cache-order.ts";
import { Pool } from "./pool.ts";
import { userWrote } from "./prompt.ts";
import { type Outcome, type RunContext, runLane } from "./run-lane.ts";
import type { Engine, LaneFailure, LaneResult, LaneSpec, LaneTally, Prepare } from "./types.ts";

export interface RunOptions {
  /** The feature's name, under which usage is billed and activity listed. */
  source: string;
  title: string;
  engine: Engine;
  /** Lanes at once. */
  width: number;
  /** Tokens after which no new lane starts, and those that run are told to answer. */
  budget?: number;
  /** Where each lane's log goes. Its name is the run's id. */
  folder: string;
  /** What `/ps` shows of the run itself. */
  about?: Pick<Item, "info" | "logs">;
  /** The tool call's signal. A run without one is stopped by Esc. */
  signal?: AbortSignal;
  /** In place of `signal`, for a run that outlives its call. */
  background?: Background;
}

/** How a run was started. */
export type Caller = Pick<RunOptions, "signal" | "background">;

export class LaneRun {
  readonly spend: Spend = noSpend();
  /** How many lanes used tokens that `spend` lacks. */
  unmetered = 0;
  /** For the report: what the user wrote to lanes. */
  readonly userMessages: string[] = [];
  readonly signal: AbortSignal;
  readonly #dock: Dock;
  readonly #options: RunOptions;
  readonly #activity: Activity;
  readonly #item: Item;
  readonly #pool: Pool;
  readonly #cacheOrder = new CacheOrder();
  readonly #givenUp = new Map<string, string>();
  readonly #stopper = new AbortController();
  #stage = { name: "", asked: 0, ended: 0 };
  #asked = 0;
  #started = 0;
  #paused = 0;
  #failed = 0;

  constructor(dock: Dock, options: RunOptions) {
    const { source, title, background, signal = background?.signal, width, about } = options;
    this.#dock = dock;
    this.#options = options;
    this.#pool = new Pool(width);
    this.#activity = activityOf(dock);
    historyOf(dock).renewLogs();
    this.signal = AbortSignal.any([this.#stopper.signal, dock.closing, ...(signal ? [signal] : [])]);
    const stop = (): void => this.stop();
    this.#item = this.#activity.add({
      ...about,
      kind: "run",
      source,
      title,
      detail: "starting",
      spend: this.spend,
      stopOnEscape: !signal,
      stop,
    });
  }

  /** Names what the next lanes are for, and restarts the widget's count. */
  stage(name: string): void {
    this.#stage = { name, asked: 0, ended: 0 };
    this.#describe();
  }

  /** Runs a lane when the pool has room. It never throws: a failure is a result. */
  async lane<S extends TSchema>(spec: LaneSpec<S>, prepare?: Prepare): Promise<LaneResult<Static<S>>> {
    const { background, folder } = this.#options;
    if (!this.#item.background && !this.signal.aborted) background?.begin(this.#item, basename(folder));
    const stage = this.#stage;
    stage.asked++;
    this.#describe();
    const engine = spec.engine ?? this.#options.engine;
    const tally: LaneTally = { label: spec.label, spend: noSpend(), ms: 0, written: [] };
    let outcome: Outcome;
    try {
      const cacheTurn = await this.#enterPool(spec, engine);
      const startedAt = Date.now();
      const skipped = this.#reasonToSkip();
      if (skipped) cacheTurn?.release();
      outcome = skipped ?? (await runLane(spec, tally, this.#settingFor(spec.label, engine, cacheTurn), prepare));
      tally.ms = Date.now() - startedAt;
    } catch (error) {
      outcome = { status: "failed", cause: oneLine(messageOf(error), 600) };
    }
    if (tally.unknownSpend) this.unmetered++;
    if (outcome.status === "failed") this.#failed++;
    stage.ended++;
    this.#describe();
    this.#pool.leave();
    return { ...tally, ...outcome } as LaneResult<Static<S>>;
  }

  /** Ends the lanes that run, and skips those that wait. */
  stop(): void {
    this.#stopper.abort();
  }

  /** A run in the background stays listed until its result is on its way. */
  close(status: Ending["outcome"] = this.signal.aborted ? "stopped" : "done"): void {
    const failures = this.#failed > 0 ? `${this.#failed} of ${count(this.#started, "lane")} failed` : "";
    const how = { done: failures ? "ended" : "done", failed: "failed", stopped: "was stopped" }[status];
    const outcome = status === "done" && failures ? "failed" : status;
    this.#item.ending = { how: failures ? `${how}: ${failures}` : how, outcome };
    if (!this.#item.background) this.#activity.remove(this.#item);
  }

  #describe(): void {
    const { name, ended, asked } = this.#stage;
    const waiting = this.#paused > 0 ? " · waiting out a rate limit" : "";
    this.#item.detail = `${name}${asked > 0 ? ` ${ended}/${asked}` : ""} · ${compactNumber(tokensOf(this.spend))} tokens${waiting}`;
  }

  /** Takes a place in the pool. A lane that waits for another to fill the cache gives its place up meanwhile. */
  async #enterPool(spec: LaneSpec, engine: Engine): Promise<CacheTurn | undefined> {
    const number = ++this.#asked;
    await this.#pool.enter(number);
    const key = this.#reasonToSkip() ? undefined : engine.cacheKey?.(spec);
    if (!key) return undefined;
    for (;;) {
      const turn = this.#cacheOrder.ask(key);
      if (!("wait" in turn)) return turn;
      this.#pool.leave();
      await turn.wait;
      await this.#pool.enter(number);
    }
  }

  #overBudget(): string | undefined {
    const { budget } = this.#options;
    return budget && tokensOf(this.spend) >= budget ? "the token budget was spent" : undefined;
  }

  #reasonToSkip(): LaneFailure | undefined {
    const cause = this.signal.aborted ? "the run was stopped" : this.#overBudget();
    return cause ? { status: "skipped", cause } : undefined;
  }

  #settingFor(label: string, engine: Engine, cacheTurn?: CacheTurn): RunContext {
    const { source, folder } = this.#options;
    return {
      dock: this.#dock,
      source,
      engine,
      cacheTurn,
      signal: this.signal,
      background: this.#item.background === true,
      parent: this.#item,
      logPath: join(folder, `${String(++this.#started).padStart(2, "0")}-${slugify(label)}.log`),
      givenUp: this.#givenUp,
      overBudget: () => this.#overBudget(),
      charged: (charge) => {
        addUsage(this.spend, charge.usage);
        modelCallsOf(this.#dock).bill(source, charge, label);
        this.#describe();
      },
      received: (messages) => this.userMessages.push(...messages.map((it) => userWrote(label, it))),
      paused: (paused) => {
        this.#paused += paused ? 1 : -1;
        this.#describe();
      },
    };
  }
}
