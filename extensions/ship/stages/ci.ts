import { existsSync } from "node:fs";
import { join } from "node:path";
import { findService } from "../../../lib/app/other-features.ts";
import { count } from "../../../lib/base/text.ts";
import type { CiAnswer } from "../../../lib/contracts/ci.ts";
import { toolsOf } from "../../../lib/work/gate/toolbox.ts";
import { giveUp, tryRepair } from "../agent.ts";
import { type Result, skipped } from "../journey.ts";
import { ciFailed } from "../prompt.ts";
import type { Run } from "../run.ts";

const MAX_REPAIRS = 3;

export async function ci(run: Run): Promise<Result> {
  const { dock, journey } = run;
  if (!journey.pr) return skipped("there is no pull request");
  if (!toolsOf(dock).own("ci")) return skipped("the ci feature is off");
  const { text, report } = await waitForCi(run);
  const { state, summary, commit, runs, checks } = report;
  if (state === "unknown" || state === "not_pushed" || state === "pending") throw new Error(summary);
  if (commit !== journey.pushed) throw new Error(`The remote branch is no longer at our commit. Pull it. ${summary}`);
  if (state === "failed") {
    toolsOf(dock).declare("ci");
    if (await tryRepair(run, "ci", MAX_REPAIRS, ciFailed(text))) return { back: "test" };
    return giveUp(run, "ci", "CI still fails", summary);
  }
  const repairs = journey.repairs.ci ? ` That took ${count(journey.repairs.ci, "repair")}.` : "";
  if (state === "passed") return { text: summary + repairs };
  const hasCi = runs.length + checks.length > 0 || existsSync(join(journey.root, ".github/workflows"));
  return hasCi ? { text: "it never started", open: [summary] } : skipped("the repository has no CI");
}

/** The wait's result comes to us and not to the model, so waiting costs no request. */
async function waitForCi(run: Run): Promise<CiAnswer> {
  const { data } = await run.tool("ci", { action: "wait" });
  if (!data.waitId) throw new Error(data.summary);
  const result = await findService(run.dock, "ci-wait-results")?.takeResult(data.waitId, run.signal);
  run.signal.throwIfAborted();
  if (!result) throw new Error("The wait for CI ended with no verdict.");
  return result;
}
