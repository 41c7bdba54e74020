// A run of lanes: the one implementation of pool, budget, stall timer and deadline, whatever the engine.
import { join } from "node:path";
import pLimit, { type LimitFunction } from "p-limit";
import type { Static, TSchema } from "typebox";
import { type Activity, activityOf, type Item } from "../activity/activity.ts";
import type { Dock } from "../dock.ts";
import { modelCallsOf } from "../models/calls.ts";
import { addUsage, noSpend, type Spend, tokensOf } from "../models/spend.ts";
import { realPath, shortPath, toolPath } from "../paths.ts";
import { CappedLog } from "../process/log.mjs";
import { compact, duration, messageOf, oneLine, slugify } from "../text.ts";
import type { Engine, LaneFailure, LaneHost, LaneResult, LaneSpec, LaneTally } from "./types.ts";

export interface RunOptions {
  /** The feature's name, under which usage is billed and activity listed. */
  source: string;
  title: string;
  engine: Engine;
  /** Lanes at once. */
  width: number;
  /** Tokens after which no new lane starts. */
  budget?: number;
  /** Where each lane's log goes. */
  folder: string;
  /** What `/ps` shows of the run itself. */
  about?: Pick<Item, "info" | "logs">;
  /** The tool call's signal. A run without one is stopped by Esc. */
  signal?: AbortSignal;
}

/**
 * Runs before a lane, in its place in the pool and under its deadline. It throws to fail the lane, and may give
 * a spec to run in place of the first.
 */
export type Prepare = (host: LaneHost) => Promise<LaneSpec | undefined>;

const LOG_CAP = 8 << 20;

export class LaneRun {
  readonly spend: Spend = noSpend();
  /** How many lanes used tokens that `spend` lacks. */
  unmetered = 0;
  readonly signal: AbortSignal;
  readonly #dock: Dock;
  readonly #options: RunOptions;
  readonly #activity: Activity;
  readonly #item: Item;
  readonly #pool: LimitFunction;
  readonly #stopper = new AbortController();
  #stage = { name: "", asked: 0, ended: 0 };
  #started = 0;

  constructor(dock: Dock, options: RunOptions) {
    const { source, title, signal, width, about } = options;
    this.#dock = dock;
    this.#options = options;
    this.#pool = pLimit(width);
    this.#activity = activityOf(dock);
    this.signal = AbortSignal.any([this.#stopper.signal, dock.closing, ...(signal ? [signal] : [])]);
    const stop = (): void => this.stop();
    this.#item = this.#activity.add({
      ...about,
      kind: "run",
      source,
      title,
      detail: "starting",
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
  lane<S extends TSchema>(spec: LaneSpec<S>, prepare?: Prepare): Promise<LaneResult<Static<S>>> {
    const stage = this.#stage;
    stage.asked++;
    this.#describe();
    return this.#pool(async () => {
      const tally: LaneTally = { label: spec.label, spend: noSpend(), ms: 0, written: [] };
      const startedAt = Date.now();
      const outcome = this.#reasonToSkip() ?? (await this.#attempt(spec, tally, prepare));
      stage.ended++;
      this.#describe();
      return { ...tally, ms: Date.now() - startedAt, ...outcome } as LaneResult<Static<S>>;
    });
  }

  /** Ends the lanes that run, and skips those that wait. */
  stop(): void {
    this.#stopper.abort();
  }

  close(): void {
    this.#activity.remove(this.#item);
  }

  #describe(): void {
    const { name, ended, asked } = this.#stage;
    this.#item.detail = `${name} ${ended}/${asked} · ${compact(tokensOf(this.spend))} tokens`;
  }

  #reasonToSkip(): LaneFailure | undefined {
    if (this.signal.aborted) return { status: "skipped", cause: "the run was stopped" };
    const { budget } = this.#options;
    if (budget && tokensOf(this.spend) >= budget) return { status: "skipped", cause: "the token budget was spent" };
    return undefined;
  }

  async #attempt(
    given: LaneSpec,
    { spend, written }: LaneTally,
    prepare?: Prepare,
  ): Promise<{ status: "done"; value: unknown } | LaneFailure> {
    let spec = given;
    const { source, folder } = this.#options;
    const engine = spec.engine ?? this.#options.engine;
    const { stallMinutes, timeoutMinutes } = this.#dock.settings.lanes;
    const own = new AbortController();
    const signal = AbortSignal.any([own.signal, this.signal]);
    const stop = (): void => own.abort();
    const number = String(++this.#started).padStart(2, "0");
    const log = new CappedLog(join(folder, `${number}-${slugify(spec.label)}.log`), LOG_CAP);
    const item = this.#activity.add({
      kind: "lane",
      source,
      title: spec.label,
      detail: "",
      parent: this.#item,
      info: { Model: engine.name, Folder: shortPath(spec.cwd) },
      logs: { log: log.path },
      stop,
    });
    const stall = setTimeout(() => Object.assign(item, { stalled: true }), stallMinutes * 60_000);
    const deadline = setTimeout(() => own.abort("deadline"), timeoutMinutes * 60_000);
    const host: LaneHost = {
      dock: this.#dock,
      source,
      signal,
      progress: (doing) => {
        stall.refresh();
        item.stalled = false;
        if (doing) item.detail = doing;
      },
      trouble: (what) => {
        item.detail = what;
        host.log(what);
      },
      charge: (charge) => {
        addUsage(spend, charge.usage);
        addUsage(this.spend, charge.usage);
        modelCallsOf(this.#dock).bill(source, charge, spec.label);
        this.#describe();
      },
      wrote: (named) => {
        const path = realPath(toolPath(named, spec.cwd));
        if (!written.includes(path)) written.push(path);
      },
      log: (text) => log.write(`[${duration(Date.now() - item.startedAt)}] ${text}\n`),
    };
    try {
      spec = (await prepare?.(host)) ?? spec;
      item.info = { ...item.info, Folder: shortPath(spec.cwd) };
      signal.throwIfAborted();
      host.progress("waiting for the model");
      host.log(`${spec.label} on ${engine.name}\n${spec.prompt}`);
      const value = await engine.run(spec, host);
      host.log(`done: ${JSON.stringify(value)}`);
      return { status: "done", value };
    } catch (error) {
      let failure: LaneFailure = { status: "failed", cause: oneLine(messageOf(error), 600) };
      if (signal.reason === "deadline") {
        failure.cause = `stopped at the limit of ${duration(timeoutMinutes * 60_000)} (${oneLine(item.detail)})`;
      } else if (signal.aborted) failure = { status: "stopped", cause: "stopped before it had answered" };
      host.log(`${failure.status}: ${failure.cause}`);
      return failure;
    } finally {
      own.abort();
      clearTimeout(stall);
      clearTimeout(deadline);
      log.close();
      this.#activity.remove(item);
    }
  }
}
