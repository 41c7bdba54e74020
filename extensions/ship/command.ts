import { randomUUID } from "node:crypto";
import type { ExtensionCommandContext } from "@earendil-works/pi-coding-agent";
import { MASK } from "../../lib/base/secrets/found.ts";
import { oneLine } from "../../lib/base/text.ts";
import { requirePrice } from "../../lib/domain/budget.ts";
import { parseKey } from "../../lib/domain/card.ts";
import type { Dock } from "../../lib/session/dock.ts";
import { turnLimitOf } from "../../lib/session/turn-limit.ts";
import { noteCommand } from "../../lib/session/user-input.ts";
import { asOneWork, endWork } from "../../lib/ui/attention.ts";
import { queueDialog } from "../../lib/ui/dialogs.ts";
import { editorOf } from "../../lib/ui/editor.ts";
import { say, showError } from "../../lib/ui/presenter.ts";
import { sayReport } from "../../lib/ui/say-report.ts";
import { activityOf } from "../../lib/work/activity/activity.ts";
import { asOneRun } from "../../lib/work/checkpoints/one-run.ts";
import { gateOf } from "../../lib/work/gate/gate.ts";
import { git } from "../../lib/work/git/git.ts";
import { repoRoot } from "../../lib/work/git/repo.ts";
import { resolveModel } from "../../lib/work/models/resolve.ts";
import { secretGuard } from "../../lib/work/secrets/guard.ts";
import { goalControlOf, goalOf } from "./agent.ts";
import { parseIssue, parseShip, type Request } from "./arguments.ts";
import { isNewWork, type Journey } from "./journey.ts";
import { headline, isShipped, summary, titleOf } from "./report.ts";
import { shipRule } from "./rule.ts";
import { Run, type State } from "./run.ts";
import { runStages } from "./run-stages.ts";
import { readSaved, runsElsewhere } from "./saved.ts";
import { journeyToWatch } from "./watch/adopt.ts";

const NONE = "Nothing has been shipped here yet. Start with /ship KEY, /ship DESCRIPTION or /ship.";
const YES_IS_TEXT =
  "The last --yes is taken as part of the task, and agrees to nothing. To agree, put it first: /ship --yes DESCRIPTION";

interface CurrentRun {
  run?: Run;
  /** Set from the moment that the command is typed until its run has ended. */
  busy?: Promise<void>;
}

function currentRunOf(dock: Dock): CurrentRun {
  return dock.service("ship", () => {
    const slot: CurrentRun = {};
    gateOf(dock).addRule(shipRule(() => slot.run));
    dock.pi.on("session_tree", () => slot.run?.stop("You moved to another part of the conversation."));
    // Esc must also stop the journey while the model is idle and waits for one of its jobs.
    activityOf(dock).onEscape(() => {
      slot.run?.stop("You stopped it.");
      return slot.run !== undefined;
    });
    return slot;
  });
}

export async function shipCommand(dock: Dock, state: State, args: string, ctx: ExtensionCommandContext): Promise<void> {
  const slot = currentRunOf(dock);
  const request = parseShip(args, ctx.cwd);
  if (request.action === "status") return sayReport(ctx, await status(dock, state, slot));
  if (request.action === "stop") return stop(dock, state, slot);
  if (slot.busy) throw new Error("/ship is running. See /ship status, or use /ship stop.");
  slot.busy = dock.hold(
    startOrResume(dock, state, slot, request, args)
      .catch((error) => showError(dock, error))
      .finally(() => Object.assign(slot, { run: undefined, busy: undefined })),
  );
  // When the command returns, pi with no UI exits and an editor hides its Stop button. The terminal, though, takes no input until it returns.
  if (!ctx.hasUI || editorOf(dock)) await slot.busy;
}

/** The journey saved in DATA. The conversation's own wins if it is another, unfinished one and no other pi runs. */
async function latestJourney(dock: Dock, state: State): Promise<{ root: string; journey?: Journey; otherPi?: number }> {
  const root = await repoRoot(dock.ctx.cwd);
  const saved = await readSaved(root);
  const own = state.value?.root === root ? state.value : undefined;
  const isOwn = own?.stage && own.id !== saved.journey?.id && !saved.otherPi;
  return { root, otherPi: saved.otherPi, journey: isOwn ? own : (saved.journey ?? own) };
}

async function status(dock: Dock, state: State, { run }: CurrentRun): Promise<string> {
  if (run) return summary({ ...run.journey, spent: run.spent }, true);
  const { journey, otherPi } = await latestJourney(dock, state);
  if (!journey) return NONE;
  return otherPi ? `${summary(journey, true)}\nIt runs in another pi, process ${otherPi}.` : summary(journey);
}

async function stop(dock: Dock, state: State, { run, busy }: CurrentRun): Promise<void> {
  run?.stop("You stopped it.");
  if (run) return busy;
  const { otherPi } = await latestJourney(dock, state);
  if (otherPi) throw new Error(runsElsewhere(otherPi));
  return say(dock.ctx, "/ship is not running.");
}

async function startOrResume(
  dock: Dock,
  state: State,
  slot: CurrentRun,
  request: Request,
  typed: string,
): Promise<void> {
  const [{ root, journey: old, otherPi }] = await Promise.all([latestJourney(dock, state), resolveModel(dock.ctx)]);
  if (otherPi) throw new Error(runsElsewhere(otherPi));
  const { action, key, check, budget, costBudget, timeLimitMs, plan, yes } = request;
  const { mask } = secretGuard(dock, root);
  const description = request.description && mask(request.description);
  if (request.endsInYes && !yes) await say(dock.ctx, YES_IS_TEXT, "warning");
  let journey = old;
  if (action === "watch") {
    journey = await journeyToWatch(dock, root, request.pull, old);
    if (old?.stage && old.id !== journey.id && !(await confirmReplacing(dock, old, yes))) return;
  } else if (action === "resume") {
    if (!old) throw new Error(NONE);
    if (!old.stage && !check) return sayReport(dock.ctx, summary(old));
    journey = { ...old, stage: old.stage ?? "test" };
  } else if (!old?.stage || !isSameWork(old, request, mask)) {
    if (old?.stage && !(await confirmReplacing(dock, old, yes))) return;
    const blank = { repairs: {}, outcomes: {}, spent: { tokens: 0, cost: 0 } };
    journey = { id: randomUUID(), root, stage: "card", key, description, ...blank };
    // What the last journey left out of this branch is no more part of its work now than it was then.
    const current = await git(root, ["branch", "--show-current"]);
    if (old?.untracked && [undefined, current].includes(old.branch)) journey.untracked = old.untracked;
    if (old?.issue && old.branch === current && !isNewWork(journey)) journey.issue = old.issue;
  }
  if (!journey) return;
  if (!check && journey.check?.includes(MASK))
    throw new Error(
      'The test command held a secret, which was not kept. Give it again: /ship resume --check "COMMAND"',
    );
  if (plan && !journey.plan && (!isNewWork(journey) || journey.goalId || journey.outcomes.build))
    throw new Error("The work has begun, so it is too late for --plan. Go on without it.");
  const terms = {
    ...(check && { check, tested: undefined }),
    ...(budget && { budget }),
    ...(costBudget && { costBudget }),
    ...(timeLimitMs && { timeLimitMs }),
  };
  requirePrice({ ...journey, ...terms }, dock.ctx.model);
  const run = new Run(dock, state, { ...(plan && { plan: {} }), ...journey, ...terms }, yes);
  slot.run = run;
  // The title has only what the user typed, since a card's text may be restricted.
  const subject = [journey.key, journey.description].filter(Boolean).join(" ");
  noteCommand(dock, mask(`/ship ${typed}`.trim()), mask(`/ship ${subject || typed}`));
  turnLimitOf(dock).restart();
  const stages = asOneRun(dock, "/ship", () => runStages(run));
  await asOneWork(dock, stages, () => run.journey.stage !== "watch");
  if (dock.closing.aborted) return;
  await activityOf(dock).deliver({ type: "ship", text: summary(run.journey) });
  if (!run.journey.stopped?.startsWith("You ")) await endWork(dock, headline(run.journey, false));
  if (!dock.ctx.hasUI && !isShipped(run.journey)) process.exitCode = run.journey.stage ? 1 : 2;
}

/** Typing the same card or description again goes on with it. */
function isSameWork(old: Journey, { key = "", description = "" }: Request, mask: (text: string) => string): boolean {
  const ticket = (typed = ""): unknown => JSON.stringify(parseIssue(typed)) ?? parseKey(typed);
  const isSameIssue = old.issue && [old.card?.key, old.card?.url].includes(key);
  const isSameCard = isSameIssue || ticket(old.key) === ticket(key);
  return Boolean(key || description) && isSameCard && mask(old.description ?? "") === mask(description);
}

/** Whether a new journey may take the place of an unfinished one. Its branch and files stay. */
async function confirmReplacing(dock: Dock, old: Journey, yes: boolean): Promise<boolean> {
  const what = `${titleOf(old) ?? oneLine(old.branch ?? "")} stopped at ${old.stage}`;
  // A journey that has no branch yet has changed nothing, and an idle watch has nothing under way, so neither is asked about.
  if (old.branch && old.stage !== "watch" && !yes) {
    if (!dock.ctx.hasUI) throw new Error(`${what}. Go on with /ship resume, or add --yes to start anew.`);
    const detail = `${what}. Its branch stays, but /ship resume will no longer find it.`;
    const agreed = await queueDialog(dock, undefined, (ui, signal) =>
      ui.confirm("Start anew?", detail, { signal, risky: true }),
    );
    if (!agreed) return false;
  }
  const goal = goalOf(dock);
  if (goal && goal.id === old.goalId) goalControlOf(dock)?.clear();
  return true;
}
