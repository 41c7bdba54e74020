// How the results of web_search and fetch_url look in the terminal.
import type { Theme, ToolDefinition } from "@earendil-works/pi-coding-agent";
import { getCapabilities, getImageDimensions, imageFallback } from "@earendil-works/pi-tui";
import { oneLine, stripControls } from "../../lib/base/text.ts";
import { drawing, foldHint, type Line, rowsOf } from "../../lib/ui/rows.ts";
import { valueLines } from "../../lib/ui/value-lines.ts";
import type { Converted } from "./fetch.ts";
import { markdownRows } from "./markdown-rows.ts";
import { OUTSIDE, PAGE_NOTE } from "./prompt.ts";
import type { FetchRequest } from "./schema.ts";

const FOLDED_ROWS = 6;
/** Drawing is slow, so a folded text is cut first, well behind what can show. */
const FOLDED_CHARACTERS = 5000;
const FRAMED = /^(.*?)\n<(web_page|search_results)>\n(.*)\n<\/\2>(.*)$/s;

interface View {
  width: number;
  expanded: boolean;
  theme: Theme;
}

export const renderResult: NonNullable<ToolDefinition["renderResult"]> = (result, { expanded }, theme, context) => {
  const texts = result.content.flatMap((part) => {
    if (part.type === "text") return stripControls(part.text);
    if (context.showImages && getCapabilities().images) return [];
    return imageFallback(part.mimeType, getImageDimensions(part.data, part.mimeType) ?? undefined);
  });
  const whole = texts.join("\n");
  const [, head = whole, tag, framed = "", tail = ""] = FRAMED.exec(whole) ?? [];
  const body = framed.replaceAll(`<\\/${tag}>`, `</${tag}>`);
  // The call's own row has the address, unless there was a redirect.
  const asked = URL.parse((context.args as Partial<FetchRequest> | undefined)?.url ?? "")?.href;
  const ours = (text: string): Line[] =>
    text
      .split("\n")
      .filter((line) => line && line !== OUTSIDE && line !== asked)
      .map((line) => ({ text: line.replace(PAGE_NOTE, "Bytes $1 to $2 of $3") }));
  const isMarkdown = (result.details as Converted | undefined)?.markdown === true;
  return drawing((width) => {
    const view = { width, expanded, theme };
    const rows = tag === "search_results" ? hitRows(body, view) : tag ? pageRows(body, isMarkdown, view) : [];
    if (!expanded && !isMarkdown && isCutJson(body)) {
      return rowsOf([...ours(head), foldHint(theme, "a part of a JSON document"), ...ours(tail)], width);
    }
    const isFolded = !expanded && (rows.length > FOLDED_ROWS || tag === "search_results");
    return [
      ...rowsOf(ours(head), width),
      ...(isFolded ? [...rows.slice(0, FOLDED_ROWS), ...rowsOf([foldHint(theme)], width)] : rows),
      ...rowsOf(ours(tail), width),
    ];
  });
};

/** Folded, each result has one row. */
function hitRows(body: string, { width, expanded, theme }: View): string[] {
  const lines = body.split("\n\n").flatMap((hit, at): Line[] => {
    const [first = "", url = "", snippet = ""] = hit.split("\n");
    const [lead, title] = [theme.fg("muted", `${at + 1}. `), first.replace(/^\d+\. /, "")];
    const host = URL.parse(url)?.host ?? "";
    if (!expanded)
      return [
        { lead, text: `${oneLine(title, Math.max(20, width - host.length - 6))} ${theme.fg("muted", host)}`, most: 1 },
      ];
    // A snippet is a piece of a page's Markdown on one line, where these signs mean nothing.
    const words = oneLine(snippet.replace(/(?<!\S)(#{2,6}(?= )|```[\w+#-]*)|\*\*(\w[^*]*)\*\*/g, "$2"), snippet.length);
    const below = [theme.fg("muted", url), ...(words ? [theme.fg("toolOutput", words)] : [])];
    return [
      { lead, text: theme.bold(title) },
      ...below.map((text) => ({ lead: " ".repeat(`${at + 1}. `.length), text })),
    ];
  });
  return rowsOf(lines, width);
}

function pageRows(body: string, isMarkdown: boolean, { width, expanded, theme }: View): string[] {
  const text = (!isMarkdown && jsonAsLines(body)) || body;
  const lines = (expanded ? text : text.slice(0, FOLDED_CHARACTERS))
    .split("\n")
    .filter((line) => expanded || line.trim());
  if (isMarkdown) return markdownRows(lines, width, theme);
  return rowsOf(
    lines.map((line) => ({ text: theme.fg("toolOutput", line) })),
    width,
  );
}

function isCutJson(text: string): boolean {
  const keys = text.slice(0, 300).match(/[{,]\s*"[^"]*":/g) ?? [];
  return keys.length >= 3 && !jsonAsLines(text);
}

/** Nothing for other text, and for one page of a long document. */
function jsonAsLines(text: string): string | undefined {
  // A number keeps its digits, however many.
  const asWritten = (_key: string, value: unknown, context?: { source?: string }): unknown =>
    typeof value === "number" ? context?.source : value;
  try {
    return /^\s*[[{]/.test(text) ? stripControls(valueLines(JSON.parse(text, asWritten)).join("\n")) : undefined;
  } catch {
    return undefined;
  }
}
