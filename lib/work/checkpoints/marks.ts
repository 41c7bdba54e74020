// Which checkpoints are undone. That is kept in DATA and not on the branch: the files stay as they are when the
// conversation goes elsewhere or forks.
import { type Static, Type } from "typebox";
import { readStoreSync, type Store, updateStore } from "../../session/store.ts";
import { storePath } from "./contents.ts";
import { now } from "./state.ts";

const markSchema = Type.Object({
  /** When it was undone. */
  time: Type.Number(),
  /** The SHA-256 of the list of what the undo wrote. */
  written: Type.String(),
  /** The project, and the span of time, in which its changes were made. */
  ran: Type.Optional(Type.Object({ root: Type.String(), from: Type.Number(), to: Type.Number() })),
});
const schema = Type.Object({ checkpoints: Type.Record(Type.String(), markSchema) });
/** A mark outlasts every content that its checkpoint needs. */
const MARK_MS = 400 * 86_400_000;

export type Mark = Static<typeof markSchema>;

function store(): Store<typeof schema> {
  return { path: storePath("undone.json"), version: 1, schema, empty: () => ({ checkpoints: {} }) };
}

/** By the checkpoint's id. */
export function readMarks(): Record<string, Mark> {
  return readStoreSync(store()).checkpoints;
}

export function addMarks(marks: [id: string, mark: Mark][]): Promise<void> {
  return updateStore(store(), ({ checkpoints }) => {
    for (const [id, { time }] of Object.entries(checkpoints)) if (now() - time > MARK_MS) delete checkpoints[id];
    for (const [id, mark] of marks) checkpoints[id] = mark;
  });
}

export function removeMarks(ids: string[]): Promise<void> {
  return updateStore(store(), ({ checkpoints }) => {
    for (const id of ids) delete checkpoints[id];
  });
}

/** Whether what a call changed in this project at this moment, by the clock of `now`, is undone at present. */
export function isUndoneAt(root: string, time: number): boolean {
  return Object.values(readMarks()).some(({ ran }) => ran?.root === root && ran.from <= time && time <= ran.to);
}
