// Splits the lines of a section or a field into single criteria.

const MARKER = /^(?:(?:[-*•]|\d+[.)]) +)?(?:\\?\[[ xX]\\?\] +)?/;
const STEP = /^\W*(given|when|then|and|but)\b/i;
export const SCENARIO = /^\W*(scenario|AC[ -]?\d)/i;

interface Group {
  label: string;
  /** A heading outranks a label, a label a list item, and that the items nested under it. */
  rank: number;
  /** A label with nothing under it is a criterion itself. */
  empty: boolean;
}

const RANK = { bold: 7, plain: 8, list: 10 };

export function levelOf(line: string): number | undefined {
  return line.match(/^(#{1,6}) /)?.[1]?.length;
}

/** The words of a heading, of a line that is all bold, or of one that ends in a colon. List items have none. */
export function labelOf(line: string): string | undefined {
  const text = line.trimEnd();
  if (/^\s|^\|/.test(text) || text.match(MARKER)?.[0]) return undefined;
  if (!levelOf(text) && !/^([*_+]{1,3})[^*]+\1$|:[*_+]{0,3}$/.test(text)) return undefined;
  return text.replace(/^#+ /, "").replace(/^[*_+]{1,3}|[*_+:]{1,4}$/g, "") || undefined;
}

/** One criterion for each list item, table row, scenario or line, with its groups' labels and what is nested under it. */
export function itemsIn(lines: string[]): string[] {
  const found: { lead: string; text: string; indent: number }[] = [];
  const groups: Group[] = [];
  const add = (text: string, indent: number): void => {
    for (const group of groups) group.empty = false;
    found.push({ lead: groups.map(({ label }) => `${label}: `).join(""), text, indent });
  };
  const closeFrom = (rank: number): void => {
    while ((groups.at(-1)?.rank ?? -1) >= rank) {
      const closed = groups.pop();
      if (closed?.empty) add(closed.label, Number.POSITIVE_INFINITY);
    }
  };
  const isRule = (it = ""): boolean => /^\|[-| ]+$/.test(it);
  let inCode = false;
  for (const [at, line] of lines.entries()) {
    const text = line.trim().replace(MARKER, "");
    if (text.startsWith("```")) inCode = !inCode;
    if (!text || text.startsWith("```") || isRule(line) || isRule(lines[at + 1])) continue;
    const indent = line.length - line.trimStart().length;
    const last = groups.at(-1)?.empty ? undefined : found.at(-1);
    const isNested = last && indent >= last.indent + 2 && !SCENARIO.test(text);
    const label = inCode || SCENARIO.test(text) || isStep(text) ? undefined : labelOf(text);
    if (last && (isNested || continuesScenario(last.text, text))) {
      last.text += `; ${text}`;
      continue;
    }
    const listed = text !== line.trimEnd();
    const unlisted = levelOf(line) ?? (/^[*_+]/.test(line) ? RANK.bold : RANK.plain);
    const rank = listed || !label ? RANK.list + indent : unlisted;
    closeFrom(rank);
    if (label) groups.push({ label, rank, empty: true });
    else add(text.replace(/^#+ /, ""), indent);
  }
  closeFrom(0);
  return found.map(({ lead, text }) => lead + text);
}

/** "When logged out:" is a label, and "When:" or a "Given" of any kind is a scenario's step. */
function isStep(text: string): boolean {
  return /^\W*given\b/i.test(text) || /^\W*$/.test(text.replace(STEP, ""));
}

function continuesScenario(last: string, text: string): boolean {
  if (/^\W*given\b/i.test(text)) return SCENARIO.test(last) && !/\bgiven\b/i.test(last);
  return STEP.test(text) && /\bgiven\b|^\W*scenario/i.test(last);
}
