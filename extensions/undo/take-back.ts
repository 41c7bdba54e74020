// One undo or redo, from its plan to its report. A redo takes back what the undo wrote.
import { oneLine } from "../../lib/base/text.ts";
import type { Dock } from "../../lib/session/dock.ts";
import { say } from "../../lib/ui/presenter.ts";
import { activityOf } from "../../lib/work/activity/activity.ts";
import { markRedone, markUndone } from "../../lib/work/checkpoints/checkpoints.ts";
import { restore } from "../../lib/work/checkpoints/restore.ts";
import { planPermitted } from "../../lib/work/checkpoints/restore-permit.ts";
import { type Account, isRewrite } from "../../lib/work/checkpoints/restore-plan.ts";
import type { Checkpoint, PathChange } from "../../lib/work/checkpoints/types.ts";
import { projectRoot } from "../../lib/work/checkpoints/watch.ts";
import { describeRecovery, type Recovery } from "../../lib/work/files/outcome.ts";
import { withTreeLock } from "../../lib/work/files/tree-lock.ts";
import { leftRows, linesOf, rewriteRows, type Section } from "./listing.ts";
import { withoutImpliedFolders } from "./moves.ts";
import { isFolderChange, nameOf, subjectOf, titleOf } from "./names.ts";
import { type Direction, tellModel } from "./notice.ts";
import { ask, YES } from "./question.ts";
import { uncoveredRows } from "./uncovered.ts";

const YES_WITH_DOUBTFUL = "Yes, and what may be my own work too";
/** For each list of an answer. */
const MAX_ROWS = 50;
/** For the files of a report, when the question has listed them already. */
const MAX_REPEATED = 8;

export interface Job {
  direction: Direction;
  /** Oldest first. */
  runs: Checkpoint[];
  /** In place of the usual question. */
  question?: string;
  /** The user has agreed already. */
  yes?: boolean;
  /** The conversation is leaving these runs, so its model has nothing to learn. */
  unseen?: boolean;
}

/** `nothing`: no file can be changed, and `lines` say why. */
export type Result = { ended: "done" | "declined" } | { ended: "nothing"; lines: string[] };

interface Plan {
  changes: PathChange[];
  staying: PathChange[];
  shown: Account[];
}

export function takeBack(dock: Dock, job: Job): Promise<Result> {
  const slot = dock.service("undo-under-way", () => ({ taken: false }));
  if (slot.taken) throw new Error("An undo or redo is under way. Answer its question first.");
  requireIdle(dock, job.direction);
  slot.taken = true;
  return dock.hold(askAndApply(dock, job)).finally(() => Object.assign(slot, { taken: false }));
}

export function requireIdle({ ctx }: Dock, direction: Direction): void {
  if (ctx.isIdle()) return;
  throw new Error(`The agent is at work, so no file was changed. Stop it or let it finish, then use /${direction}.`);
}

async function askAndApply(dock: Dock, job: Job): Promise<Result> {
  const { direction, runs } = job;
  const root = projectRoot(dock);
  const { sure, wide } = await plansFor(dock, job, root);
  const uncovered = {
    heading: "Not covered, and left as it is",
    rows: direction === "undo" ? uncoveredRows(root, runs) : [],
  };
  const doubtful = { heading: "Changed while a job ran, so it may be your own work", rows: doubtfulRows(root, wide) };
  const sectionsOf = ({ shown }: Pick<Plan, "shown">, withDoubtful: boolean): Section[] => [
    { heading: "Files", rows: rewriteRows(root, shown) },
    { heading: "Left alone", rows: leftRows(root, shown) },
    ...(withDoubtful ? [doubtful] : []),
    uncovered,
  ];
  const answers = [
    ...(sure.shown.some(isRewrite) ? [YES] : []),
    ...(doubtful.rows.length > 0 ? [YES_WITH_DOUBTFUL] : []),
  ];
  const sections = sectionsOf(sure, true);
  const canAsk = dock.ctx.hasUI && !job.yes;
  if (!(canAsk ? answers.length > 0 : answers.includes(YES))) {
    return { ended: "nothing", lines: linesOf(sections, MAX_ROWS) };
  }
  const subject = subjectOf(runs);
  const titles = { heading: "Runs", rows: runs.length > 1 || job.question ? runs.map(titleOf) : [] };
  const shown = [titles, ...sections, stillRunning(dock)];
  if (!canAsk && !job.yes) {
    const refusal = `Nobody can be asked here, so no file was changed. Add --yes to ${direction} ${subject}.`;
    throw new Error([refusal, ...linesOf(shown, MAX_ROWS)].join("\n"));
  }
  const question = job.question ?? `${direction === "undo" ? "Undo" : "Redo"} ${subject}?`;
  const answer = job.yes ? YES : await ask(dock, question, shown, answers);
  if (!answer) return { ended: "declined" };
  // A job that ended while the question was open may have woken the agent.
  requireIdle(dock, direction);
  const { accounts, notes } = await apply(dock, job, root, answer === YES ? sure : (wide as Plan));
  const happened = sectionsOf({ shown: accounts }, answer === YES);
  const lines = [
    ...linesOf(happened.slice(0, 1), job.yes ? MAX_ROWS : MAX_REPEATED),
    ...linesOf(happened.slice(1), MAX_ROWS),
    ...notes,
  ];
  if (!accounts.some(isRewrite)) return { ended: "nothing", lines };
  if (!job.unseen) tellModel(dock, direction, runs, happened);
  const head = direction === "undo" ? `Undid ${subject}. /redo takes this back.` : `Redid ${subject}.`;
  await say(dock.ctx, [head, ...lines].join("\n"));
  return { ended: "done" };
}

/** `sure` leaves out what changed while a background job ran. If there is any of that, `wide` has it too. */
function plansFor(dock: Dock, { direction, runs }: Job, root: string): Promise<{ sure: Plan; wide?: Plan }> {
  const writes = new Map(runs.map(({ undone }) => [undone?.time, undone?.written ?? []]));
  const all = direction === "undo" ? runs.flatMap(({ changes }) => changes) : [...writes.values()].flat();
  const uncovered = direction === "undo" ? runs.flatMap((run) => run.uncovered) : [];
  const doubtful = all.filter(({ background }) => background);
  const planFor = async (changes: PathChange[], staying: PathChange[]): Promise<Plan> => ({
    changes,
    staying,
    shown: await planPermitted(dock, direction, { changes, staying }),
  });
  // The lock first settles what a killed pi left, so that the plan is made from whole files.
  const onRecovery = (recovery: Recovery): void => void say(dock.ctx, describeRecovery(recovery), "warning");
  return withTreeLock(root, { onRecovery, signal: dock.closing }, async () => ({
    sure: await planFor(
      all.filter(({ background }) => !background),
      [...uncovered, ...doubtful],
    ),
    wide: doubtful.length > 0 ? await planFor(all, uncovered) : undefined,
  }));
}

function doubtfulRows(root: string, wide: Plan | undefined): string[] {
  const rewrites = wide?.shown.filter(isRewrite).filter(({ background }) => background) ?? [];
  const changes = rewrites.map(({ path, now, to }) => ({ path, before: now, after: to }));
  return withoutImpliedFolders(changes).map((change) => nameOf(root, change.path, isFolderChange(change)));
}

function stillRunning(dock: Dock): Section {
  const items = activityOf(dock).list();
  const working = items.filter(({ kind }) => kind === "job" || kind === "run");
  return { heading: "Still running, and may change files again", rows: working.map(({ title }) => oneLine(title, 70)) };
}

function apply(dock: Dock, { direction, runs }: Job, root: string, plan: Plan): ReturnType<typeof restore> {
  const ids = runs.map(({ id }) => id);
  const mark = direction === "undo" ? markUndone : markRedone;
  return restore({
    ...plan,
    root,
    cwd: dock.ctx.cwd,
    label: direction,
    signal: dock.closing,
    // Another pi may have done it all meanwhile, and its mark holds what a redo needs.
    record: (written) => written.length > 0 && mark(dock, ids, written),
  });
}
