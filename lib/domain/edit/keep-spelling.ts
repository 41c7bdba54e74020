// After a loose match, oldText spells some things differently from the file. Where newText only repeats oldText, the
// file's spelling stays.
import { displayText } from "./encoding.ts";
import { loosest } from "./normalizations.ts";
import { NOT_SHARED, sharedOffsets } from "./shared-text.ts";

const CHARACTER = String.raw`\r\n?|\n|[^\S\r\n]+|.[\p{M}\u1160-\u11ff\uff9e\uff9f]*`;
const UNITS = new RegExp(CHARACTER, "gsu");
/** For an oldText that has U+FFFD in place of bytes that are not UTF-8. A run of either is one unit. */
const UNITS_WITH_INVALID_BYTES = new RegExp(String.raw`[\udc80-\udcff\ufffd]+|${CHARACTER}`, "gsu");
const SPACES = /^[^\S\r\n]+$/;

/** A stretch of newText. If `kept`, `text` is the file's own and must be written as it is. */
export interface Piece {
  text: string;
  kept: boolean;
}

/** How the file spells the stretch of oldText that starts at some offset. */
interface Spelling {
  length: number;
  inFile: string;
  /** White space that the file has ahead of it, and oldText lacks. */
  spaces: string;
}

/** `matched` is the escaped text that `oldText` matched. */
export function keepSpelling(matched: string, oldText: string, newText: string): Piece[] {
  const spellings = spellingsOf(matched, oldText);
  const offsets = sharedOffsets(oldText, newText);
  const pieces: Piece[] = [];
  const add = (text: string, kept: boolean): void => {
    const last = pieces.at(-1);
    if (last?.kept === kept) last.text += text;
    else pieces.push({ text, kept });
  };
  for (let at = 0; at < newText.length; ) {
    const from = offsets[at] ?? NOT_SHARED;
    const spelling = spellings.get(from);
    if (spelling && repeats(offsets, at, spelling.length) && !splitsSpaces(newText, at, spelling)) {
      // Trailing spaces stay only on a line whose end is unchanged.
      const sameEnd = startsLine(oldText, from) ? startsLine(newText, at) : offsets[at - 1] === from - 1;
      add((sameEnd ? spelling.spaces : "") + spelling.inFile, true);
      at += spelling.length;
    } else add(newText.charAt(at++), false);
  }
  return pieces;
}

const startsLine = (text: string, at: number): boolean => at === 0 || text[at - 1] === "\n";

function repeats(offsets: Int32Array, at: number, length: number): boolean {
  for (let n = 1; n < length; n++) if (offsets[at + n] !== (offsets[at] ?? NOT_SHARED) + n) return false;
  return true;
}

/** A run of white space that grew is new as a whole. Otherwise a deeper indentation would mix tabs and spaces. */
function splitsSpaces(newText: string, at: number, { length, inFile }: Spelling): boolean {
  return SPACES.test(inFile) && [at - 1, at + length].some((beside) => SPACES.test(newText.charAt(beside)));
}

/** Walks both texts side by side, and pairs the shortest stretches that read the same. */
function spellingsOf(matched: string, oldText: string): Map<number, Spelling> {
  const hasInvalidBytes = oldText.includes("\ufffd") && !matched.isWellFormed();
  const pattern = hasInvalidBytes ? UNITS_WITH_INVALID_BYTES : UNITS;
  const [given, real] = [oldText, matched].map((text) => (text.match(pattern) ?? []).reverse()) as [string[], string[]];
  const readingOf = (unit: string): string => {
    if (/^[\r\n]/.test(unit)) return "\n";
    if (hasInvalidBytes && /^[\udc80-\udcff\ufffd]/u.test(unit)) return "\ufffd";
    return (/\P{ASCII}/u.test(unit) ? loosest(displayText(unit)) : unit).replace(/\s/g, "");
  };
  const takeSpaces = (units: string[]): string => (SPACES.test(units.at(-1) ?? "") ? (units.pop() ?? "") : "");
  const spellings = new Map<number, Spelling>();
  for (let at = 0; given.length > 0; ) {
    const [blank, spaces] = [takeSpaces(given), takeSpaces(real)];
    if (blank) {
      spellings.set(at, { length: blank.length, inFile: spaces, spaces: "" });
      at += blank.length;
      continue;
    }
    const [old, file] = [
      { units: given, text: "", reading: "" },
      { units: real, text: "", reading: "" },
    ];
    do {
      const behind = old.reading.length <= file.reading.length ? old : file;
      const unit = behind.units.pop();
      if (unit === undefined) return spellings;
      behind.text += unit;
      behind.reading += readingOf(unit);
    } while (old.reading.length !== file.reading.length);
    if (old.reading === file.reading) spellings.set(at, { length: old.text.length, inFile: file.text, spaces });
    at += old.text.length;
  }
  return spellings;
}
