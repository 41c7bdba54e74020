// Markdown as Atlassian Document Format. What the schema forbids in a place is written in a plainer form, never dropped.
import { randomUUID } from "node:crypto";
import { Marked, type Token, type Tokens } from "@earendil-works/pi-tui";
import { hideLiteralSigns, showLiteralSigns } from "./literal-signs.ts";
import type { AdfMark, AdfNode } from "./types.ts";

/** Jira's own limit for a comment or a description. */
const MAX_CHARACTERS = 32_767;
const MAX_DEPTH = 40;
const MAX_EMPHASIS = 1000;
const TOO_DEEP = new RegExp(`^ *(?:(?:>|[-+*] |\\d+[.)] ) *){${MAX_DEPTH + 1}}`, "m");
const MARKS: Record<string, string> = { strong: "strong", em: "em", del: "strike" };

type Place = "doc" | "quote" | "item";

// With these rules off, `Map<K>` and `[note]: text` are plain text and not markup that shows nothing.
const none = (): undefined => undefined;
const tokenizer: Parameters<Marked["use"]>[0]["tokenizer"] = {
  html: none,
  tag: none,
  def: none,
  // A quote ends with its last `>` line. Marked would take in the lines after it, and can lose them.
  blockquote(source) {
    const raw = source.match(/^(?: {0,3}>[^\n]*\n?)+/)?.[0];
    if (!raw) return undefined;
    const text = raw.replace(/^ {0,3}> ?/gm, "");
    const { top } = this.lexer.state;
    this.lexer.state.top = true;
    const tokens = this.lexer.blockTokens(text, []);
    this.lexer.state.top = top;
    return { type: "blockquote", raw, text, tokens };
  },
};
const markdown = new Marked({ breaks: true, tokenizer });
// Matching emphasis takes quadratic time, so a text with very many such signs keeps them as they are.
const markdownWithoutEmphasis = new Marked({ breaks: true, tokenizer: { ...tokenizer, emStrong: none, del: none } });
const hasTooManyEmphasisSigns = (part: string): boolean =>
  (part.match(/(?<![\p{L}\p{N}])[*_~](?=\S)/gu)?.length ?? 0) > MAX_EMPHASIS;

export function markdownToAdf(source: string): AdfNode {
  if (source.length > MAX_CHARACTERS) {
    throw new Error(`The text has ${source.length} characters, and Jira takes ${MAX_CHARACTERS}. Shorten or split it.`);
  }
  if (TOO_DEEP.test(source)) throw new Error(`The text is nested more than ${MAX_DEPTH} deep. Flatten it.`);
  const reader = source.split(/\n\r?\n/).some(hasTooManyEmphasisSigns) ? markdownWithoutEmphasis : markdown;
  const content = blocks(reader.lexer(hideLiteralSigns(source.replace(/^\ufeff/, ""))), "doc");
  const shown = JSON.stringify(content, (_key, it) => (typeof it === "string" ? showLiteralSigns(it) : it));
  return { type: "doc", version: 1, content: JSON.parse(shown) };
}

const paragraph = (content: AdfNode[]): AdfNode => ({ type: "paragraph", content });
const blocks = (tokens: Token[], place: Place): AdfNode[] => tokens.flatMap((token) => block(token, place));

function block(token: Token, place: Place): AdfNode[] {
  switch (token.type) {
    case "space":
    case "checkbox":
      return [];
    case "heading":
      if (place !== "doc") return [paragraph(inline(token.tokens, [{ type: "strong" }]))];
      return [{ type: "heading", attrs: { level: token.depth }, content: inline(token.tokens) }];
    case "code": {
      const [language, ...rest] = (token.lang ?? "").split(/\s+/);
      const content = token.text ? [{ type: "text", text: token.text }] : [];
      const caption = rest.length > 0 ? [paragraph(text(rest.join(" ")))] : [];
      return [...caption, { type: "codeBlock", ...(language && { attrs: { language } }), content }];
    }
    case "hr":
      return [place === "doc" ? { type: "rule" } : paragraph(text(token.raw.trim()))];
    case "blockquote": {
      const content = blocks(token.tokens ?? [], place === "doc" ? "quote" : place);
      return place === "doc" && content.length > 0 ? [{ type: "blockquote", content }] : content;
    }
    case "list":
      return [list(token as Tokens.List, place)];
    case "table":
      return place === "doc" ? [table(token as Tokens.Table)] : [paragraph(text(token.raw.trim()))];
    default:
      return [paragraph("tokens" in token && token.tokens ? inline(token.tokens) : text(token.raw))];
  }
}

function list({ items, ordered, start }: Tokens.List, place: Place): AdfNode {
  const bodies = items.map(({ tokens }) => blocks(tokens, "item"));
  const fitsTask = (body: AdfNode[]): boolean => body.every(({ type }, at) => type === (at ? "taskList" : "paragraph"));
  if (place !== "quote" && items.every(({ task }) => task) && bodies.every(fitsTask)) {
    const content = bodies.flatMap(([first, ...nested], at): AdfNode[] => {
      const attrs = { localId: randomUUID(), state: items[at]?.checked ? "DONE" : "TODO" };
      return [{ type: "taskItem", attrs, content: first?.content ?? [] }, ...nested];
    });
    return { type: "taskList", attrs: { localId: randomUUID() }, content };
  }
  const content = bodies.map((body, at): AdfNode => {
    if (body[0]?.type !== "paragraph") body.unshift(paragraph([]));
    if (items[at]?.task) body[0]?.content?.unshift(...text(items[at].checked ? "[x] " : "[ ] "));
    return { type: "listItem", content: body };
  });
  return ordered ? { type: "orderedList", attrs: { order: Number(start) }, content } : { type: "bulletList", content };
}

function table({ header, rows, raw }: Tokens.Table): AdfNode {
  const row = (type: string, cells: Tokens.TableCell[], surplus = ""): AdfNode => ({
    type: "tableRow",
    content: cells.map(({ tokens }, at) => ({
      type,
      content: [paragraph([...inline(tokens), ...text(at === cells.length - 1 ? surplus : "")])],
    })),
  });
  // Markdown drops the cells that a row has too many, as one with `a || b` in it does.
  const surplus = raw
    .split("\n")
    .slice(2)
    .map((line) => line.trim().replace(/^\||\|$/g, ""))
    .map((line) => line.split(/(?<=(?<!\\)(?:\\\\)*)\|/).slice(header.length))
    .map((cells) => cells.map((cell) => `|${cell}`).join(""));
  const body = rows.map((cells, at) => row("tableCell", cells, surplus[at]?.trimEnd()));
  return { type: "table", content: [row("tableHeader", header), ...body] };
}

function inline(tokens: Token[] = [], marks: AdfMark[] = []): AdfNode[] {
  const adding = (mark: AdfMark): AdfMark[] => [...marks.filter(({ type }) => type !== mark.type), mark];
  return tokens.flatMap((token, at): AdfNode[] => {
    const mark = MARKS[token.type];
    if (mark && isChancePair(token, tokens[at - 1]?.raw.slice(-1))) {
      const sign = token.raw.charAt(0);
      return [...text(sign, marks), ...inline((token as Tokens.Em).tokens, marks), ...text(sign, marks)];
    }
    if (mark) return inline((token as Tokens.Strong).tokens, adding({ type: mark }));
    switch (token.type) {
      case "checkbox":
        return [];
      case "br":
        return [{ type: "hardBreak" }];
      case "escape":
        // Before any other sign a backslash is part of a pattern, as in `a\|b` and `\$HOME`.
        return text(/[|$(){}/^?"'&;]/.test(token.text) ? token.raw : token.text, marks);
      case "codespan":
        return text(token.text, [{ type: "code" }, ...marks.filter(({ type }) => type === "link")]);
      case "link":
      case "image": {
        const title = token.title ? text(` (${token.title})`, marks) : [];
        // `<T:Clone>` reads as a link and `fns[0](x)` too. A second link inside one has no place for its address.
        const linkable = /^(https?|ftp|mailto|tel):/i.test(token.href) && !marks.some(({ type }) => type === "link");
        // `git@host:repo` and `react@18.2` are no addresses, so a bare one is not linked.
        if (!linkable || token.href === `mailto:${token.raw}`) return text(token.raw, marks);
        const linked = adding({ type: "link", attrs: { href: token.href } });
        const label = inline(token.tokens, linked);
        return [...(label.length > 0 ? label : text(token.href, linked)), ...title];
      }
      default:
        return text("text" in token ? token.text : token.raw, marks);
    }
  });
}

/** Two signs that Markdown pairs, though they mark nothing. */
function isChancePair({ type, raw }: Token, before = " "): boolean {
  // One tilde is "about", as in `~5 ms`.
  if (type === "del") return !raw.startsWith("~~");
  if (type !== "em") return false;
  // `_a_b_` is a name. Emphasis starts a phrase, which the first sign of `a.*, b.*` or `[a]*$ [b]*` does not.
  return /^_[^\s_]+_\w*_$/.test(raw) || (/\S/.test(before) && /^.[,;:.$)\]}|+?^'"]/.test(raw));
}

/** A text node is never empty and holds no line break. */
function text(value: string, marks: AdfMark[] = []): AdfNode[] {
  return value
    .split(/(\n)/)
    .filter(Boolean)
    .map((part) => (part === "\n" ? { type: "hardBreak" } : { type: "text", text: part, ...(marks[0] && { marks }) }));
}
