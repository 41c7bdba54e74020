// A report on the screen: drawn, and folded to one screen until pi's expand key is pressed.
import type { MessageRenderer } from "@earendil-works/pi-coding-agent";
import type { Component } from "@earendil-works/pi-tui";
import { type DataFrame, linesOf, type Pen, partsOf } from "./markup.ts";
import { drawing, foldedRows, rowsOf, screenRows } from "./rows.ts";

/** A last paragraph of at most this many rows stays when the rest is folded, as it says what to do next. */
const ENDING_ROWS = 3;

export interface ReportOptions extends DataFrame {
  expanded: boolean;
  padding?: number;
  /** How many rows it may take while it is folded. Default: one screen. */
  rows?: number;
  /** Its first line is its title. */
  titled?: boolean;
}

export function textIn(content: string | { type: string; text?: string }[]): string {
  return typeof content === "string" ? content : content.flatMap((part) => part.text ?? []).join("\n");
}

export function drawReport(text: string, pen: Pen, options: ReportOptions): Component {
  return drawing((width) => {
    const parts = partsOf(text.trim(), options);
    const lines = linesOf(parts, pen);
    const [title] = lines;
    if (title && options.titled) title.text = pen.theme.bold(title.text);
    if (options.expanded) return rowsOf(lines, width);
    const most = options.rows ?? screenRows();
    const whole = foldedRows(lines, most, width, pen.theme);
    if (whole.length <= most) return whole;
    const last = parts.slice(parts.findLastIndex((part) => part.text === "") + 1);
    const isShort = last.length <= ENDING_ROWS && last.every(({ kind, text }) => kind === "prose" && text.length < 400);
    const ending = isShort ? rowsOf(linesOf(last, pen), width) : [];
    const kept = ending.length <= ENDING_ROWS ? ending : [];
    return [...foldedRows(lines, most - kept.length - 1, width, pen.theme), ...kept];
  }, options.padding);
}

/** Draws a custom message's text as a report. */
export function reportRenderer(frame: DataFrame = {}): MessageRenderer {
  return ({ content }, { expanded, outputPad }, theme) =>
    drawReport(textIn(content), { theme }, { ...frame, expanded, padding: outputPad });
}
