// Finds a request for help, or a mistyped word, before a command runs. Whatever else is wrong is the command's to say.
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { parseArguments } from "../arguments.ts";
import { oneLine } from "../text.ts";
import { nameOf, type Usage, usageError, usageText } from "./usage.ts";
import { isSameWord, optionsAfter, type Place, placeAfter, readPath, syntaxAfter, type Word } from "./words.ts";

/** No word of ours is near a longer one. */
const LONGEST_WORD = 30;
const HELP: Word = { word: "help", meaning: "", takesMore: false };
const HELP_FLAG = /^(--?help|-h|-\?)$/i;
/** Texts that may be any words. The others, such as a number or a card's key, are never a plain word. */
const PLAIN_WORDS = /^(?!(N|PORT|KEY|PR|URL|LIMIT|A-B|PROVIDER\/MODEL)$)/;
/** How the texts that are numbers look. */
const NUMBERS: Record<string, RegExp> = { N: /^#?\d+$/, PR: /^#?\d+$/, LIMIT: /^\$?\d[\d.,_]*[km]?$/i };
/** Real words that are one of ours with a letter left out. */
const ORDINARY_WORDS = ["stats", "sop"];

interface Typed {
  usage: Usage;
  /** The command's own words at the start. */
  path: string[];
  place: Place;
  /** Any words may stand at this place. A command's text may also begin with one of its own words. */
  isText: boolean;
  /** What follows them, without the options that the command knows. */
  words: string[];
}

/** Gives the usage if that is asked for, and throws for a mistake. With neither, the command may run. */
export function checkTyped(usage: Usage, args: string, cwd: string): string | undefined {
  const { path, rest } = readPath(usage, args);
  const syntax = syntaxAfter(usage, path);
  const text = syntax.values.length + (syntax.switches?.length ?? 0) > 0 ? parseArguments(rest, syntax).text : rest;
  const place = placeAfter(usage, path);
  const isText = takesText(place) || takesText(placeAfter(usage, []));
  const typed: Typed = { usage, path, place, isText, words: text.match(/\S+/g) ?? [] };
  const [first] = typed.words;
  if (first === undefined || first === "--") return isBare(usage) && first ? refuseArguments(usage, args) : undefined;
  if (asksForHelp(typed)) return usageText(usage, path[0] ?? readPath(usage, typed.words[1] ?? "").path[0]);
  const isPath = place.texts.includes("GLOB...") && existsSync(resolve(cwd, first));
  const [wrong, meant] = mistypedOption(typed) ?? (isPath ? undefined : mistypedWord(typed)) ?? [];
  if (!wrong) return isBare(usage) ? refuseArguments(usage, args) : undefined;
  const command = [`/${nameOf(usage)}`, ...path].join(" ");
  const hint = meant ? ` Did you mean ${meant.startsWith("/") ? meant : `${command} ${meant}`}?` : "";
  const asPath = place.texts.includes("GLOB...") ? ` For a new path, write ./${oneLine(wrong, 40)}.` : "";
  throw usageError(
    usage,
    `${command} does not know "${oneLine(wrong, 40)}".${hint} Nothing was done.${asPath}`,
    path[0] ?? readPath(usage, meant?.replace(`/${nameOf(usage)} `, "") ?? "").path[0],
  );
}

function isBare({ forms }: Usage): boolean {
  return Object.keys(forms).every((form) => !form.includes(" "));
}

function refuseArguments(usage: Usage, args: string): never {
  throw usageError(usage, `/${nameOf(usage)} takes no arguments, but got "${oneLine(args, 40)}".`);
}

function takesText({ texts }: Place): boolean {
  return texts.some((text) => PLAIN_WORDS.test(text));
}

/** Text may begin with `help` or end in `--help`, and a shell command may have either. */
function asksForHelp({ usage, path, place, isText, words }: Typed): boolean {
  const [first = "", second = ""] = words;
  if (HELP_FLAG.test(first)) return true;
  if (/^(help\??|\?)$/i.test(first)) {
    const namesSubcommand = path.length === 0 && words.length === 2 && readPath(usage, second).path.length > 0;
    return words.length === 1 || namesSubcommand || !isText;
  }
  if (place.texts.includes("COMMAND")) return false;
  const last = words.at(-1) ?? "";
  if (!isText) return HELP_FLAG.test(last) || /^help$/i.test(last);
  return HELP_FLAG.test(last) && (words.length === 2 || words.slice(0, -1).every((word) => /\d/.test(word)));
}

function insteadOf(usage: Usage): Map<string, string> {
  return new Map(Object.entries(usage.insteadOf ?? {}));
}

type Mistake = [wrong: string, meant?: string];

/** Only where an option can stand: first, or last if options may trail. */
function mistypedOption({ usage, path, place, words }: Typed): Mistake | undefined {
  const options = optionsAfter(usage, path).map(({ word }) => word);
  const withValue = syntaxAfter(usage, path).values.map((name) => `--${name}`);
  const own = place.words.map(({ word }) => word);
  const canTrail =
    usage.trailing && options.length > 0 && !words.includes("--") && !/["'`”’]$/.test(words.at(-1) ?? "");
  const quotedValue = usage.trailing ? words.join(" ").match(/\s(--[a-z]+)[\s=]"[^"]*"$/i)?.[1] : undefined;
  for (const word of [words[0], ...(canTrail ? words.slice(-2) : []), quotedValue]) {
    const flag = word?.match(/^--?[a-z][a-z-]*(?==|$)/i)?.[0].toLowerCase();
    if (!flag || options.includes(flag) || usage.also?.includes(flag)) continue;
    const isFirst = word === words[0];
    // A word after it would be its value, which a switch does not have.
    const possible = isFirst || word === words.at(-1) ? options : withValue;
    const meant = nearest(
      flag,
      [...possible, ...(isFirst ? ["--help", ...own] : [])],
      isFirst && !usage.anyText ? 2 : 1,
    );
    const other = isFirst && path.length === 0 ? insteadOf(usage).get(flag.replace(/^-+/, "")) : undefined;
    if (meant ?? other) return [flag, meant ?? other];
    // A command with options reports the others itself.
    const isUnknown = isFirst && options.length === 0 && !usage.anyText && !isBare(usage) && path.length === 0;
    if (isUnknown && !isSentenceAboutOption(place, words)) return [flag];
  }
  return undefined;
}

/** As in `--force is not wanted here`. Options have at most a value each, and a long value is quoted. */
function isSentenceAboutOption(place: Place, [, ...more]: string[]): boolean {
  const takesProse = takesText(place) && !place.texts.includes("GLOB...");
  return takesProse && more.length >= 3 && more.slice(0, 3).every((word) => /^\p{L}/u.test(word));
}

/** Where text may stand, a word is a mistake only if it is very near, and the rest does not read as a sentence. */
function mistypedWord({ usage, path, place, isText, words }: Typed): Mistake | undefined {
  const [first = "", ...more] = words;
  const word = first.toLowerCase();
  const known = [...place.words.map((it) => it.word), ...(usage.also ?? [])];
  if (!/^[a-z][a-z-]*$/.test(word) || known.some((it) => isSameWord(it, word) || isSameWord(it, words.join(""))))
    return undefined;
  const others = path.length === 0 ? insteadOf(usage) : new Map<string, string>();
  const isSlip = (own: string): boolean => isSlipOf(own, word) && !ORDINARY_WORDS.includes(word);
  const isValueOf = (own: string): boolean =>
    placeAfter(usage, [...path, own]).texts.some((text) => NUMBERS[text]?.test(more.join(" ")));
  const fits = ({ word: own, takesMore }: Word): boolean =>
    !isText ||
    more.length === 0 ||
    (more.length === 1 && own !== HELP.word && isSlip(own)) ||
    (takesMore && (isSlipOf(own, word) || isValueOf(own)));
  const candidates = [...place.words, ...(isText && !isSlipOf(HELP.word, word) ? [] : [HELP])]
    .filter(fits)
    .map((it) => it.word);
  if (!isText || more.length === 0) candidates.push(...others.keys());
  const near = nearest(word, candidates, isText ? 1 : 2);
  const meant = near ?? (isText ? undefined : candidates.find((it) => word.length > 1 && it.startsWith(word)));
  return meant ? [first, others.get(meant) ?? meant] : undefined;
}

/** Two letters swapped, or an inner one left out. Unlike a changed letter, that seldom makes another real word. */
function isSlipOf(own: string, word: string): boolean {
  if (word.length > LONGEST_WORD || typos(own, word) !== 1) return false;
  const isSwap = [...own].sort().join() === [...word].sort().join();
  return isSwap || (word.length < own.length && word[0] === own[0] && word.at(-1) === own.at(-1));
}

function nearest(typed: string, candidates: string[], most: number): string | undefined {
  const plain = (word: string): string => word.replace(/^-+/, "");
  if (typed.length > LONGEST_WORD) return undefined;
  const distance = (candidate: string): number => typos(plain(candidate), plain(typed));
  // A short word is within two typos of too many others.
  const allowed = (candidate: string): number =>
    Math.min(plain(typed).length, plain(candidate).length) > 4 ? most : 1;
  return candidates.filter((it) => distance(it) <= allowed(it)).sort((a, b) => distance(a) - distance(b))[0];
}

/** The edit distance, in which two swapped neighbours count as one typo. */
function typos(a: string, b: string): number {
  const rows: number[][] = [];
  const at = (i: number, j: number): number => (i === 0 || j === 0 ? i + j : (rows[i]?.[j] ?? 0));
  for (let i = 1; i <= a.length; i++) {
    const row: number[] = [];
    rows[i] = row;
    for (let j = 1; j <= b.length; j++) {
      const isSwap = i > 1 && j > 1 && a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1];
      const changed = at(i - 1, j - 1) + (a[i - 1] === b[j - 1] ? 0 : 1);
      row[j] = Math.min(at(i - 1, j) + 1, at(i, j - 1) + 1, changed, isSwap ? at(i - 2, j - 2) + 1 : changed);
    }
  }
  return at(a.length, b.length);
}
