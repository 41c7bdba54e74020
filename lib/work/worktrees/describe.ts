import { codeSpan, count, listSome, oneLine } from "../../base/text.ts";
import type { WorktreeState } from "./records.ts";

export function diffLine({ worktree, unseen, tree, trouble, changes }: WorktreeState): string {
  if (worktree.filling) return "not checked out";
  if (!tree) return trouble ? `unreadable: ${oneLine(trouble)}` : "its folder is gone";
  const { files, added, removed } = changes;
  const stat = `${count(files.length, "file")}, +${added} -${removed} (${listSome(files.map(codeSpan), 5)})`;
  const apart = `; git does not see ${listSome(unseen.map(codeSpan), 5)}, which you must copy yourself`;
  return `${files.length > 0 ? stat : "no changes"}${unseen.length > 0 ? apart : ""}`;
}

/** A lane's worktree in one line: name, status and diffstat. */
export function laneLine(state: WorktreeState): string {
  const { worktree, status, merged } = state;
  const refusal = worktree.refusal && `refused by the gate: ${oneLine(worktree.refusal, 400)}`;
  return `${worktree.slug}: ${[status, merged && "merged", diffLine(state), refusal].filter(Boolean).join(" · ")}`;
}
