import { dirname } from "node:path";
import { Type } from "typebox";
import { shortPath } from "../../../lib/base/paths.ts";
import { codeSpan, count, listSome, messageOf, oneLine } from "../../../lib/base/text.ts";
import type { Dock } from "../../../lib/session/dock.ts";
import { describeLeftOut } from "../../../lib/work/git/left-out.ts";
import { openRepo } from "../../../lib/work/git/repo.ts";
import { boundedSnapshot, diffStat } from "../../../lib/work/git/snapshot.ts";
import type { Background } from "../../../lib/work/lanes/background.ts";
import { projectContext } from "../../../lib/work/lanes/context.ts";
import { spendLine } from "../../../lib/work/lanes/records.ts";
import type { Engine } from "../../../lib/work/lanes/types.ts";
import { unconfinedNote } from "../../../lib/work/sandbox/unconfined.ts";
import {
  addWorktree,
  laneInWorktree,
  prepareWorktree,
  startingPoint,
  withWorktreeLock,
} from "../../../lib/work/worktrees/create.ts";
import { laneLine } from "../../../lib/work/worktrees/describe.ts";
import { finishWorktree } from "../../../lib/work/worktrees/finish.ts";
import { laneName } from "../../../lib/work/worktrees/name.ts";
import { saveWorktree, type Worktree, type WorktreeState, worktreesOf } from "../../../lib/work/worktrees/records.ts";
import { laneData } from "../lane-lines.ts";
import { chooseEngine, type SwarmRun, withRun } from "../runs.ts";
import { choice, MAX_ITEMS, type Outcome, type Request } from "../schema.ts";
import { type FixItem, itemsOf } from "./items.ts";
import { FIXER, fixTask, SUMMARY } from "./prompt.ts";
import { addProofFiles, checkFix, type ProofCheck } from "./proofs.ts";
import { targetHeadOfFix } from "./target-head.ts";

type Fixed = WorktreeState & { checks: ProofCheck[]; about: string[] };
type Check = (item: FixItem, state: WorktreeState) => Promise<ProofCheck[]>;

export const fixAnswer = Type.Object({
  status: choice(["done", "partial", "blocked"]),
  summary: Type.String({ maxLength: 10_000, description: SUMMARY }),
});

export async function fix(
  dock: Dock,
  request: Request,
  signal?: AbortSignal,
  background?: Background,
): Promise<Outcome> {
  const startedAt = Date.now();
  const repo = await openRepo(dock.ctx.cwd);
  const targetHead = await targetHeadOfFix(dock, repo, request);
  const items = await itemsOf(dock, repo.root, request);
  const engine = await chooseEngine(dock, request.model);
  return withRun(dock, { action: "fix", engine, signal, background }, async (run) => {
    const start = await startingPoint(repo, run.lanes.signal);
    const notes = repo.branch ? [] : ["HEAD is detached. The lanes started from it, and merge works as usual."];
    if (start.leftOut.length > 0) notes.push(`The lanes did not get ${describeLeftOut(start.leftOut)}.`);
    const running: Promise<Fixed[]>[] = [];
    // Proofs run one at a time, since tests may share a port or a database.
    let proofs: Promise<unknown> = Promise.resolve();
    const check: Check = (item, state) => {
      const checks = proofs.then(() => checkFix(dock, item, state, run.lanes.signal));
      proofs = checks;
      return checks;
    };
    run.lanes.stage("fixing");
    for (const item of items) {
      const { title } = item;
      const complain = (error: unknown): [] => {
        notes.push(`"${oneLine(title, 80)}" failed: ${messageOf(error)}`);
        return [];
      };
      try {
        if (run.lanes.signal.aborted) throw new Error("the run was stopped before it had a worktree");
        const worktree = await withWorktreeLock(dock, () =>
          addWorktree(start, title, { requestedBy: request.requestedBy, targetHead, signal: run.lanes.signal }),
        );
        if (worktree.slug !== laneName(title))
          notes.push(`${laneName(title)} is taken, so its lane is ${worktree.slug}.`);
        running.push(runLane(dock, run, engine, worktree, item, check).then((state) => [state], complain));
      } catch (error) {
        complain(error);
      }
    }
    const states = (await Promise.all(running)).flat();
    notes.push(...run.lanes.userMessages);
    const taken = await takenMeanwhile(repo.root, states);
    if (taken.length > 0) notes.push(`Merged or removed during the run: ${listSome(taken, MAX_ITEMS)}.`);
    // Codex has a sandbox of its own.
    const unconfined = engine.gated && states.length > 0 && (await unconfinedNote(dock, "The lanes"));
    if (unconfined) notes.push(unconfined);
    // Beside a background run the checkout is meant to change, and confined lanes cannot have done it.
    if (!background || unconfined) {
      const { files } = await diffStat(repo.root, start.tree, (await boundedSnapshot(repo.root)).tree);
      const lead = background
        ? "Meanwhile the main checkout changed"
        : "Warning: the main checkout changed during the run";
      if (files.length > 0) notes.push(`${lead}: ${listSome(files)}. If that was not you, check them.`);
    }
    const spent = spendLine({
      spend: run.lanes.spend,
      unmetered: run.lanes.unmetered,
      ms: Date.now() - startedAt,
      model: engine.name,
    });
    const failed = !states.some(
      ({ status, changes }) => status === "done" || (status === "partial" && changes.files.length > 0),
    );
    const lanes = states.map((state) => {
      const proofsPass = state.checks.every(({ passes }) => passes !== false);
      return { ...laneData(state), ...(state.checks.some(({ passes }) => passes !== undefined) && { proofsPass }) };
    });
    return { text: describe(states, notes, spent, run.folder, taken), failed, runId: run.id, lanes };
  });
}

/** Records the findings that a lane has fixed, so that they are not offered for fixing again. */
function noteFixes(worktree: Worktree, item: FixItem, checks: ProofCheck[]): void {
  if (!item.review) return;
  const findings = item.findings.filter((number) => !checks.some((it) => it.finding === number && it.passes === false));
  worktree.fixes = { review: item.review, findings };
}

/** The lanes that ended early, and were merged or removed while the others ran. */
async function takenMeanwhile(root: string, states: Fixed[]): Promise<string[]> {
  const waiting = (await worktreesOf(root)).filter(({ mergedTree }) => !mergedTree).map(({ id }) => id);
  return states.flatMap(({ worktree }) => (waiting.includes(worktree.id) ? [] : [worktree.slug]));
}

async function runLane(
  dock: Dock,
  run: SwarmRun,
  engine: Engine,
  worktree: Worktree,
  item: FixItem,
  check: Check,
): Promise<Fixed> {
  const { slug: label, title, repo: cwd } = worktree;
  const context = projectContext(dock);
  const spec = {
    label,
    role: FIXER,
    prompt: fixTask(title, item.task),
    cwd,
    access: "write" as const,
    schema: fixAnswer,
    context,
  };
  let takeProofsBack: (() => Promise<void>) | undefined;
  const result = await run.lanes.lane(laneInWorktree(worktree, spec), async (host) => {
    await prepareWorktree(worktree, host);
    takeProofsBack = await addProofFiles(worktree.path, item);
    return undefined;
  });
  await takeProofsBack?.();
  const ending = result.status === "done" ? result.value : { status: result.status, summary: result.cause };
  const { status, summary } = ending;
  // The record says "running" until the changes are judged and checked, so that nothing merges or cleans them before.
  await saveWorktree(Object.assign(worktree, { summary }));
  try {
    const { signal } = run.lanes;
    const state = await finishWorktree(dock, worktree, { gated: engine.gated, written: result.written, signal });
    const changed = state.changes.files.length > 0;
    const checks = changed && item.proofs.length > 0 ? await check(item, state) : [];
    if (changed && status === "done") noteFixes(worktree, item, checks);
    return { ...state, status, checks, about: item.about };
  } finally {
    await saveWorktree(Object.assign(worktree, { status }));
  }
}

function describe(states: Fixed[], notes: string[], spent: string, logs: string, taken: string[]): string {
  const tally = [...Map.groupBy(states, ({ status }) => status)].map(([status, group]) => `${group.length} ${status}`);
  const lanes = states.map((state) =>
    [
      `- ${laneLine(state)}`,
      ...state.about,
      oneLine(state.worktree.summary, 1500),
      ...state.checks.map(({ text }) => text),
    ].join("\n  "),
  );
  const [first] = states;
  const changed = states.some(({ changes, worktree }) => changes.files.length > 0 && !taken.includes(worktree.slug));
  return [
    `Fix: ${[count(states.length, "lane"), ...tally].join(", ")}\nA lane is one fix, made in its own copy of the project.`,
    lanes.join("\n"),
    notes.join("\n"),
    first && `Worktrees: ${codeSpan(shortPath(dirname(first.worktree.path)))}\nLogs: ${codeSpan(shortPath(logs))}`,
    spent,
    changed &&
      `${taken.length > 0 ? "The rest is not" : "Nothing is"} merged yet. /swarm diff shows the changes, and /swarm merge applies them to the working tree.`,
  ]
    .filter(Boolean)
    .join("\n\n");
}
