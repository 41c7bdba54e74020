// Reads and changes our keys in the user's settings.json. Every other byte stays.
import { isUtf8 } from "node:buffer";
import { accessSync, chmodSync, constants, mkdirSync, readFileSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { getAgentDir } from "@earendil-works/pi-coding-agent";
import { type Node, parseTree } from "jsonc-parser";
import lockfile from "proper-lockfile";
import { shortPath } from "../../lib/base/paths.ts";
import { codeOf, writeWholeFile } from "../../lib/base/replace-file.ts";
import { messageOf } from "../../lib/base/text.ts";
import { parseSettings } from "../../lib/session/settings/parse.ts";
import { readSettings } from "../../lib/session/settings/read.ts";
import type { Settings } from "../../lib/session/settings/schema.ts";

/** By their names below `drydock`, such as `permissions.mode`. */
export type Values = Record<string, string>;

const BOM = "\uFEFF";
/** About three seconds. pi holds the lock for one read and one write. */
const LOCK = { realpath: false, retries: { retries: 30, minTimeout: 100, maxTimeout: 100 } };

export function userSettingsPath(): string {
  return join(getAgentDir(), "settings.json");
}

export function settingAt(settings: Settings, name: string): string {
  return String(name.split(".").reduce<unknown>((group, key) => (group as Record<string, unknown>)[key], settings));
}

/** The user's own values, without a project's. Throws if the file could not be changed. */
export function readUserSettings(): Settings {
  return settingsIn(readText());
}

export async function writeUserSettings(values: Values): Promise<void> {
  const path = userSettingsPath();
  mkdirSync(dirname(path), { recursive: true });
  const release = await lockfile.lock(path, LOCK).catch((error) => {
    throw refusal(`could not be locked (${messageOf(error)})`, "Try again in a moment.");
  });
  try {
    const before = readText();
    const after = withValues(before, values);
    if (after === before) return;
    const mode = statSync(path, { throwIfNoEntry: false })?.mode;
    writeWholeFile(path, after);
    if (mode !== undefined) chmodSync(path, mode);
  } finally {
    await release();
  }
}

export function withValues(text: string, values: Values): string {
  const bom = text.startsWith(BOM) ? BOM : "";
  let body = text.slice(bom.length).trim() ? text.slice(bom.length) : "{}\n";
  for (const [name, value] of Object.entries(values)) body = withValue(body, `drydock.${name}`, value);
  const settings = settingsIn(body);
  const lost = Object.keys(values).find((name) => settingAt(settings, name) !== values[name]);
  if (lost) throw refusal(`has an entry that would override drydock.${lost}`, "Remove it, then try again.");
  return bom + body;
}

function refusal(what: string, next: string): Error {
  return new Error(`${shortPath(userSettingsPath())} ${what}, so nothing was saved. ${next}`);
}

function settingsIn(text: string): Settings {
  return readSettings([{ path: userSettingsPath(), isUsers: true, bytes: Buffer.from(text) }]).settings;
}

function readText(): string {
  let bytes: Buffer;
  try {
    bytes = readFileSync(userSettingsPath());
    accessSync(userSettingsPath(), constants.W_OK);
  } catch (error) {
    if (codeOf(error) === "ENOENT") return "";
    throw refusal(`cannot be changed (${codeOf(error)})`, "Make it a file that you may write, then try again.");
  }
  if (!isUtf8(bytes) || bytes.includes(0)) throw refusal("is not UTF-8", "Save it as UTF-8, then try again.");
  const text = bytes.toString();
  const { error } = parseSettings(text.replace(/^\uFEFF/, ""));
  if (error) throw refusal(`has a mistake on line ${error.line} (${error.what})`, "Mend it, then try again.");
  return text;
}

interface Place {
  /** Its keys from the top of the file, joined by dots: one key may hold several. */
  name: string;
  node: Node;
}

function placesIn(node: Node, name = ""): Place[] {
  const properties = node.type === "object" ? (node.children ?? []) : [];
  const inner = properties.flatMap(({ children: [key, value] = [] }) =>
    key && value ? placesIn(value, name ? `${name}.${key.value}` : key.value || ".") : [],
  );
  return [{ name, node }, ...inner];
}

function withValue(text: string, name: string, value: string): string {
  const root = parseTree(text, [], { allowTrailingComma: true });
  const places = root ? placesIn(root) : [];
  const present = places.filter((place) => place.name === name);
  if (present.length > 0) {
    return present.reduceRight(
      (now, { node }) => splice(now, node.offset, node.offset + node.length, JSON.stringify(value)),
      text,
    );
  }
  // Of a repeated key pi keeps the last.
  const above = places.filter((place) => !place.name || name.startsWith(`${place.name}.`));
  const parent = above.toSorted((a, b) => a.name.length - b.name.length).at(-1);
  if (parent?.node.type !== "object") {
    throw refusal(`has no object at ${parent?.name || "its top"}`, "Make that one, as in {}, then try again.");
  }
  const [key = "", ...below] = name.slice(parent.name ? parent.name.length + 1 : 0).split(".");
  const nested = below.reduceRight<unknown>((inner, outer) => ({ [outer]: inner }), value);
  return withProperty(text, parent.node, key, nested);
}

/** jsonc-parser's `modify` would also reformat the neighbouring property. */
function withProperty(text: string, object: Node, key: string, value: unknown): string {
  const newline = text.includes("\r\n") ? "\r\n" : "\n";
  const step = text.match(/^[ \t]+(?=")/m)?.[0] ?? "  ";
  const indentAt = (offset: number): string =>
    text.slice(text.lastIndexOf("\n", offset) + 1).match(/^[ \t]*/)?.[0] ?? "";
  const onLines = (indent: string): string =>
    `\n"${key}": ${JSON.stringify(value, null, step)}`.replaceAll("\n", newline + indent);
  const last = object.children?.at(-1);
  if (!last) {
    const [start, outer] = [object.offset + 1, indentAt(object.offset)];
    const hasBreak = text.slice(start, object.offset + object.length).includes("\n");
    return splice(text, start, start, onLines(outer + step) + (hasBreak ? "" : newline + outer));
  }
  const end = last.offset + last.length;
  const isOneLine = !text.slice(object.offset, last.offset).includes("\n");
  return splice(
    text,
    end,
    end,
    `,${isOneLine ? ` "${key}": ${JSON.stringify(value)}` : onLines(indentAt(last.offset))}`,
  );
}

function splice(text: string, from: number, to: number, content: string): string {
  return text.slice(0, from) + content + text.slice(to);
}
