// From a fix to the commit that brought the bug, and to the bug's lines in that commit.
import type { Span } from "../review/score.ts";
import {
  type BlamedLine,
  blame,
  type ChangedPath,
  type Commit,
  commitNamed,
  commitOfPullRequest,
  type History,
  type Hunk,
  hunksOf,
  isBefore,
  lineCountOf,
  pathsChangedBy,
} from "./history.ts";
import { isRevert, onlyRearranges, referencesIn } from "./messages.ts";
import { isCode, isSource, withoutFormatting } from "./source.ts";

export interface Bug {
  commit: Commit;
  fix: Commit;
  /** The source files that the fix changed. */
  mended: ChangedPath[];
  link: "named" | "blamed";
  /** How `spans` were chosen. */
  linesFrom: "lines that the fix changed" | "lines beside those that the fix added" | "all that the commit changed";
  /** In the commit's numbering, the longest first. */
  spans: [Span, ...Span[]];
}

/** A bug, or why there is none, worded to follow a count of fixes. */
export type Traced = Bug | string;

type Place = Pick<BlamedLine, "file" | "line">;
type Edit = { file: ChangedPath; hunks: Hunk[] };

export const MAX_CHANGE = { lines: 2000, files: 100 };
/** A larger fix also tidies, and blame cannot tell those lines from the bug's. */
const MAX_BLAMED_FIX = { lines: 40, files: 3 };
const MAX_SPANS = 100;
/** Lines this close are one place. */
const GAP = 3;
/** A shorter line may be the same as another by chance. */
const MIN_MOVED_CHARS = 12;

const NO_SOURCE = "changed no source code";
const TOO_LARGE = "led to a commit that is too large";
const NO_PARENT = "led to the first commit of the clone";

/** The earlier commits that a fix's message holds responsible. */
export async function namedBy(history: History, fix: Commit): Promise<Commit[]> {
  const named = new Map<string, Commit>();
  for (const name of referencesIn(fix)) {
    const commit = await (name.startsWith("#")
      ? commitOfPullRequest(history, name.slice(1), fix)
      : commitNamed(history, name));
    if (commit && (await isBefore(history, commit, fix))) named.set(commit.id, commit);
  }
  return [...named.values()];
}

export async function traceNamed(history: History, fix: Commit, commit: Commit): Promise<Traced> {
  if (isRevert(fix) && isRevert(commit)) return "undid a revert";
  if (commit.parents.length === 0) return NO_PARENT;
  const [changed, all] = await Promise.all([pathsChangedBy(history, commit), pathsChangedBy(history, fix)]);
  if (isOver(MAX_CHANGE, changed)) return TOO_LARGE;
  const mended = sourceOf(all);
  if (isOver(MAX_CHANGE, mended)) return "were too large to trace";
  const edits = await editsOf(history, fix, mended);
  if (!edits.some(changesCode)) return NO_SOURCE;
  const traced = await originsOf(history, fix, edits, commit.parents.length > 1);
  const sources = sourceOf(changed).filter(({ status }) => status !== "D");
  const own = (origins: BlamedLine[]): BlamedLine[] =>
    origins.filter((it) => it.commit === commit.id && sources.some(({ path }) => path === it.file));
  const bug = (linesFrom: Bug["linesFrom"], places: Place[]): Bug | undefined => {
    const [first, ...more] = spansOf(places);
    return first && { commit, fix, mended, link: "named", linesFrom, spans: [first, ...more] };
  };
  const found =
    bug("lines that the fix changed", own(traced.changed)) ??
    bug("lines beside those that the fix added", own(traced.beside.flat()));
  if (found) return found;
  // The commit removed something, or broke code that it did not touch.
  const shared = sources.filter(({ path }) => mended.some(({ oldPath }) => oldPath === path));
  const places = await changedPlaces(history, commit, shared.length > 0 ? shared : sources);
  return bug("all that the commit changed", places) ?? "named a commit that changed no source code";
}

export async function traceBlamed(history: History, fix: Commit): Promise<Traced> {
  const mended = sourceOf(await pathsChangedBy(history, fix));
  if (isOver(MAX_BLAMED_FIX, mended)) return "were too large to trace";
  const edits = await editsOf(history, fix, mended);
  if (!edits.some(changesCode)) return NO_SOURCE;
  const { changed, beside } = await originsOf(history, fix, edits, false);
  // Where a fix only adds lines, a commit is blamed if it wrote the lines both above and below them.
  const gaps = beside.filter(([above, below]) => above?.commit === below?.commit).flat();
  const origins = changed.length > 0 ? changed : gaps;
  const [most = []] = [...Map.groupBy(origins, (it) => it.commit).values()].sort((a, b) => b.length - a.length);
  const commit = most[0] && most.length * 3 >= origins.length * 2 && (await commitNamed(history, most[0].commit));
  if (!commit) return "blamed no one commit";
  if (commit.parents.length === 0) return NO_PARENT;
  const touched = await pathsChangedBy(history, commit);
  if (isOver(MAX_CHANGE, touched)) return TOO_LARGE;
  const rearranged = "blamed a commit that only moved, merged or formatted the lines";
  if (commit.parents.length > 1 || isRevert(commit) || onlyRearranges(commit)) return rearranged;
  const sources = sourceOf(touched);
  const removed = (await editsOf(history, commit, sources)).flatMap(({ hunks }) => hunks.flatMap((it) => it.removed));
  const before = withoutFormatting(removed.join(""));
  const wasThere = ({ text }: BlamedLine): boolean =>
    withoutFormatting(text).length >= MIN_MOVED_CHARS
      ? before.includes(withoutFormatting(text))
      : removed.some((it) => withoutFormatting(it) === withoutFormatting(text));
  const [first, ...more] = spansOf(most.filter((it) => sources.some(({ path }) => path === it.file) && !wasThere(it)));
  if (!first) return rearranged;
  const linesFrom = changed.length > 0 ? "lines that the fix changed" : "lines beside those that the fix added";
  return { commit, fix, mended, link: "blamed", linesFrom, spans: [first, ...more] };
}

function sourceOf(files: ChangedPath[]): ChangedPath[] {
  return files.filter(({ path, status, lines }) => isSource(path) && status !== "T" && lines > 0);
}

function isOver(limit: { lines: number; files: number }, files: ChangedPath[]): boolean {
  return files.length > limit.files || files.reduce((sum, { lines }) => sum + lines, 0) > limit.lines;
}

async function editsOf(history: History, commit: Commit, files: ChangedPath[]): Promise<Edit[]> {
  const edits: Edit[] = [];
  for (const file of files) edits.push({ file, hunks: await hunksOf(history, commit, file) });
  return edits;
}

function changesCode({ hunks }: Edit): boolean {
  const code = (lines: string[]): string => withoutFormatting(lines.filter(isCode).join(""));
  return hunks.some(({ removed, added }) => code(removed) !== code(added));
}

/** Who wrote the code that a fix changed, and the two lines around each place where it only added code. */
async function originsOf(
  history: History,
  fix: Commit,
  edits: Edit[],
  byMerge: boolean,
): Promise<{ changed: BlamedLine[]; beside: BlamedLine[][] }> {
  const revision = `${fix.id}^`;
  const linesOf = (side: "added" | "removed"): Set<string> =>
    new Set(edits.flatMap(({ hunks }) => hunks.flatMap((hunk) => hunk[side].map(withoutFormatting))));
  const [added, removed] = [linesOf("added"), linesOf("removed")];
  // A line that the fix has on both sides was only moved.
  const isOnlyOnOneSide = (text: string): boolean =>
    isCode(text) && !(added.has(withoutFormatting(text)) && removed.has(withoutFormatting(text)));
  const changed: BlamedLine[] = [];
  const beside: BlamedLine[][] = [];
  for (const { file, hunks } of edits.filter((it) => it.file.status !== "A")) {
    const length = await lineCountOf(history, revision, file.oldPath);
    const lines = hunks.flatMap((it) =>
      it.removed.flatMap((text, at) => (isOnlyOnOneSide(text) ? it.oldStart + at : [])),
    );
    const gaps = hunks
      .filter((it) => !it.removed.some(isOnlyOnOneSide) && it.added.some(isOnlyOnOneSide))
      .map((it) => [it.oldStart - 1, it.oldStart + it.removed.length].filter((line) => line >= 1 && line <= length));
    const origins = await blame(history, { revision, path: file.oldPath, lines: [...lines, ...gaps.flat()], byMerge });
    const known = (some: number[]): BlamedLine[] => some.flatMap((line) => origins.get(line) ?? []);
    changed.push(...known(lines));
    beside.push(...gaps.map(known));
  }
  return { changed, beside };
}

/** The code that a commit added, and the lines that stand where it removed some. */
async function changedPlaces(history: History, commit: Commit, files: ChangedPath[]): Promise<Place[]> {
  const places: Place[] = [];
  for (const { file, hunks } of await editsOf(history, commit, files)) {
    const length = await lineCountOf(history, commit.id, file.path);
    for (const { newStart, added, removed } of hunks) {
      const lines = added.flatMap((text, at) => (isCode(text) ? newStart + at : []));
      if (lines.length === 0 && removed.some(isCode)) lines.push(Math.min(newStart, length));
      places.push(...lines.map((line) => ({ file: file.path, line })));
    }
  }
  return places;
}

function spansOf(places: Place[]): Span[] {
  const spans: Span[] = [];
  for (const { file, line } of places.toSorted((a, b) => a.file.localeCompare(b.file) || a.line - b.line)) {
    const open = spans.at(-1);
    if (open?.file === file && line - open.last <= GAP) open.last = line;
    else spans.push({ file, first: line, last: line });
  }
  return spans.sort((a, b) => b.last - b.first - (a.last - a.first)).slice(0, MAX_SPANS);
}
