// Splits a change into parts that one lane can read closely. Every changed line is in exactly one part.
import type { ChangedFile } from "../change.ts";
import { changedLines, type Row } from "../diff.ts";
import { digest } from "../digest.ts";
import { kindOf, subjectOf } from "../file-kind.ts";
import { nearChanges, type Section, sizeOf } from "./numbered.ts";

/** What parts are made of: a file, or a stretch of a file that is larger than a part. */
export interface Piece extends Section {
  /** The same in a later review for as long as the piece is. */
  id: string;
  /** The share of a part that it fills. */
  weight: number;
  /** Where it stands among the others: the folders and name of its file, or of the source file that it tests. */
  place: string[];
}

export const PART_LINES = 1800;
export const MAX_PARTS = 256;
/** Beyond this a model reads less closely, however large its window. */
const MAX_PART_CHARS = 150_000;
/** A large file is cut into pieces of about this weight, so that parts can be of even size. */
const PIECE_WEIGHT = 0.2;
/** Sums of fractions are inexact. */
const SLACK = 1e-9;
const ORDER = { source: 0, test: 1, settings: 2, data: 3, prose: 4 };

/** At about three characters a token, a part's diff takes a quarter of the window. */
export function partSize(contextWindow: number): number {
  return Math.min(MAX_PART_CHARS, Math.floor(contextWindow * 0.75));
}

/** The pieces of all files that are read: source first, each file followed by its tests, and prose last. */
export function piecesOf(files: ChangedFile[], size: number): Piece[] {
  const read = files.filter(({ omitted }) => !omitted);
  const sources = Map.groupBy(
    read.filter(({ path }) => kindOf(path) === "source"),
    ({ path }) => subjectOf(path),
  );
  const placed = read.map((file) => {
    const namesakes = kindOf(file.path) === "test" ? (sources.get(subjectOf(file.path)) ?? []) : [];
    const closeness = (other: ChangedFile): number => inCommon(other.path.split("/"), file.path.split("/"));
    const { path } = namesakes.toSorted((a, b) => closeness(b) - closeness(a))[0] ?? file;
    const folders = path.split("/").slice(0, -1);
    const place = [
      String(ORDER[kindOf(path)]),
      ...folders,
      `/${subjectOf(path)}`,
      `${ORDER[kindOf(file.path)]}${file.path}`,
    ];
    return { file, place, key: place.join("\0") };
  });
  return placed
    .sort((a, b) => (a.key < b.key ? -1 : 1))
    .flatMap(({ file, place }) =>
      cut(file.rows, size).map((rows) => {
        return { file, rows, place, weight: weigh(rows, size), id: digest([file.path, file.note, rows]) };
      }),
    );
}

export function fitsOnePart(pieces: Piece[]): boolean {
  return totalWeight(pieces) <= 1 + SLACK;
}

/** As few parts as will do. Each ends where the files on either side have least in common. */
export function splitIntoParts(pieces: Piece[]): Piece[][] {
  const parts: Piece[][] = [];
  let left = totalWeight(pieces);
  if (left > MAX_PARTS) {
    const limit = `${MAX_PARTS} parts of ${PART_LINES.toLocaleString("en-US")} lines`;
    throw new Error(`The change needs over ${limit}. Review it in steps, or mark generated files as such.`);
  }
  for (let first = 0; first < pieces.length; ) {
    const count = Math.max(1, Math.ceil(left - SLACK));
    const even = left / count;
    const least = Math.max(left - (count - 1), even * 0.7) - SLACK;
    const ends: { end: number; weight: number; shared: number }[] = [];
    for (let end = first + 1, weight = 0; end <= pieces.length; end++) {
      const { place, weight: own } = pieces[end - 1] as Piece;
      weight += own;
      if (weight > 1 + SLACK && ends.length > 0) break;
      ends.push({ end, weight, shared: end === pieces.length ? -1 : inCommon(place, pieces[end]?.place ?? []) });
    }
    const [best] = ends
      .filter(({ weight }, at) => weight >= least || at === ends.length - 1)
      .sort((a, b) => a.shared - b.shared || Math.abs(a.weight - even) - Math.abs(b.weight - even));
    const { end, weight } = best as (typeof ends)[number];
    parts.push(pieces.slice(first, end));
    [first, left] = [end, left - weight];
  }
  return parts;
}

/** The pieces of one file in a part are shown as one. */
export function sectionsOf(pieces: Piece[]): Section[] {
  return [...Map.groupBy(pieces, ({ file }) => file)].map(([file, own]) => ({
    file,
    rows: own.flatMap(({ rows }) => rows),
  }));
}

function totalWeight(pieces: Piece[]): number {
  return pieces.reduce((sum, { weight }) => sum + weight, 0);
}

function weigh(rows: Row[], size: number): number {
  const shown = nearChanges(rows);
  const heading = 100;
  return Math.max(changedLines(rows) / PART_LINES, (heading + sizeOf(rows.filter((_, at) => shown[at]))) / size);
}

/** Cuts at the end of a paragraph of code where it can. A line longer than a piece is shown as several rows. */
function cut(whole: Row[], size: number): Row[][] {
  if (weigh(whole, size) <= 1) return [whole];
  const longest = Math.floor(size * PIECE_WEIGHT);
  const rows = whole.flatMap((row) =>
    Array.from({ length: Math.ceil(row.text.length / longest) || 1 }, (_, n) => ({
      ...row,
      text: row.text.slice(n * longest, (n + 1) * longest),
    })),
  );
  const shown = nearChanges(rows);
  const pieces: Row[][] = [[]];
  let weight = 0;
  for (const [at, row] of rows.entries()) {
    const startsParagraph = /^\S/.test(row.text) && rows[at - 1]?.text.trim() === "";
    if (shown[at] && weight > PIECE_WEIGHT * (startsParagraph ? 1 : 2)) {
      pieces.push([]);
      weight = 0;
    }
    pieces.at(-1)?.push(row);
    if (shown[at]) weight += Math.max(row.kind === " " ? 0 : 1 / PART_LINES, sizeOf([row]) / size);
  }
  return pieces;
}

function inCommon(a: string[], b: string[]): number {
  const differs = a.findIndex((word, at) => word !== b[at]);
  return differs < 0 ? a.length : differs;
}
