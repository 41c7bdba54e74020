// Findings that the user has dismissed. Each holds for its repository for as long as its code stays.
import { type Static, Type } from "typebox";
import { rootsOf } from "../../../../lib/domain/repos/root.ts";
import { dataPath } from "../../../../lib/host/data-path.ts";
import type { Dock } from "../../../../lib/session/dock.ts";
import { readStore, type Store, updateStore } from "../../../../lib/session/store.ts";
import { choice } from "../../schema.ts";
import { type ChangedRepo, repoOf } from "../change.ts";
import type { ReviewedCode } from "../code.ts";
import { bySeverity, type Finding, SEVERITIES, wordingsOf, worstFirst } from "../findings.ts";
import type { Report } from "../report.ts";
import { repeats } from "../similar.ts";

const MAX_KEPT = 2000;
/** A finding with the title of a dismissed one counts as the same finding only within this many lines of it. */
const SAME_PLACE_LINES = 30;

const MAX_NEIGHBOURS = 20;
const BESIDE_CHARS = 400;

/** Another finding of the report that the dismissed one stood in. `offset` is its distance in lines. */
const neighbour = Type.Object({
  offset: Type.Integer(),
  anchor: Type.Optional(Type.String()),
  title: Type.String(),
  scenario: Type.String(),
});
const entry = Type.Object({
  id: Type.Integer(),
  /** The repository's main work tree, so that it holds in all of them. */
  repo: Type.String(),
  /** From the repository's root in the store, and from the review's once it is read. */
  file: Type.String(),
  line: Type.Integer(),
  anchor: Type.Optional(Type.String()),
  title: Type.String(),
  scenario: Type.String(),
  severity: choice(SEVERITIES),
  beside: Type.Array(neighbour),
  reason: Type.String(),
});
const schema = Type.Object({ lastId: Type.Integer(), dismissed: Type.Array(entry) });

export type Dismissal = Static<typeof entry>;
type Placed = Pick<Finding, "line" | "anchor" | "title" | "scenario">;
type Place = Pick<ChangedRepo, "root" | "prefix">;

function store(): Store<typeof schema> {
  return { path: dataPath("swarm", "dismissed.json"), version: 1, schema, empty: () => ({ lastId: 0, dismissed: [] }) };
}

export async function dismissalsOf(dock: Dock, repos: Place[]): Promise<Dismissal[]> {
  const { dismissed } = await readStore(store());
  if (dismissed.length === 0) return [];
  const lists = repos.map(async ({ root, prefix }) => {
    const [main] = await rootsOf(dock, root);
    return dismissed.filter(({ repo }) => repo === main).map((it) => ({ ...it, file: prefix + it.file }));
  });
  return (await Promise.all(lists)).flat();
}

/** Those whose code is still there, each with the line at which it now stands. */
export async function activeDismissals(code: ReviewedCode, dismissals: Dismissal[]): Promise<Dismissal[]> {
  const lines = await Promise.all(dismissals.map((dismissal) => code.currentLineOf(dismissal)));
  return dismissals.flatMap((dismissal, at) => (lines[at] ? [{ ...dismissal, line: lines[at] }] : []));
}

/** `all` are the findings of its report. */
export async function addDismissal(
  dock: Dock,
  repos: Place[],
  finding: Finding,
  all: Finding[],
  reason: string,
): Promise<Dismissal> {
  const { file, line, anchor, title, scenario, severity } = finding;
  const beside = all
    .filter((it) => it.file === file && differences(it, finding).some(Boolean))
    .map((it) => ({
      offset: it.line - line,
      anchor: it.anchor,
      title: it.title,
      scenario: it.scenario.slice(0, BESIDE_CHARS),
    }))
    .sort((a, b) => Math.abs(a.offset) - Math.abs(b.offset))
    .slice(0, MAX_NEIGHBOURS);
  const { root, prefix } = repoOf(repos, file) as Place;
  const [repo] = await rootsOf(dock, root);
  return updateStore(store(), (data) => {
    const dismissal = {
      id: ++data.lastId,
      repo,
      file: file.slice(prefix.length),
      line,
      anchor,
      title,
      scenario,
      severity,
      beside,
      reason,
    };
    data.dismissed = [...data.dismissed, dismissal].slice(-MAX_KEPT);
    return { ...dismissal, file };
  });
}

export function removeDismissals(ids: number[]): Promise<void> {
  return updateStore(store(), (data) => {
    data.dismissed = data.dismissed.filter(({ id }) => !ids.includes(id));
  });
}

/**
 * The dismissal that covers this finding. None covers a more severe finding, or one that is at least as similar to
 * another finding of the dismissed one's report.
 */
export function dismissalOf(finding: Finding, dismissals: Dismissal[]): Dismissal | undefined {
  const wordings = wordingsOf(finding);
  const fits = (other: Placed & { file: string }): boolean => {
    if (other.file === finding.file && other.title === finding.title && other.anchor === finding.anchor) return true;
    const near = wordings.filter(({ line }) => Math.abs(line - other.line) <= SAME_PLACE_LINES);
    return repeats(near, [other], finding.quote);
  };
  return dismissals.find((dismissal) => {
    if (bySeverity(finding, dismissal) < 0 || !fits(dismissal)) return false;
    const own = differences(finding, dismissal);
    const isLessLike = (other: Placed): boolean =>
      (differences(finding, other)
        .map((it, at) => it - (own[at] ?? 0))
        .find(Boolean) ?? 0) > 0;
    return dismissal.beside
      .map((it) => ({ ...it, file: dismissal.file, line: dismissal.line + it.offset }))
      .filter(fits)
      .every(isLessLike);
  });
}

/** How two findings of one file differ, the most telling difference first. */
function differences(a: Placed, b: Placed): number[] {
  const sameScenario = a.scenario.slice(0, BESIDE_CHARS) === b.scenario.slice(0, BESIDE_CHARS);
  return [+(a.title !== b.title), +(a.anchor !== b.anchor), Math.abs(a.line - b.line), +!sameScenario];
}

/** Moves a report's findings into or out of `dismissed`. They keep their numbers. */
export function applyDismissals(report: Report, dismissals: Dismissal[]): void {
  const { dismissed = [], kept = [] } = Object.groupBy([...report.findings, ...report.dismissed], (finding) =>
    finding.verdict !== "REFUTED" && dismissalOf(finding, dismissals) ? "dismissed" : "kept",
  );
  // The dismissals that come from a pull request's threads have negative ids.
  for (const finding of dismissed) if ((dismissalOf(finding, dismissals)?.id ?? 0) < 0) finding.resolved = true;
  for (const finding of kept) delete finding.resolved;
  report.dismissed = dismissed;
  report.findings = kept.sort((a, b) => worstFirst(a, b) || (a.number ?? 0) - (b.number ?? 0));
}
