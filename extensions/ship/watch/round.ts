// One round of reviewers' comments: the model fixes or answers each, and code sorts its answers into replies.

import { isRecord } from "../../../lib/base/schema.ts";
import { oneLine } from "../../../lib/base/text.ts";
import { withoutThoughts } from "../../../lib/base/thoughts.ts";
import { snapshot } from "../../../lib/work/git/snapshot.ts";
import { secretGuard } from "../../../lib/work/secrets/guard.ts";
import { tryRepair } from "../agent.ts";
import { changedSince } from "../changes.ts";
import type { Journey } from "../journey.ts";
import type { Run } from "../run.ts";
import type { Ask } from "./asks.ts";
import { reviewComments } from "./prompt.ts";
import { type Reply, saveWatch } from "./state.ts";

export const MAX_ROUNDS = 5;
const MAX_ASKS = 20;
const MAX_REPLY_CHARS = 1500;

/** The asks that the model should get now. */
export function forTheModel({ watch, repairs, forgiven }: Journey, asks: Ask[]): Ask[] {
  if ((repairs.threads ?? 0) - (forgiven?.threads ?? 0) >= MAX_ROUNDS) return [];
  const drafted = watch?.round?.replies?.map(({ key }) => key) ?? [];
  return asks.filter(({ key, shown }) => shown && !watch?.handed?.[key] && !drafted.includes(key)).slice(0, MAX_ASKS);
}

/** Saves the replies, which are posted once the changes are pushed. */
export async function runRound(run: Run, asks: Ask[]): Promise<void> {
  const { dock, journey } = run;
  // A round that was cut short has changed files already, and keeps its start.
  const round = journey.watch?.round ?? { commit: `${journey.pushed}`, tree: await snapshot(journey.root) };
  await saveWatch(run, { round });
  const from = dock.ctx.sessionManager.getBranch().length;
  await tryRepair(run, "threads", MAX_ROUNDS, reviewComments(asks.map((it, at) => ({ point: at + 1, ...it.shown }))));
  const said = dock.ctx.sessionManager
    .getBranch()
    .slice(from)
    .flatMap((it) => (it.type === "message" && it.message.role === "assistant" ? it.message.content : []))
    .flatMap((part) => (part.type === "text" ? withoutThoughts(part.text, { mayQuote: true }) : []));
  const changed = (await changedSince(run, round.tree)).length > 0;
  const answers = secretGuard(dock).maskAll(answersIn(said.join("\n")));
  const { replies, handed } = sortAnswers(asks, answers, { changed, restricted: journey.card?.restricted });
  await saveWatch(run, {
    round: { ...round, replies: [...(round.replies ?? []), ...replies] },
    handed: { ...journey.watch?.handed, ...handed },
  });
}

/** The last list in the text. Anything unreadable counts as no answer, and so goes to the user. */
export function answersIn(text: string): Record<string, unknown>[] {
  const block = text.slice(Math.max(text.lastIndexOf("<replies>"), 0));
  try {
    return [JSON.parse(block.slice(block.indexOf("["), block.lastIndexOf("]") + 1))].flat().filter(isRecord);
  } catch {
    return [];
  }
}

/** The model has read the card, so for a restricted one none of its words are published. */
export function sortAnswers(
  asks: Ask[],
  answers: Record<string, unknown>[],
  { changed, restricted }: { changed: boolean; restricted?: boolean },
): { replies: Reply[]; handed: Record<string, string> } {
  const [replies, handed] = [[] as Reply[], {} as Record<string, string>];
  for (const [at, { key, thread, label }] of asks.entries()) {
    const { action, reply } = answers.find(({ point }) => Number(point) === at + 1) ?? {};
    const text = typeof reply === "string" ? oneLine(reply, MAX_REPLY_CHARS) : "";
    const fixed = action === "fixed";
    if (!text || !(fixed || action === "answered" || action === "user")) handed[key] = "the model gave no answer";
    else if (fixed && !changed) handed[key] = "the model calls it fixed, but changed no file";
    else if (action === "user" || (restricted && !fixed)) handed[key] = oneLine(text, 250);
    else replies.push({ key, thread, label, fixed, text: restricted ? "" : text });
  }
  return { replies, handed };
}
