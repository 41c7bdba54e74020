// Draws the little Markdown that our reports are written in. pi's own component would keep the fences and `###`, and
// would make links and tables of outside text. The terminal UI loads it at start.
import { statSync } from "node:fs";
import { homedir } from "node:os";
import { resolve, sep } from "node:path";
import { pathToFileURL } from "node:url";
import { getMarkdownTheme, type Theme, type ThemeColor } from "@earendil-works/pi-coding-agent";
import { getCapabilities, hyperlink, Markdown } from "@earendil-works/pi-tui";
import { stripControls } from "../base/outside-text.mjs";
import { dataPath } from "../host/data-path.ts";
import type { Line } from "./rows.ts";

export interface DataFrame {
  /** As given to `asData`. What they hold is shown as it is. */
  tags?: string[];
  /** The tags that hold Markdown, which is drawn. */
  prose?: string[];
  /** The line that warns the model. */
  warning?: string;
}

export interface Pen {
  theme: Theme;
  /** The folder that paths start from. Without it, only our own saved files are links. */
  root?: string;
  /** What the user may type next, which stands out. The pattern must be global. */
  commands?: RegExp;
  /** A code block of the language `text` quotes Markdown of ours, such as a pull request's text, which is drawn. */
  quotes?: boolean;
}

/** A line of Markdown, a line of outside text, a table, or a code block without its fences. */
export type Part =
  { kind: "prose" | "data" | "table"; text: string } | { kind: "code"; text: string; language: string };

export const SEVERITY = "critical|high|medium|low";
const COLOURS: [RegExp, ThemeColor][] = [
  [/^(critical|high|failed|conflict|half done|missing)$/i, "error"],
  [/^(medium|partial|stopped|left out|blocked|out of budget|warning)$/i, "warning"],
  [/^(done|complete|shipped|merged|fixed|fix merged|covered)$/i, "success"],
];
/** A word at the start of a line that says how bad a finding is, or how some work ended. */
const LEADING = new RegExp(
  `^((?:\\d+\\. |Refuted: )?)\\[(${SEVERITY})\\]|^([\\w-]+: |Workflow \\S+ |Receipt: goal )(done|complete|blocked|out of budget|merged|partial|failed|stopped|conflict|left out|half done)(?= ·|:|$)|^(Warning(?=:)|Shipped(?= \\S+: )|Stopped(?= shipping )|Fixed(?=:)|(?:covered|partial|missing)$)`,
);
const TABLE_RULE = /^\|[ :|]*-[ :|-]*$/;
/** Any other words after a fence are shown. */
const LANGUAGE = /^[\w+#.-]{0,16}$/;
const LINK_MARK = /\p{Cc}\]8;[^\p{Cc}]*\p{Cc}\\/gu;
/** The `](` of a link, and what it is passed over in: an escape, and code within one cell. */
const LINK_MIDDLE = /\\.|(?<!`)(`+)[^`|\n]{1,2000}\1(?!`)|\]\(/g;
const SPANS = /(?<!`)(`+)(?!`)(.{1,2000}?)(?<!`)\1(?!`)|(?<![\w*])\*\*(?=[^\s*])(.{1,2000}?)(?<=\S)\*\*(?![\w*])/g;

/** Takes a text apart. Inside a data tag or a fence, only its own end means anything. */
export function partsOf(text: string, { tags = [], prose = [], warning }: DataFrame = {}): Part[] {
  const lines = stripControls(text).split("\n");
  const parts: Part[] = [];
  /** The ends that never come. What would have started there is text. */
  const missing = new Set<string>();
  for (let at = 0; at < lines.length; at++) {
    const line = lines[at] ?? "";
    const upTo = (end: string, ends: (line: string) => boolean): string[] | undefined => {
      const to = missing.has(end) ? -1 : indexAfter(lines, at, ends);
      if (to < 0) return void missing.add(end);
      const held = lines.slice(at + 1, to);
      at = to;
      return held;
    };
    const tag = /^<([\w-]+)>$/.exec(line)?.[1] ?? "";
    const [, indent = "", fence = "", language = ""] = /^( *)(`{3,}|~{3,})([^`]*)$/.exec(line) ?? [];
    const data = (tags.includes(tag) || prose.includes(tag)) && upTo(tag, (it) => it === `</${tag}>`);
    const code = fence && upTo(fence, (it) => it.trim().startsWith(fence) && /^(`+|~+)$/.test(it.trim()));
    if (data) {
      const held = data.map((it) => it.replaceAll(`<\\/${tag}>`, `</${tag}>`));
      if (prose.includes(tag)) for (const part of partsOf(held.join("\n"))) parts.push(part);
      else for (const text of held) parts.push({ kind: "data", text });
    } else if (code) {
      const rows = code.map((it) => (it.startsWith(indent) ? it.slice(indent.length) : it));
      const text = [...(LANGUAGE.test(language.trim()) ? [] : [language]), ...rows].join("\n");
      parts.push({ kind: "code", text, language: language.trim() });
    } else if (line.startsWith("|") && TABLE_RULE.test(lines[at + 1] ?? "")) {
      const after = indexAfter(lines, at, (it) => !it.startsWith("|"));
      const rows = lines.slice(at, after < 0 ? undefined : after);
      at += rows.length - 1;
      if (showsAllAsTable(rows)) parts.push({ kind: "table", text: rows.join("\n") });
      else for (const text of rows) parts.push({ kind: "data", text });
    } else if (line !== warning) parts.push({ kind: "prose", text: line });
  }
  return parts;
}

/** A drawn table leaves out comments, and the cells that have no column. */
function showsAllAsTable(rows: string[]): boolean {
  const cells = (row = ""): number =>
    row
      .replace(/\\./g, "x")
      .replace(/\|\s*$/, "")
      .split("|").length;
  return rows.every((row) => !row.includes("<!--") && cells(row) <= cells(rows[1]));
}

function indexAfter(lines: string[], at: number, matches: (line: string) => boolean): number {
  for (let next = at + 1; next < lines.length; next++) if (matches(lines[next] ?? "")) return next;
  return -1;
}

export function linesOf(parts: Part[], pen: Pen): Line[] {
  return parts.flatMap((part) => {
    if (part.kind === "code") return codeLines(part, pen);
    if (part.kind === "table") return tableLine(part.text);
    return part.kind === "data"
      ? { text: part.text && pen.theme.fg("toolOutput", part.text) }
      : proseLine(part.text, pen);
  });
}

/** A severity or a status in its colour. The word stays, for those who see no colour. */
export function coloured(word: string, theme: Theme): string {
  const colour = COLOURS.find(([words]) => words.test(word))?.[1] ?? "muted";
  return theme.fg(colour, /^critical$/i.test(word) ? theme.bold(word) : word);
}

function proseLine(line: string, pen: Pen): Line {
  const { theme } = pen;
  const heading = /^#{1,6} +(\S.*)/.exec(line)?.[1];
  if (heading) return { text: theme.bold(theme.fg("mdHeading", spans(heading, pen))) };
  const [start = "", indent = "", bullet] = /^( {0,12})([-*] |\d{1,3}\. )?/.exec(line) ?? [];
  const rest = line.slice(start.length).replace(/^\\(?=[#>+=*`~-])/, "");
  return { lead: indent + (bullet ? theme.fg("muted", bullet.replace(/[-*]/, "•")) : ""), text: marked(rest, pen) };
}

/** pi draws it. A link is kept as text, so that a cell neither hides where it leads nor opens it. */
function tableLine(text: string): Line {
  const unlinked = text.replace(LINK_MIDDLE, (found) => (found === "](" ? "\\](" : found));
  const table = new Markdown(unlinked, 0, 0, getMarkdownTheme());
  return { text, draw: (width) => table.render(width).map((row) => row.replace(LINK_MARK, "")) };
}

function marked(text: string, pen: Pen): string {
  const match = LEADING.exec(text);
  if (!match) return spans(text, pen);
  const word = coloured(match[2] ?? match[4] ?? match[5] ?? "", pen.theme);
  return `${match[1] ?? match[3] ?? ""}${word}${spans(text.slice(match[0].length), pen)}`;
}

/** Draws the code and the bold words of a line. */
export function spans(text: string, pen: Pen): string {
  const drawn = text.replace(SPANS, (_all, ticks?: string, code?: string, bold?: string) => {
    if (bold) return pen.theme.bold(marked(bold, pen));
    const shown = (ticks === "`" ? code : code?.replace(/^ (.*) $/, "$1")) ?? "";
    return linked(pen.theme.fg("mdCode", shown), shown, pen.root);
  });
  return pen.commands
    ? drawn.replace(pen.commands, (command) => pen.theme.fg("accent", pen.theme.bold(command)))
    : drawn;
}

/** Makes `shown` a link if `place`, as `file` or `file:line`, is a file in `root` or one that we saved. */
export function linked(shown: string, place: string, root?: string): string {
  if (!getCapabilities().hyperlinks) return shown;
  const [, file = place, line] = /^(.+):(\d+)$/.exec(place) ?? [];
  const path = resolve(root ?? sep, file.replace(/^~(?=[/\\])/, homedir));
  if (![root, dataPath()].some((folder) => folder && path.startsWith(resolve(folder) + sep))) return shown;
  try {
    return statSync(path).isFile()
      ? hyperlink(shown, pathToFileURL(path).href + (Number(line) ? `#${line}` : ""))
      : shown;
  } catch {
    return shown;
  }
}

function codeLines({ text, language }: Part & { kind: "code" }, pen: Pen): Line[] {
  const { theme } = pen;
  const bar = theme.fg("dim", "│ ");
  if (pen.quotes && language === "text") {
    return linesOf(partsOf(text), { ...pen, quotes: false }).map((line) => ({ ...line, bar: bar + (line.bar ?? "") }));
  }
  let inHeader = false;
  return text
    .trimEnd()
    .split("\n")
    .flatMap((row): Line[] => {
      const line = (colour: ThemeColor): Line[] => [{ bar, text: theme.fg(colour, row) }];
      if (language !== "diff") return line("toolOutput");
      inHeader = row.startsWith("diff --git ") || (inHeader && !row.startsWith("@@"));
      const file = inHeader && /^diff --git a\/(.+) b\/\1$/.exec(row)?.[1];
      if (file) return [{ text: theme.bold(linked(file, file, pen.root)) }];
      if (inHeader && /^(index|---|\+\+\+) /.test(row)) return [];
      if (inHeader || row.startsWith("@@")) return line("dim");
      return line(row.startsWith("+") ? "toolDiffAdded" : row.startsWith("-") ? "toolDiffRemoved" : "toolDiffContext");
    });
}
