// The first stage: lanes read the parts and report defects.

import type { Angle } from "../schema.ts";
import type { Code } from "./code.ts";
import { ANSWER_TOOLS, type Claim, findingsAnswer, type Sighting } from "./findings.ts";
import type { Packet } from "./packet/packet.ts";
import { placeAt } from "./place.ts";
import type { Plan } from "./plan.ts";
import type { Progress } from "./progress.ts";
import { finderTask, REVIEWER } from "./prompt.ts";

/** `onSightings` hears of all that has been found so far, in an order that does not depend on who finished first. */
export async function runFinders(
  plan: Plan,
  progress: Progress,
  onSightings: (all: Sighting[]) => void,
): Promise<void> {
  const { packets, angles, change, earlier } = plan;
  const found: Sighting[][] = [];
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
      cwd: change.root,
      access: "read",
      schema: findingsAnswer,
      answerTools: { all: ANSWER_TOOLS, own: "submit" },
      context: packet.context,
    });
    const sightings: Sighting[] = [];
    for (const claim of result.status === "done" ? result.value.findings : []) {
      const sighting = await sight(plan.code, claim, { packet, angle, label });
      if (sighting) sightings.push(sighting);
      else progress.report.dropped.push({ ...claim, part: packet.part.id });
    }
    found[at] = sightings;
    if (result.status === "done" && !result.cutShort) {
      const others = unfinished.get(packet)?.filter((it) => it !== finder) ?? [];
      unfinished.set(packet, others);
      if (others.length === 0) progress.partRead(packet.part.id);
    }
    onSightings(found.flat());
    progress.laneEnded("reviewer", result);
  };
  await Promise.all(finders.map(run));
}

/** Ties a claim to real code. Nothing if no file fits its name. */
async function sight(
  code: Code,
  { file: given, line: givenLine, angle: own, ...claim }: Claim,
  { packet, angle, label }: { packet: Packet; angle?: Angle; label: string },
): Promise<Sighting | undefined> {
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
