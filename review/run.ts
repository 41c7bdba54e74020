// Calls the swarm tool through the gate, as `/swarm review` does.
import type { Change } from "../extensions/swarm/review/change.ts";
import { observerOf } from "../extensions/swarm/review/observer.ts";
import { omittedFrom, type Report } from "../extensions/swarm/review/report.ts";
import { renderReport } from "../extensions/swarm/review/report-text.ts";
import { chooseEngine, modelName } from "../extensions/swarm/runs.ts";
import type { Request } from "../extensions/swarm/schema.ts";
import { count, messageOf, oneLine } from "../lib/base/text.ts";
import type { Dock } from "../lib/session/dock.ts";
import { callTool, type ToolAnswer } from "../lib/work/gate/permit.ts";
import type { ModelError } from "../lib/work/models/resolve.ts";
import { noSpend } from "../lib/work/models/spend.ts";
import { thisPi } from "../lib/work/process/records.ts";
import { secretGuard } from "../lib/work/secrets/guard.ts";
import { commandFor, noLogin, withOwnSandboxAdvice } from "./advice.ts";
import { addDenialsOfBase } from "./base-settings.ts";
import { defaultTarget } from "./default-target.ts";
import { showProgress } from "./progress.ts";
import { type Result, whyUnfinished } from "./result.ts";

const READ_AGAIN = new Error("The base denies more files.");

export async function reviewOnce(dock: Dock, given: Request, signal: AbortSignal): Promise<Result> {
  const seen: { change?: Change; report?: Report } = {};
  Object.assign(observerOf(dock), {
    commandFor,
    async onChange(change: Change): Promise<void> {
      if (await addDenialsOfBase(dock, change)) throw READ_AGAIN;
      seen.change = change;
      const { files, description } = change;
      console.error(secretGuard(dock).mask(`Reviewing ${count(files.length, "file")}: ${oneLine(description, 400)}`));
    },
    onReport(report: Report): void {
      seen.report = report;
    },
  });
  const stopProgress = showProgress(dock);
  let result: Result;
  try {
    // A missing key must show also on a change that needs no model.
    await chooseEngine(dock, given.model);
    const answer = await callSwarm(dock, await withTarget(dock, given), signal);
    const { change } = seen;
    const report = seen.report && (await withOwnSandboxAdvice(dock, seen.report));
    if (report) result = resultOf(report, report.posting?.status === "failed" ? report.posting.message : undefined);
    else if (change?.files.every(({ omitted }) => omitted)) {
      const empty = reportOfNothing(dock, change, given);
      result = { report: empty, text: answer.text, error: answer.isError ? answer.text : undefined };
    } else result = { text: "", error: answer.text };
  } catch (error) {
    const cause = (error as ModelError).needsLogin ? noLogin(modelName(dock, given.model)) : messageOf(error);
    result = seen.report ? resultOf(seen.report, cause) : { text: "", error: cause };
  } finally {
    stopProgress();
  }
  const posting = result.report?.posting;
  if (posting && posting.message !== result.error) console.error(posting.message);
  if (signal.aborted) result.error = "Stopped by a signal.";
  return secretGuard(dock).maskAll(result);
}

async function withTarget(dock: Dock, request: Request): Promise<Request> {
  if (request.target) return request;
  const target = await defaultTarget(dock.ctx.cwd);
  if (target) console.error("There is no uncommitted work, so this branch is reviewed.");
  return { ...request, ...(target && { target }) };
}

async function callSwarm(dock: Dock, request: Request, signal: AbortSignal): Promise<ToolAnswer> {
  for (;;) {
    signal.throwIfAborted();
    try {
      return await callTool(dock, "swarm", request, { typed: true, signal });
    } catch (error) {
      if (error !== READ_AGAIN) throw error;
    }
  }
}

function resultOf(report: Report, failure?: string): Result {
  return { report, text: renderReport(report, "saved"), error: whyUnfinished(report) ?? failure };
}

/** A change with nothing for a lane to read starts no run, and so has no id and no model. */
function reportOfNothing(dock: Dock, change: Change, { effort = dock.settings.swarm.effort }: Request): Report {
  const { repos, scope, target, description, files } = change;
  return {
    ...{ version: 1, runId: "", startedAt: Date.now(), state: "finished", owner: thisPi(), model: "", effort },
    ...{ repos: repos.map(({ root }) => root), compared: repos, scope, target, change: description },
    ...{ files: files.length, omitted: omittedFrom(files), prove: false, spend: noSpend(), ms: 0 },
    ...{ findings: [], fixed: [], dismissed: [], dropped: [], dismissals: [] },
    ...{ parts: [], lanes: [], leftOut: [], skippedAngles: [], warnings: [] },
  };
}
