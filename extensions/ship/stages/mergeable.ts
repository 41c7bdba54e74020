// Judges the pull request as GitHub has it now. What is open keeps the summary from saying "Shipped".

import { count, listSome } from "../../../lib/base/text.ts";
import { nameOf } from "../../../lib/domain/github/pull-comments.ts";
import { type Journey, type Result, skipped } from "../journey.ts";
import type { Run } from "../run.ts";
import type { Ask } from "../watch/asks.ts";
import { baseDemand, digestOfLook, type Look, lookAtOurs } from "../watch/look.ts";
import { forTheModel, MAX_ROUNDS } from "../watch/round.ts";
import { saveWatch } from "../watch/state.ts";
import { MAX_DEMANDS, mustMerge } from "./threads.ts";

export async function mergeable(run: Run): Promise<Result> {
  const { journey } = run;
  if (!journey.pr) return skipped("there is no pull request");
  const look = await lookAtOurs(run);
  if (mustMerge(journey, look.pull) || forTheModel(journey, look.asks).length > 0) return { back: "threads" };
  await saveWatch(run, { seen: digestOfLook(look), draft: look.pull.isDraft });
  const open = openOn(journey, look);
  const text = open.length > 0 ? `${count(open.length, "point")} open` : "no conflict, and no comment to answer";
  return { text, open, awaits: fromPeople(look) };
}

function openOn(journey: Journey, { pull, asks }: Look): string[] {
  const { outcomes, watch } = journey;
  const demand = baseDemand(pull);
  return [
    outcomes.test?.skipped && 'No checks of ours ran. Name them with --check "COMMAND".',
    outcomes.ci?.skipped && !watch?.ci && `GitHub's checks were not read: ${outcomes.ci.text}.`,
    demand && `${demand}, after the limit of ${MAX_DEMANDS} merges.`,
    pull.mergeable === "UNKNOWN" && "GitHub has not said yet whether it conflicts.",
    ...asks.map((ask) => `Yours to answer: ${ask.label} (${whyLeft(journey, ask)})`),
  ].filter((it) => typeof it === "string");
}

function whyLeft({ watch }: Journey, { key, shown }: Ask): string {
  if (!shown) return "neither has write access nor is a bot in ship.bots";
  if (watch?.handed?.[key]) return watch.handed[key];
  if (watch?.round?.replies?.some((it) => it.key === key)) return "its reply is written; /ship watch --yes posts it";
  return `the limit of ${MAX_ROUNDS} rounds is reached`;
}

function fromPeople({ pull, asks }: Look): string[] {
  const answered = pull.threads.filter(({ id }) => !asks.some(({ thread }) => thread === id)).length;
  const needs = [
    pull.isDraft && "leaving draft",
    pull.requests.length > 0 && `a new review by ${listSome(pull.requests.map(nameOf))}`,
    pull.reviewDecision === "REVIEW_REQUIRED" && "an approval",
    answered > 0 && `resolving ${count(answered, "answered thread")}`,
  ].filter((it) => typeof it === "string");
  return needs.length === 0 && pull.mergeStateStatus === "BLOCKED"
    ? ["whatever the base's rules still block on"]
    : needs;
}
