// The repository's pull request template, with our parts under the headings that ask for them.

import { inertTitle } from "../../../lib/domain/github/inert.ts";
import { git, splitNul } from "../../../lib/work/git/git.ts";
import { block, contentOf, type Part, type PartName } from "./blocks.ts";

const MAX_TEMPLATE_BYTES = 16_000;
const FOLDERS = [".github/", "", "docs/"];
const ENTRY = /^100\d+ blob (\w+) +(\d+)\t(.*)$/s;
/** Comments and code blocks, also one that is never closed. */
const NOT_PROSE = /<!--.*?(?:-->|(?!.))|^ {0,3}(`{3,}|~{3,}).*?(?:^ {0,3}\1|(?!.))/gms;
const HEADING = /^(?:#{1,6} +(.+)|\*\*([^*\n]+)\*\*:?|(\w.*)\n(?:-{3,}|={3,})) *$/gm;
const TICKED = /^([\s>]*(?:[-*+]|\d+[.)]) +)\[x\]/gim;
/** These ask for something that only the author can say. */
const FOR_THE_AUTHOR = /\b(checklist|type|kind|breaking|screenshots?|release|changelog|security|risks?|user-facing)\b/i;
/** A heading asks for the first of these that it matches. */
const ASKS: [PartName, RegExp][] = [
  ["checks", /\b(test(s|ed|ing)?|verif\w+|validat\w+|qa)\b/i],
  ["criteria", /\b(acceptance|criteria)\b/i],
  ["ticket", /\b(issues?|tickets?|jira|related)\b/i],
  ["where", /\b(reviewers?|where to)\b/i],
  ["changes", /\b(what|summary|description|changes?|overview|solution)\b/i],
  ["task", /\b(why|motivation|context|problem|purpose|background)\b/i],
];

/** It is read from `base`, as GitHub does. Of a folder of templates, only a single one or `default.md` is taken. */
export async function readTemplate(root: string, base: string): Promise<string | undefined> {
  const list = async (...paths: string[]): Promise<string[]> =>
    splitNul(await git(root, ["ls-tree", "-z", "--long", base, "--", ...paths]));
  const entries = await list(...FOLDERS.map((it) => it || "."));
  for (const folder of FOLDERS) {
    const named = new RegExp(`\\t${folder.replace(".", "\\.")}pull[_-]request[_-]template(\\.md|\\.txt)?$`, "i");
    const found = entries.filter((entry) => named.test(entry));
    const tree = found.find((entry) => entry.startsWith("04"))?.split("\t")[1];
    const several = tree ? (await list(`${tree}/`)).filter((entry) => /\.md$/i.test(entry)) : [];
    const chosen = several.filter((entry) => several.length === 1 || /\/default\.md$/i.test(entry));
    const [, id, size] = [...found, ...chosen].map((entry) => entry.match(ENTRY)).find(Boolean) ?? [];
    if (id) return Number(size) > MAX_TEMPLATE_BYTES ? undefined : git(root, ["cat-file", "blob", id]);
  }
  return undefined;
}

/** Parts that no heading asks for come after the template, or before it if they say what the work is for. */
export function fillTemplate(given: string, parts: Part[]): string {
  const template = prepared(given);
  const headings = [...blanked(template).matchAll(HEADING)];
  const asked = headings.map((it) => {
    const words = it[1] ?? it[2] ?? it[3] ?? "";
    return FOR_THE_AUTHOR.test(words) ? undefined : ASKS.find(([, pattern]) => pattern.test(words))?.[0];
  });
  const placeOf = ({ name, accumulates }: Part): number =>
    asked.includes(name) || !accumulates ? asked.indexOf(name) : asked.indexOf("task");
  const rest = parts.filter((part) => placeOf(part) < 0);
  const sections = headings.flatMap(({ index }, at) => [
    template.slice(index, headings[at + 1]?.index).trimEnd(),
    ...parts.filter((part) => placeOf(part) === at).map((part) => block(part.name, contentOf(part, false))),
  ]);
  const whole = (part: Part): string => block(part.name, contentOf(part));
  return [
    ...rest.filter(({ accumulates }) => accumulates).map(whole),
    template.slice(0, headings[0]?.index).trim(),
    ...sections,
    ...rest.filter(({ accumulates }) => !accumulates).map(whole),
  ]
    .filter(Boolean)
    .join("\n\n");
}

/** A tick is the author's word, and an example such as `Fixes #1` must close nothing. */
function prepared(given: string): string {
  const template = given
    .replace(/^\uFEFF/, "")
    .replaceAll("\r\n", "\n")
    .replace(/^---\n(?:\w+:.*\n)+---\n/, "");
  const prose = (text: string): string => inertTitle(text.replace(TICKED, "$1[ ]"));
  let [result, from] = ["", 0];
  for (const { index, 0: text, 1: fence } of template.matchAll(NOT_PROSE)) {
    // One that is left open would swallow our parts.
    const isClosed = fence ? /\n {0,3}(`{3,}|~{3,})$/.test(text) : text.endsWith("-->");
    result += prose(template.slice(from, index)) + text + (isClosed ? "" : `\n${fence ?? "-->"}`);
    from = index + text.length;
  }
  return result + prose(template.slice(from));
}

/** With the same length, so that positions hold for both. */
function blanked(template: string): string {
  return template.replace(NOT_PROSE, (text) => text.replace(/[^\n]/g, " "));
}
