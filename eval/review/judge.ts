// Has a model say which findings describe which defects.
import { type TUnsafe, Type } from "typebox";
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
  const result = await lanes.lane({
    label: "matching",
    role: JUDGE,
    prompt: judgeTask(defectsById, findingsById),
    cwd,
    access: "read",
    tools: [],
    schema: matchesAnswer([...defectsById.keys()], [...findingsById.keys()]),
  });
  if (result.status !== "done") throw new Error(`the judge: ${result.cause}`);
  const { matches } = result.value;
  return pairUp(findings, (finding) =>
    matches.flatMap((it) => (findingsById.get(it.finding) === finding ? (defectsById.get(it.defect) ?? []) : [])),
  );
}

export function matchesAnswer(
  defectIds: string[],
  findingIds: string[],
): TUnsafe<{ matches: { defect: string; finding: string }[] }> {
  const reason = Type.String({ description: SAME_BECAUSE });
  const pair = Type.Object({ reason, defect: choice(defectIds), finding: choice(findingIds) });
  return Type.Unsafe(Type.Object({ matches: Type.Array(pair) }));
}
