// Draws the little Markdown that our reports are written in. pi's own component would keep the fences and `###`, and
// would make links and tables of outside text. The terminal UI loads it at start.
import { statSync } from "node:fs";
import { homedir } from "node:os";
import { resolve, sep } from "node:path";
import { pathToFileURL } from "node:url";
import type { Theme, ThemeColor } from "@earendil-works/pi-coding-agent";
import { getCapabilities, hyperlink } from "@earendil-works/pi-tui";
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
}

/** A line of Markdown, a line of outside text, or a code block without its fences. */
export type Part = { kind: "prose" | "data"; text: string } | { kind: "code"; text: string; language: string };

export const SEVERITY = "critical|high|medium|low";
const COLOURS: [RegExp, ThemeColor][] = [
  [/^(critical|high|failed|conflict|half done|error)$/i, "error"],
  [/^(medium|partial|stopped|left out|blocked|interrupted|warning)$/i, "warning"],
  [/^(done|merged|fixed|fix merged|passed)$/i, "success"],
];
/** A word at the start of a line that says how bad a finding is, or how some work ended. */
const LEADING = new RegExp(
  `^((?:\\d+\\. |Refuted: )?)\\[(${SEVERITY})\\]|^([\\w-]+: |Workflow \\S+ )(done|merged|partial|failed|stopped|conflict|left out|half done)(?= ·|:|$)|^(Warning|Fixed)(?=:)`,
);
const SPANS = /(?<!`)(`+)(?!`)(.{1,2000}?)(?<!`)\1(?!`)|(?<![\w*])\*\*(?=[^\s*])(.{1,2000}?)(?<=\S)\*\*(?![\w*])/g;

/** Takes a text apart. Inside a data tag or a fence, only its own end means anything. */
export function partsOf(text: string, { tags = [], prose = [], warning }: DataFrame = {}): Part[] {
  const lines = stripControls(text).split("\n");
  const parts: Part[] = [];
  for (let at = 0; at < lines.length; at++) {
    const line = lines[at] ?? "";
    const upTo = (ends: (line: string) => boolean): string[] => {
      const from = ++at;
      while (at < lines.length && !ends(lines[at] ?? "")) at++;
      return lines.slice(from, at);
    };
    const tag = /^<([\w-]+)>$/.exec(line)?.[1] ?? "";
    const [, indent = "", fence, language = ""] = /^( *)(`{3,})([^`]*)$/.exec(line) ?? [];
    if (tags.includes(tag) || prose.includes(tag)) {
      const held = upTo((it) => it === `</${tag}>`).map((it) => it.replaceAll(`<\\/${tag}>`, `</${tag}>`));
      if (prose.includes(tag)) for (const part of partsOf(held.join("\n"))) parts.push(part);
      else for (const text of held) parts.push({ kind: "data", text });
    } else if (fence) {
      const code = upTo((it) => it.trimEnd() === indent + fence);
      const text = code.map((it) => (it.startsWith(indent) ? it.slice(indent.length) : it)).join("\n");
      parts.push({ kind: "code", text, language: language.trim() });
    } else if (line !== warning) parts.push({ kind: "prose", text: line });
  }
  return parts;
}

export function linesOf(parts: Part[], pen: Pen): Line[] {
  return parts.flatMap((part) => {
    if (part.kind === "code") return codeLines(part, pen);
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
  const [start = "", indent = "", bullet] = /^( {0,12})([-*] )?/.exec(line) ?? [];
  const rest = line.slice(start.length).replace(/^\\(?=[#>+=*`~-])/, "");
  return { lead: indent + (bullet ? theme.fg("muted", "• ") : ""), text: marked(rest, pen) };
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
  let inHeader = false;
  return text
    .trimEnd()
    .split("\n")
    .flatMap((row): Line[] => {
      const line = (colour: ThemeColor): Line[] => [{ lead: bar, repeats: true, text: theme.fg(colour, row) }];
      if (language !== "diff") return line("toolOutput");
      inHeader = row.startsWith("diff --git ") || (inHeader && !row.startsWith("@@"));
      const file = inHeader && /^diff --git a\/(.+) b\/\1$/.exec(row)?.[1];
      if (file) return [{ text: theme.bold(linked(file, file, pen.root)) }];
      if (inHeader && /^(index|---|\+\+\+) /.test(row)) return [];
      if (inHeader || row.startsWith("@@")) return line("dim");
      return line(row.startsWith("+") ? "toolDiffAdded" : row.startsWith("-") ? "toolDiffRemoved" : "toolDiffContext");
    });
}
