import { displayText } from "./encoding.ts";
import { tabWidths } from "./indentation.ts";
import {
  INVALID_BYTES,
  LINE_ENDINGS,
  NORMALIZATIONS,
  type Normalization,
  normalize,
  offsetMapper,
  tabsAs,
} from "./normalizations.ts";
import { occurrences } from "./occurrences.ts";

export const MAX_MATCHES = 1000;

export interface Span {
  start: number;
  end: number;
}

export interface Found {
  /** In order. The search stops after `MAX_MATCHES + 1`. */
  spans: Span[];
  /** The name of the loosest normalization that was needed. Undefined for an exact match. */
  normalization?: string;
  /** Set if it matched only with a tab read as this many spaces. */
  tabWidth?: number;
}

/**
 * The file and oldText after some normalizations. `layers` has the input of each normalization that changed the file.
 */
interface View {
  text: string;
  needle: string;
  layers: { source: string; normalization: Normalization }[];
}

/** The matches under the strictest normalization that has any. `escaped` is the text from `decode`. */
export function findMatches(escaped: string, oldText: string): Found {
  const file = displayText(escaped);
  let view: View = { text: file, needle: oldText, layers: [] };
  if (file !== escaped && oldText.includes("\ufffd")) view = normalizeView({ ...view, text: escaped }, INVALID_BYTES);
  let spans = spansInFile(view, exactSpans(view));
  if (spans.length > 0) return { spans, normalization: view.layers[0]?.normalization.name };
  let searchedLoosely = false;
  for (const normalization of NORMALIZATIONS) {
    const next = normalizeView(view, normalization);
    const loosely = normalization !== LINE_ENDINGS;
    if (next.text === view.text && next.needle === view.needle && loosely === searchedLoosely) continue;
    view = next;
    searchedLoosely = loosely;
    spans = spansInFile(view, loosely ? looseSpans(view) : exactSpans(view));
    if (loosely) spans = spans.map((span) => includeTrailingSpaces(file, oldText, span));
    if (spans.length > 0) return { spans, normalization: normalization.name };
  }
  if (!view.text.includes("\t") && !view.needle.includes("\t")) return { spans };
  for (const tabWidth of tabWidths(view.text, view.needle)) {
    const normalization = tabsAs(tabWidth);
    const next = normalizeView(view, normalization);
    spans = spansInFile(next, looseSpans(next));
    if (spans.length > 0)
      return {
        spans: spans.map((span) => includeTrailingSpaces(file, oldText, span)),
        normalization: normalization.name,
        tabWidth,
      };
  }
  return { spans };
}

function normalizeView(view: View, normalization: Normalization): View {
  const text = normalize(view.text, normalization);
  const layers = text === view.text ? view.layers : [{ source: view.text, normalization }, ...view.layers];
  return { text, needle: normalize(view.needle, normalization), layers };
}

function* exactSpans({ text, needle }: View): Generator<Span> {
  for (const start of occurrences(text, needle)) yield { start, end: start + needle.length };
}

/**
 * Spaces at the end of oldText must be in the file too, unless the line ends there. Indentation at its start must be
 * the line's whole indentation.
 */
function* looseSpans({ text, needle }: View): Generator<Span> {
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

/** Maps spans of the normalized text back to the file, and drops those that would split a character. */
function spansInFile({ layers }: View, candidates: Iterable<Span>): Span[] {
  const ways = layers.map(({ source, normalization }) => ({
    start: offsetMapper(source, normalization, "start"),
    end: offsetMapper(source, normalization, "end"),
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
function includeTrailingSpaces(file: string, oldText: string, { start, end }: Span): Span {
  const blank = (at: number): boolean => file[at] === " " || file[at] === "\t";
  let [from, to] = [start, end];
  if (/^[ \t]+[\r\n]/.test(oldText)) while (blank(from - 1)) from--;
  if (/[ \t]/.test(oldText.slice(-1))) while (blank(to)) to++;
  return { start: from, end: /^[\r\n]?$/.test(file.charAt(to)) ? to : end };
}
