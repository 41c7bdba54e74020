// Draws a page's Markdown. Unlike our own reports, it has headings, code and tables inside quotes and lists.
import type { Theme } from "@earendil-works/pi-coding-agent";
import { visibleWidth } from "@earendil-works/pi-tui";
import { linesOf, type Part, partsOf } from "../../lib/ui/markup.ts";
import { rowsOf } from "../../lib/ui/rows.ts";

/** Quotes and lists are indented only while this many columns are left. */
const MIN_WIDTH = 16;
const FENCE = /^( *)(`{3,}|~{3,})([^`]*)$/;
const QUOTE = /^ {0,3}> ?/;
const ITEM = /^( {0,3})([-*+:]|\d{1,9}[.)]|[a-zA-Z]{1,4}\.(?= {2})) {1,4}(?=\S)/;
const RULE = /^ {0,3}(?:-{3,}|\*{3,}|_{3,}) *$/;
/** Code comes first, so that what it holds stays as it is. */
const MARKS = /(`+)[^`]{1,2000}\1|(!?)\[((?:[^[\]]|\[[^[\]]{0,200}\]){0,500})\]\(([^\s()]{1,2000})\)|~~(.{1,2000}?)~~/g;

export function markdownRows(lines: string[], width: number, theme: Theme): string[] {
  const rows: string[] = [];
  const add = (more: string[]): void => more.forEach((row) => void rows.push(row));
  const draw = (parts: Part[]): void => add(rowsOf(linesOf(parts, { theme }), width));
  for (let at = 0; at < lines.length; ) {
    const line = lines[at++] ?? "";
    const takeWhile = (belongs: (next: string) => boolean): string[] => {
      const from = at;
      while (at < lines.length && belongs(lines[at] ?? "")) at++;
      return lines.slice(from, at);
    };
    const [, indent = "", fence, language = ""] = FENCE.exec(line) ?? [];
    const [start, , marker] = (width > MIN_WIDTH && ITEM.exec(line)) || [];
    if (fence) {
      // A page of a long text may end inside the code.
      const code = takeWhile((it) => !(it.trim().startsWith(fence) && /^(`+|~+)$/.test(it.trim())));
      at++;
      draw([
        { kind: "code", text: code.map((it) => outdent(it, indent.length)).join("\n"), language: language.trim() },
      ]);
    } else if (width > MIN_WIDTH && QUOTE.test(line)) {
      const quoted = [line, ...takeWhile((it) => QUOTE.test(it))].map((it) => it.replace(QUOTE, ""));
      add(markdownRows(quoted, width - 2, theme).map((row) => theme.fg("mdQuoteBorder", "┃ ") + row));
    } else if (start && marker) {
      const rest = takeWhile((it) => !it || it.startsWith("  ")).map((it) => outdent(it, start.length));
      const lead = `${marker === ":" ? " " : marker.replace(/[-*+]/, "•")} `;
      const inner = markdownRows([line.slice(start.length), ...rest], width - visibleWidth(lead), theme);
      add(inner.map((row, n) => (n === 0 ? theme.fg("muted", lead) : " ".repeat(lead.length)) + row));
    } else if (RULE.test(line)) {
      rows.push(theme.fg("dim", "─".repeat(width)));
    } else if (line.startsWith("|")) {
      const table = [line, ...takeWhile((it) => it.startsWith("|"))];
      draw(partsOf(table.map((it) => drawMarks(it.replaceAll("<br>", " · "))).join("\n")));
    } else draw([{ kind: "prose", text: drawMarks(line, theme) }]);
  }
  return rows;
}

function outdent(line: string, columns: number): string {
  return line.slice(0, columns).trimStart() + line.slice(columns);
}

/** A link shows where it leads. Without a theme the text stays plain, and struck text keeps its marks. */
function drawMarks(line: string, theme?: Theme): string {
  return line.replace(MARKS, (all, ticks?: string, image?: string, label = "", url = "", struck = "") => {
    if (ticks) return all;
    // The word stays for a terminal that draws no line through text.
    if (struck)
      return theme ? `${theme.strikethrough(drawMarks(struck, theme))} ${theme.fg("muted", "(struck)")}` : all;
    if (image) return `(image${label && `: ${label}`})`;
    const place = `(${url})`;
    return label === url ? url : `${drawMarks(label, theme)} ${theme?.fg("muted", place) ?? place}`;
  });
}
