// What lanes answer, and the findings that a review makes of it.
import { type Static, Type } from "typebox";
import { type Proof, showsDefect } from "../proof/proof.ts";
import { ANGLES, type Angle, choice } from "../schema.ts";
import { FIELD, TOOL } from "./prompt.ts";
import { sameDefect } from "./similar.ts";

export const SEVERITIES = ["critical", "high", "medium", "low"] as const;
const VERDICTS = ["CONFIRMED", "PLAUSIBLE", "REFUTED"] as const;
/** Far above what one part holds. It only stops a lane that has run away. */
const MAX_FINDINGS = 100;

const about = {
  file: Type.String({ description: FIELD.file }),
  line: Type.Integer({ minimum: 0, description: FIELD.line }),
  severity: choice(SEVERITIES),
  title: Type.String({ minLength: 1, maxLength: 500, description: FIELD.title }),
};
const claim = Type.Object({
  ...about,
  scenario: Type.String({ minLength: 1, maxLength: 5000, description: FIELD.scenario }),
  angle: Type.Optional(choice(ANGLES)),
});
const group = Type.Object({
  ids: Type.Array(Type.String(), { description: FIELD.ids }),
  reason: Type.String({ maxLength: 5000, description: FIELD.reason }),
  verdict: choice(VERDICTS),
  ...about,
});

export const findingsAnswer = Type.Object({ findings: Type.Array(claim, { maxItems: MAX_FINDINGS }) });
export const verdictsAnswer = Type.Object({ groups: Type.Array(group) });

/** Finders and judges get both, because a provider's cache holds only for the same tools. */
export const ANSWER_TOOLS = [
  { name: "submit", description: TOOL.submit, schema: findingsAnswer },
  { name: "submit_verdicts", description: TOOL.submit_verdicts, schema: verdictsAnswer },
];

/** A defect as one finder reported it. */
export type Claim = Static<typeof claim>;
export type Group = Static<typeof group>;

export interface Finding extends Omit<Claim, "angle"> {
  /** The number by which the user refers to it. A refuted finding has none. */
  number?: number;
  /** Its line and the neighbours, for the report. */
  quote: string;
  /** See `Code.anchor`. */
  anchor?: string;
  /** A hash of its own line. */
  lineHash?: string;
  angles: Angle[];
  /** The other wordings of this defect, so that a wrong merge loses nothing. */
  duplicates: Claim[];
  verdict: Group["verdict"] | "UNVERIFIED";
  reason: string;
  /** Refuted in an earlier review, and not judged again. */
  remembered?: boolean;
  /** The part whose finder reported it. */
  part?: string;
  /** Against the review before this one, if there was one. */
  status?: "new" | "still open" | "fixed";
  /** A command fails on the change and passes on the base. */
  proven?: boolean;
  proof?: Proof;
  /** What has fixed it since it last stood. Each counts only while it is in the files. */
  fixes?: Fix[];
  /** A merge is among the `fixes` that count. */
  fixMerged?: boolean;
  raised?: Raised;
  suggestion?: Suggestion;
  /** It is dismissed by a thread that someone with write access has resolved. */
  resolved?: boolean;
}

/** A hash of each changed file's diff, by path. */
export type Versions = Record<string, string>;

export interface Fix {
  /** What showed it. */
  by: "merge" | "proof" | "review";
  /** Where and when a lane was merged, by the checkpoints' clock. */
  merge?: { repo: string; at: number };
  /** What it took away: the finding's own code, or else these versions of files. An empty one is the base's. */
  took?: { own: ("anchor" | "line")[]; versions: Versions };
}

/** Where a pull request has a finding already. It stands all the same, and is not posted again. */
export interface Raised {
  /** The id of our posted finding, or of the thread. */
  key: string;
  url: string;
  /** Who began the thread, if we did not. */
  by?: string;
}

/** What replaces some lines of a finding's file, as they are in `commit`. */
export interface Suggestion {
  commit: string;
  from: number;
  to: number;
  code: string;
}

/** A claim that was tied to real code. */
export interface LocatedClaim extends Finding {
  lane: string;
  /** The text of its line. */
  source: string;
}

type Rated = Pick<Finding, "severity">;

export function isSerious({ severity }: Rated): boolean {
  return severity === "critical" || severity === "high";
}

export function bySeverity(a: Rated, b: Rated): number {
  return SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity);
}

/** By severity, then by certainty. Refuted findings come last. */
export function worstFirst(a: Finding, b: Finding): number {
  const doubt = ({ proven, proof, verdict }: Finding): number =>
    proven ? 0 : proof?.result === "reproduced" ? 1 : 2 + ["CONFIRMED", "PLAUSIBLE", "UNVERIFIED"].indexOf(verdict);
  return +(a.verdict === "REFUTED") - +(b.verdict === "REFUTED") || bySeverity(a, b) || doubt(a) - doubt(b);
}

export function claimOf({ file, line, severity, title, scenario, angles }: Finding): Claim {
  return { file, line, severity, title, scenario, angle: angles[0] };
}

/** Every wording that a finding has had. */
export function wordingsOf(finding: Finding): Claim[] {
  return [claimOf(finding), ...finding.duplicates];
}

/** Several findings as one, in the words of the first. */
export function mergeFindings([first, ...others]: [Finding, ...Finding[]]): Finding {
  const all = [first, ...others];
  const { proof, proven } = all.find((it) => showsDefect(it.proof)) ?? all.find((it) => it.proof) ?? first;
  const { raised } = all.find((it) => it.raised && !it.raised.by) ?? all.find((it) => it.raised) ?? first;
  return {
    ...first,
    angles: [...new Set(all.flatMap(({ angles }) => angles))],
    duplicates: [...first.duplicates, ...others.flatMap(wordingsOf)],
    status: others.some(({ status }) => status === "still open") ? "still open" : first.status,
    proof,
    proven,
    ...(raised && { raised }),
  };
}

/** Joins what several lanes said in nearly the same words, which needs no judge. Worst and most often seen first. */
export function toCandidates(claims: LocatedClaim[]): Finding[] {
  const groups: [LocatedClaim, ...LocatedClaim[]][] = [];
  for (const located of claims.toSorted(bySeverity)) {
    // Two claims of one finder are taken to be two defects, unless they have the same title and line.
    const isRepeat = (seen: LocatedClaim): boolean => seen.title === located.title && seen.line === located.line;
    const fits = (group: LocatedClaim[]): boolean =>
      group.every((seen) => seen.lane !== located.lane || isRepeat(seen)) &&
      group.some((seen) => sameDefect(seen, located, `${seen.source} ${located.source}`));
    const group = groups.find(fits);
    if (group) group.push(located);
    else groups.push([located]);
  }
  return groups
    .map(([{ lane, source, ...first }, ...others]) => mergeFindings([first, ...others]))
    .sort((a, b) => bySeverity(a, b) || b.duplicates.length - a.duplicates.length);
}
