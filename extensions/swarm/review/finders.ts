// The first stage: lanes read the parts and report defects.

import { answerToolsFor } from "../pull/judging.ts";
import type { Angle } from "../schema.ts";
import type { ReviewedCode } from "./code.ts";
import { type Claim, findingsAnswer, type LocatedClaim } from "./findings.ts";
import type { Packet } from "./packet/packet.ts";
import { placeAt } from "./place.ts";
import type { Plan } from "./plan.ts";
import type { Progress } from "./progress.ts";
import { finderTask, REVIEWER } from "./prompt.ts";

/** `onClaims` gets all that has been found so far, in an order that does not depend on who finished first. */
export async function runFinders(
  plan: Plan,
  progress: Progress,
  onClaims: (all: LocatedClaim[]) => void,
): Promise<void> {
  const { packets, angles, change, earlier } = plan;
  const found: LocatedClaim[][] = [];
  const finders = packets.flatMap((packet, at) =>
    (angles ?? [undefined]).map((angle) => {
      const label = `${angle ?? "finder"}${packets.length > 1 ? ` ${at + 1}/${packets.length}` : ""}`;
      return { packet, angle, label };
    }),
  );
  const unfinished = Map.groupBy(finders, ({ packet }) => packet);
  progress.lanes.stage("reviewing");
  const run = async (finder: (typeof finders)[number], at: number): Promise<void> => {
    const { packet, angle, label } = finder;
    const toCheck = (earlier?.toCheck ?? []).filter(({ file }) => packets.length === 1 || packet.paths.has(file));
    const result = await progress.lanes.lane({
      label,
      role: REVIEWER,
      shared: packet.text,
      prompt: finderTask({
        angle,
        isPart: plan.parts.length > 1,
        earlier: toCheck.filter((it) => !angle || it.angles.includes(angle)),
      }),
      ...(plan.place ?? { cwd: change.root }),
      access: "read",
      schema: findingsAnswer,
      answerTools: { all: answerToolsFor(plan.pull), own: "submit" },
      context: packet.context,
    });
    const claims: LocatedClaim[] = [];
    for (const claim of result.status === "done" ? result.value.findings : []) {
      // A lane that works in a copy of the files may name one by its path there.
      const file =
        plan.place && plan.place.cwd !== change.root ? claim.file.replace(`${plan.place.cwd}/`, "") : claim.file;
      const located = await locateClaim(plan.code, { ...claim, file }, { packet, angle, label });
      if (located) claims.push(located);
      else progress.report.dropped.push({ ...claim, part: packet.part.id });
    }
    found[at] = claims;
    if (result.status === "done" && !result.cutShort) {
      const others = unfinished.get(packet)?.filter((it) => it !== finder) ?? [];
      unfinished.set(packet, others);
      if (others.length === 0) progress.partRead(packet.part.id);
    }
    onClaims(found.flat());
    progress.laneEnded("reviewer", result);
  };
  await Promise.all(finders.map(run));
}

/** Finds the file and the code that a claim points at. Undefined if no single file matches the name that it gives. */
async function locateClaim(
  code: ReviewedCode,
  { file: given, line: givenLine, angle: own, ...claim }: Claim,
  { packet, angle, label }: { packet: Packet; angle?: Angle; label: string },
): Promise<LocatedClaim | undefined> {
  const file = await code.locate(given, packet.paths, givenLine);
  if (!file) return undefined;
  const line = Math.max(1, givenLine);
  return {
    ...(await placeAt(code, file, line)),
    ...claim,
    angles: [angle ?? own ?? "correctness"],
    duplicates: [],
    verdict: "UNVERIFIED",
    reason: "no judge has seen it",
    part: packet.part.id,
    lane: label,
    source: (await code.lines(file))[line - 1] ?? "",
  };
}
