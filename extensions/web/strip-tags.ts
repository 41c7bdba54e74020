import { decodeHTMLStrict } from "entities/decode";

const HIDDEN_END: Record<string, RegExp> = { "!--": /-->/g, script: /<\/script[^<>]*>/gi, style: /<\/style[^<>]*>/gi };
const BLOCK = /^(p|div|br|li|tr|h\d|pre|section|article|title|dt|dd)$/;

/** HTML's text in one pass and without a tree, so that its time is linear whatever the page is like. */
export function stripTags(html: string): string {
  const parts: string[] = [];
  const tags = /<!--|<(\/?)([a-z!][a-z\d]{0,20})[^<>]*>/gi;
  let at = 0;
  for (let tag = tags.exec(html); tag; tag = tags.exec(html)) {
    const name = tag[2]?.toLowerCase() ?? "!--";
    parts.push(html.slice(at, tag.index), BLOCK.test(name) ? "\n" : /^t[dh]$/.test(name) ? " " : "");
    const end = !tag[1] && Object.hasOwn(HIDDEN_END, name) && HIDDEN_END[name];
    if (end) {
      end.lastIndex = tags.lastIndex;
      tags.lastIndex = end.test(html) ? end.lastIndex : html.length;
    }
    at = tags.lastIndex;
  }
  const text = parts.join("") + html.slice(at);
  return unescapeHtml(text.replace(/\s+/g, (space) => (space.includes("\n") ? "\n" : " "))).trim();
}

/** An entity needs its semicolon, so that `?a=1&copy=2` in an address stays as it is. */
export function unescapeHtml(text: string): string {
  return decodeHTMLStrict(text).replaceAll("\u00a0", " ");
}
