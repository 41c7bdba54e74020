// The one dialog at the end: mark the pull request ready, link it on the card, and move the card.

import { commandLine } from "../../../lib/base/shell/quote.ts";
import { messageOf, oneLine } from "../../../lib/base/text.ts";
import { markReady } from "../../../lib/domain/github/pull-writes.ts";
import { refusalOf } from "../../../lib/work/gate/refusal.ts";
import { secretGuard } from "../../../lib/work/secrets/guard.ts";
import { choose } from "../choose.ts";
import { type Result, STAGES, skipped } from "../journey.ts";
import type { Run } from "../run.ts";
import { permit } from "../shell.ts";
import { clockOf, lookAtOurs } from "../watch/look.ts";
import { saveWatch, type Watch } from "../watch/state.ts";

/** The time that GitHub gets to start the workflows that waited for the draft. */
const START_MS = 15_000;
const STEPS = ["ready", "link", "move"] as const;

type Finish = NonNullable<Watch["finish"]>;

export async function comment(run: Run): Promise<Result> {
  const { dock, journey } = run;
  const { pr, card } = journey;
  if (!pr) return skipped("there is no pull request");
  const noCard = await whyNoCard(run);
  // pi may have been killed after it sent the comment, so the card is checked for the link first.
  const now = noCard ? undefined : (await run.tool("jira", { action: "get", key: card?.key })).data;
  const chosen = (): Finish => journey.watch?.finish ?? {};
  let linked = now?.urls.some((url) => isPageOf(pr.url, url));
  if (now && !linked && run.yes && chosen().link !== false) linked = await linkCard(run);
  const { draft, ci } = journey.watch ?? {};
  const unsettled = STAGES.filter((stage) => journey.outcomes[stage]?.open?.length).join();
  const mayLeaveDraft = !unsettled || (unsettled === "ci" && ci?.waitsForReady && ci.state !== "failed");
  const status = dock.settings.ship.reviewStatus;
  // A card that somebody has moved since the work began is left where it is.
  const mayMove = now && status && now.status === card?.status && !sameName(now.status, status);
  const possible = { ready: mayLeaveDraft && draft, link: now && !linked, move: mayLeaveDraft && mayMove };
  const steps = STEPS.filter((step) => possible[step] && chosen()[step] === undefined);
  if (steps.length > 0) await saveFinish(run, await ask(run, steps, status));
  if (chosen().ready && !chosen().isReady) return leaveDraft(run);
  if (now && !linked && chosen().link) linked = await linkCard(run);
  if (now && !unsettled && chosen().move && !chosen().moved)
    await saveFinish(run, { moved: await moveCard(run, status) });
  const done = [chosen().isReady && "marked ready", linked && `${card?.key} has the link`, chosen().moved];
  const text = done.filter(Boolean).join(", ");
  return text ? { text, note: chosen().note } : skipped(noCard ?? "you declined", chosen().note);
}

async function whyNoCard(run: Run): Promise<string | undefined> {
  const { card, issue } = run.journey;
  if (!card) return "there is no card";
  return issue ? `the pull request links ${card.key} itself` : run.whyUnavailable("jira");
}

function saveFinish(run: Run, changes: Finish): Promise<void> {
  return saveWatch(run, { finish: { ...run.journey.watch?.finish, ...changes } });
}

/** The pull request is then judged again, since that may start checks or call for an approval. */
async function leaveDraft(run: Run): Promise<Result> {
  const { pr, watch } = run.journey;
  const { gh, pull } = await lookAtOurs(run);
  if (pull.isDraft) {
    await permit(run, commandLine("gh", "pr", "ready", `${pr?.number}`));
    await markReady(gh, pull.id);
  }
  if (watch?.ci?.waitsForReady) await clockOf(run.dock).sleep(START_MS, run.signal);
  await saveFinish(run, { isReady: true });
  return { back: watch?.ci?.waitsForReady ? "ci" : "mergeable" };
}

function sameName(one: string, other: string): boolean {
  return one.toLowerCase() === other.toLowerCase();
}

/** With no UI nothing is chosen: ready and the move are a person's to give. */
async function ask(run: Run, steps: (typeof STEPS)[number][], status: string): Promise<Finish> {
  const { card, pr, watch } = run.journey;
  if (!run.dock.ctx.hasUI && steps.includes("link"))
    throw new Error(`Comment on ${card?.key}? Nobody can be asked here; /ship resume --yes agrees.`);
  if (!run.dock.ctx.hasUI) return {};
  const words = {
    ready: "mark it ready",
    link: `link it on ${card?.key}`,
    move: `move ${card?.key} to ${oneLine(status, 40)}`,
  };
  const subsets = [steps, steps.filter((it) => it !== "move"), steps.filter((it) => it === "link")];
  const labelOf = (some: typeof steps): string =>
    new Intl.ListFormat("en").format(some.map((it) => words[it])).replace(/^./, (first) => first.toUpperCase());
  const choices = new Map(subsets.filter((some) => some.length > 0).map((some) => [labelOf(some), some]));
  const why = watch?.ci?.waitsForReady ? "Checks wait for the draft to be ready." : "Its checks have ended.";
  const choice = await choose(run, `Finish ${pr?.url}?`, [why], [...choices.keys(), "Leave it as it is"]);
  return Object.fromEntries(steps.map((step) => [step, choices.get(choice ?? "")?.includes(step) ?? false]));
}

/** Gives false if the user says no to a question of the permission mode. */
async function linkCard(run: Run): Promise<boolean> {
  const { card, pr } = run.journey;
  try {
    await run.tool("jira", { action: "comment", key: card?.key, body: `Pull request: ${pr?.url}` });
    return true;
  } catch (error) {
    const refusal = refusalOf(error);
    if (refusal?.kind !== "rejected") throw error;
    // The card stays as it is, since the note may be about more than the link.
    const note = `you declined to write to ${card?.key}${refusal.note ? `: ${oneLine(refusal.note)}` : ""}`;
    await saveFinish(run, { link: false, move: false, note: secretGuard(run.dock).mask(note) });
    return false;
  }
}

/** Gives what became of it. A board without that status is no reason to stop. */
async function moveCard(run: Run, status: string): Promise<string> {
  const key = run.journey.card?.key;
  try {
    return `${key} is in ${oneLine((await run.tool("jira", { action: "transition", key, status })).data.status, 40)}`;
  } catch (error) {
    run.signal.throwIfAborted();
    return `${key} was not moved: ${oneLine(messageOf(error), 300)} See the setting ship.reviewStatus`;
  }
}

/** `…/pull/1/files` is a page of `…/pull/1`, and `…/pull/12` is not. */
function isPageOf(pullUrl: string, url: string): boolean {
  return `${url.replace(/[?#].*/, "")}/`.startsWith(`${pullUrl}/`);
}
