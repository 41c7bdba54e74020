// A report on the screen: drawn, and folded to one screen until pi's expand key is pressed.
import { existsSync } from "node:fs";
import { join } from "node:path";
import type { EntryRenderer, MessageRenderer } from "@earendil-works/pi-coding-agent";
import type { Component } from "@earendil-works/pi-tui";
import { asData } from "../base/outside-text.mjs";
import { oneLine } from "../base/text.ts";
import type { Dock } from "../session/dock.ts";
import { type DataFrame, linesOf, type Part, type Pen, partsOf, spans } from "./markup.ts";
import { drawing, foldedRows, foldHint, type Line, rowsOf, screenRows } from "./rows.ts";

/** A last paragraph of at most this many rows stays when the rest is folded, as it says what to do next. */
const ENDING_ROWS = 3;

export interface ReportOptions extends DataFrame {
  expanded: boolean;
  padding?: number;
  /** How many rows it may take while it is folded. Default: one screen. */
  rows?: number;
  /** Its first line is its title. */
  titled?: boolean;
  /** The lines that are folded first. */
  routine?: RegExp;
}

export interface MessageLook extends DataFrame, Pick<ReportOptions, "routine"> {
  /** It quotes what is about to be published. The user is asked about all of that, so it is never folded. */
  quotes?: boolean;
  /** It holds the user's own words, and no Markdown of ours. */
  verbatim?: boolean;
}

export function textIn(content: string | { type: string; text?: string }[]): string {
  return typeof content === "string" ? content : content.flatMap((part) => part.text ?? []).join("\n");
}

export function drawReport(text: string, pen: Pen, options: ReportOptions): Component {
  return drawing((width) => {
    const parts = partsOf(text.trim(), options);
    const draw = (shown: Part[]): Line[] =>
      linesOf(shown, pen).map((it, at) => (at === 0 && options.titled ? { ...it, text: pen.theme.bold(it.text) } : it));
    if (options.expanded) return rowsOf(draw(parts), width);
    const most = options.rows ?? screenRows();
    const whole = foldedRows(draw(parts), most, width, pen.theme);
    if (whole.length <= most) return whole;
    const last = parts.slice(parts.findLastIndex((part) => part.text === "") + 1);
    const isShort = last.length <= ENDING_ROWS && last.every(({ kind, text }) => kind === "prose" && text.length < 400);
    const ending = isShort ? rowsOf(linesOf(last, pen), width) : [];
    const kept = ending.length <= ENDING_ROWS ? ending : [];
    const body = parts.slice(0, kept.length > 0 ? -last.length - 1 : undefined);
    const first = draw(body.filter(({ text }) => !options.routine?.test(text)).slice(0, most));
    const rows = foldedRows(first, most, width, pen.theme).slice(0, most - kept.length - 1);
    return [...rows, ...rowsOf([foldHint(pen.theme)], width), ...kept];
  }, options.padding);
}

/** Draws a custom message's text as a report. */
export function reportRenderer({ quotes, verbatim, ...look }: MessageLook, dock: Dock): MessageRenderer {
  return ({ content }, { expanded, outputPad: padding }, theme) => {
    const text = verbatim ? asData("text", textIn(content)) : textIn(content);
    const options = { titled: !verbatim, ...look, ...(verbatim && { tags: ["text"] }), padding };
    return drawReport(
      text,
      { theme, quotes, root: topOf(dock) },
      { ...options, expanded: expanded || quotes === true },
    );
  };
}

/** Draws an entry's `line`, with its leading mark in colour. */
export const lineRenderer: EntryRenderer<{ line: string }> = ({ data }, _options, theme) => {
  const [, mark = "", rest = ""] = /^(\S*) ?(.*)/.exec(oneLine(data?.line ?? "", 300)) ?? [];
  const lead = `${theme.fg(mark === "✓" ? "success" : mark === "!" ? "warning" : "muted", mark)} `;
  return drawing((width) => rowsOf([{ lead, text: spans(rest, { theme }) }], width), 1);
};

/** A report's paths start at the top of the repository, so there are links only if pi was started there. */
function topOf(dock: Dock): string | undefined {
  try {
    return existsSync(join(dock.ctx.cwd, ".git")) ? dock.ctx.cwd : undefined;
  } catch {
    // `/resume` draws the conversation before its session has started.
    return undefined;
  }
}
