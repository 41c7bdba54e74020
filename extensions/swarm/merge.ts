import { shortPath } from "../../lib/base/paths.ts";
import { codeSpan, count, listSome, messageOf, oneLine } from "../../lib/base/text.ts";
import type { Dock } from "../../lib/session/dock.ts";
import { openRepo } from "../../lib/work/git/repo.ts";
import { diffLine } from "../../lib/work/worktrees/describe.ts";
import { mergeWorktree } from "../../lib/work/worktrees/merge.ts";
import { inspectWorktrees, type WorktreeState } from "../../lib/work/worktrees/records.ts";
import { laneData, lanesNamed } from "./lane-lines.ts";
import { noteFixMerged } from "./review/saved.ts";
import type { Outcome, Request } from "./schema.ts";

interface Step {
  status: "merged" | "conflict" | "left out" | "empty";
  text: string;
}

export async function merge(dock: Dock, { lanes: names = [] }: Request): Promise<Outcome> {
  const { root, branch } = await openRepo(dock.ctx.cwd);
  const all = await inspectWorktrees(root);
  const named = names.length > 0;
  const chosen = named ? lanesNamed(all, names) : all.filter(({ merged }) => !merged);
  if (chosen.length === 0) {
    const why =
      all.length > 0 ? "every lane is merged. /swarm clean removes them" : "there are no lanes. See /swarm fix";
    return { text: `Nothing to merge: ${why}.`, lanes: [] };
  }
  const steps: (Step & { state: WorktreeState })[] = [];
  for (const state of chosen) {
    const step = await mergeOne(state, named, branch).catch(
      (error): Step => ({ status: "left out", text: messageOf(error) }),
    );
    if (step.status === "merged" && state.worktree.fixes) await noteFixMerged(state.worktree.fixes);
    steps.push({ ...step, state });
  }
  const merged = steps.filter(({ status }) => status === "merged").length;
  const lines = steps.map(({ state, status, text }) => `- ${state.worktree.slug}: ${status} · ${text}`);
  return {
    text: `Merged ${merged} of ${count(steps.length, "lane")} into the working tree. Nothing is committed.\n\n${lines.join("\n")}`,
    failed: merged === 0 && steps.some(({ status }) => status !== "empty"),
    lanes: steps.map(({ state, status }) => ({ ...laneData(state), status })),
  };
}

async function mergeOne(state: WorktreeState, named: boolean, branch?: string): Promise<Step> {
  const { worktree, status, tree, changes } = state;
  const leftOut = (text: string): Step => ({ status: "left out", text });
  if (status === "running") return leftOut("it is still running");
  if (state.trouble) return leftOut(diffLine(state));
  if (!tree || (changes.files.length === 0 && !worktree.mergedTree)) return { status: "empty", text: diffLine(state) };
  if (worktree.refusal) return leftOut(`the gate refused ${oneLine(worktree.refusal, 400)}`);
  const byName = `To take its changes all the same: /swarm merge ${worktree.slug}`;
  if (!named && status !== "done" && status !== "partial") return leftOut(`it ended as ${status}. ${byName}`);
  if (!named && worktree.from !== branch)
    return leftOut(`it started on ${worktree.from ?? "a detached HEAD"}. ${byName}`);
  const conflicts = await mergeWorktree(worktree, tree);
  if (conflicts.length === 0) return { status: "merged", text: diffLine(state) };
  const where = codeSpan(shortPath(worktree.path));
  return {
    status: "conflict",
    text: `left out whole because of ${listSome(conflicts.map(codeSpan))}. Apply what \`git diff\` shows in ${where} by hand, then: /swarm clean force ${worktree.slug}`,
  };
}
