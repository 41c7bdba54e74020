import { count, listSome, messageOf } from "../../lib/base/text.ts";
import type { Dock } from "../../lib/session/dock.ts";
import { queueDialog } from "../../lib/ui/dialogs.ts";
import { repoRoot } from "../../lib/work/git/repo.ts";
import { laneLine } from "../../lib/work/worktrees/describe.ts";
import { inspectWorktrees, type WorktreeState } from "../../lib/work/worktrees/records.ts";
import { reasonToKeep, removeWorktree } from "../../lib/work/worktrees/remove.ts";
import { lanesNamed } from "./lane-lines.ts";
import type { Outcome, Request } from "./schema.ts";

export async function clean(dock: Dock, { force, lanes = [] }: Request, signal?: AbortSignal): Promise<Outcome> {
  const all = await inspectWorktrees(await repoRoot(dock.ctx.cwd));
  const states = lanes.length > 0 ? lanesNamed(all, lanes) : all;
  if (states.length === 0) return { text: "Nothing to clean: this repository has no swarm worktrees." };
  const kept = new Map<WorktreeState, string>();
  for (const state of states) {
    const reason = state.status === "running" ? "it is still running" : await reasonToKeep(state);
    if (reason) kept.set(state, reason);
  }
  const unmerged = [...kept.keys()].filter(({ status }) => status !== "running");
  let advice =
    unmerged.length > 0
      ? "/swarm merge applies them, apart from ignored files. /swarm clean force deletes these copies anyway."
      : "";
  if (force && unmerged.length > 0) {
    const confirmed = await confirmLoss(dock, unmerged, signal);
    if (confirmed) for (const state of unmerged) kept.delete(state);
    const why = dock.ctx.hasUI ? "which was not given" : "and there is no screen to ask on";
    advice = confirmed ? "" : `force needs the user's confirmation, ${why}.`;
  }
  const removed: string[] = [];
  for (const state of states.filter((it) => !kept.has(it))) {
    await removeWorktree(state).then(
      () => removed.push(state.worktree.slug),
      (error) => kept.set(state, messageOf(error)),
    );
  }
  const lines = [
    removed.length > 0 ? `Removed ${count(removed.length, "worktree")}: ${listSome(removed, 32)}.` : "Removed nothing.",
    ...[...kept].map(([{ worktree }, reason]) => `Kept ${worktree.slug}: ${reason}.`),
    advice,
  ];
  return { text: lines.filter(Boolean).join("\n") };
}

async function confirmLoss(dock: Dock, states: WorktreeState[], signal?: AbortSignal): Promise<boolean> {
  if (!dock.ctx.hasUI) return false;
  const title = `Discard the unmerged work of ${count(states.length, "lane")}?`;
  const list = states.map(laneLine).join("\n");
  // Not `confirm`, where Enter means yes.
  const [no, yes] = ["No, keep it", "Yes, discard it"];
  return (
    (await queueDialog(dock, signal, (ui, signal) => ui.select(`${title}\n${list}`, [no, yes], { signal }))) === yes
  );
}
