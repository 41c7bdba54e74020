// One run of a workflow, from the request to its report.

import { randomInt } from "node:crypto";
import { join } from "node:path";
import type { JsonValue } from "@earendil-works/pi-ai";
import type { Static } from "typebox";
import { realPath, shortPath } from "../../lib/base/paths.ts";
import { count, oneLine, slugify } from "../../lib/base/text.ts";
import type { Dock } from "../../lib/session/dock.ts";
import { piEngine } from "../../lib/work/lanes/pi-engine.ts";
import { expireLogs, newRunId } from "../../lib/work/lanes/records.ts";
import { type Caller, LaneRun } from "../../lib/work/lanes/run.ts";
import { STOPPED_BY_USER } from "../../lib/work/lanes/types.ts";
import { resolveModel } from "../../lib/work/models/resolve.ts";
import { CappedLog } from "../../lib/work/process/log.mjs";
import { thisPi } from "../../lib/work/process/records.ts";
import { secretGuard } from "../../lib/work/secrets/guard.ts";
import { Agents } from "./agents.ts";
import { Journal } from "./journal.ts";
import { findRun, type RunRecord, runFolder, saveRun } from "./records.ts";
import { report, type ScriptLog } from "./report.ts";
import { findSaved, MAX_SCRIPT_BYTES, readScript } from "./saved.ts";
import type { Parameters } from "./schema.ts";
import { type Ending, runScript } from "./script.ts";

export type Request = Static<Parameters>;

export interface Outcome {
  runId: string;
  status: Ending["status"];
  result?: JsonValue;
  text: string;
}

const USUAL_WIDTH = 8;
const LOG_CAP = 8 << 20;

/** Throws if the run cannot start. From then on a failure is an outcome, with the id that resumes it. */
export async function runWorkflow(dock: Dock, request: Request, caller: Caller = {}): Promise<Outcome> {
  const project = realPath(dock.ctx.cwd);
  const resumed = request.resume_from_run_id?.trim() ? resumable(project, request.resume_from_run_id) : undefined;
  const { name, script } = scriptOf(dock, request, resumed);
  const run: RunRecord = {
    id: newRunId(slugify(name)),
    name,
    project,
    script,
    args: request.args ?? resumed?.args,
    seed: resumed?.seed ?? randomInt(2 ** 32),
    concurrency: request.concurrency ?? resumed?.concurrency ?? USUAL_WIDTH,
    budget: request.token_budget ?? resumed?.budget,
    startedAt: Date.now(),
    status: "running",
    owner: thisPi(),
  };
  return dock.hold(execute(dock, run, resumed?.id, caller));
}

function resumable(project: string, id: string): RunRecord {
  const run = findRun(project, id);
  if (run.project !== project) throw new Error(`${run.id} ran in ${shortPath(run.project)}. Resume it there.`);
  if (run.status === "running") throw new Error(`${run.id} is still running. Wait for it, or stop it in /ps.`);
  return run;
}

function scriptOf(dock: Dock, { script, name }: Request, resumed?: RunRecord): { name: string; script: string } {
  const title = oneLine(name ?? "", 64);
  if (script?.trim()) {
    if (Buffer.byteLength(script) <= MAX_SCRIPT_BYTES) return { name: title || (resumed?.name ?? "script"), script };
    throw new Error(`A script may have ${count(MAX_SCRIPT_BYTES, "byte")}. Pass its data as args, or in files.`);
  }
  // Next to a run id, that run's own name is only its title.
  if (resumed && (!title || title === resumed.name)) return resumed;
  if (!title) throw new Error("Give a `script`, the `name` of a saved workflow, or `resume_from_run_id`.");
  const saved = findSaved(dock, title);
  return { name: saved.name, script: readScript(saved) };
}

async function execute(dock: Dock, run: RunRecord, resumed: string | undefined, caller: Caller): Promise<Outcome> {
  const { id, name, args, seed, budget, concurrency: width } = run;
  const engine = piEngine(await resolveModel(dock.ctx));
  const folder = runFolder(id);
  const guard = secretGuard(dock);
  // No lane is given these secrets, so a run that is resumed from the record asks the lanes the same.
  const record = { ...run, ...guard.maskAll({ script: run.script, args }, guard.maskCertain) };
  await saveRun(record);
  const log = new CappedLog(join(folder, "script.log"), LOG_CAP);
  const about = { info: { Run: id }, logs: { log: log.path } };
  const title = `workflow ${name}`;
  const lanes = new LaneRun(dock, { source: "workflow", title, engine, width, budget, folder, about, ...caller });
  const heard: ScriptLog = { log: [], problem: [] };
  let status: Ending["status"] = "failed";
  try {
    const agents = new Agents(dock, lanes, new Journal(id, resumed), run, engine);
    const expiry = expireLogs(runFolder()).catch(() => {});
    log.write(`${id}\n`);
    lanes.stage("lanes");
    const ending = await runScript(run.script, {
      start: { args, total: budget ?? null, laneTools: agents.tools },
      seed,
      signal: lanes.signal,
      agent: (prompt, options) => agents.answer(prompt, options),
      onLog(kind, given) {
        const text = guard.mask(given);
        log.write(`${kind === "log" ? "" : `${kind}: `}${text}\n`);
        if (kind === "phase") lanes.stage(oneLine(text, 60));
        else heard[kind].push(text);
      },
    });
    // The user stopped one lane, and the script did not catch that. The others finish, so that a resume has their work.
    if (ending.status === "failed" && ending.cause.includes(STOPPED_BY_USER)) await agents.settled();
    await Promise.all([agents.end(), expiry]);
    status = ending.status;
    const text = await report({ run, ending: guard.maskAll(ending), agents, heard, lanes });
    return { runId: id, status, text, ...(ending.status === "done" && { result: ending.value as JsonValue }) };
  } finally {
    lanes.close(status);
    log.close();
    await saveRun({ ...record, status }).catch((error) => dock.problems.push(`${id} was not recorded: ${error}`));
  }
}
