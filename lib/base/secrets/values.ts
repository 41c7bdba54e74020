// Secrets that are known by their value: which values of a file or an environment count, and where they are in a text.
import { unescape as percentDecoded } from "node:querystring";
import { type Certainty, type Found, MASK } from "./found.ts";
import { isPlaceholder, isRandom, isTestValue, isUnmistakable, isWords, kindOfName } from "./looks.ts";
import { secretsByPlace } from "./places.ts";
import { privateKeys } from "./tokens.ts";
import { withoutUnseen } from "./unseen.ts";

export interface KnownValue {
  value: string;
  /** The name that it stands under. */
  name: string;
}

/** A shorter value, masked everywhere, would garble ordinary text. */
const MIN_CHARS = 8;
/** Words of this length are a passphrase, and no longer a setting such as `development`. */
const MIN_WORDS_CHARS = 16;
const MIN_DIGITS = 12;
/** A bare value runs to the end of its line. After a line's first name less is read, or a long line would take minutes. */
const [MAX_BARE_CHARS, MAX_LATER_BARE_CHARS] = [20_000, 200];
/** A name and its value in an env, JSON, YAML, TOML, ini, rc or netrc file. */
const PAIR =
  /(?<![\w-])([\w-]{1,100})(?:["']?[ \t]{0,40}[:=]|(?<=password) )[ \t]{0,40}(?=(?:"((?:[^"\\\n]|\\.){0,20000})"|'([^'\n]{0,20000})'|))/g;
/** A file that is one value, as Rails' `master.key` is, and the last field of a line of `.pgpass`. */
const UNNAMED =
  /(?:^\s{0,10}(?=[^\s=]{8,2000}=*\s*$)(?![^:]*:)|(?<![^\n])[^\s:]{1,200}:[\d*]{1,5}(?::[^\s:]{1,200}){2}:)(\S+)/g;
const STORED = /(?:"name":\s*"([^"]{0,200})",\s*)?"(?:value|access|refresh|key)":\s*"((?:[^"\\]|\\.){8,20000})"/g;
const URL_LOGIN = /:\/\/[^\s/:@"']{0,200}:([^\s/"']{1,300})@/g;

function isDistinctive(value: string): boolean {
  if (value.length < MIN_CHARS || /^[\d.:]*$/.test(value)) return /^\d+$/.test(value) && value.length >= MIN_DIGITS;
  return !isPlaceholder(value) && (!isWords(value) || value.length >= MIN_WORDS_CHARS);
}

/** What is secret in one variable or field: its value if the name says so, and any login or private key in it. */
export function secretsUnder(name: string, given: string): KnownValue[] {
  const value = given.trim();
  const kind = kindOfName(name);
  const isSecret = kind === "shared" ? isRandom(value) || (/token$|_KEY$/i.test(name) && !isWords(value)) : kind;
  const parts = [
    ...(isSecret && !value.includes("\n") ? [value] : []),
    ...[...value.matchAll(URL_LOGIN)].flatMap(([, password = ""]) => [password, percentDecoded(password)]),
    ...privateKeys(value).map(({ start, end }) => value.slice(start, end)),
  ];
  return parts.filter(isDistinctive).map((part) => ({ name, value: part }));
}

/** The secrets of a file that is there to hold them. */
export function secretsInFile(name: string, read: string): KnownValue[] {
  const text = withoutUnseen(read);
  let lineEnd = -1;
  const pairs = [...text.matchAll(PAIR)].flatMap(({ index, 0: lead, 1: key = "", 2: double, 3: single }) => {
    const limit = index > lineEnd ? MAX_BARE_CHARS : MAX_LATER_BARE_CHARS;
    if (index > lineEnd) lineEnd = text.includes("\n", index) ? text.indexOf("\n", index) : text.length;
    const bare = text.slice(index + lead.length, Math.min(lineEnd, index + lead.length + limit));
    const value = double?.replace(/\\(["\\/])/g, "$1") ?? single ?? bare.replace(/\s#.*/s, "");
    return secretsUnder(key, value);
  });
  const placed = secretsByPlace(text).map(({ start, end }) => text.slice(start, end));
  const unnamed = [...text.matchAll(UNNAMED)].map(([, value = ""]) => value);
  const named = new Set(pairs.map(({ value }) => value));
  const others = [...placed, ...unnamed].filter(
    (value) => isDistinctive(value) && isUnmistakable(value) && !named.has(value),
  );
  return [...pairs, ...others.map((value) => ({ name, value })), ...secretsUnder(name, `${text}\n.`)];
}

/** A file of logins, or a browser's cookies and storage. A browser keeps tokens under any name, so all that looks generated counts too. */
export function secretsInStore(name: string, text: string): KnownValue[] {
  const stored = [...text.matchAll(STORED)].flatMap(([, key = "", escaped = ""]) => {
    const value = escaped.replace(/\\(["\\/])/g, "$1");
    const named = value.startsWith("{") ? secretsInFile(name, value) : secretsUnder(key, value);
    return [...named.map((it) => it.value), ...(escaped.match(/[\w+/.%~=-]{16,}/g) ?? []).filter(isRandom)];
  });
  return [...secretsInFile(name, text), ...[...new Set(stored)].map((value) => ({ name, value }))];
}

/** A value as it is, and as a URL, a form, JSON or base64 spells it. A short one in base64 would match ordinary words. */
export function spellingsOf(value: string): string[] {
  return [
    value,
    encodeURIComponent(value.toWellFormed()),
    new URLSearchParams({ s: value }).toString().slice(2),
    JSON.stringify(value).slice(1, -1),
    ...(value.length < MIN_CHARS ? [] : [Buffer.from(value).toString("base64").replace(/=+$/, "")]),
  ];
}

/** Finds these values in each of their spellings. */
export function valueFinder(values: readonly KnownValue[]): (text: string) => Found[] {
  const spellings = new Map<string, Omit<Found, "start" | "end">>();
  for (const { name, value } of values) {
    const certainty: Certainty = !isRandom(value) && (isTestValue(value) || isWords(value)) ? "likely" : "certain";
    for (const form of spellingsOf(value)) spellings.set(form, { certainty, what: `the value of ${name}` });
  }
  return (text) => {
    const found: Found[] = [];
    for (const [form, about] of spellings) {
      for (let start = text.indexOf(form); start >= 0; start = text.indexOf(form, start + form.length))
        found.push({ ...about, start, end: start + form.length });
    }
    // A password such as `secret` is also in the mask itself.
    return found.filter(
      ({ start, end }) => !text.slice(Math.max(0, end - MASK.length), start + MASK.length).includes(MASK),
    );
  };
}
