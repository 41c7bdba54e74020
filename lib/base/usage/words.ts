// Which words a command's forms allow at each place.
import type { Syntax } from "../arguments.ts";
import { foldName } from "../schema.ts";
import type { Usage } from "./usage.ts";

export interface Word {
  word: string;
  meaning: string;
  /** Something may follow it. */
  takesMore: boolean;
}

/** What may stand after some of a command's own words. */
export interface Place {
  words: Word[];
  /** The names of the user's texts that may stand here, such as `GLOB...`. */
  texts: string[];
}

const isLiteral = (choice: string): boolean => /^[a-z][a-z-]*$/.test(choice);
const choicesIn = (slot = ""): string[] => slot.match(/[^[\]|]+/g) ?? [];
export const isSameWord = (a: string, b: string): boolean =>
  a.startsWith("-") === b.startsWith("-") && foldName(a) === foldName(b);

export function placeAfter(usage: Usage, path: string[]): Place {
  const place: Place = { words: [], texts: [] };
  for (const [form, meaning] of Object.entries(usage.forms)) {
    const slots = form.split(" ").slice(1);
    if (!path.every((word, at) => choicesIn(slots[at]).includes(word))) continue;
    for (const choice of choicesIn(slots[path.length])) {
      if (!isLiteral(choice)) place.texts.push(choice);
      else if (!place.words.some(({ word }) => word === choice))
        place.words.push({ word: choice, meaning, takesMore: slots.length > path.length + 1 });
    }
  }
  return place;
}

/** Splits what was typed into the command's own words at its start, and the rest. */
export function readPath(usage: Usage, typed: string, path: string[] = []): { path: string[]; rest: string } {
  const [, first = "", rest = ""] = typed.match(/^\s*(\S*)(.*)$/s) ?? [];
  const known = placeAfter(usage, path).words.find(({ word }) => isSameWord(word, first));
  return known ? readPath(usage, rest, [...path, known.word]) : { path, rest: typed.trimStart() };
}

/** The options that may follow `path`, each with the values that it lists. */
export function optionsAfter(usage: Usage, path: string[]): (Word & { values: string[] })[] {
  const apply = usage.optionsOf ? path[0] === usage.optionsOf : path.length === 0 || usage.trailing;
  return Object.entries((apply && usage.options) || {}).map(([form, meaning]) => {
    const [word = "", value] = form.split(" ");
    return { word, meaning, takesMore: value !== undefined, values: choicesIn(value).filter(isLiteral) };
  });
}

export function syntaxAfter(usage: Usage, path: string[]): Syntax {
  const names = (withValue: boolean): string[] =>
    optionsAfter(usage, path).flatMap(({ word, takesMore }) => (takesMore === withValue ? word.slice(2) : []));
  return { values: names(true), switches: names(false), trailing: usage.trailing };
}
