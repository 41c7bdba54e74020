// Copies out of git the earlier contents of files that have changed, since `git gc` may drop them.
import { holdBytes, renewContent } from "./contents.ts";
import { MAX_COPY } from "./limits.ts";
import type { InGit, Sighting } from "./nodes.ts";
import { isSameState } from "./state.ts";
import type { PathChange, State } from "./types.ts";

export async function heldChanges(sightings: Sighting[]): Promise<PathChange[]> {
  const blobs = sightings.flatMap(({ before, after }) => [before, after]).filter((state) => state.kind === "blob");
  const held = new Map<string, State>();
  let room = MAX_COPY.bytes;
  for (const { id, size } of blobs.toSorted((a, b) => a.size - b.size)) {
    room -= size;
    if (room < 0) held.set(id, { kind: "unheld", why: "too-many" });
  }
  const wanted = blobs.filter(({ id }) => !held.has(id));
  for (const [repository, group] of Map.groupBy(wanted, (blob) => blob.repository)) {
    const sizes = new Map(group.map(({ id, size }) => [id, size]));
    await repository.readBlobs(sizes, (id, bytes) => held.set(id, holdBytes(bytes, 0)));
  }
  const stateOf = (state: State | InGit): State => {
    // A copy that was made long ago must last as long as the checkpoint that now needs it.
    if (state.kind === "file" && renewContent(state.sha256) === undefined) return { kind: "unheld", why: "not-stored" };
    if (state.kind !== "blob") return state;
    const copy = held.get(state.id) ?? { kind: "unheld", why: "gone-from-git" };
    return copy.kind === "file" ? { ...copy, mode: state.mode } : copy;
  };
  return sightings
    .map(({ path, before, after, ignored, movedFrom }): PathChange => {
      const marks = { ...(ignored && { ignored }), ...(movedFrom && { movedFrom }) };
      return { path, before: stateOf(before), after: stateOf(after), ...marks };
    })
    .filter(({ before, after }) => !isSameState(before, after));
}
