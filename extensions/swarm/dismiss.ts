// `/swarm dismiss` and `/swarm undismiss`. Only the user can do this, so the tool has no such action.

import { oneLine } from "../../lib/base/text.ts";
import type { Dock } from "../../lib/session/dock.ts";
import { repoRoot } from "../../lib/work/git/repo.ts";
import { ReviewedCode } from "./review/code.ts";
import { findingsNumbered, lastReview } from "./review/last-review.ts";
import {
  activeDismissals,
  addDismissal,
  applyDismissals,
  type Dismissal,
  dismissalOf,
  dismissalsOf,
  removeDismissals,
} from "./review/memory/dismissals.ts";
import { foldersOf, openFindings, type Report } from "./review/report.ts";
import { saveReport } from "./review/saved.ts";

const MAX_REASON_CHARS = 2000;

export async function dismiss(dock: Dock, numbers: number[], reason: string): Promise<string> {
  if (reason.length > MAX_REASON_CHARS)
    throw new Error(`The reason has ${reason.length} characters. Keep it under ${MAX_REASON_CHARS}.`);
  const { report, findings } = await findingsNumbered(dock, numbers);
  const { root, repos, tree } = foldersOf(report);
  const code = new ReviewedCode({ root, repos, tree, files: [] });
  const lines: string[] = [];
  for (const finding of findings) {
    finding.anchor ??= await code.anchor(finding.file, finding.line);
    const { id } = await addDismissal(dock, repos, finding, [...openFindings(report), ...report.dismissed], reason);
    lines.push(
      `Dismissed ${finding.number}: ${oneLine(finding.title)}`,
      `It holds while that code stays. /swarm undismiss D${id} takes it back.`,
    );
  }
  await reapplyDismissals(dock, report);
  return lines.join("\n");
}

export async function listDismissals(dock: Dock): Promise<string> {
  const { root, repos, tree } = await foldersHere(dock);
  const all = await dismissalsOf(dock, repos);
  if (all.length === 0)
    return "Nothing is dismissed in this repository. /swarm dismiss N [reason] dismisses a finding.";
  const holding = await activeDismissals(new ReviewedCode({ root, repos, tree, files: [] }), all);
  const lines = all.map((stored) => {
    const now = holding.find(({ id }) => id === stored.id);
    return `${describe(now ?? stored)}${now ? "" : " (lapsed: its code has changed)"}`;
  });
  return [...lines, `/swarm undismiss D${all[0]?.id} takes one back.`].join("\n");
}

/** A name is a dismissal's own, such as `D3`, or the number that its finding had in the last review. */
export async function undismiss(dock: Dock, names: string[]): Promise<string> {
  const report = await lastReview(dock);
  const all = await dismissalsOf(dock, (await foldersHere(dock)).repos);
  const chosen = names.map((name) => {
    const finding = report?.dismissed.find(({ number }) => String(number) === name);
    const dismissal = finding ? dismissalOf(finding, all) : all.find(({ id }) => `d${id}` === name.toLowerCase());
    if (dismissal) return dismissal;
    throw new Error(
      `"${oneLine(name, 40)}" is not dismissed here, so nothing was done. /swarm dismissed lists the names.`,
    );
  });
  await removeDismissals(chosen.map(({ id }) => id));
  if (report) await reapplyDismissals(dock, report);
  return chosen.map((dismissal) => `Taken back: ${describe(dismissal)}`).join("\n");
}

async function foldersHere(dock: Dock): Promise<ReturnType<typeof foldersOf>> {
  const report = await lastReview(dock);
  return foldersOf(report ?? { repos: [await repoRoot(dock.ctx.cwd)], compared: [] });
}

async function reapplyDismissals(dock: Dock, report: Report): Promise<void> {
  const { resolved = [], own = [] } = Object.groupBy(report.dismissed, (it) => (it.resolved ? "resolved" : "own"));
  report.dismissed = own;
  applyDismissals(report, await dismissalsOf(dock, foldersOf(report).repos));
  report.dismissed.push(...resolved);
  await saveReport(report);
}

function describe({ id, file, line, title, reason }: Dismissal): string {
  return `D${id} ${oneLine(file)}:${line} ${oneLine(title)}${reason && `: ${oneLine(reason)}`}`;
}
