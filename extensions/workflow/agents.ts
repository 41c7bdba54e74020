// Answers a script's `agent` calls: from the journal, or with a lane.

import { lazy } from "../../lib/base/lazy.ts";
import { messageOf } from "../../lib/base/text.ts";
import type { Dock } from "../../lib/session/dock.ts";
import { projectContext } from "../../lib/work/lanes/context.ts";
import { piEngine } from "../../lib/work/lanes/pi-engine.ts";
import type { LaneRun } from "../../lib/work/lanes/run.ts";
import { laneTools, WRITE_TOOLS } from "../../lib/work/lanes/tools.ts";
import type { ContextFile, Engine, LaneResult, LaneSpec } from "../../lib/work/lanes/types.ts";
import { resolveModel } from "../../lib/work/models/resolve.ts";
import { tokensOf } from "../../lib/work/models/spend.ts";
import { type SecretGuard, secretGuard } from "../../lib/work/secrets/guard.ts";
import { Isolation } from "./isolation.ts";
import type { Entry, Journal } from "./journal.ts";
import { readCall } from "./options.ts";
import { LANE_ROLE } from "./prompt.ts";
import type { RunRecord } from "./records.ts";
import type { Answer } from "./script.ts";

/** Collecting garbage pauses pi for some tens of milliseconds. Usual runs are over before the first time. */
const LANES_PER_COLLECTION = 150;

export class Agents {
  readonly tally = { done: 0, replayed: 0, failed: 0, stopped: 0, skipped: 0 };
  /** The labels of the lanes that gave no answer, by cause. */
  readonly failures = new Map<string, string[]>();
  /** The models that lanes ran on. */
  readonly models = new Set<string>();
  /** The files that lanes without a worktree wrote with their file tools. */
  readonly written = new Set<string>();
  readonly tools: string[];
  readonly isolation: Isolation;
  readonly #dock: Dock;
  readonly #guard: SecretGuard;
  readonly #lanes: LaneRun;
  readonly #journal: Journal;
  readonly #project: string;
  readonly #context: ContextFile[];
  readonly #engines = new Map<string, Promise<Engine>>();
  readonly #pending = new Set<Promise<unknown>>();
  #ran = 0;

  constructor(dock: Dock, lanes: LaneRun, journal: Journal, { project }: RunRecord, engine: Engine) {
    this.#dock = dock;
    this.#guard = secretGuard(dock);
    this.#lanes = lanes;
    this.#journal = journal;
    this.#project = project;
    this.#context = projectContext(dock);
    this.#engines.set("", Promise.resolve(engine));
    this.tools = laneTools(dock);
    this.isolation = new Isolation(dock, lanes);
  }

  async answer(prompt: unknown, options: unknown): Promise<Answer> {
    const work = this.#run(prompt, options).catch((error) => ({ error: messageOf(error) }));
    this.#pending.add(work);
    const outcome = await work;
    this.#pending.delete(work);
    return { ...outcome, spent: tokensOf(this.#lanes.spend) };
  }

  /** Ends the lanes that the script left behind, and waits until their worktrees are recorded. */
  async end(): Promise<void> {
    this.#lanes.stop();
    await this.settled();
  }

  /** Waits for the lanes that have been asked for. */
  async settled(): Promise<void> {
    await Promise.all(this.#pending);
  }

  async #run(given: unknown, options: unknown): Promise<{ value: unknown } | { error: string; lane: string }> {
    const { label, ...call } = readCall(given, options, this.#project, this.tools);
    const guard = this.#guard;
    const key = this.#journal.keyOf(guard.maskAll(call, guard.maskCertain));
    const earlier = this.#journal.replay(key);
    if (earlier && (await this.isolation.canReplay(earlier))) {
      this.tally.replayed++;
      return { value: earlier.value };
    }
    const { model, isolated, ...task } = call;
    const engine = await this.#engine(model);
    const access = task.tools.some((tool) => WRITE_TOOLS.includes(tool)) ? "write" : "read";
    const spec: LaneSpec = { ...task, label, engine, access, role: LANE_ROLE, context: this.#context };
    const result: LaneResult<unknown> & Pick<Entry, "worktree" | "worktreeId"> = await (isolated
      ? this.isolation
      : this.#lanes
    ).lane(spec);
    this.tally[result.status]++;
    if (!isolated) for (const path of result.written) this.written.add(path);
    if (result.status !== "skipped") {
      this.models.add(engine.name);
      if (++this.#ran % LANES_PER_COLLECTION === 0) this.#collect();
    }
    if (result.status !== "done") {
      this.#note(label, result.cause);
      return { error: `Lane "${label}" ${result.status}: ${result.cause}`, lane: result.status };
    }
    try {
      const value = guard.maskAll(result.value, guard.maskCertain);
      this.#journal.add({ key, value, worktree: result.worktree, worktreeId: result.worktreeId });
    } catch (error) {
      this.#note(label, `it answered, but a resumed run will ask again: ${messageOf(error)}`);
    }
    return { value: result.value };
  }

  /** A failure is ignored: a runtime that has no inspector cannot collect on request, and only uses more memory. */
  #collect(): void {
    const collected = lazy(() => import("./garbage.ts")).then((it) => it.collectGarbage());
    this.#pending.add(collected.catch(() => {}));
  }

  #note(label: string, cause: string): void {
    this.failures.set(cause, [...(this.failures.get(cause) ?? []), label]);
  }

  /** Resolved once, so that `/model` in mid-run does not change the later lanes. */
  #engine(name = ""): Promise<Engine> {
    const engine = this.#engines.get(name) ?? resolveModel(this.#dock.ctx, name).then(piEngine);
    this.#engines.set(name, engine);
    return engine;
  }
}
