// Text from outside, made safe for a screen or a model. It is apart from text.ts because it loads with every pi.
import { stripVTControlCharacters } from "node:util";

/** Outside text made safe for a terminal: no escape sequence, control character or direction override. */
export function stripControls(text: string): string {
  return stripVTControlCharacters(text).replace(/[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069\ufff9-\ufffb]/gu, "");
}

/** `stripControls`, on one line, and at most `max` characters. */
export function oneLine(text: string, max = 200): string {
  const line = stripControls(text).replace(/\s+/g, " ").trim();
  return line.length > max ? `${line.slice(0, max - 1).toWellFormed()}…` : line;
}

/** Wraps outside text in a tag for the model. The text cannot close the tag early. */
export function asData(tag: string, text: string): string {
  return `<${tag}>\n${text.replace(new RegExp(`</(?=\\s*${tag}\\s*>)`, "gi"), "<\\/")}\n</${tag}>`;
}
