// What is kept of each run, in a folder of its own in DATA.
import { existsSync, readdirSync } from "node:fs";
import { type Static, Type } from "typebox";
import { messageOf, oneLine } from "../../lib/base/text.ts";
import { dataPath } from "../../lib/host/data-path.ts";
import { readStoreSync, type Store, updateStore } from "../../lib/session/store.ts";
import { identitySchema } from "../../lib/work/process/records.ts";
import { isAlive } from "../../lib/work/process/tree.mjs";

const recordSchema = Type.Object({
  id: Type.String(),
  name: Type.String(),
  /** The real path of the folder that pi ran in. */
  project: Type.String(),
  script: Type.String(),
  args: Type.Optional(Type.Unknown()),
  /** Of `Math.random`, so that a resumed script draws the same numbers. */
  seed: Type.Integer(),
  concurrency: Type.Integer(),
  budget: Type.Optional(Type.Integer()),
  startedAt: Type.Number(),
  status: Type.String(),
  owner: identitySchema,
});
const schema = Type.Object({ run: Type.Optional(recordSchema) });

export type RunRecord = Static<typeof recordSchema>;

const RUN_ID = /^\d{8}-\d{6}-[a-z0-9-]+$/;
const MAX_SEARCHED = 500;

/**
 * The folder is not named `workflows`: if the agent folder has been moved, DATA is that folder, and its `workflows`
 * holds the saved scripts.
 */
export function runFolder(...parts: string[]): string {
  return dataPath("workflow-runs", ...parts);
}

function store(id: string): Store<typeof schema> {
  return { path: runFolder(id, "run.json"), version: 1, schema, empty: () => ({}) };
}

export function saveRun(run: RunRecord): Promise<void> {
  return updateStore(store(run.id), (data) => {
    data.run = run;
  });
}

function readRun(id: string): RunRecord | undefined {
  const { run } = RUN_ID.test(id) ? readStoreSync(store(id)) : {};
  return run?.status === "running" && !isAlive(run.owner) ? { ...run, status: "interrupted" } : run;
}

/** The project's latest runs, newest first, and why any record could not be read. */
export function recentRuns(project: string, max: number): { runs: RunRecord[]; notes: string[] } {
  const ids = existsSync(runFolder()) ? readdirSync(runFolder()).sort().slice(-MAX_SEARCHED) : [];
  const runs: RunRecord[] = [];
  const notes: string[] = [];
  for (const id of ids) {
    try {
      const run = readRun(id);
      if (run?.project === project) runs.push(run);
    } catch (error) {
      notes.push(messageOf(error));
    }
  }
  return { runs: runs.sort((a, b) => b.startedAt - a.startedAt).slice(0, max), notes };
}

/** `last` is the project's latest run. */
export function findRun(project: string, given: string): RunRecord {
  const id = given.trim().toLowerCase();
  const run = id === "last" ? recentRuns(project, 1).runs[0] : readRun(id);
  if (!run) throw new Error(`There is no run "${oneLine(given, 80)}". /workflows lists the recent ones.`);
  return run;
}
