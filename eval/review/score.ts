import type { ChangedFile } from "../../extensions/swarm/review/change.ts";
import { NEARBY_LINES } from "../../extensions/swarm/review/similar.ts";
import type { Table } from "../suite.ts";

export interface Span {
  file: string;
  first: number;
  last: number;
}

export interface Defect extends Span {
  summary: string;
  /** Other places where it is rightly reported, such as the caller that breaks. */
  also?: Span[];
  /** The patch that mended it, for the judge. */
  fix?: string;
}

export interface Place {
  file: string;
  line: number;
}

export const RATES: Table["rates"] = {
  precision: (sum) => sum("found") / (sum("found") + sum("false")),
  recall: (sum) => sum("found") / (sum("found") + sum("missed")),
  F1: (sum) => (2 * sum("found")) / (2 * sum("found") + sum("false") + sum("missed")),
};

/** It says how easy a match by place is, so it is not shown beside a judge's figures. */
export const BY_CHANCE: Table["rates"] = {
  "by chance": (sum) => sum("by chance") / (sum("found") + sum("missed")),
};

function distance(defect: Defect, place: Place): number {
  const gap = ({ file, first, last }: Span): number =>
    place.file === file ? Math.max(first - place.line, place.line - last, 0) : Infinity;
  return Math.min(...[defect, ...(defect.also ?? [])].map(gap));
}

/** How many defects so many findings would hit on average, if each were put on a random added line. */
export function byChance(defects: Defect[], findings: number, files: ChangedFile[]): number {
  const added = files.flatMap(addedLines);
  const share = (defect: Defect): number =>
    added.filter((place) => distance(defect, place) <= NEARBY_LINES).length / (added.length || 1);
  const hits = defects.reduce((sum, defect) => sum + 1 - (1 - share(defect)) ** findings, 0);
  return Math.min(hits, findings);
}

function addedLines({ path, rows }: ChangedFile): Place[] {
  return rows.flatMap(({ kind, line }) => (kind === "+" ? [{ file: path, line }] : []));
}

/** Pairs findings with the defects near them, the nearest first. */
export function match<F extends Place>(defects: Defect[], findings: F[]): Map<Defect, F> {
  const nearest = (finding: F): number => Math.min(...defects.map((defect) => distance(defect, finding)));
  const near = findings.filter((finding) => nearest(finding) <= NEARBY_LINES).sort((a, b) => nearest(a) - nearest(b));
  return pairUp(near, (finding) =>
    defects
      .filter((defect) => distance(defect, finding) <= NEARBY_LINES)
      .sort((a, b) => distance(a, finding) - distance(b, finding)),
  );
}

/** Pairs as many findings with defects as can be, one to one, so that saying a thing twice earns nothing. */
export function pairUp<F>(findings: F[], fitting: (finding: F) => Defect[]): Map<Defect, F> {
  const pairs = new Map<Defect, F>();
  // Augmenting paths: a finding takes its first free defect, or one whose finding can move to another.
  const place = (finding: F, tried: Set<Defect>): boolean =>
    fitting(finding)
      .toSorted((a, b) => +pairs.has(a) - +pairs.has(b))
      .some((defect) => {
        if (tried.has(defect)) return false;
        const holder = pairs.get(defect);
        return (!holder || place(holder, tried.add(defect))) && pairs.set(defect, finding);
      });
  for (const finding of findings) place(finding, new Set());
  return pairs;
}
