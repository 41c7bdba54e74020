// A review before it is posted, as its readers will see it.
import { fenced, oneLine } from "../../../lib/base/text.ts";
import { type Part, partsOf } from "../../../lib/ui/markup.ts";
import type { Draft } from "./draft.ts";
import { type Contents, summaryOf } from "./summary.ts";

/** A code span stays as it is, and so does a backslash that keeps a line from starting a block. */
const ESCAPE = /(?<!`)(`+)(?!`).{1,2000}?(?<!`)\1(?!`)|^\\[#>+=*~-]|\\([!-/:-@[-_{-~])|&(lt|amp);/g;

export function placeOf({ record: { file, line }, lines }: Draft): string {
  if (!lines) return `In the summary, for ${file}:${line}`;
  return `On ${file}:${lines.from}${lines.to > lines.from ? `-${lines.to}` : ""}`;
}

/** Markdown. The terminal draws neither HTML nor escapes, so for it they are resolved. */
export function previewOf(contents: Contents, inTerminal: boolean): string {
  const shown = (markdown: string): string => (inTerminal ? resolved(markdown) : markdown);
  const comments = contents.drafts
    .filter(({ lines }) => lines)
    .map((it) => `── ${oneLine(placeOf(it))}\n${shown(it.text)}`);
  return [`── Summary\n${shown(summaryOf(contents).text)}`, ...comments].join("\n\n");
}

function resolved(markdown: string): string {
  const lines = partsOf(markdown).flatMap((part, at, parts) => {
    if (isEndOfFold(part) || (part.text === "" && isEndOfFold(parts[at + 1]))) return [];
    if (part.kind !== "code") return resolvedLine(part.text);
    if (part.language !== "suggestion") return fenced(part.text);
    return part.text ? `Suggested in its place:\n${fenced(part.text)}` : "Suggested: delete it.";
  });
  return lines.join("\n");
}

function isEndOfFold(part?: Part): boolean {
  return part?.kind === "prose" && part.text === "</details>";
}

function resolvedLine(line: string): string {
  return line
    .replace(/^<details><summary>(.*)<\/summary>$/, "**Folded: $1**")
    .replace(/^<sub>(.*)<\/sub>$/, "$1")
    .replace(
      ESCAPE,
      (all, _ticks, sign?: string, entity?: string) => sign ?? (entity ? (entity === "lt" ? "<" : "&") : all),
    );
}
