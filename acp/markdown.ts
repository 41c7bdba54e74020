import { fenced, stripControls } from "../lib/base/text.ts";

/** Plain text, such that Markdown keeps its lines and columns and hides none of it. */
export function asMarkdown(given: string): string {
  const text = stripControls(given).trimEnd();
  if (/^[ \t]|\S {2,}\S|```/m.test(text)) return fenced(text);
  const escaped = text.replace(/`[^`\n]*`|[<*\\]|_(?=_)|(?<=_)_|\](?=\()/g, (it) => (it.length > 1 ? it : `\\${it}`));
  return escaped.replace(/(?<=.)\n(?=.)/g, "  \n");
}
