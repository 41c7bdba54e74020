// Finding a card's acceptance criteria in its Markdown.

const NAMED = /^\W*(acceptance[ _-]?(criteri(a|on)|tests?)|ACs?)\b/i;
const TITLE = /^[>#*_\s]*(?:acceptance[ _-]?(?:criteri(?:a|on)|tests?)|ACs?)(?: \(.*\))?[*_\s]*(?::[*_\s]*(.*))?$/i;
const MARKER = /^(?:(?:[-*•]|\d+[.)]) +)?(?:\\?\[[ xX]\\?\] +)?/;
/** A line that is all bold, or a few words and a colon, serves as a heading. */
const LABEL = /^(\*\*?[^*]+\*\*?:?|[\p{L} ]{1,30}:)$/u;
const SCENARIO = /^\W*(scenario|AC ?\d)/i;

/** From a field of that name, else a section of the description, else its tasks. */
export function criteriaOf(description: string, fields: [name: string, text: string][]): string[] {
  const own = fields.filter(([name]) => NAMED.test(name)).flatMap(([, text]) => items(text.split("\n")));
  if (own.length > 0) return own;
  const lines = description.split("\n");
  const section = items(sectionOf(lines));
  if (section.length > 0) return section;
  return lines.flatMap((line) => line.match(/^\s*(?:- )?\[[ xX]\] +(.+)/)?.[1] ?? []);
}

function sectionOf(all: string[]): string[] {
  const lines = all.map((line) => line.replace(/^> ?(\[\w+\] )?/, ""));
  const start = lines.findIndex((line) => TITLE.test(line));
  const title = lines[start];
  if (title === undefined) return [];
  const levelOf = (line: string): number => line.match(/^(#+) /)?.[1]?.length ?? 7;
  const rest = lines.slice(start + 1);
  let inCode = false;
  const end = rest.findIndex((line, at) => {
    if (line.startsWith("```")) inCode = !inCode;
    if (inCode || SCENARIO.test(line)) return false;
    if (line === "---" || line === "{panel}") return true;
    if (levelOf(line) < 7) return levelOf(line) <= levelOf(title);
    return levelOf(title) === 7 && LABEL.test(line) && rest.slice(0, at).some(Boolean);
  });
  return [title.match(TITLE)?.[1] ?? "", ...(end < 0 ? rest : rest.slice(0, end))];
}

/** One criterion for each list item, table row, scenario or line, with what is nested under it. */
function items(lines: string[]): string[] {
  const found: string[] = [];
  for (const [at, line] of lines.entries()) {
    const text = line.trim().replace(MARKER, "");
    const isRule = (it = ""): boolean => /^\|[-| ]+$/.test(it);
    if (!text || text.startsWith("```") || isRule(line) || isRule(lines[at + 1])) continue;
    if ((/^#+ /.test(line) || (LABEL.test(line) && line.endsWith(":"))) && !SCENARIO.test(line)) continue;
    const last = found.at(-1) ?? "";
    const opens = /^\W*given\b/i.test(text);
    const inScenario = opens
      ? SCENARIO.test(last) && !/\bgiven\b/i.test(last)
      : /^\W*(when|then|and|but)\b/i.test(text) && /\bgiven\b|^\W*scenario/i.test(last);
    if (last && (inScenario || (/^\s{2}/.test(line) && !SCENARIO.test(text)))) found[found.length - 1] += `; ${text}`;
    else found.push(text.replace(/^#+ /, ""));
  }
  return found;
}
