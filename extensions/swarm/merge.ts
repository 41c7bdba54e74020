import { dirname } from "node:path";
import { textOf } from "../../lib/base/byte-string.ts";
import { shortPath } from "../../lib/base/paths.ts";
import { codeSpan, count, listSome, messageOf, oneLine } from "../../lib/base/text.ts";
import type { Dock } from "../../lib/session/dock.ts";
import { describeKept, describeRecovery, failureOf, type Recovery } from "../../lib/work/files/outcome.ts";
import { withTreeLock } from "../../lib/work/files/tree-lock.ts";
import type { FileChange } from "../../lib/work/gate/call.ts";
import { openRepo } from "../../lib/work/git/repo.ts";
import { diffLine } from "../../lib/work/worktrees/describe.ts";
import { fileChanges } from "../../lib/work/worktrees/file-changes.ts";
import { mergeBase, mergeWorktree } from "../../lib/work/worktrees/merge.ts";
import { inspectWorktrees, type WorktreeState } from "../../lib/work/worktrees/records.ts";
import { whyNotOnTarget } from "./fix/target-head.ts";
import { laneData, lanesNamed } from "./lane-lines.ts";
import { watchMerge } from "./review/memory/fixes.ts";
import type { Outcome, Request } from "./schema.ts";

interface Step {
  status: "merged" | "conflict" | "left out" | "half done" | "empty";
  text: string;
  mergedAt?: number;
}

type MergeOptions = Parameters<typeof mergeWorktree>[2];

export async function merge(dock: Dock, { lanes: names = [] }: Request, signal?: AbortSignal): Promise<Outcome> {
  const { root, branch } = await openRepo(dock.ctx.cwd);
  const notes: string[] = [];
  const options = { cwd: dock.ctx.cwd, signal, onRecovery: (it: Recovery) => void notes.push(describeRecovery(it)) };
  const all = await inspectWorktrees(root);
  const named = names.length > 0;
  const chosen = chosenLanes(all, names);
  // Taking the lock settles a merge that was cut short, also if no lane is left to merge.
  await withTreeLock(root, options, () => {});
  if (chosen.length === 0) {
    const why =
      all.length > 0 ? "every lane is merged. /swarm clean removes them" : "there are no lanes. See /swarm fix";
    return { text: [...notes, `Nothing to merge: ${why}.`].join("\n\n"), lanes: [] };
  }
  const steps: (Step & { state: WorktreeState })[] = [];
  for (const state of chosen) {
    const noteMerged = await watchMerge(dock, state.worktree);
    const step = await mergeOne(state, named, branch, options).catch(
      (error): Step => ({
        status: failureOf(error) === "unfinished" ? "half done" : "left out",
        text: messageOf(error),
      }),
    );
    if (step.mergedAt) {
      await noteMerged?.(step.mergedAt).catch((error) => {
        notes.push(`The review may offer the findings of ${state.worktree.slug} again: ${messageOf(error)}`);
      });
    }
    steps.push({ ...step, state });
  }
  const merged = steps.filter(({ status }) => status === "merged").length;
  const copy = steps.find(({ status }) => status === "merged")?.state.worktree.path;
  if (copy) {
    const folder = codeSpan(shortPath(dirname(copy)));
    notes.push(`/undo takes this back. /swarm clean removes the merged copies in ${folder} and their branches.`);
  }
  const lines = steps.map(({ state, status, text }) => `- ${state.worktree.slug}: ${status} · ${text}`);
  return {
    text: [
      `Merged ${merged} of ${count(steps.length, "lane")} into the working tree. Nothing is committed.`,
      lines.join("\n"),
      ...notes,
    ].join("\n\n"),
    root,
    failed: merged === 0 && steps.some(({ status }) => status !== "empty"),
    lanes: steps.map(({ state, status }) => ({ ...laneData(state), status })),
  };
}

/** What the merge would take, for the user who is asked about it. */
export async function changesToMerge(cwd: string, names: string[]): Promise<FileChange[]> {
  const { root, branch } = await openRepo(cwd);
  const changes: FileChange[] = [];
  for (const state of chosenLanes(await inspectWorktrees(root), names)) {
    const tree = await treeToMerge(state, names.length > 0, branch);
    if (typeof tree !== "string") continue;
    const files = await fileChanges(root, await mergeBase(state.worktree, tree), tree);
    changes.push(...files.map((file) => ({ ...file, facts: [...file.facts, `lane ${state.worktree.slug}`] })));
  }
  return changes;
}

function chosenLanes(all: WorktreeState[], names: string[]): WorktreeState[] {
  return names.length > 0 ? lanesNamed(all, names) : all.filter(({ merged }) => !merged);
}

/** The lane's files, or why they are not merged. */
async function treeToMerge(state: WorktreeState, named: boolean, branch: string | undefined): Promise<string | Step> {
  const { worktree, status, tree, changes } = state;
  const leftOut = (text: string): Step => ({ status: "left out", text });
  if (status === "running") return leftOut("it is still running");
  if (state.trouble) return leftOut(diffLine(state));
  if (!tree || (changes.files.length === 0 && !worktree.mergedTree)) return { status: "empty", text: diffLine(state) };
  if (worktree.refusal) return leftOut(`the gate refused ${oneLine(worktree.refusal, 400)}`);
  const elsewhere = await whyNotOnTarget(worktree.repo, worktree.targetHead);
  if (elsewhere) return leftOut(elsewhere);
  const byName = `To take its changes all the same: /swarm merge ${worktree.slug}`;
  if (!named && status !== "done" && status !== "partial") return leftOut(`it ended as ${status}. ${byName}`);
  if (!named && worktree.from !== branch)
    return leftOut(`it started on ${worktree.from ?? "a detached HEAD"}. ${byName}`);
  return tree;
}

async function mergeOne(
  state: WorktreeState,
  named: boolean,
  branch: string | undefined,
  options: MergeOptions,
): Promise<Step> {
  const { worktree } = state;
  const tree = await treeToMerge(state, named, branch);
  if (typeof tree !== "string") return tree;
  const { conflicts, changed, kept, mergedAt } = await mergeWorktree(worktree, tree, options);
  if (!conflicts) {
    const nothingNew = changed.length === 0 && "your files had these changes already";
    const text = [diffLine(state), nothingNew, describeKept(kept)].filter(Boolean).join(" · ");
    return { status: "merged", text, mergedAt };
  }
  const cause = conflicts.length > 0 ? listSome(conflicts.map((path) => codeSpan(textOf(path)))) : "a renamed folder";
  // Between two trees, because a plain `git diff` in the worktree leaves new files out.
  const show = codeSpan(`git diff --binary ${(await mergeBase(worktree, tree)).slice(0, 12)} ${tree.slice(0, 12)}`);
  const unseen = state.unseen.length > 0 ? `, copy ${listSome(state.unseen.map(codeSpan))} from its worktree` : "";
  return {
    status: "conflict",
    text: `left out whole because of ${cause}. Apply what ${show} shows by hand${unseen}, then: /swarm clean force ${worktree.slug}`,
  };
}
