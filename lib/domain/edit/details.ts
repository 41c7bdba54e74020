// pi's `{ diff, patch, firstChangedLine }`. pi exports only whole-file diffs, so it is given the lines around changes.
import { type EditToolDetails, generateUnifiedPatch } from "@earendil-works/pi-coding-agent";
import { lineBreakOf, lineCounter, lineEnd, lineStart } from "./lines.ts";
import type { Change, Plan } from "./plan.ts";

const MARGIN_LINES = 32;
const HUNK_HEAD = /^@@ -(\d+),(\d+) \+(\d+),(\d+) @@$/;

export function detailsOf(path: string, plan: Plan): EditToolDetails {
  const { oldText, newText } = plan;
  const [oldLineAt, newLineAt] = [lineCounter(oldText), lineCounter(newText)];
  const mark = lineBreakOf(oldText);
  const withLf = (text: string): string => text.replace(mark === "\r" ? /\r/g : /\r\n/g, "\n");
  let shift = 0;
  const hunks = changesWithContext(plan, mark).flatMap(({ start, end, growth }) => {
    const [oldAbove, newAbove] = [oldLineAt(start - shift) - 1, newLineAt(start) - 1];
    const before = oldText.slice(start - shift, end - shift - growth);
    shift += growth;
    const rows = generateUnifiedPatch("", withLf(before), withLf(newText.slice(start, end))).split("\n");
    return rows
      .slice(2, -1)
      .map((row) => row.replace(HUNK_HEAD, (_, a, b, c, d) => `@@ -${+a + oldAbove},${b} +${+c + newAbove},${d} @@`));
  });
  const width = String(Math.max(oldLineAt(oldText.length), newLineAt(newText.length))).length;
  const patch = `${generateUnifiedPatch(path, "", "")}${hunks.map((row) => `${row}\n`).join("")}`;
  return { ...numberedDiff(hunks, width, oldLineAt(oldText.length) - (oldText.endsWith(mark) ? 1 : 0)), patch };
}

/** The changes widened by whole lines, and joined where they then meet. */
function changesWithContext({ newText, changes }: Plan, mark: string): Change[] {
  const all: Change[] = [];
  for (const change of changes) {
    const start = lineStart(newText, change.start, mark, MARGIN_LINES);
    const end = lineEnd(newText, change.end, mark, MARGIN_LINES);
    const last = all.at(-1);
    if (last && start <= last.end) Object.assign(last, { end, growth: last.growth + change.growth });
    else all.push({ start, end, growth: change.growth });
  }
  return all;
}

/** The rows of a patch in the numbered form that pi's `renderDiff` reads. */
export function numberedDiff(hunks: string[], width: number, oldLines: number): Omit<EditToolDetails, "patch"> {
  const gap = ` ${" ".repeat(width)} ...`;
  const rows: string[] = [];
  let [oldLine, newLine] = [1, 1];
  let firstChangedLine: number | undefined;
  for (const row of hunks) {
    const [sign, head] = [row.charAt(0), HUNK_HEAD.exec(row)];
    if (head) {
      if (Number(head[1]) > oldLine) rows.push(gap);
      [oldLine, newLine] = [Math.max(1, Number(head[1])), Math.max(1, Number(head[3]))];
    } else if (sign !== "\\") {
      if (sign !== " ") firstChangedLine ??= newLine;
      rows.push(`${sign}${String(sign === "+" ? newLine : oldLine).padStart(width)} ${row.slice(1)}`);
      if (sign !== "+") oldLine++;
      if (sign !== "-") newLine++;
    }
  }
  if (oldLine <= oldLines) rows.push(gap);
  return { diff: rows.join("\n"), firstChangedLine };
}
