import { findService } from "../../../lib/app/other-features.ts";
import { count, listSome, messageOf } from "../../../lib/base/text.ts";
import type { CiAnswer, CiReport } from "../../../lib/contracts/ci.ts";
import { refusalOf } from "../../../lib/work/gate/refusal.ts";
import { toolsOf } from "../../../lib/work/gate/toolbox.ts";
import { giveUp, reviewAgain, tryRepair } from "../agent.ts";
import { type Outcome, type Result, skipped } from "../journey.ts";
import { ciFailed } from "../prompt.ts";
import type { Run } from "../run.ts";
import { Overtaken } from "../watch/look.ts";
import { saveWatch } from "../watch/state.ts";
import { requireNoUnknownChanges } from "../watch/take-up.ts";

const MAX_REPAIRS = 3;

export async function ci(run: Run): Promise<Result> {
  const { dock, journey } = run;
  if (!journey.pr) return skipped("there is no pull request");
  if (!toolsOf(dock).own("ci")) return skipped("the ci feature is off");
  const rerun = new Set<number>();
  for (;;) {
    const { text, report } = await waitForCi(run);
    const flaky = report.failures.filter((it) => it.looksFlaky && !it.failsOnBase && !rerun.has(it.runId));
    if (report.cause !== "flaky" || flaky.length === 0) return actOn(run, { text, report }, rerun.size);
    for (const runId of new Set(flaky.map((it) => it.runId))) {
      rerun.add(runId);
      try {
        await run.tool("ci", { action: "rerun", runId });
      } catch (error) {
        if (refusalOf(error) || run.signal.aborted) throw error;
        return notGreen(`${report.summary} It looks flaky, and could not be rerun. ${messageOf(error)}`);
      }
    }
  }
}

/** Only a failure of the branch's own goes to the model. */
async function actOn(run: Run, { text, report }: CiAnswer, reruns: number): Promise<Result> {
  const { summary, cause, state, waitsForReady } = report;
  await saveWatch(run, { ci: { state, waitsForReady } });
  switch (cause) {
    case undefined: {
      const repairs = run.journey.repairs.ci;
      const took = [repairs && count(repairs, "repair"), reruns && count(reruns, "rerun")].filter(Boolean);
      return { text: took.length > 0 ? `${summary} That took ${took.join(" and ")}.` : summary };
    }
    case "failed":
      await requireNoUnknownChanges(run);
      toolsOf(run.dock).declare("ci");
      if (await tryRepair(run, "ci", MAX_REPAIRS, ciFailed(text))) return reviewAgain(run);
      return giveUp(run, "ci", "CI still fails", summary);
    case "no_ci":
      return skipped("the repository has no CI");
    case "fails_on_base":
      return notGreen(`${summary} Not repaired, as the base fails too: ${failingOnBase(report)}.`, ...asks(report));
    case "needs_person":
      return notGreen(summary);
    default:
      return notGreen(summary, ...asks(report));
  }
}

function notGreen(...open: string[]): Outcome {
  return { text: "not green", open };
}

function failingOnBase({ failures, checks }: CiReport): string {
  return listSome([
    ...failures.map(({ job }) => job),
    ...checks.filter((it) => it.failsOnBase).map(({ name }) => name),
  ]);
}

function asks({ needsPerson }: CiReport): string[] {
  return needsPerson.map(({ name, url }) => `${name} needs a person: ${url}`);
}

/** The wait's result comes to us and not to the model, so waiting costs no request. Throws where there is no verdict. */
async function waitForCi(run: Run): Promise<CiAnswer> {
  const { data, text } = await run.tool("ci", { action: "wait" });
  const result = data.waitId
    ? await findService(run.dock, "ci-wait-results")?.takeResult(data.waitId, run.signal)
    : { text, report: data };
  run.signal.throwIfAborted();
  if (!result) throw new Error("The wait for CI ended with no verdict.");
  const { cause, summary, commit } = result.report;
  if (cause === "no_verdict" || cause === "not_pushed" || cause === "pending") throw new Error(summary);
  if (commit !== run.journey.pushed)
    throw new Overtaken(`The remote branch is no longer at our commit. Pull it. ${summary}`);
  return result;
}
