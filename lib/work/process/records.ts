// Records of running processes, by which a later pi finds what a crashed one left behind.
import { Type } from "typebox";
import { dataPath } from "../../host/data-path.ts";
import { onWindows } from "../../host/windows.ts";
import { readStore, type Store, updateStore } from "../../session/store.ts";
import { endTrees, type Identity, identify, isAlive } from "./tree.mjs";

export const identitySchema = Type.Object({ pid: Type.Integer({ minimum: 1 }), start: Type.String() });

const schema = Type.Object({
  processes: Type.Array(
    Type.Object({ source: Type.String(), title: Type.String(), process: identitySchema, owner: identitySchema }),
  ),
});

function store(): Store<typeof schema> {
  return { path: dataPath("drydock", "processes.json"), version: 1, schema, empty: () => ({ processes: [] }) };
}

export function thisPi(): Identity {
  return identify(process.pid) as Identity;
}

/** Records a process. Records of those that have ended are dropped on the way. */
export async function recordProcess(pid: number, about: { source: string; title: string }): Promise<void> {
  const identity = identify(pid);
  // With no start time to go by, a later pi could end a stranger that was given the same id.
  if (!identity || onWindows()) return;
  await updateStore(store(), (data) => {
    data.processes = data.processes.filter((record) => isAlive(record.process));
    data.processes.push({ ...about, process: identity, owner: thisPi() });
  });
}

/** Ends a feature's processes whose pi is gone, and gives their titles. A live pi's are never touched. */
export async function endOrphans(source: string): Promise<string[]> {
  const { processes } = await readStore(store());
  const orphans = processes.filter((it) => it.source === source && isAlive(it.process) && !isAlive(it.owner));
  await endTrees(orphans.map((orphan) => orphan.process.pid));
  return orphans.map((orphan) => orphan.title);
}
