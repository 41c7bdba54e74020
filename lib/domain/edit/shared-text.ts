// Which characters of newText the model only repeated from oldText.
import { diffArrays } from "diff";

/** The diff's time is quadratic in this. Past it, only a common start and end count as shared. */
const MAX_DIFFERENCES = 1000;
const LINES = /[^\n]*\n|[^\n]+/g;
/** An apostrophe or hyphen inside a word belongs to it, so that it is never paired with a closing quote or a minus. */
const WORDS = /[\p{L}\p{M}\p{N}_]+(?:['-][\p{L}\p{M}\p{N}_]+)*|\r\n|[^\S\r\n]+|./gsu;
const CHARACTERS = /./gsu;

export const NOT_SHARED = -1;

/** A stretch of one of the texts, and its offset there. */
interface Part {
  text: string;
  at: number;
}

/** For each offset of `newText`, the offset of `oldText` that it repeats, or `NOT_SHARED`. */
export function sharedOffsets(oldText: string, newText: string): Int32Array {
  const offsets = new Int32Array(newText.length).fill(NOT_SHARED);
  const share = (from: number, to: number, length: number): void => {
    for (let n = 0; n < length; n++) offsets[to + n] = from + n;
  };
  const oldLines = new Map(trimmedLines({ text: oldText, at: 0 }).map(({ text, at }) => [text, at]));
  for (const [removed, added] of differences({ text: oldText, at: 0 }, { text: newText, at: 0 }, LINES, share)) {
    for (const [oldWords, newWords] of differences(removed, added, WORDS, share)) {
      differences(oldWords, newWords, CHARACTERS, share, 0);
    }
    // A line that was moved or copied is a repeat too, though a diff calls it new.
    for (const { text, at } of trimmedLines(added)) {
      const from = oldLines.get(text);
      const first = offsets[at] ?? NOT_SHARED;
      const paired = first !== NOT_SHARED && offsets.subarray(at, at + text.length).every((it, n) => it === first + n);
      if (from !== undefined && !paired) share(from, at, text.length);
    }
  }
  return offsets;
}

function trimmedLines({ text, at }: Part): Part[] {
  return [...text.matchAll(/\S(?:[^\n]*\S)?/g)].map((found) => ({ text: found[0], at: at + found.index }));
}

/** Compares two parts unit by unit. Calls `share` for each run that both have, and gives the pairs between those. */
function differences(
  before: Part,
  after: Part,
  unit: RegExp,
  share: (from: number, to: number, length: number) => void,
  maxEditLength = MAX_DIFFERENCES,
): [Part, Part][] {
  const [old, fresh] = [before.text.match(unit) ?? [], after.text.match(unit) ?? []];
  const runs = diffArrays<string>(old, fresh, { maxEditLength }) ?? commonEnds(old, fresh);
  const pairs: [Part, Part][] = [];
  let [from, to] = [before.at, after.at];
  let open: [Part, Part] | undefined;
  for (const { value, added, removed } of runs) {
    const text = value.join("");
    if (added || removed) {
      if (!open) {
        open = [
          { text: "", at: from },
          { text: "", at: to },
        ];
        pairs.push(open);
      }
      open[added ? 1 : 0].text += text;
    } else {
      open = undefined;
      share(from, to, text.length);
    }
    if (!added) from += text.length;
    if (!removed) to += text.length;
  }
  return pairs;
}

function commonEnds(old: string[], fresh: string[]): { value: string[]; added?: boolean; removed?: boolean }[] {
  const most = Math.min(old.length, fresh.length);
  let [head, tail] = [0, 0];
  while (head < most && old[head] === fresh[head]) head++;
  while (head + tail < most && old.at(-1 - tail) === fresh.at(-1 - tail)) tail++;
  return [
    { value: old.slice(0, head) },
    { value: old.slice(head, old.length - tail), removed: true },
    { value: fresh.slice(head, fresh.length - tail), added: true },
    { value: old.slice(old.length - tail) },
  ];
}
