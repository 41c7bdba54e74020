// A pull request that has our footer and no blocks. Our lines in it are known by their form, and all others stay.

import { block, type Part, type PartName } from "./blocks.ts";

const FOOTER = /^(?:Opened by \/ship\..*\n)?<!-- pi-drydock ship /m;
const SECTIONS: [heading: string, name: PartName, ours: RegExp][] = [
  ["Commits", "changes", /^- and \d+ more$/],
  [
    "Acceptance criteria",
    "criteria",
    /^(Not rated: .*\.|\d+ covered, \d+ partial, \d+ missing|\d+\. \*\*\w+\*\*: .*| {3}\S.*)$/,
  ],
  [
    "Review",
    "review",
    /^(Skipped: [^.]*\.|\d+ rounds?, \d+ findings? fixed, \d+ left open\.|- Fixed: `.*\((critical|high|medium|low)\)|Changed after the last review: .*(`|more)\.)$/,
  ],
  ["Checks", "checks", /^- (test|look): (skipped, [^.]*|`.*` passed|\d+ browser errors? on \S+(, \S+)*)$/],
  [
    "Left open",
    "open",
    /^(Nothing\.|- (Criterion (partial|missing): .*|(Unc|C)onfirmed finding.*\((critical|high|medium|low)\)|Page \S+: .*|Review round \d.*something\.))$/,
  ],
];

const lettersOf = (text: string): string => text.replace(/[^\p{L}\p{N}]/gu, "");

/** Puts our lines into blocks. `subjects` are those of the branch's commits. With `untouched`, nobody has edited it. */
export function withBlocks(given: string, parts: Part[], subjects: string[], untouched: boolean): string {
  const body = given.replaceAll("\r\n", "\n");
  const end = body.search(FOOTER);
  if (end < 0) return given;
  const known = new Set(subjects.map(lettersOf));
  let added = [block("ticket", ""), block("task", "")];
  const sections = body
    .slice(0, end)
    .split(/^(?=#{1,6} )/m)
    .map((section) => section.trimEnd().split("\n"));
  const marked = sections.flatMap(([title = "", ...lines], at) => {
    const [, name, pattern] = SECTIONS.find(([heading]) => title === `## ${heading}`) ?? [];
    // An earlier one with the same heading is part of the description.
    if (!name || !pattern || at !== sections.findLastIndex(([it]) => it === title)) return [title, ...lines].join("\n");
    const isOurs = (line: string): boolean =>
      untouched || pattern.test(line) || (name === "changes" && line.startsWith("- ") && known.has(lettersOf(line)));
    const only = (ours: boolean): string =>
      lines
        .filter((line) => !line || isOurs(line) === ours)
        .join("\n")
        .replace(/^\n+|\n+$/g, "");
    // The wording of a rating or an open point is free, so an edit within one cannot be seen.
    const mayBeEdited = /^(\d+\. |- (Criterion|Page) )/m.test(only(true));
    const folds = !untouched && mayBeEdited && !parts.find((part) => part.name === name)?.absent;
    const blocks = [
      ...added,
      block(name, `${title}\n\n${only(true)}`),
      only(false),
      folds ? `<details><summary>As it stood before</summary>\n\n${only(true)}\n\n</details>` : "",
      name === "changes" ? block("where", "## Where to look first") : "",
    ];
    added = [];
    return blocks;
  });
  return [...marked, body.slice(end)].filter(Boolean).join("\n\n");
}
