// Keeps the agent working on an active goal.

import { setTimeout as sleep } from "node:timers/promises";
import type { BoundaryResult, BoundaryState, SessionEntry } from "@earendil-works/pi-coding-agent";
import { provideService } from "../../lib/app/other-features.ts";
import { oneLine } from "../../lib/base/text.ts";
import type { GoalControl } from "../../lib/contracts/goal.ts";
import { GOAL_CHANNEL, type Goal } from "../../lib/domain/goal.ts";
import type { Dock } from "../../lib/session/dock.ts";
import { turnLimitOf } from "../../lib/session/turn-limit.ts";
import { noteCommand } from "../../lib/session/user-input.ts";
import { queueDialog } from "../../lib/ui/dialogs.ts";
import { editorOf } from "../../lib/ui/editor.ts";
import { say } from "../../lib/ui/presenter.ts";
import { type Activity, activityOf } from "../../lib/work/activity/activity.ts";
import type { Message, WakeRule } from "../../lib/work/activity/inbox.ts";
import { QuietJobs } from "../../lib/work/activity/quiet-jobs.ts";
import { secretGuard } from "../../lib/work/secrets/guard.ts";
import { sendMasked } from "../../lib/work/secrets/send.ts";
import { AbortPause } from "./abort-pause.ts";
import { Budget } from "./budget.ts";
import { concernLines } from "./done/concerns.ts";
import { deliverReceipts } from "./done/deliver.ts";
import { LeftRuns } from "./left-runs.ts";
import { type HiddenMessage, hiddenNote, isKnownToModel, reminder, withRecall } from "./messages.ts";
import { SET_ASIDE } from "./prompt.ts";
import { Stops } from "./stops.ts";
import { GoalStore } from "./store.ts";

/** Work can end, and pi can turn idle, with no event. So both are polled, which costs no model request. */
const LOOK_MS = 250;

export class Driver {
  readonly dock: Dock;
  readonly store: GoalStore;
  readonly #activity: Activity;
  readonly #leftRuns: LeftRuns;
  readonly #budget: Budget;
  readonly stops: Stops;
  readonly #abortPause: AbortPause;
  #timer: NodeJS.Timeout | undefined;
  #quietJobs: QuietJobs;
  /** True from the goal's start to the end of the run in which it stops. What begins in that time is the goal's work. */
  #ownsWork = false;
  #wasActive = false;
  #inRun = false;
  #worked = false;

  constructor(dock: Dock) {
    this.dock = dock;
    this.store = new GoalStore(dock);
    this.#leftRuns = new LeftRuns(dock, this.store);
    this.#quietJobs = new QuietJobs(dock);
    // Made first, so that the inbox's handlers run before ours at the end of each turn and run.
    this.#activity = activityOf(dock);
    this.stops = new Stops(dock, this.store, this.#activity);
    this.#budget = new Budget(dock, this.store, this.#activity);
    this.#activity.onEscape(() => this.stops.pauseIfActive(editorOf(dock) ? "you cancelled" : "you pressed Esc"));
    this.#activity.setWakeRule({
      wakes: () => (this.#ownsWork ? this.#isActive && !this.#isSettling : undefined),
      beforeWake: (results) => this.#beforeWake(results),
    });
    const { pi } = dock;
    const unlisten = pi.events.on(GOAL_CHANNEL, () => this.#afterChange());
    // What the user asks for after a stop is their own work, also within the goal's last run.
    pi.on("message_start", ({ message }) => void (message.role === "user" && this.#releaseWork()));
    pi.on("context", ({ messages }) => ({ messages: withRecall(this.dock, messages, this.#branch) }));
    pi.on("agent_start", () => {
      this.#inRun = true;
      this.store.startClock();
      if (this.#isActive) this.#watch();
      this.#worked ||= this.#isActive;
    });
    pi.on("turn_end", (event) => this.#afterTurn(event));
    pi.on("agent_before_settle", (event) => this.#beforeSettle(event));
    pi.on("agent_settled", ({ aborted }) => {
      this.#inRun = false;
      this.#afterRun(aborted);
      this.#releaseWork();
    });
    this.#abortPause = new AbortPause(dock, this.store, {
      pause: (reason) => this.stops.pauseIfActive(reason),
      watch: () => this.#watch(),
    });
    deliverReceipts(dock);
    provideService(dock, "goal-control", this.#controlForFeatures());
    dock.closing.addEventListener("abort", () => {
      clearInterval(this.#timer);
      unlisten();
      if (this.#worked && !dock.ctx.hasUI && this.store.goal?.status !== "complete") process.exitCode ||= 1;
    });
  }

  get #branch(): SessionEntry[] {
    return this.dock.ctx.sessionManager.getBranch();
  }

  get #isActive(): boolean {
    return !this.dock.closing.aborted && this.store.goal?.status === "active";
  }

  /** pi is idle a moment before it tells us how the run ended, which may have been by Esc. */
  get #isSettling(): boolean {
    return this.#inRun && this.dock.ctx.isIdle();
  }

  /** A branch was opened. Nothing starts unless the user says so. */
  open(reopened: boolean): void {
    clearInterval(this.#timer);
    this.store.open();
    // Only a crash or `/tree` leaves this behind, and the run that it stood for is over.
    this.store.change({ wrappingUp: undefined });
    const { goal } = this.store;
    const { ctx } = this.dock;
    if (goal && goal.status !== "complete" && !isKnownToModel(goal, this.#branch)) {
      sendMasked(this.dock, reminder(goal, "recall"), { triggerTurn: false });
    }
    if (!goal || !ctx.hasUI) return;
    if (goal.status === "active") void say(ctx, "The goal is active, and goes on with your next message.");
    if (goal.status !== "paused" || !reopened) return;
    void queueDialog(this.dock, undefined, (ui, signal) =>
      ui.confirm(
        "Resume the paused goal?",
        `The agent starts to work on it again:\n${oneLine(goal.objective, Infinity)}`,
        { signal },
      ),
    ).then((yes) => {
      if (!yes || this.dock.closing.aborted || this.store.goal?.status !== "paused") return;
      noteCommand(this.dock, "/goal resume");
      this.resume();
    });
  }

  /** Sets a goal. An idle agent starts on it a moment later, so that a caller can add the steps first. */
  setGoal(goal: Goal): void {
    this.#worked = true;
    this.store.set(goal);
    this.#watch();
  }

  /** Sets a goal for the user, and starts at once. */
  start(goal: Goal): void {
    this.setGoal(goal);
    this.#sendStartReminder(goal, true);
  }

  resume(): void {
    this.#worked = true;
    this.#quietJobs = new QuietJobs(this.dock);
    this.store.change({ status: "active", reason: undefined });
    this.#watch();
    const { goal } = this.store;
    if (goal) this.#sendStartReminder(goal, !this.#activity.pending);
  }

  /** Tells a model in mid-run that the user no longer wants the goal worked on. */
  tellModelToStop(): void {
    if (!this.dock.ctx.isIdle()) sendMasked(this.dock, hiddenNote(SET_ASIDE), { triggerTurn: false });
  }

  /** Removes the goal. Its reminders stay in the conversation, so the model is told that they no longer hold. */
  clear(): void {
    const { goal } = this.store;
    this.store.set(null);
    if (goal && goal.status !== "complete") sendMasked(this.dock, hiddenNote(SET_ASIDE), { triggerTurn: false });
  }

  #controlForFeatures(): GoalControl {
    const { store } = this;
    return {
      pause: () => {
        if (store.goal?.status === "active") store.change({ status: "paused" });
      },
      resume: () => {
        const status = store.goal?.status;
        if (status && status !== "complete" && status !== "budgetLimited") this.resume();
      },
      clear: () => this.clear(),
      concerns: (from) => (store.goal ? concernLines(this.dock, store.goal, from) : []),
    };
  }

  #sendStartReminder(goal: Goal, wake: boolean): void {
    turnLimitOf(this.dock).restart();
    sendMasked(this.dock, reminder(goal, "start"), { triggerTurn: wake && this.dock.ctx.isIdle() });
  }

  #afterChange(): void {
    this.#leftRuns.count();
    const { goal } = this.store;
    if (this.#wasActive) this.#leftRuns.follow(true);
    this.#wasActive = goal?.status === "active";
    this.#budget.noteLimits(goal);
    if (goal?.status === "active") this.#ownsWork = true;
    else {
      clearInterval(this.#timer);
      if (this.dock.ctx.isIdle() && !goal?.wrappingUp) this.#releaseWork();
      else this.#activity.endWait();
    }
  }

  /** Once the goal has stopped, the work that it leaves behind wakes the model no more. Later work does. */
  #releaseWork(): void {
    if (!this.#ownsWork || this.#isActive || this.dock.closing.aborted) return;
    this.#ownsWork = false;
    this.#leftRuns.follow(false);
    this.#activity.mutePending();
  }

  #beforeWake(results: Message[]): ReturnType<WakeRule["beforeWake"]> {
    if (!this.#isActive) return { wake: true };
    const note = this.#budget.enforce();
    return { note, wake: note !== undefined || !this.stops.haltIfAstray(results) };
  }

  #afterTurn({ outcome, entries }: BoundaryState): BoundaryResult | undefined {
    if (this.dock.closing.aborted) return undefined;
    this.store.show();
    if (outcome !== "completed") return undefined;
    this.#budget.countWrapUpTurn();
    if (!this.#isActive) return undefined;
    const wrapUp = this.#budget.enforce();
    if (wrapUp)
      return {
        entries: [...entries, { type: "custom_message", ...secretGuard(this.dock).maskAll(wrapUp) }],
        continue: true,
      };
    this.stops.haltIfAstray(
      entries.flatMap((it) => (it.type === "custom_message" && it.display ? [it as Message] : [])),
    );
    return undefined;
  }

  async #beforeSettle(event: BoundaryState): Promise<BoundaryResult | undefined> {
    if (event.outcome !== "completed" || event.continue || !this.#isActive) return undefined;
    const { ctx } = this.dock;
    // With no UI, pi exits when the run settles. The inbox has already waited for jobs, so only lanes are waited for here.
    const lanesRun = (): boolean => this.#activity.list().some(({ kind }) => kind === "run" || kind === "lane");
    while (!ctx.hasUI && this.#isActive && !this.#budget.isSpent && lanesRun()) await sleep(LOOK_MS);
    if (!this.#isActive || ctx.hasPendingMessages() || (ctx.hasUI && this.#activity.pending)) return undefined;
    const next = secretGuard(this.dock).maskAll(this.#nextMessage());
    return next && { entries: [...event.entries, { type: "custom_message", ...next }], continue: true };
  }

  #afterRun(aborted: boolean): void {
    if (this.dock.closing.aborted) return;
    if (this.store.goal?.wrappingUp) this.#budget.stopLanes();
    this.store.change({ wrappingUp: undefined });
    if (!this.#isActive) return;
    const end = this.stops.afterRun(aborted);
    if (end === "aborted") this.#abortPause.begin();
    else if (end === "finished") this.#watch();
  }

  /** Looks after an active goal between events. The timer ends when the goal stops. */
  #watch(): void {
    clearInterval(this.#timer);
    this.#timer = setInterval(() => this.#look(), LOOK_MS);
  }

  #look(): void {
    const activity = this.#activity;
    const isSpent = this.#budget.isSpent;
    if (isSpent) this.#budget.stopLanes();
    if (!activity.isModelWaiting || this.#isSettling) return;
    if (activity.pending && !isSpent) this.#reportQuietJobs();
    else if (!this.dock.ctx.isIdle()) activity.endWait();
    else {
      clearInterval(this.#timer);
      const next = this.#nextMessage();
      if (next) sendMasked(this.dock, next, { triggerTurn: true });
    }
  }

  #reportQuietJobs(): void {
    const stuck = this.#quietJobs.check(this.#activity.list());
    if (stuck) this.stops.halt("blocked", stuck);
  }

  /** The message that continues the goal, unless it has to stop here. */
  #nextMessage(): HiddenMessage | undefined {
    const { goal } = this.store;
    if (goal?.status !== "active" || this.stops.beforeContinuing()) return undefined;
    return this.#budget.enforce() ?? reminder(goal, "continue");
  }
}
