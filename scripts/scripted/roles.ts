// Telling the swarm's lanes apart by their requests, and answering as a judge.
import { call, type ModelRequest, type Reply } from "./model.ts";

export interface Candidate {
  id: string;
  title: string;
  file: string;
  line: number;
  severity: string;
}

/** Who is asking: one of the swarm's lanes, or the conversation. */
export function roleOf({ system, tools, first }: ModelRequest): "finder" | "judge" | "prover" | "fixer" | "main" {
  if (!tools.includes("submit")) return "main";
  if (tools.includes("edit")) return system.startsWith("You write a proof") ? "prover" : "fixer";
  return /^Your task: judge/m.test(first) ? "judge" : "finder";
}

/** Empty for a finder that has all angles. */
export function angleOf({ first }: ModelRequest): string {
  return first.match(/Your angle: ([\w-]+)/)?.[1] ?? "";
}

export function candidatesOf({ first }: Pick<ModelRequest, "first">): Candidate[] {
  return [...first.matchAll(/^(C\d+) (.*)\n {2}(.*):(\d+) \((\w+)\)$/gm)].map(
    ([, id = "", title = "", file = "", line, severity = ""]) => ({ id, title, file, line: Number(line), severity }),
  );
}

/** A judge's answer with a group for each candidate, confirmed unless `rate` says otherwise. */
export function verdicts(
  request: ModelRequest,
  rate: (candidate: Candidate) => object | undefined = () => ({}),
): Reply {
  const groups = candidatesOf(request).map((candidate) => {
    const { id, ...about } = candidate;
    return { ids: [id], reason: "Traced.", verdict: "CONFIRMED", ...about, ...rate(candidate) };
  });
  return call("submit_verdicts", { groups });
}
