// Atlassian Document Format as compact Markdown. It is for reading, so nothing is escaped.
import { fenced } from "../../lib/base/text.ts";
import type { AdfMark, AdfNode } from "./types.ts";
import { textOf } from "./values.ts";

/** Gives the text that stands for an attachment, from a media node's id and alt text. */
export type NameMedia = (id: string, alt: string) => string;

const MAX_DEPTH = 100;
const INLINE = /^(text|hardBreak|mention|emoji|date|status|placeholder|mediaInline|inline[A-Z].*)$/;
const CHIP = /^(mention|date|inlineCard)$/;
/** A longer cell is pointed to, and not repeated, in the places that it spans. */
const MAX_REPEATED = 80;
const WRAPS: Record<string, string> = { code: "`", strong: "**", em: "*", strike: "~~" };

/** The attributes in which a node that we do not know may hold its words. */
const WORDS = ["title", "label", "name", "text", "value", "caption", "alt", "description", "content", "url"];

/** Every string in a value, for rich text that stands where a string is expected. */
function wordsIn(value: unknown, depth = 0): string {
  return textOf(value, (node) => wordsIn(node.text ?? node.content, depth + 1), depth);
}

const attr = ({ attrs }: AdfMark, name: string): string => wordsIn(attrs?.[name]);
/** An app's node may hold one node, or bare strings, where the schema has a list of nodes. */
const nodesIn = ({ content }: AdfNode): AdfNode[] =>
  [content ?? []].flat().map((it) => (typeof it?.type === "string" ? it : { type: "text", text: wordsIn(it) }));
const hangingIndent = (lead: string, text: string, width = lead.length): string =>
  lead + text.replace(/\n(?=.)/g, `\n${" ".repeat(width)}`);
const quote = (text: string): string => text.replace(/^/gm, "> ");
const isList = ({ type }: AdfNode): boolean => type.endsWith("List");

export function adfToMarkdown(doc: AdfNode, nameMedia: NameMedia): string {
  function children(parent: AdfNode, depth: number, gap = "\n\n"): string {
    const parts = nodesIn(parent)
      .map((node) => ({ type: node.type, text: render(node, depth + 1) }))
      .filter((it) => it.text);
    const apart = (at: number): boolean => at > 0 && ![at - 1, at].some((n) => INLINE.test(parts[n]?.type ?? ""));
    // A chip or struck text is drawn apart from the word beside it.
    const runsOn = (at: number): boolean => {
      const [left, right] = [parts[at - 1], parts[at]];
      if (!left || !right || /[\s([]/.test(left.text.slice(-1)) || !/^[\p{L}\d@]/u.test(right.text)) return false;
      return left.text.endsWith("~~") || [left, right].some(({ type }) => CHIP.test(type));
    };
    return parts.map(({ text }, at) => (apart(at) ? gap : runsOn(at) ? " " : "") + text).join("");
  }

  function table({ content: rows = [] }: AdfNode, depth: number): string {
    // For each column, the first row that no cell from above covers. An empty place would read as "none".
    const free: number[] = [];
    const repeated: string[] = [];
    const lines = rows.map(({ content: cells = [] }, row) => {
      const line: string[] = [];
      const fill = (): void => {
        while ((free[line.length] ?? 0) > row) line.push(repeated[line.length] ?? "");
      };
      for (const cell of cells) {
        fill();
        const text = render(cell, depth + 2)
          .replaceAll("|", "\\|")
          .replace(/\n+/g, "<br>");
        const isShort = text.length <= MAX_REPEATED;
        const width = Math.min(Math.max(Number(cell.attrs?.colspan) || 1, 1), 50);
        for (let n = 0; n < width; n++) {
          free[line.length] = row + (Number(cell.attrs?.rowspan) || 1);
          repeated[line.length] = isShort ? text : "(as above)";
          line.push(n === 0 || isShort ? text : "(as on the left)");
        }
      }
      fill();
      return line;
    });
    if (rows[0]?.content?.every(({ type }) => type === "tableHeader"))
      lines.splice(1, 0, Array(free.length).fill("---"));
    return lines.map((line) => `| ${line.join(" | ")} |`).join("\n");
  }

  function render(node: AdfNode, depth: number): string {
    if (depth > MAX_DEPTH) return `[left out: nested more than ${MAX_DEPTH} deep]`;
    const inner = (gap?: string): string => children(node, depth, gap);
    const items = (line: (text: string, item: AdfNode, at: number) => string): string =>
      nodesIn(node)
        .map((item, at) => line(render(item, depth + 1), item, at))
        .join("\n");
    switch (node.type) {
      case "text":
        return textWithMarks(node);
      case "hardBreak":
        return "\n";
      case "paragraph":
        return inner("");
      case "heading":
        return `${"#".repeat(Math.min(Math.max(Number(node.attrs?.level) || 1, 1), 6))} ${inner("")}`;
      case "blockquote":
        return quote(inner());
      case "panel": {
        const kind = attr(node, "panelIconText") || attr(node, "panelType") || "panel";
        return quote(`[${kind}]${nodesIn(node)[0]?.type === "paragraph" ? " " : "\n"}${inner()}`);
      }
      case "codeBlock":
        return fenced(inner("")).replace("\n", () => `${attr(node, "language")}\n`);
      case "rule":
      case "bodiedRule":
        return `--- ${inner()}`.trim();
      case "bulletList":
        return items((text) => hangingIndent("- ", text));
      case "orderedList":
        return items((text, _item, at) => hangingIndent(`${Number(node.attrs?.order ?? 1) + at}. `, text));
      case "taskList":
      case "decisionList":
        return items((text, item) => (isList(item) ? hangingIndent("  ", text) : text));
      case "taskItem":
      case "blockTaskItem":
        return hangingIndent(attr(node, "state") === "DONE" ? "[x] " : "[ ] ", inner("\n"), 2);
      case "decisionItem":
        return hangingIndent(attr(node, "state") === "UNDECIDED" ? "Undecided: " : "Decision: ", inner("\n"), 2);
      case "listItem":
      case "mediaSingle":
      case "mediaGroup":
        return inner("\n");
      case "expand":
      case "nestedExpand":
        return [attr(node, "title") && `**${attr(node, "title")}**`, inner()].filter(Boolean).join("\n");
      case "table":
        return table(node, depth);
      case "media":
      case "mediaInline":
        if (attr(node, "url")) return `![${attr(node, "alt")}](${attr(node, "url")})`;
        return nameMedia(attr(node, "id"), attr(node, "alt"));
      case "inlineCard":
      case "blockCard":
      case "embedCard":
        return card(node);
      case "mention":
        return `@${attr(node, "text").replace(/^@/, "") || attr(node, "id")}`;
      case "emoji":
        return attr(node, "text") || attr(node, "shortName");
      case "date":
        return (
          new Date(Number(attr(node, "timestamp") || Number.NaN)).toJSON()?.slice(0, 10) ?? attr(node, "timestamp")
        );
      case "status":
        return `[${attr(node, "text")}]`;
      case "extension":
      case "inlineExtension":
      case "bodiedExtension":
      case "multiBodiedExtension":
        return [`[macro: ${attr(node, "extensionKey")}]`, attr(node, "text"), macroText(node), inner()]
          .filter(Boolean)
          .join(" ");
      case "syncBlock":
        return "[synced block: its text is kept outside this card]";
      default:
        return (
          [...new Set([wordsIn(node.text), ...WORDS.map((name) => attr(node, name)), inner()])]
            .filter(Boolean)
            .join(" ") || (node.content ? "" : `[${[node.type, wordsIn(node.attrs)].filter(Boolean).join(": ")}]`)
        );
    }
  }

  return render(doc, 0).trim();
}

function textWithMarks(node: AdfNode): string {
  const [text, marks] = [wordsIn(node.text), node.marks ?? []];
  const core = text.trim();
  if (!core) return text;
  let shown = core;
  for (const [type, wrap] of Object.entries(WRAPS))
    if (marks.some((it) => it.type === type)) shown = type === "code" ? inlineCode(shown) : wrap + shown + wrap;
  for (const { type, attrs } of marks) {
    if (type === "subsup") shown = attrs?.type === "sub" ? `<sub>${shown}</sub>` : `<sup>${shown}</sup>`;
    const href = type === "link" && wordsIn(attrs?.href);
    if (href && href !== core) shown = `[${shown}](${href})`;
  }
  return text.replace(core, () => shown);
}

function inlineCode(code: string): string {
  return code.includes("`") ? `\`\` ${code} \`\`` : `\`${code}\``;
}

/** What was typed into a macro, such as a formula. */
function macroText({ attrs }: AdfNode): string {
  return wordsIn((attrs?.parameters as { macroParams?: unknown } | undefined)?.macroParams);
}

function card(node: AdfNode): string {
  const { data, datasource } = (node.attrs ?? {}) as {
    data?: { url?: string; name?: string };
    datasource?: { parameters?: { jql?: string } };
  };
  const jql = wordsIn(datasource?.parameters?.jql);
  return (
    [wordsIn(data?.name), attr(node, "url") || wordsIn(data?.url), jql && `[list: ${jql}]`].filter(Boolean).join(" ") ||
    "[card]"
  );
}
