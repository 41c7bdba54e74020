// Review, fix in lanes, merge, and review what that changed. Each of the steps is saved, so none is paid for twice.

import { count, messageOf, oneLine } from "../../../lib/base/text.ts";
import { toolsOf } from "../../../lib/work/gate/toolbox.ts";
import { snapshot } from "../../../lib/work/git/snapshot.ts";
import { worktreesOf } from "../../../lib/work/worktrees/records.ts";
import { type Finding, type Result, type Review, skipped } from "../journey.ts";
import { fixTask, reviewNotes } from "../prompt.ts";
import { named, titleOf } from "../report.ts";
import type { Run } from "../run.ts";

const MAX_ROUNDS = 3;
const MAX_LANES = 32;
const LANE = "ship fix ";

interface Answer {
  runId?: string;
  complete?: boolean;
  findings?: Finding[];
  lanes?: { slug: string; status: string; proofsPass?: boolean }[];
}

/** One lane a file, so that their changes seldom meet. */
const laneOf = ({ file }: Finding): string => LANE + file.slice(-150);

export async function review(run: Run): Promise<Result> {
  const { dock, journey } = run;
  if (!toolsOf(dock).own("swarm")) return skipped("the swarm feature is off");
  journey.review ??= { rounds: 0, pending: [], fixed: [], open: [] };
  const state = journey.review;
  for (;;) {
    if (state.pending.length > 0) await mend(run, state);
    const tree = await snapshot(journey.root);
    if (tree === state.tree || state.rounds >= MAX_ROUNDS) break;
    try {
      await inspect(run, state, tree);
    } catch (error) {
      // Asked only now, because a review runs without some of what the swarm lists as missing.
      const lack = state.rounds === 0 && (await run.lacks("swarm"));
      if (lack) return skipped(lack, oneLine(messageOf(error)));
      throw error;
    }
  }
  await removeLanes(run);
  const { rounds, fixed, open } = state;
  const kept = await ourLanes(run);
  const note = kept.length > 0 ? `unmerged work stays in ${count(kept.length, "lane")}, see /swarm status` : undefined;
  const text = `${count(rounds, "round")}, ${count(fixed.length, "finding")} fixed, ${open.length} left open`;
  return { text, note, open };
}

async function inspect(run: Run, state: Review, tree: string): Promise<void> {
  const { journey } = run;
  const task = [titleOf(journey), ...(journey.card?.criteria ?? [])].filter(Boolean).join("\n");
  const notes = reviewNotes(task, state.fixed.map(named)).slice(0, 20_000);
  const change = state.tree ? { since: state.tree } : { scope: "branch", base: journey.base };
  // Only what a judge has confirmed is fixed, and a quick review has no judge.
  const effort = run.dock.settings.swarm.effort === "deep" ? "deep" : "normal";
  const { data = {} } = await run.tool<Answer>("swarm", { action: "review", notes, effort, prove: true, ...change });
  const { findings = [], complete, runId } = data;
  Object.assign(state, { tree, runId, rounds: state.rounds + 1 });
  if (!complete) state.open.push(`Review round ${state.rounds} was incomplete, so it may have missed something.`);
  for (const finding of findings) {
    // A fix that left it there is none.
    state.fixed = state.fixed.filter(({ file, title }) => file !== finding.file || title !== finding.title);
    if (finding.verdict !== "CONFIRMED") state.open.push(`Unconfirmed finding: ${named(finding)}`);
    // No review would follow a fix in the last round.
    else if (state.rounds === MAX_ROUNDS) state.open.push(`Confirmed finding: ${named(finding)}`);
    else state.pending.push(finding);
  }
  await run.save();
}

async function mend(run: Run, state: Review): Promise<void> {
  if (!state.lanes) {
    await removeLanes(run);
    const items = [...Map.groupBy(state.pending, laneOf)].slice(0, MAX_LANES).map(([title, findings]) => {
      const numbers = findings.flatMap(({ number }) => number ?? []);
      return { title, task: fixTask(findings.map((it) => `${named(it)}\n${it.scenario}`)), findings: numbers };
    });
    const { data, isError, text } = await run.tryTool<Answer>("swarm", { action: "fix", items, review: state.runId });
    // A lane that gave up has answered: its findings stay open, and the journey goes on.
    if (isError && !data?.lanes?.some(({ status }) => status === "blocked" || status === "partial"))
      throw new Error(text);
    const done =
      data?.lanes
        ?.filter(({ status, proofsPass }) => status === "done" && proofsPass !== false)
        .map(({ slug }) => slug) ?? [];
    const lanes = (await worktreesOf(run.journey.root)).map(({ slug, title }) => ({ slug, title }));
    state.lanes = lanes.filter(({ slug }) => done.includes(slug));
    await run.save();
  }
  // By name: the user may have lanes of their own, and may have removed ours.
  const present = await ourLanes(run);
  const lanes = state.lanes.map(({ slug }) => slug).filter((slug) => present.includes(slug));
  const merge = lanes.length > 0 ? await run.tryTool<Answer>("swarm", { action: "merge", lanes }) : undefined;
  const merged = merge?.data?.lanes?.filter(({ status }) => status === "merged").map(({ slug }) => slug) ?? [];
  for (const finding of state.pending) {
    const isFixed = state.lanes.some(({ slug, title }) => title === laneOf(finding) && merged.includes(slug));
    if (isFixed) state.fixed.push(finding);
    else state.open.push(`Confirmed finding, which no lane fixed: ${named(finding)}`);
  }
  Object.assign(state, { pending: [], lanes: undefined });
  await run.save();
}

/** The swarm keeps any that holds unmerged work. */
async function removeLanes(run: Run): Promise<void> {
  const lanes = await ourLanes(run);
  if (lanes.length > 0) await run.tool("swarm", { action: "clean", lanes });
}

async function ourLanes({ journey }: Run): Promise<string[]> {
  const all = await worktreesOf(journey.root);
  return all.filter(({ title, from }) => title.startsWith(LANE) && from === journey.branch).map(({ slug }) => slug);
}
