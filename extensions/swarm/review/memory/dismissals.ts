// Findings that the user has dismissed. Each holds for its repository for as long as its code stays.
import { type Static, Type } from "typebox";
import type { Dock } from "../../../../lib/dock.ts";
import { dataPath } from "../../../../lib/paths.ts";
import { rootsOf } from "../../../../lib/repos/root.ts";
import { readStore, type Store, updateStore } from "../../../../lib/store.ts";
import { type ChangedRepo, repoOf } from "../change.ts";
import type { Code } from "../code.ts";
import { type Finding, wordingsOf, worstFirst } from "../findings.ts";
import type { Report } from "../report.ts";
import { repeats } from "../similar.ts";

const MAX_KEPT = 2000;
/** A finding under the dismissed title is the dismissed one only this near to it. */
const SAME_PLACE_LINES = 30;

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
  reason: Type.String(),
});
const schema = Type.Object({ lastId: Type.Integer(), dismissed: Type.Array(entry) });

export type Dismissal = Static<typeof entry>;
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
export async function standing(code: Code, dismissals: Dismissal[]): Promise<Dismissal[]> {
  const lines = await Promise.all(dismissals.map((dismissal) => code.follow(dismissal)));
  return dismissals.flatMap((dismissal, at) => (lines[at] ? [{ ...dismissal, line: lines[at] }] : []));
}

export async function addDismissal(dock: Dock, repos: Place[], finding: Finding, reason: string): Promise<Dismissal> {
  const { file, line, anchor, title, scenario } = finding;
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

export function dismissalOf(finding: Finding, dismissals: Dismissal[]): Dismissal | undefined {
  const wordings = wordingsOf(finding);
  return dismissals.find((dismissal) => {
    if (dismissal.file === finding.file && dismissal.title === finding.title && dismissal.anchor === finding.anchor)
      return true;
    const near = wordings.filter(({ line }) => Math.abs(line - dismissal.line) <= SAME_PLACE_LINES);
    return repeats(near, [dismissal], finding.quote);
  });
}

/** Moves a report's findings into or out of `dismissed`. They keep their numbers. */
export function applyDismissals(report: Report, dismissals: Dismissal[]): void {
  const { dismissed = [], kept = [] } = Object.groupBy([...report.findings, ...report.dismissed], (finding) =>
    finding.verdict !== "REFUTED" && dismissalOf(finding, dismissals) ? "dismissed" : "kept",
  );
  report.dismissed = dismissed;
  report.findings = kept.sort((a, b) => worstFirst(a, b) || (a.number ?? 0) - (b.number ?? 0));
}
