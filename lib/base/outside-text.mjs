// Text from outside, made safe for a screen or a model.
// It loads with every pi, and as plain JavaScript it needs no compiling at a cold start.
import { stripVTControlCharacters } from "node:util";

/**
 * Outside text made safe for a terminal: no escape sequence, control character or direction override.
 * @param {string} text
 * @returns {string}
 */
export function stripControls(text) {
  return stripVTControlCharacters(text).replace(/[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069\ufff9-\ufffb]/gu, "");
}

/**
 * `stripControls`, on one line, and at most `max` characters.
 * @param {string} text
 * @param {number} max
 * @returns {string}
 */
export function oneLine(text, max = 200) {
  const line = stripControls(text).replace(/\s+/g, " ").trim();
  return line.length > max ? `${line.slice(0, max - 1).toWellFormed()}…` : line;
}

/**
 * Wraps outside text in a tag for the model. The text cannot close the tag early.
 * @param {string} tag
 * @param {string} text
 * @returns {string}
 */
export function asData(tag, text) {
  return `<${tag}>\n${text.replace(new RegExp(`</(?=\\s*${tag}\\s*>)`, "gi"), "<\\/")}\n</${tag}>`;
}
