import { readable } from "./encoding.ts";
import { tabWidths } from "./indentation.ts";
import { occurrences } from "./occurrences.ts";
import { LINE_ENDINGS, origins, READINGS, type Reading, read, tabsAs, UNREADABLE } from "./readings.ts";

export const MAX_MATCHES = 1000;

export interface Span {
  start: number;
  end: number;
}

export interface Found {
  /** In order. The search stops after `MAX_MATCHES + 1`. */
  spans: Span[];
  /** The loosest reading that was needed. None for an exact match. */
  reading?: string;
}

/** The file and oldText under some readings, and what each reading that changed the file was given. */
interface View {
  text: string;
  needle: string;
  layers: { source: string; reading: Reading }[];
}

/** The matches under the strictest reading that has any. `held` is as `decode` gives it. */
export function find(held: string, oldText: string): Found {
  const file = readable(held);
  let view: View = { text: file, needle: oldText, layers: [] };
  if (file !== held && oldText.includes("\ufffd")) view = under({ ...view, text: held }, UNREADABLE);
  let spans = matches(view, literal(view));
  if (spans.length > 0) return { spans, reading: view.layers[0]?.reading.name };
  let searchedLoosely = false;
  for (const reading of READINGS) {
    const next = under(view, reading);
    const loosely = reading !== LINE_ENDINGS;
    if (next.text === view.text && next.needle === view.needle && loosely === searchedLoosely) continue;
    view = next;
    searchedLoosely = loosely;
    spans = matches(view, loosely ? loose(view) : literal(view));
    if (loosely) spans = spans.map((span) => withSpaces(file, oldText, span));
    if (spans.length > 0) return { spans, reading: reading.name };
  }
  if (!view.text.includes("\t") && !view.needle.includes("\t")) return { spans };
  for (const reading of tabWidths(view.text, view.needle).map(tabsAs)) {
    const next = under(view, reading);
    spans = matches(next, loose(next));
    if (spans.length > 0) return { spans: spans.map((span) => withSpaces(file, oldText, span)), reading: reading.name };
  }
  return { spans };
}

function under(view: View, reading: Reading): View {
  const text = read(view.text, reading);
  const layers = text === view.text ? view.layers : [{ source: view.text, reading }, ...view.layers];
  return { text, needle: read(view.needle, reading), layers };
}

function* literal({ text, needle }: View): Generator<Span> {
  for (const start of occurrences(text, needle)) yield { start, end: start + needle.length };
}

/** Spaces that end oldText must be there or be trailing. Indentation that starts it must be the line's whole. */
function* loose({ text, needle }: View): Generator<Span> {
  const tail = needle.slice(Math.max(needle.trimEnd().length, needle.lastIndexOf("\n") + 1));
  const body = needle.slice(0, needle.length - tail.length);
  if (body.trim() === "" && !body.includes("\n")) return;
  const indented = /^[ \t]/.test(body);
  const lastLineEnd = text.trimEnd().length;
  for (const start of occurrences(text, body)) {
    if (indented && insideIndentation(text, start)) continue;
    const end = start + body.length;
    if (text.startsWith(tail, end)) yield { start, end: end + tail.length };
    else if (text[end] === "\n" || end >= lastLineEnd) yield { start, end };
  }
}

function insideIndentation(text: string, offset: number): boolean {
  let at = offset;
  while (text[at - 1] === " " || text[at - 1] === "\t") at--;
  return at < offset && (at === 0 || text[at - 1] === "\n");
}

/** Takes spans of a view back to the file, and drops those that would split a character. */
function matches({ layers }: View, candidates: Iterable<Span>): Span[] {
  const ways = layers.map(({ source, reading }) => ({
    start: origins(source, reading, "start"),
    end: origins(source, reading, "end"),
  }));
  const back = (span: Span, edge: keyof Span): number | undefined =>
    ways.reduce<number | undefined>((at, way) => (at === undefined ? at : way[edge](at)), span[edge]);
  const spans: Span[] = [];
  for (const span of candidates) {
    const [start, end] = [back(span, "start"), back(span, "end")];
    if (start !== undefined && end !== undefined && spans.push({ start, end }) > MAX_MATCHES) break;
  }
  return spans;
}

/** Where oldText starts or ends in trailing spaces, those of the file belong to the span. */
function withSpaces(file: string, oldText: string, { start, end }: Span): Span {
  const blank = (at: number): boolean => file[at] === " " || file[at] === "\t";
  let [from, to] = [start, end];
  if (/^[ \t]+[\r\n]/.test(oldText)) while (blank(from - 1)) from--;
  if (/[ \t]/.test(oldText.slice(-1))) while (blank(to)) to++;
  return { start: from, end: /^[\r\n]?$/.test(file.charAt(to)) ? to : end };
}
