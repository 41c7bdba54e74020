// Words for what the runs did that no undo takes back.
import { shortPath } from "../../lib/base/paths.ts";
import { listSome, oneLine } from "../../lib/base/text.ts";
import { MAX_FILE_BYTES } from "../../lib/work/checkpoints/limits.ts";
import { netChanges } from "../../lib/work/checkpoints/state.ts";
import type { Checkpoint, Gap, PathChange, RefMove, WhyUnheld } from "../../lib/work/checkpoints/types.ts";
import { withoutImpliedFolders } from "./moves.ts";
import { isFolderChange, nameOf, titleOf } from "./names.ts";

const WHY_UNHELD: Record<WhyUnheld, string> = {
  ignored: "ignored",
  "too-large": `over ${MAX_FILE_BYTES >> 20} MB`,
  "too-many": "too much to copy at once",
  unreadable: "unreadable",
  special: "a pipe, socket or device",
  repository: "a repository's own data",
  "moved-in": "it came from elsewhere, and may be the only copy",
  "gone-from-git": "git no longer has its earlier content",
  "not-stored": "no copy could be stored",
};

/** One row for each thing, the weightiest first. */
export function uncoveredRows(root: string, runs: Checkpoint[]): string[] {
  const files = withoutImpliedFolders(netChanges(runs.flatMap(({ uncovered }) => uncovered)));
  const weight = ({ before, after }: PathChange): number => +(before.kind !== "absent") + +(after.kind === "absent");
  const rows = [
    ...runs.filter(({ expired }) => expired).map((run) => `The record of ${titleOf(run)} has expired.`),
    ...runs.flatMap(({ gaps }) => gaps).map(gapRow),
    ...runs.flatMap(({ refs }) => refs).map((move) => refRow(root, move)),
    ...files.toSorted((a, b) => weight(b) - weight(a)).map((change) => fileRow(root, change)),
  ];
  return [...new Set(rows)];
}

function gapRow(gap: Gap): string {
  switch (gap.why) {
    case "home":
      return "What commands changed: in the home folder, only edit and write are covered.";
    case "too-big":
      return "What commands changed: this folder is too big to copy, so only edit and write are covered.";
    case "outside":
      return `What a command changed in ${oneLine(shortPath(gap.folder))}, outside the project.`;
    case "failed":
      return `What a call changed, since its record failed: ${oneLine(gap.message)}`;
  }
}

function refRow(root: string, { kind, repository, name, earlierName, to, subjects = [] }: RefMove): string {
  const at = to?.slice(0, 7) ?? "nothing";
  const texts = {
    commit: `commit on ${name}: ${listSome(subjects, 3)}`,
    head: earlierName === name ? `move of ${name} to ${at}` : `switch from ${earlierName} to ${name}`,
    push: `push to ${name}`,
    stash: "change to git's stash",
  };
  return oneLine(repository === root ? texts[kind] : `${texts[kind]} (in ${shortPath(repository)})`, 300);
}

function fileRow(root: string, change: PathChange): string {
  const { path, before, after } = change;
  const what = before.kind === "absent" ? "new" : after.kind === "absent" ? "deleted" : "changed";
  const why = [before, after].find((state) => state.kind === "unheld")?.why ?? "ignored";
  return `${nameOf(root, path, isFolderChange(change))} (${what}; ${WHY_UNHELD[why]})`;
}
