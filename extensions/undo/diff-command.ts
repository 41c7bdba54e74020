// /diff. It is for the user alone: none of it joins the conversation.
import { count } from "../../lib/base/text.ts";
import type { Dock } from "../../lib/session/dock.ts";
import { queueDialog } from "../../lib/ui/dialogs.ts";
import { say } from "../../lib/ui/presenter.ts";
import { projectRoot } from "../../lib/work/checkpoints/watch.ts";
import { parseRequest } from "./arguments.ts";
import { cutNote, diffOf, type FileDiff, headingOf } from "./diff.ts";
import { DiffScreen } from "./diff-screen.ts";
import { linesOf } from "./listing.ts";
import { subjectOf, titleOf } from "./names.ts";
import { standingRuns, whyNoRun } from "./runs.ts";
import { uncoveredRows } from "./uncovered.ts";

/** Files and runs after these are only counted. */
const MAX_LISTED = 1000;
const MAX_UNCOVERED = 50;

export async function diffCommand(dock: Dock, typed: string): Promise<void> {
  const { last } = parseRequest("diff", typed);
  const standing = standingRuns(dock);
  const runs = standing.slice(-last);
  if (runs.length === 0) return say(dock.ctx, `Nothing to show: ${whyNoRun(dock)}`);
  const root = projectRoot(dock);
  const all = await diffOf(root, runs);
  if (dock.closing.aborted) return;
  const title = `${subjectOf(runs)} changed ${count(new Set(all.map(({ name }) => name)).size, "file")}`;
  const summary = [
    ...linesOf([{ heading: "Runs", rows: runs.length > 1 ? runs.map(titleOf) : [] }], MAX_LISTED),
    ...linesOf([{ heading: "Files", rows: all.map(headingOf) }], MAX_LISTED),
    ...linesOf([{ heading: "Not covered, and not shown", rows: uncoveredRows(root, runs) }], MAX_UNCOVERED),
    ...(all.length === 0 && standing.length > last ? [`/diff ${last + 1} goes further.`] : []),
  ];
  const files = all.filter(({ rows }) => rows.length > 0);
  if (dock.ctx.mode !== "tui" || files.length === 0) {
    return say(dock.ctx, [`${title}.`, ...summary, ...files.flatMap(asText)].join("\n"));
  }
  await queueDialog(
    dock,
    undefined,
    (ui, signal) =>
      ui.custom<void>(
        (tui, theme, _keys, done) => new DiffScreen({ title, root, summary, files }, tui, theme, signal, done),
      ),
    { asks: false },
  );
}

function asText(file: FileDiff): string[] {
  return ["", `--- ${file.name}`, `+++ ${file.name}`, ...file.rows, ...cutNote(file)];
}
