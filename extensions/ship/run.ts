// One run of a journey, from /ship or /ship resume until it ends or stops. Every stage is given this object.

import { callFeatureTool, type FeatureAnswer } from "../../lib/app/other-features.ts";
import type { InputOf, ToolName } from "../../lib/contracts/by-name.ts";
import { reachedLimit, whyUnpriced } from "../../lib/domain/budget.ts";
import type { BranchState, Dock } from "../../lib/session/dock.ts";
import { activityOf } from "../../lib/work/activity/activity.ts";
import type { Question } from "../../lib/work/gate/call.ts";
import type { CallOptions } from "../../lib/work/gate/permit.ts";
import { toolsOf } from "../../lib/work/gate/toolbox.ts";
import { modelCallsOf } from "../../lib/work/models/calls.ts";
import { addUsage, noSpend, tokensOf, usageOf } from "../../lib/work/models/spend.ts";
import { secretGuard } from "../../lib/work/secrets/guard.ts";
import { coversTool } from "./coverage.ts";
import { type Journey, workingCopy } from "./journey.ts";
import { writeSaved, writeSpend } from "./saved.ts";
import { ProgressView } from "./view.ts";

export type State = BranchState<Journey | null>;

/** The `source` of our calls at the gate. */
export const SOURCE = "ship";
const ENTRY = "drydock:ship";
const SPEND_MS = 5000;
const CLOCK_MS = 250;

export class Run {
  readonly dock: Dock;
  readonly journey: Journey;
  /** `--yes` was given, this time. */
  readonly yes: boolean;
  readonly signal: AbortSignal;
  readonly view: ProgressView;
  /** How often files have changed between the tests and the commit. */
  retests = 0;
  /** Our commit when somebody last got ahead of a watch. */
  overtakenAt?: string;
  /** The digest of the pull request's text that the conversation has been shown. */
  shownText?: string;
  /** The model may only read, because its plan is not approved yet. */
  planning = false;
  termsSettled = false;
  /** The branch that the first dialog named, until the journey has one. */
  plannedBranch?: string;
  /** The first dialog named the untracked files, and the user did not want to be asked about them. */
  leavesUntracked = false;
  readonly #state: State;
  readonly #stop = new AbortController();
  /** When the journey would have begun, had it never been stopped. */
  readonly #clockStart: number;

  constructor(dock: Dock, state: State, journey: Journey, yes: boolean) {
    this.dock = dock;
    this.journey = workingCopy(journey);
    this.yes = yes;
    this.#clockStart = Date.now() - (journey.spent.activeMs ?? 0);
    this.signal = AbortSignal.any([this.#stop.signal, dock.closing]);
    this.view = new ProgressView(this);
    this.#state = state;
  }

  /** Whether a dialog may open for what `--yes` does not agree to. Otherwise that stays out. */
  get mayAsk(): boolean {
    return this.dock.ctx.hasUI && !this.yes;
  }

  stop(why: string): void {
    this.#stop.abort(new Error(why));
  }

  get spent(): Journey["spent"] {
    return { ...this.#billed, activeMs: Date.now() - this.#clockStart };
  }

  /** The last saved spend, plus what the conversation has spent since then if the journey was running. */
  get #billed(): Journey["spent"] {
    const [last, since] = [this.#state.value, noSpend()];
    if (last?.id !== this.journey.id || last.stopped) return this.journey.spent;
    const branch = this.dock.ctx.sessionManager.getBranch();
    const from = branch.findLastIndex((it) => it.type === "custom" && it.customType === ENTRY);
    for (const usage of branch.slice(from + 1).map(usageOf)) if (usage) addUsage(since, usage);
    const here = { tokens: last.spent.tokens + tokensOf(since), cost: last.spent.cost + since.cost };
    // Another conversation may have gone on with it since.
    return here.tokens < this.journey.spent.tokens ? this.journey.spent : here;
  }

  /**
   * A stage can run for hours with no save, and a kill must not lose its spend. The budget is looked at before each
   * request, so what needs no model still gets done. The time limit ends whatever is under way. Gives the function
   * that ends all three.
   */
  watchSpend(): () => void {
    let written = this.spent.tokens;
    const keepToBudget = (): void => {
      const limits = { ...this.journey, tokenBudget: this.journey.budget };
      const limit = reachedLimit(limits, this.spent);
      const option = limit?.value.replace(/^(?!--)/, "--budget ");
      const why = limit && `Its ${limit.name} is spent. To raise it: /ship resume ${option}`;
      const unpriced = whyUnpriced(limits, this.dock.ctx.model);
      if (why || unpriced) this.stop(why ?? `${unpriced}`);
    };
    const { timeLimitMs } = this.journey;
    const keepToTime = (): void => {
      if (timeLimitMs && Date.now() - this.#clockStart >= timeLimitMs) keepToBudget();
    };
    keepToTime();
    const clock = timeLimitMs && setInterval(keepToTime, CLOCK_MS).unref();
    const { beforeRequest } = modelCallsOf(this.dock);
    beforeRequest.add(keepToBudget);
    const timer = setInterval(() => {
      const { spent } = this;
      // A Codex lane's requests are not ours to see.
      if (
        activityOf(this.dock)
          .list()
          .some(({ kind }) => kind === "lane")
      )
        keepToBudget();
      // A store that cannot be written stops the journey at its next save.
      if (spent.tokens > written || timeLimitMs) void this.dock.hold(writeSpend(this.journey, spent).catch(() => {}));
      written = spent.tokens;
    }, SPEND_MS).unref();
    return () => {
      clearInterval(timer);
      clearInterval(clock);
      beforeRequest.delete(keepToBudget);
    };
  }

  /** Only the private store keeps a secret of the test command or a route, and only while a resume may need it. */
  async save(changes: Partial<Journey> = {}): Promise<void> {
    const guard = secretGuard(this.dock);
    const { description, stopped, outcomes, ratings, key, check, routes } = Object.assign(this.journey, changes);
    Object.assign(this.journey, guard.maskAll({ description, stopped, outcomes, ratings }), { spent: this.spent });
    const whole = structuredClone(this.journey);
    const masked = { ...whole, ...guard.maskAll({ key, check, routes }) };
    await Promise.all([this.#state.set(masked), writeSaved(whole.stage ? whole : masked)]);
  }

  /** Calls another feature's tool through the gate. A result that is an error throws. */
  async tool<Name extends ToolName, const Action>(
    name: Name,
    input: InputOf<Name, Action>,
    question?: Question,
  ): Promise<FeatureAnswer<Name, Action>> {
    const answer = await this.tryTool<Name, Action>(name, input, question);
    if (answer.isError) throw new Error(answer.text.replace(/^#+ /, ""));
    return answer;
  }

  /** Like `tool`, but gives a result that is an error to the caller. A refusal still throws. */
  async tryTool<Name extends ToolName, const Action>(
    name: Name,
    input: InputOf<Name, Action>,
    question?: Question,
  ): Promise<FeatureAnswer<Name, Action>> {
    this.signal.throwIfAborted();
    const options = { ...this.callOptions(question), agreed: coversTool(this, name, input) };
    const answer = await callFeatureTool<Name, Action>(this.dock, name, input, options);
    // A run that was stopped answers with what it has, which must not count as a result.
    this.signal.throwIfAborted();
    return answer;
  }

  /** Why the feature with this tool cannot be used, if it cannot. */
  async whyUnavailable(feature: string): Promise<string | undefined> {
    if (!toolsOf(this.dock).own(feature)) return `the ${feature} feature is off`;
    const [need] = (await this.dock.features.get(feature)?.needs?.(this.dock)) ?? [];
    return need && `it needs ${need.what}`;
  }

  /** Marks a call as ours. `--yes` answers its question; without that or a UI the journey stops here. */
  callOptions(question?: Question): CallOptions {
    if (question && !this.yes && !this.dock.ctx.hasUI)
      throw new Error(`${question.heading} Nobody can be asked here; /ship resume --yes agrees.`);
    return { source: SOURCE, question: this.yes ? undefined : question, signal: this.signal };
  }
}
