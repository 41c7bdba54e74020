// Decides whether two findings describe one defect. A wrong match hides a defect, while a missed match is left to the
// judge, so doubtful pairs do not match.

export interface Claim {
  file: string;
  line: number;
  title: string;
  scenario: string;
}

/** Reviewers point at slightly different lines of one statement. */
export const NEARBY_LINES = 3;

/** Words that any finding may have, whatever its defect. */
const STOP_WORDS = new Set(
  `a an the and or but if then than that this these those it its is are was were be been being has have had do does
  of in on at to for from by with without into as so no not when while which where who will would can could may might
  should must now still also only any all each every there here instead because after before get gets new code change
  missing check checked bug error issue problem defect wrong incorrect incorrectly possible potential cause causes lead
  leads result results function method line call calls called caller use used uses using value fail fails never`
    .split(/\s+/)
    .map(stem),
);

function stem(word: string): string {
  return word.length > 3 ? word.replace(/(ations?|ions?|ing|ed|ly|(?<!s)s)$/, "").replace(/e$/, "") : word;
}

function words(text: string): Set<string> {
  const spaced = text.normalize("NFKC").replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2");
  const found = spaced.toLowerCase().match(/\p{sc=Han}|[\p{L}\p{N}]+/gu) ?? [];
  return new Set(found.map(stem).filter((word) => !STOP_WORDS.has(word)));
}

/** The share of words in common, from 0 to 1. */
function similarity(a: Set<string>, b: Set<string>): number {
  return a.size === 0 || b.size === 0 ? 0 : (2 * a.intersection(b).size) / (a.size + b.size);
}

/**
 * `code` is the text of the findings' lines. Its identifiers are ignored, since two different defects on one line would
 * both name them.
 */
export function sameDefect(a: Claim, b: Claim, code: string): boolean {
  if (a.file !== b.file || Math.abs(a.line - b.line) > NEARBY_LINES) return false;
  if (a.title.trim().toLowerCase() === b.title.trim().toLowerCase() && a.line === b.line) return true;
  const names = words(code);
  const of = (text: string): Set<string> => words(text).difference(names);
  const titles = similarity(of(a.title), of(b.title));
  const whole = similarity(of(`${a.title} ${a.scenario}`), of(`${b.title} ${b.scenario}`));
  if (a.line !== b.line) return titles > 0.5 && whole >= 0.4;
  const detailed = Math.min(of(a.scenario).size, of(b.scenario).size) >= 4;
  return titles > 0.5 || (detailed && whole >= (titles > 0 ? 0.35 : 0.45));
}

/**
 * The same question for two findings that different judges have rated. Each judge names the line that has to change, so
 * the same line is strong evidence. There the identifiers in the titles count too, if the titles share another word.
 */
export function sameJudgedDefect(a: Claim, b: Claim, code: string): boolean {
  if (sameDefect(a, b, code)) return true;
  if (a.file !== b.file || a.line !== b.line) return false;
  const [titleA, titleB] = [words(a.title), words(b.title)];
  return similarity(titleA, titleB) > 0.5 && titleA.intersection(titleB).difference(words(code)).size > 0;
}

/** Whether a finding of this review repeats one of an earlier review, whose line has been brought up to date. */
export function repeats(wordings: Claim[], earlier: Claim[], code: string): boolean {
  const sameTitle = (a: Claim, b: Claim): boolean =>
    a.file === b.file && a.title.trim().toLowerCase() === b.title.trim().toLowerCase();
  return wordings.some((a) => earlier.some((b) => sameTitle(a, b) || sameDefect(a, b, code)));
}
