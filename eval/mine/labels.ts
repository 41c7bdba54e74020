// The case.json of a mined case.
import type { Span } from "../review/score.ts";
import { type History, patchOf } from "./history.ts";
import { withoutTrailers } from "./messages.ts";
import type { Bug } from "./trace.ts";
import type { Trees } from "./trees.ts";

const MAX_SUMMARY_CHARS = 2000;
const MAX_FIX_CHARS = 6000;

/** Two fixes of the same lines are taken for one defect: a second attempt, or a copy for another branch. */
export function overlap(a: Bug, b: Bug): boolean {
  return a.spans.some((one) =>
    b.spans.some((it) => it.file === one.file && it.first <= one.last && one.first <= it.last),
  );
}

export async function labelsOf(history: History, bugs: [Bug, ...Bug[]], { deleted, leftOut }: Trees): Promise<object> {
  const placeOf = ({ file, first, last }: Span): object => ({ file, lines: [first, last] });
  const defects: object[] = [];
  for (const { fix, mended, link, linesFrom, spans } of bugs) {
    const [main, ...also] = spans;
    defects.push({
      ...placeOf(main),
      summary: withoutTrailers(fix).slice(0, MAX_SUMMARY_CHARS).toWellFormed(),
      also: also.map(placeOf),
      link,
      linesFrom,
      fixedBy: fix.id,
      fix: (await patchOf(history, fix, mended, 3)).slice(0, MAX_FIX_CHARS).toWellFormed(),
    });
  }
  const [{ commit }] = bugs;
  const links = [...new Set(bugs.map(({ link }) => link))].join(" and ");
  const labels = `mined from history: ${links} by a later fix, unverified`;
  return { labels, repository: history.gitDir, commit: commit.id, message: commit.message, defects, deleted, leftOut };
}
