// Has a model say which findings describe which defects.
import { Type } from "typebox";
import { choice } from "../../extensions/swarm/schema.ts";
import type { LaneRun } from "../../lib/work/lanes/run.ts";
import { JUDGE, judgeTask, SAME_BECAUSE } from "../prompt.ts";
import type { ReportedFinding } from "./rows.ts";
import { type Defect, pairUp } from "./score.ts";

/** The judge is not told which arm or model reported them. */
export async function matchByMeaning(
  lanes: LaneRun,
  cwd: string,
  defects: Defect[],
  findings: ReportedFinding[],
): Promise<Map<Defect, ReportedFinding>> {
  if (defects.length === 0 || findings.length === 0) return new Map();
  const defectsById = new Map(defects.map((it, at) => [`D${at + 1}`, it]));
  const findingsById = new Map(findings.map((it, at) => [`F${at + 1}`, it]));
  const pair = Type.Object({
    reason: Type.String({ description: SAME_BECAUSE }),
    defect: choice([...defectsById.keys()]),
    finding: choice([...findingsById.keys()]),
  });
  const result = await lanes.lane({
    label: "matching",
    role: JUDGE,
    prompt: judgeTask(defectsById, findingsById),
    cwd,
    access: "read",
    tools: [],
    schema: Type.Object({ matches: Type.Array(pair) }),
  });
  if (result.status !== "done") throw new Error(`the judge: ${result.cause}`);
  const { matches } = result.value;
  return pairUp(findings, (finding) =>
    matches.flatMap((it) => (findingsById.get(it.finding) === finding ? (defectsById.get(it.defect) ?? []) : [])),
  );
}
