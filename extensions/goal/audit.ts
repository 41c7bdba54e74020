// A lane that has not seen the conversation judges the files against the objective.
import { mkdir } from "node:fs/promises";
import { Type } from "typebox";
import { asData } from "../../lib/base/text.ts";
import type { Goal } from "../../lib/domain/goal.ts";
import { dataPath } from "../../lib/host/data-path.ts";
import type { Dock } from "../../lib/session/dock.ts";
import { piEngine } from "../../lib/work/lanes/pi-engine.ts";
import { expireLogs } from "../../lib/work/lanes/records.ts";
import { LaneRun } from "../../lib/work/lanes/run.ts";
import { resolveModel } from "../../lib/work/models/resolve.ts";
import { AUDIT_BROKE, AUDIT_FAILED, AUDITOR } from "./prompt.ts";
import { stepLine } from "./view.ts";

export const auditAnswer = Type.Object({ met: Type.Boolean(), findings: Type.String() });

export async function audit(dock: Dock, goal: Goal, signal?: AbortSignal): Promise<void> {
  const engine = piEngine(await resolveModel(dock.ctx));
  const folder = dataPath("goal", goal.id);
  await mkdir(folder, { recursive: true, mode: 0o700 });
  // A failure to delete old logs must not fail the audit.
  await expireLogs(dataPath("goal")).catch(() => {});
  const prompt = `${asData("objective", goal.objective)}\n${asData("claimed_steps", goal.steps.map(stepLine).join("\n"))}`;
  const run = new LaneRun(dock, { source: "goal", title: "goal audit", engine, width: 1, folder, signal });
  run.stage("audit");
  const result = await run
    .lane({ label: "audit", role: AUDITOR, prompt, cwd: dock.ctx.cwd, access: "read", schema: auditAnswer })
    .finally(() => run.close());
  if (result.status !== "done") throw new Error(`${AUDIT_BROKE} ${result.cause}`);
  if (!result.value.met) throw new Error(`${AUDIT_FAILED}\n${asData("findings", result.value.findings)}`);
}
