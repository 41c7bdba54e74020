// Finding a card's acceptance criteria in its Markdown. In doubt a line is kept, since a lost criterion reads as met.

import { itemsIn, labelOf, levelOf, SCENARIO } from "./items.ts";

const NAME = "(?:acceptance[ _-]?(?:criteri(?:a|on)|tests?)|ACs?)";
const MENTION = new RegExp(String.raw`\b${NAME}\b`, "i");
/** The name with what may qualify it, as in "2. Additional acceptance criteria (API)". "AC Reviewed" is not one. */
const TITLE = new RegExp(
  String.raw`^[^\p{L}]*(?:(?:[\p{L}-]+ ){1,2}(?=acceptance)|additional |more )?${NAME}(?: ?\(.*\)| [-–—] .+| for .+| \d+)?[^\p{L}\d]*$`,
  "iu",
);
const MAX_TITLE_CHARS = 120;
/** What a field or a line holds in place of criteria. */
const PLACEHOLDER =
  /^[\p{P}\s]*(?:(yes|no|true|false|none|n\/a|tb[cd]|todo|see (the )?(description|above|below))[\p{P}\s]*)?$/iu;
const ABOUT_CRITERIA = new RegExp(String.raw`^\W*${NAME} (reviewed|approved|met|status|signed off)\W*:`, "i");
/** A label over what is no criterion, wherever it stands. */
const ASIDE = /^((\w+ )?notes?|(out of|not in) scope|non-goals|(open )?questions)$/i;
/** A label that ends a section whose title is no heading. Any other label starts a group of criteria. */
const OTHER_PART =
  /^(background|context|description|summary|(user )?story|designs?|mock-?ups?|links|references|resources|attachments|screenshots|dependencies|estimate|steps to reproduce|actual \w+|(technical|implementation) details|implementation)$/i;
/** The level of a title that is no heading. */
const LABEL_LEVEL = 7;

/** From the fields and the description's sections of that name, else from its tasks. */
export function criteriaOf(description: string, fields: [name: string, text: string][]): string[] {
  const lines = description.split("\n").map((line) => line.replace(/^> ?(\[\w+\] )?/, ""));
  const parts = [...fields.filter(holdsCriteria).map(([, text]) => text.split("\n")), ...sectionsOf(lines)];
  const stated = parts.flatMap((part) => itemsIn(part.filter((line) => !ABOUT_CRITERIA.test(line))));
  const found = new Set(stated.filter((text) => !PLACEHOLDER.test(text)));
  if (found.size > 0) return [...found];
  return lines.flatMap((line) => line.match(/^\s*(?:[-*] )?\[[ xX]\] +(.+)/)?.[1] ?? []);
}

const isTitle = (text: string): boolean => text.length <= MAX_TITLE_CHARS && TITLE.test(text);

/** A field that only mentions them must hold several lines. */
function holdsCriteria([name, text]: [string, string]): boolean {
  return isTitle(name) || (MENTION.test(name) && text.trim().includes("\n"));
}

/** If the line opens a section, what it holds itself. */
function opening(line: string): string[] | undefined {
  if (/^\W*AC[ -]?\d+[*_]*[:.)]/.test(line)) return [line];
  const [, cell = "", rest = ""] = line.match(/^\|([^|]*)\|(.*)/) ?? [];
  if (isTitle(cell)) return rest.replace(/\|\s*$/, "").split("<br>");
  const bullet = line.match(/^\s*[-*•] (.*)/)?.[1];
  if (cell || (bullet && !labelOf(bullet))) return undefined;
  const colon = line.includes(":") ? line.indexOf(":") : line.length;
  const title = line.slice(0, colon);
  // A sentence can end in the name too.
  const isProse = colon === line.length && !labelOf(line) && /\.\s*$/.test(line);
  if (isTitle(title) && !isProse) return [line.slice(colon + 1).replace(/^[*_\s]+/, "")];
  return levelOf(line) && /acceptance[ _-]?criteri/i.test(line) ? [] : undefined;
}

function sectionsOf(lines: string[]): string[][] {
  const sections: string[][] = [];
  let open: { lines: string[]; level: number; paused?: boolean } | undefined;
  let inCode = false;
  for (const [at, line] of lines.entries()) {
    if (line.startsWith("```")) inCode = !inCode;
    const [level, label] = inCode ? [] : [levelOf(line), labelOf(line)];
    const first = inCode || (open && !open.paused && SCENARIO.test(line)) ? undefined : opening(line);
    if (first) {
      const isHeader = line.startsWith("|") && /^\|[-| ]+$/.test(lines[at + 1] ?? "");
      // A title inside a section does not shorten that section.
      const reach = Math.min(level ?? LABEL_LEVEL, open?.level ?? LABEL_LEVEL);
      open = { lines: isHeader ? [] : first, level: SCENARIO.test(line) ? LABEL_LEVEL : reach };
      sections.push(open.lines);
      if (line.startsWith("|") && !isHeader) open = undefined;
      continue;
    }
    if (!open) continue;
    const isAside = ASIDE.test(label ?? (inCode ? "" : (line.match(/^[*_]*([\w -]{1,30})[*_]*:/)?.[1] ?? "")));
    const ends = label && open.level === LABEL_LEVEL && (isAside || OTHER_PART.test(label));
    // A title that is no heading may still have headings for its groups.
    if (level && !ends && open.level === LABEL_LEVEL && !open.lines.some(Boolean)) open.level = level - 1;
    if (level && level <= open.level && !SCENARIO.test(line)) open = undefined;
    else if (ends || (!inCode && line === "{panel}")) open = undefined;
    else if (isAside && !label) continue;
    else if (isAside || (!inCode && /^-{3,}$/.test(line))) open.paused = true;
    else if (!open.paused || label || SCENARIO.test(line)) {
      open.paused = false;
      open.lines.push(line);
    }
  }
  return sections;
}
