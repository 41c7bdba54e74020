// What one settings file says: the values that it gives, and what is wrong in it.
import { Value } from "typebox/value";
import { describeSchema } from "../../base/describe-schema.ts";
import { coerceToSchema, isRecord } from "../../base/schema.ts";
import { messageOf, oneLine } from "../../base/text.ts";
import { decodeUtf8 } from "../../base/utf8.ts";
import { OUR_NAME, type SettingsFile, searchableText } from "./files.ts";
import { findSetting, guardNamedLike, mayGuard, type Setting } from "./keys.ts";
import { type Entry, listsIn, parseSettings } from "./parse.ts";

export interface SettingValue extends Setting {
  value: unknown;
  line: number;
  /** Taken from a damaged file or a misspelt key. It counts only if it adds a restriction. */
  recovered?: boolean;
}

export interface SettingProblem {
  text: string;
  line?: number;
  /** Whether a guard that the user wanted may be missing because of it. */
  guardFault: boolean;
}

export interface CheckedFile {
  given: SettingValue[];
  complaints: SettingProblem[];
}

/** pi and other packages keep tables by package source or by path, whose keys may hold our name too. */
const SOURCE_OR_PATH = /[/\\:]/;
const isOurs = ({ keys: [top = "", ...inner] }: Entry): boolean =>
  OUR_NAME.test(top) || (OUR_NAME.test(inner.join(".")) && !SOURCE_OR_PATH.test(inner.join(".")));
const shown = (value: unknown): string => oneLine(JSON.stringify(value), 60);

export function checkFile({ bytes }: SettingsFile): CheckedFile {
  if (!Buffer.isBuffer(bytes))
    return checkDamagedFile("", `It cannot be read (${messageOf(bytes)}). Make it readable.`);
  let text: string;
  try {
    text = decodeUtf8(bytes, "It");
  } catch (error) {
    return checkDamagedFile(searchableText(bytes), messageOf(error));
  }
  const { entries, repeated, error, notJsonAt } = parseSettings(text);
  if (error) return checkDamagedFile(text, `This is not valid JSON (${error.what}). Mend it.`, error.line);
  const checked = entries.filter(isOurs).map(checkEntry);
  const complaints = checked.flatMap((it) => it.complaints);
  for (const { keys, line } of repeated.filter(isOurs)) {
    const text = `${oneLine(keys.join("."), 80)} is there twice. Merge the two: pi drops the first when it saves the file.`;
    complaints.push({ text, line, guardFault: false });
  }
  if (notJsonAt) {
    const text = "Take out the comment or trailing comma. The drydock settings hold, but pi ignores all others here.";
    complaints.push({ text, line: notJsonAt, guardFault: false });
  }
  return { given: checked.flatMap((it) => it.given), complaints };
}

/**
 * A guard fault makes only changing calls ask. Reads still run, so we keep every restriction that can be recovered from
 * the file.
 */
function checkDamagedFile(text: string, why: string, line?: number): CheckedFile {
  const entries = [...parseSettings(text).entries.filter(isOurs), ...listsIn(text)];
  return { given: entries.flatMap(recover), complaints: [{ text: why, line, guardFault: true }] };
}

function checkEntry(entry: Entry): CheckedFile {
  const { keys: typed, value: raw, line } = entry;
  const { keys, node, rest } = findSetting(typed);
  const path = keys.join(".");
  const wrong = (text: string): CheckedFile => {
    const given = recover(entry);
    const guardFault = raw !== null && (given.length > 0 || mayGuard(typed, raw));
    return { given, complaints: [{ text, line, guardFault }] };
  };
  if (keys.length === 0) return wrong(`${oneLine(typed.join("."), 80)} is not a setting. Ours go under "drydock".`);
  if (rest.length > 0) {
    const known = Object.keys(node.properties ?? {}).join(", ");
    const help = node.properties ? `has: ${known}` : `must be ${describeSchema(node)}`;
    return wrong(`${path}.${oneLine(rest.join("."), 60)} is not a setting. ${path} ${help}.`);
  }
  if (raw === null || (node.properties && isRecord(raw))) return { given: [], complaints: [] };
  const value = coerceToSchema(node, typeof raw === "string" ? raw.trim() : raw);
  const item = Array.isArray(value) ? value.find((it) => node.items && !Value.Check(node.items, it)) : undefined;
  if (Value.Check(node, value)) return { given: [{ keys, node, value, line }], complaints: [] };
  const what = item === undefined ? `is ${shown(raw)}` : `has ${shown(item)}`;
  return wrong(`${path} ${what}, but must be ${describeSchema(node)}.`);
}

/** The usable part of an entry whose last key resembles a guard's: a valid choice, or the texts of a list. */
function recover({ keys, value: raw, line }: Entry): SettingValue[] {
  const guard = guardNamedLike(keys.at(-1) ?? "");
  if (!guard) return [];
  const { node } = guard;
  const value = node.items ? [raw].flat(2).filter((it) => typeof it === "string") : coerceToSchema(node, raw);
  return node.items || Value.Check(node, value) ? [{ ...guard, value, line, recovered: true }] : [];
}
