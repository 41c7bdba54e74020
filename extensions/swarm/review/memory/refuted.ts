// Findings that a judge has refuted, kept so that the next review does not pay for them again.
import { createHash } from "node:crypto";
import { join } from "node:path";
import { type Static, Type } from "typebox";
import { dataPath } from "../../../../lib/host/data-path.ts";
import { readStore, type Store, updateStore } from "../../../../lib/session/store.ts";
import type { ReviewedCode } from "../code.ts";
import { type Finding, isSerious, wordingsOf } from "../findings.ts";
import { NEARBY_LINES, sameDefect } from "../similar.ts";

/** "Its code" is this many lines on either side, wherever in the file they have moved. */
const AROUND = 30;
const MAX_KEPT = 2000;

const entry = Type.Object({
  file: Type.String(),
  code: Type.String(),
  title: Type.String(),
  scenario: Type.String(),
  reason: Type.String(),
});
const schema = Type.Object({ refuted: Type.Array(entry) });

function store(): Store<typeof schema> {
  return { path: dataPath("swarm", "refuted.json"), version: 1, schema, empty: () => ({ refuted: [] }) };
}

function fingerprint(lines: string[], line: number): string {
  const before = lines.slice(Math.max(0, line - 1 - AROUND), Math.max(0, line - 1));
  const after = lines.slice(Math.max(0, line - 1), line + AROUND);
  return createHash("sha256")
    .update(JSON.stringify([before, after]))
    .digest("base64url");
}

/** Marks the candidates that were refuted before, on the code as it still is. A serious one is always judged anew. */
export async function recallRefuted(root: string, code: ReviewedCode, candidates: Finding[]): Promise<void> {
  const byFile = Map.groupBy((await readStore(store())).refuted, ({ file }) => file);
  for (const candidate of candidates.filter((it) => !isSerious(it))) {
    const lines = await code.lines(candidate.file);
    const earlier = byFile.get(join(root, candidate.file)) ?? [];
    for (
      let line = candidate.line - NEARBY_LINES;
      earlier.length > 0 && line <= candidate.line + NEARBY_LINES;
      line++
    ) {
      const print = fingerprint(lines, line);
      const source = `${lines[line - 1] ?? ""} ${lines[candidate.line - 1] ?? ""}`;
      const match = earlier.find(
        (old) => old.code === print && sameDefect({ ...old, file: candidate.file, line }, candidate, source),
      );
      if (match) Object.assign(candidate, { verdict: "REFUTED", reason: match.reason, remembered: true });
    }
  }
}

export async function rememberRefuted(root: string, code: ReviewedCode, candidates: Finding[]): Promise<void> {
  const fresh: Static<typeof entry>[] = [];
  for (const { verdict, remembered, file, line, title, scenario, reason } of candidates.filter(
    (it) => !wordingsOf(it).some(isSerious),
  )) {
    const lines = await code.lines(file);
    // With no lines to fingerprint, a later change to the file could not be told.
    if (verdict !== "REFUTED" || remembered || line > lines.length || lines.length === 0) continue;
    fresh.push({ file: join(root, file), code: fingerprint(lines, line), title, scenario, reason });
  }
  if (fresh.length === 0) return;
  await updateStore(store(), (data) => {
    data.refuted = [...data.refuted, ...fresh].slice(-MAX_KEPT);
  });
}
