// Data Center's wiki markup: written from the ADF that Cloud would get, and read as near-Markdown.
import { fenced } from "../../lib/base/text.ts";
import type { AdfNode } from "./types.ts";

const WRAPS: Record<string, string> = { strong: "*", em: "_", strike: "-" };
/** Jira shows an error above code in a language that it does not know. */
const LANGUAGES =
  /^(bash|c|c#|c\+\+|cpp|css|go|groovy|html|java|javascript|js|json|php|python|ruby|scala|sh|sql|swift|xml|yaml)$/;
/** Brackets always; an effect's sign only where it could open one, so that `snake_case` and `a - b` stay as they are. */
const MARKUP = /[{}[\]|]|(?<![\p{L}\p{N}])[*_+-](?=\S)|[\^~!](?=\S)|\?(?=\?)|^[*#-](?= )|^#|(?<=^(?:h[1-6]|bq))\./gu;
/** Jira draws these as icons, also in `f(x)`. */
const ICONS = /\((?=(?:[ynix/?]|\0?[!+-]|\0?\*[rgby]?|on|off|flag|flagoff)\))|[:;](?=\))|:(?=[(PD](?![\p{L}\p{N}]))/gu;

export function adfToWiki(node: AdfNode, bullets = ""): string {
  const inner = (gap: string, lead = bullets): string =>
    joinedTexts(node.content)
      .map((it) => adfToWiki(it, lead))
      .join(gap);
  // A line break would end a list item or a table row.
  const unbroken = (): string => inner("").replaceAll("\n", " \\\\ ");
  switch (node.type) {
    case "text":
      return textWithMarks(node);
    case "hardBreak":
      return "\n";
    case "paragraph":
      return bullets ? unbroken() : inner("");
    case "heading":
      return `h${node.attrs?.level}. ${unbroken()}`;
    case "blockquote":
      return `{quote}\n${inner("\n\n")}\n{quote}`;
    case "codeBlock":
      return code(node.content?.[0]?.text ?? "", String(node.attrs?.language).toLowerCase());
    case "rule":
      return "----";
    case "bulletList":
    case "taskList":
      return inner("\n", `${bullets}*`);
    case "orderedList":
      return inner("\n", `${bullets}#`);
    case "listItem":
      return `${bullets} ${inner("\n")}`;
    case "taskItem":
      return `${bullets} \\[${node.attrs?.state === "DONE" ? "x" : " "}\\] ${unbroken()}`;
    case "table":
      return inner("\n");
    case "tableRow": {
      const bar = node.content?.[0]?.type === "tableHeader" ? "||" : "|";
      return bar + inner(bar) + bar;
    }
    case "tableHeader":
    case "tableCell":
      return unbroken() || " ";
    default:
      return inner("\n\n");
  }
}

/** Whether a sign needs an escape depends on its neighbours, which Markdown may have put in other nodes. */
function joinedTexts(nodes: AdfNode[] = []): AdfNode[] {
  const joined: AdfNode[] = [];
  for (const node of nodes) {
    const last = joined.at(-1);
    if (last?.text && node.text && JSON.stringify(last.marks) === JSON.stringify(node.marks)) last.text += node.text;
    else joined.push({ ...node });
  }
  return joined;
}

function code(text: string, language: string): string {
  if (LANGUAGES.test(language) && !text.includes("{code")) return `{code:${language}}\n${text}\n{code}`;
  if (!text.includes("{noformat")) return `{noformat}\n${text}\n{noformat}`;
  return text.includes("{code") ? text.split("\n").map(escaped).join("\n") : `{code:none}\n${text}\n{code}`;
}

function escaped(text: string): string {
  return text
    .replace(/&(?=#?\w+;)/g, "&amp;")
    .replace(MARKUP, "\0$&")
    .replace(ICONS, "\0$&")
    .replaceAll("\\", "&#92;")
    .replaceAll("\0", "\\");
}

function textWithMarks({ text = "", marks = [] }: AdfNode): string {
  const core = text.trim();
  if (marks.length === 0 || !core) return escaped(text);
  const href = marks.find(({ type }) => type === "link")?.attrs?.href as string | undefined;
  let shown = escaped(core);
  for (const { type } of marks)
    shown = type === "code" ? `{{${shown}}}` : (WRAPS[type] ?? "") + shown + (WRAPS[type] ?? "");
  const target = href?.replace(/[|[\] ]/g, encodeURIComponent);
  if (href) shown = href === core ? `[${target}]` : `[${shown}|${target}]`;
  return text.replace(core, () => shown);
}

/** Converts only what would mislead as Markdown (`#` is a list here), and names attachments. */
export function wikiToMarkdown(wiki: string, nameFile: (filename: string) => string | undefined): string {
  const prose = (text: string): string =>
    text
      .replace(/^ *([*#]+) +/gm, (_all, signs) => "  ".repeat(signs.length - 1) + (signs.endsWith("#") ? "1. " : "- "))
      .replace(/^ *h([1-6])\. */gm, (_all, level) => `${"#".repeat(Number(level))} `)
      .replace(/^\{panel:[^}\n]*?title=([^|}\n]+)[^}\n]*\}/gm, "### $1\n")
      .replace(
        /^\|\|.*\|\| *$/gm,
        (row) => `${row.replaceAll("||", "|")}\n|${"---|".repeat(row.split("||").length - 2)}`,
      )
      .replace(/(?<!\S)-([\p{L}\d](?:[^\n-]{0,500}[^\s\\-])?)-(?=[\s.,;:!?)]|$)/gu, "~~$1~~")
      .replace(/\{\{([^\n`]{1,500}?)\}\}(?!\})/g, "`$1`")
      // After a word, a backslash is more likely part of a path.
      .replace(/\\([[\]{}])|(?<![\p{L}\d:.\\])\\([*_+~^!#-])/gu, "$1$2")
      .replaceAll("&#92;", "\\")
      .replace(/!([^\s!|][^!|\n]*)(?:\|[^!\n]*)?!|\[\^([^\]\n]+)\]/g, (all, a, b) => nameFile(a ?? b) ?? all);
  return (
    wiki
      .replace(/\r\n?/g, "\n")
      .split(/\{(code|noformat)(?::[^}\n]*)?\}\n?(.*?)\n?\{\1\}/s)
      .map((part, at) => (at % 3 === 0 ? prose(part) : at % 3 === 2 ? fenced(part) : ""))
      // A fence needs its lines to itself.
      .reduce((all, part) =>
        part && all && !all.endsWith("\n") && !part.startsWith("\n") ? `${all}\n${part}` : all + part,
      )
      .trim()
  );
}
