// The completions of a command's words and options.
import { parseArguments } from "../arguments.ts";
import type { Usage } from "./usage.ts";
import { optionsAfter, placeAfter, readPath, syntaxAfter } from "./words.ts";

export interface Completion {
  /** All that follows the command's name. */
  value: string;
  label: string;
  description?: string;
}

type Offer = { word: string; meaning?: string };

/** `more` has words that only the feature knows, such as the names of branches. A whole word is not completed further. */
export function complete(usage: Usage, typed: string, more: string[] = []): Completion[] | null {
  const before = typed.replace(/[^\s,]*$/, "");
  const last = typed.slice(before.length).toLowerCase();
  const own = offersAfter(usage, before);
  const help =
    before.trim() === "" && (last || own.length > 0) ? [{ word: "help", meaning: "Show how to use it" }] : [];
  const offers: Offer[] = [...own, ...help, ...more.map((word) => ({ word }))];
  const fitting = offers.filter(({ word }) => word.toLowerCase().startsWith(last));
  if (fitting.length === 0 || fitting.some(({ word }) => word.toLowerCase() === last)) return null;
  const items = fitting.map(({ word, meaning }) => ({ value: before + word, label: word, description: meaning }));
  return [...(typed.trim() === "" ? alone(usage, typed) : []), ...items];
}

/** The first row is marked, so it must be what Enter runs. */
function alone({ forms }: Usage, typed: string): Completion[] {
  const [, description] = Object.entries(forms).find(([form]) => /^\S+( \[\S+\])*$/.test(form)) ?? [];
  return description ? [{ value: typed, label: "(alone)", description }] : [];
}

function offersAfter(usage: Usage, before: string): Offer[] {
  if (before.endsWith(",")) return [];
  const { path, rest } = readPath(usage, before);
  const options = optionsAfter(usage, path);
  const previous = rest.trim().split(/\s+/).at(-1)?.toLowerCase();
  const open = options.find(({ word, takesMore }) => takesMore && word === previous);
  if (open) return open.values.map((word) => ({ word, meaning: open.meaning }));
  if (rest === "") return [...placeAfter(usage, path).words, ...options];
  if (/(^|\s)--\s/.test(rest)) return [];
  return usage.trailing || parseArguments(rest, syntaxAfter(usage, path)).text === "" ? options : [];
}
