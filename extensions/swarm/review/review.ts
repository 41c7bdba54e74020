import { lazy } from "../../../lib/base/lazy.ts";
import { compactNumber, count, listSome, messageOf } from "../../../lib/base/text.ts";
import type { Dock } from "../../../lib/session/dock.ts";
import { gateOf } from "../../../lib/work/gate/gate.ts";
import { markRaised } from "../pull/raised.ts";
import { chooseEngine, withRun } from "../runs.ts";
import type { Outcome, Request } from "../schema.ts";
import { type Change, readChange } from "./change.ts";
import { noteShown } from "./last-review.ts";
import { applyDismissals } from "./memory/dismissals.ts";
import { wasFixedAfterReview } from "./memory/earlier.ts";
import { needsPull, observerOf, reviewCommand } from "./observer.ts";
import { estimateTokens, type Plan, planReview } from "./plan.ts";
import {
  foldersOf,
  isComplete,
  lanesFinished,
  nothingReviewed,
  omittedFrom,
  openFindings,
  type Report,
  unreadCodeIn,
} from "./report.ts";
import { renderReport } from "./report-text.ts";
import { saveReport } from "./saved.ts";
import { runReview } from "./stages.ts";
import { stoppable } from "./stoppable.ts";
import { swarmSettings } from "./target/settings.ts";

const ASK_ABOVE_TOKENS = 500_000;
const UNCHANGED =
  "Nothing has changed since the last review, so this is its report, at no cost. --fresh reviews again.";

export async function review(dock: Dock, request: Request, signal?: AbortSignal): Promise<Outcome> {
  const [name, withholds] = [request.target?.trim(), await gateOf(dock).withholds()];
  const change = name
    ? await stoppable(dock, `reading ${name}`, signal, async (signal) => {
        const { readTarget } = await lazy(() => import("./target/change.ts"));
        return readTarget(dock, name, request, { signal, withholds });
      })
    : await readChange(dock.ctx.cwd, request, signal, withholds);
  if (request.comment && !change.target?.pull) throw needsPull(dock);
  await observerOf(dock).onChange?.(change);
  if (change.files.every((file) => file.omitted)) {
    const unread = unreadCodeIn(omittedFrom(change.files));
    if (!unread) return { text: nothingToReview(dock, change), findings: [], complete: true };
    return { text: `Not reviewed: ${change.description}. ${unread}`, findings: [], complete: false, failed: true };
  }
  const settings = await swarmSettings(dock, change);
  const engine = await chooseEngine(dock, request.model, settings);
  const makePlan = (signal?: AbortSignal): Promise<Plan> => planReview(dock, change, request, engine, { signal });
  const plan = await (name ? stoppable(dock, `reading ${name}`, signal, makePlan) : makePlan(signal));
  const unchanged = lastReportAgain(plan);
  const finish = async (report: Report, ...notes: string[]): Promise<Outcome> => {
    // It is worded first, since posting marks the findings as raised.
    const { sectionsOf } = await lazy(() => import("./sections.ts"));
    const [text, sections] = [renderReport(report, "conversation"), sectionsOf(report)];
    const poster = request.comment ? await lazy(() => import("../pull/post.ts")) : undefined;
    const posting = await poster?.postReport(dock, report, { code: plan.code, signal });
    if (posting) notes.push(posting.message);
    sections.notes.push(...notes.map((text) => ({ kind: "outcome" as const, text })));
    const outcome = { ...outcomeOf(dock, report, [text, ...notes].join("\n\n")), sections };
    return posting ? { ...outcome, posting, failed: outcome.failed || posting.status === "failed" } : outcome;
  };
  if (unchanged && plan.pull) {
    markRaised(unchanged.findings, plan.pull);
    await saveReport(unchanged).catch((error) => unchanged.warnings.push(messageOf(error)));
  }
  if (unchanged) return finish(unchanged, UNCHANGED);
  const budget = request.budget ?? settings.budget;
  if (!(await acceptsCost(dock, plan, budget, signal))) {
    return {
      text: "The review was not started. Try a smaller change, a lower effort or a budget.",
      failed: true,
      complete: false,
    };
  }
  const report = await withRun(dock, { action: "review", engine, budget, signal }, async (run) => {
    if (!change.tree) return runReview(dock, run, { ...plan, place: { cwd: change.root } });
    const { withLanePlace } = await lazy(() => import("./target/lane-place.ts"));
    return withLanePlace({ ...change, tree: change.tree }, engine, signal, (place) =>
      runReview(dock, run, { ...plan, place }),
    );
  });
  return finish(report);
}

export function outcomeOf(dock: Dock, report: Report, text: string): Outcome {
  noteShown(dock, report);
  observerOf(dock).onReport?.(report);
  const findings = openFindings(report).map(
    ({ number = 0, file, line, severity, title, scenario, verdict, proven = false, status }) => {
      return {
        number,
        file,
        line,
        severity,
        title,
        scenario,
        verdict: verdict as "CONFIRMED",
        proven,
        ...(status && { status }),
      };
    },
  );
  const outcome = {
    text,
    failed: nothingReviewed(report),
    runId: report.runId,
    complete: isComplete(report),
    findings,
  };
  return report.target ? outcome : { ...outcome, root: foldersOf(report).root };
}

/** The last report, if this review could add nothing to it. */
function lastReportAgain({ earlier, packets, prove, change, dismissals, warnings }: Plan): Report | undefined {
  if (!earlier?.report || !earlier.sameChange || packets.length > 0) return undefined;
  const { report } = earlier;
  if (!lanesFinished(report) || (prove && !report.prove) || report.findings.some(wasFixedAfterReview)) return undefined;
  applyDismissals(report, dismissals);
  return {
    ...report,
    posting: undefined,
    warnings: [...new Set([...report.warnings, ...warnings])],
    files: change.files.length,
    omitted: omittedFrom(change.files),
    ...(change.target && { target: change.target, compared: change.repos, change: change.description }),
  };
}

async function acceptsCost(dock: Dock, plan: Plan, budget: number, signal?: AbortSignal): Promise<boolean> {
  const tokens = estimateTokens(plan);
  if (tokens <= ASK_ABOVE_TOKENS || (budget > 0 && budget <= ASK_ABOVE_TOKENS) || !dock.ctx.hasUI) return true;
  const title = `Start a review of about ${compactNumber(tokens)} tokens?`;
  const finders = count(plan.packets.length * (plan.angles?.length ?? 1), "finder");
  const size = `${count(plan.change.files.length, "file")} in ${count(plan.packets.length, "part")}, read by ${finders} on ${plan.model}.`;
  const { queueDialog } = await lazy(() => import("../../../lib/ui/dialogs.ts"));
  return (await queueDialog(dock, signal, (ui, signal) => ui.confirm(title, size, { signal }))) === true;
}

function nothingToReview(dock: Dock, { files, description, scope, target }: Change): string {
  if (files.length > 0) {
    const named = listSome(files.map(({ path, omitted }) => `${path} (${omitted})`));
    return `Nothing to review: ${target ? description : "the change"} is ${count(files.length, "file")} that lanes do not read: ${named}.`;
  }
  if (target) return `Nothing changed in ${description}.`;
  const next = scope === "uncommitted" ? `For committed work: ${reviewCommand(dock, {})}` : "Try another base.";
  return `Nothing changed: there are no ${description}. ${next}`;
}
