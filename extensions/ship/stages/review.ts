// Review, fix in lanes, merge, and review what that changed. Each of the steps is saved, so none is paid for twice.

import { count, messageOf, oneLine } from "../../../lib/base/text.ts";
import type { FixLane, SwarmInput } from "../../../lib/contracts/review.ts";
import { toolsOf } from "../../../lib/work/gate/toolbox.ts";
import { snapshot } from "../../../lib/work/git/snapshot.ts";
import { type Result, type Review, type SavedLane, skipped } from "../journey.ts";
import { fixTask, reviewNotes } from "../prompt.ts";
import { isRejection } from "../refusals.ts";
import { describeFinding, titleOf } from "../report.ts";
import { type Run, SOURCE } from "../run.ts";

const MAX_ROUNDS = 3;
const MAX_LANES = 32;

export async function review(run: Run): Promise<Result> {
  const { dock, journey } = run;
  if (!toolsOf(dock).own("swarm")) return skipped("the swarm feature is off");
  journey.review ??= { rounds: 0, pending: [], fixed: [], open: [] };
  const state = journey.review;
  for (;;) {
    if (state.pending.length > 0) await fixPending(run, state);
    const tree = await snapshot(journey.root);
    if (tree === state.tree || state.rounds - (state.earlier ?? 0) >= MAX_ROUNDS) break;
    try {
      await reviewOnce(run, state, tree);
    } catch (error) {
      if (isRejection(error)) throw error;
      // This is checked only after a failure, because a review can run without some of what the swarm lists as missing.
      const unavailable = state.rounds === 0 && (await run.whyUnavailable("swarm"));
      if (unavailable) return skipped(unavailable, oneLine(messageOf(error)));
      throw error;
    }
  }
  await removeLanes(run, await ownLanes(run));
  const { rounds, fixed, open } = state;
  const kept = await ownLanes(run);
  const note = kept.length > 0 ? `unmerged work stays in ${count(kept.length, "lane")}, see /swarm status` : undefined;
  const text = `${count(rounds, "round")}, ${count(fixed.length, "finding")} fixed, ${open.length} left open`;
  return { text, note, open };
}

async function reviewOnce(run: Run, state: Review, tree: string): Promise<void> {
  const { journey } = run;
  const task = [titleOf(journey), ...(journey.card?.criteria ?? [])].filter(Boolean).join("\n");
  const notes = reviewNotes(task, state.fixed.map(describeFinding)).slice(0, 20_000);
  // Only what a judge has confirmed is fixed, and a quick review has no judge.
  const effort = run.dock.settings.swarm.effort === "deep" ? "deep" : "normal";
  const change: SwarmInput = state.tree
    ? { action: "review", since: state.tree }
    : { action: "review", scope: "branch", base: journey.base };
  const { data } = await run.tool("swarm", { ...change, notes, effort, prove: true, requestedBy: SOURCE });
  const { findings = [], complete, runId } = data;
  Object.assign(state, { tree, runId, rounds: state.rounds + 1 });
  if (!complete) state.open.push(`Review round ${state.rounds} was incomplete, so it may have missed something.`);
  for (const finding of findings) {
    // If the review reports a finding again, its earlier fix did not work, and it no longer counts as fixed.
    state.fixed = state.fixed.filter(({ file, title }) => file !== finding.file || title !== finding.title);
    if (finding.verdict !== "CONFIRMED") state.open.push(`Unconfirmed finding: ${describeFinding(finding)}`);
    // No review would follow a fix in the last round.
    else if (state.rounds - (state.earlier ?? 0) === MAX_ROUNDS)
      state.open.push(`Confirmed finding: ${describeFinding(finding)}`);
    else state.pending.push(finding);
  }
  await run.save();
}

async function fixPending(run: Run, state: Review): Promise<void> {
  if (!state.lanes) {
    await removeLanes(run, await ownLanes(run));
    state.lanes = await fixInLanes(run, state);
    await run.save();
  }
  // The user may have removed one of these lanes meanwhile, and another lane may have taken its slug.
  const saved = state.lanes;
  const present = (await allLanes(run)).filter(({ slug, title }) =>
    saved.some((it) => it.slug === slug && it.title === title),
  );
  const merged = await mergeLanes(run, present);
  const fixedFiles = saved.filter(({ slug }) => merged.some((it) => it.slug === slug)).map(({ file }) => file);
  for (const finding of state.pending) {
    if (fixedFiles.includes(finding.file)) state.fixed.push(finding);
    else state.open.push(`Confirmed finding, which no lane fixed: ${describeFinding(finding)}`);
  }
  Object.assign(state, { pending: [], lanes: undefined });
  await run.save();
  await removeLanes(run, merged);
}

/** Gives the lanes whose fixes are ready to merge. Each file gets one lane, so that their changes seldom conflict. */
async function fixInLanes(run: Run, { pending, runId }: Review): Promise<SavedLane[]> {
  const byFile = [...Map.groupBy(pending, ({ file }) => file)].slice(0, MAX_LANES);
  const titleFor = (file: string): string => `Fix ${file.slice(-150)}`;
  const items = byFile.map(([file, findings]): NonNullable<SwarmInput["items"]>[number] => ({
    title: titleFor(file),
    task: fixTask(findings.map((it) => `${describeFinding(it)}\n${it.scenario}`)),
    findings: findings.flatMap(({ number }) => number ?? []),
  }));
  const { data, isError, text } = await run.tryTool("swarm", {
    action: "fix",
    items,
    review: runId,
    requestedBy: SOURCE,
  });
  const { lanes = [] } = data;
  // A lane that gave up is no reason to stop the journey. Its findings stay open.
  if (isError && !lanes.some(({ status }) => status === "blocked" || status === "partial")) throw new Error(text);
  // The pull request says of a proven finding that its proof passes with the fix.
  for (const it of pending)
    it.proven &&= lanes.some(({ title, proofsPass }) => title === titleFor(it.file) && proofsPass);
  return lanes
    .filter(({ status, proofsPass }) => status === "done" && proofsPass !== false)
    .map(({ slug, title }) => ({ slug, title, file: byFile.find(([file]) => titleFor(file) === title)?.[0] }));
}

/** Gives those that were merged. They are named, because the swarm would otherwise merge the user's lanes too. */
async function mergeLanes(run: Run, lanes: FixLane[]): Promise<FixLane[]> {
  if (lanes.length === 0) return [];
  const { data } = await run.tryTool("swarm", { action: "merge", lanes: lanes.map(({ slug }) => slug) });
  return data.lanes?.filter(({ status }) => status === "merged") ?? [];
}

/** The swarm keeps any lane that holds unmerged work. */
async function removeLanes(run: Run, lanes: FixLane[]): Promise<void> {
  if (lanes.length > 0) await run.tool("swarm", { action: "clean", lanes: lanes.map(({ slug }) => slug) });
}

async function allLanes(run: Run): Promise<FixLane[]> {
  return (await run.tool("swarm", { action: "status" })).data.lanes ?? [];
}

/** The lanes that /ship started on this branch, including any that a killed pi left behind. */
async function ownLanes(run: Run): Promise<FixLane[]> {
  return (await allLanes(run)).filter(({ requestedBy, from }) => requestedBy === SOURCE && from === run.journey.branch);
}
