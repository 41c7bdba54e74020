// The rows of a question: text or a diff, with nothing in them that cannot be seen.
import type { Theme, ThemeColor } from "@earendil-works/pi-coding-agent";
import { visibleWidth } from "@earendil-works/pi-tui";

const INVISIBLE = /[^\P{Cc}\n\t]|[\p{Default_Ignorable_Code_Point}\p{Cs}]|[^\P{Z} ]/gu;
const PLAIN = /^[ -~]*$/;
/** A line is broken after a space if there is one among this many of its last characters. */
const BREAK_WITHIN = 24;
const graphemes = new Intl.Segmenter();

export interface Span {
  text: string;
  /** It is what differs from the row's other version. */
  marked?: boolean;
}

export interface Row {
  /** Stands before the first line, and indents the others. */
  gutter?: string;
  spans: Span[];
  colour?: ThemeColor;
  /** Says what is marked, where there are no colours. */
  plainNote?: string;
}

/** Spells out each character that shows as nothing or passes for a space. What is hidden cannot be approved. */
export function revealed(text: string): string {
  return text.replace(INVISIBLE, (char) => `\\u{${char.codePointAt(0)?.toString(16)}}`);
}

export function textRows(text: string, colour?: ThemeColor): Row[] {
  return text.split("\n").map((line) => ({ spans: [{ text: revealed(line) }], colour }));
}

export function plainLines(rows: Row[]): string[] {
  return rows.flatMap(({ gutter = "", spans, plainNote }) => [
    gutter + spans.map(({ text }) => text).join(""),
    ...(plainNote ? [" ".repeat(gutter.length) + plainNote] : []),
  ]);
}

/** Breaks a row into rows that fit. Unlike pi's wrapping, it keeps every space. */
export function wrapRow({ gutter = "", spans, colour }: Row, width: number): Row[] {
  const room = Math.max(2, width - gutter.length);
  const parts = spans.map((span) => ({ ...span, text: span.text.replaceAll("\t", "   ") }));
  const text = parts.map((part) => part.text).join("");
  let from = 0;
  let [index, offset] = [0, 0];
  return breaksIn(text, room).map((to, line) => {
    const taken: Span[] = [];
    for (let part = parts[index]; part && from < to; part = parts[index]) {
      const end = Math.min(to, offset + part.text.length);
      taken.push({ ...part, text: text.slice(from, end) });
      from = end;
      if (end === offset + part.text.length) [index, offset] = [index + 1, end];
    }
    return { gutter: line === 0 ? gutter : gutter.slice(0, 1).padEnd(gutter.length), spans: taken, colour };
  });
}

export function drawRow({ gutter = "", spans, colour = "text" }: Row, theme: Theme): string {
  return theme.fg(colour, gutter + spans.map(({ text, marked }) => (marked ? theme.inverse(text) : text)).join(""));
}

/** Where each line of the text ends. */
function breaksIn(text: string, room: number): number[] {
  const ends: number[] = [];
  for (let from = 0; ; ) {
    const end = from + fitting(text.slice(from, from + room * 4), room);
    if (end >= text.length) return [...ends, text.length];
    const near = Math.max(from + 1, end - BREAK_WITHIN);
    const space = text.slice(near, end).lastIndexOf(" ");
    from = space < 0 ? end : near + space + 1;
    ends.push(from);
  }
}

/** The length of the longest start of the text that fits. */
function fitting(text: string, room: number): number {
  if (PLAIN.test(text)) return Math.min(text.length, room);
  let used = 0;
  for (const { segment, index } of graphemes.segment(text)) {
    used += visibleWidth(segment);
    if (used > room && index > 0) return index;
  }
  return text.length;
}
