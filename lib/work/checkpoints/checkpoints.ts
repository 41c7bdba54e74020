// The checkpoints of a conversation, from its entries and the marks of those that are undone.
import type { SessionEntry } from "@earendil-works/pi-coding-agent";
import type { Dock } from "../../session/dock.ts";
import { addContent } from "./contents.ts";
import { appendPart, type Part, packSteps, partsIn, type Run, recorderOf, stepsOf } from "./entries.ts";
import { addMarks, type Mark, readMarks, removeMarks } from "./marks.ts";
import type { Step } from "./overlap.ts";
import { isCovered, netChanges, now } from "./state.ts";
import type { Checkpoint, PathChange } from "./types.ts";

function withoutTimes(steps: Step[]): PathChange[] {
  return steps.map(({ from: _from, to: _to, ...change }) => change);
}

type RunPart = Part & { run: Run };
type Start = Pick<Checkpoint, "id" | "time">;

function runPartsIn(entries: SessionEntry[]): RunPart[] {
  return partsIn(entries).filter((part): part is RunPart => part.run !== undefined);
}

function keyOf({ run, time }: RunPart): string {
  return `${run.id}@${time}`;
}

/**
 * Where each part's checkpoint starts, by the part's key. `/tree` can undo only the later calls of a run. While those
 * are undone they are a checkpoint of their own, whose id is the key of its first part.
 */
function startsOf(parts: RunPart[], undone: Record<string, unknown>): Map<string, Start> {
  const latest = new Map<string, Start>();
  const starts = new Map<string, Start>();
  for (const part of parts) {
    const { run, time } = part;
    if (!latest.has(run.id)) latest.set(run.id, { id: run.id, time });
    if (keyOf(part) in undone) latest.set(run.id, { id: keyOf(part), time });
    starts.set(keyOf(part), latest.get(run.id) as Start);
  }
  return starts;
}

/**
 * Oldest first, the undone ones too. `entries` is the present branch, unless you give others, such as those that
 * `/tree` is about to leave; a run that they cut through then has only its changes among them, and `within` must hold
 * its start. A checkpoint may have no `changes`, and only `uncovered`, `refs` or `gaps`.
 */
export function checkpointsOf(
  dock: Dock,
  entries: SessionEntry[] = dock.ctx.sessionManager.getBranch(),
  within: SessionEntry[] = entries,
): Checkpoint[] {
  const parts = runPartsIn(entries);
  if (parts.length === 0) return [];
  const undone = readMarks();
  const starts = startsOf(runPartsIn(within), undone);
  const startOf = (part: RunPart): Start => starts.get(keyOf(part)) ?? { id: part.run.id, time: part.time };
  const checkpoints = [...Map.groupBy(parts, (part) => startOf(part).id).values()].map((own): Checkpoint => {
    const first = own[0] as RunPart;
    const { run, time } = first;
    const start = startOf(first);
    const lists = own.map(stepsOf);
    const all = netChanges(withoutTimes(lists.flatMap((steps) => steps ?? []).sort((a, b) => a.to - b.to)));
    const mark = undone[start.id];
    const written = mark && stepsOf({ steps: mark.written });
    return {
      ...run,
      id: start.time === time ? start.id : keyOf(first),
      time,
      changes: all.filter(isCovered),
      uncovered: all.filter((change) => !isCovered(change)),
      refs: own.flatMap(({ refs }) => refs),
      gaps: own.flatMap(({ gaps }) => gaps),
      ...((lists.includes(undefined) || (mark && !written)) && { expired: true }),
      ...(mark && { undone: { time: mark.time, written: withoutTimes(written ?? []) } }),
    };
  });
  return checkpoints.filter(
    (it) => it.expired || [it.changes, it.uncovered, it.refs, it.gaps].some((list) => list.length),
  );
}

/**
 * Call it right after a feature has changed files outside any call, as `/scope undo` does. They then count as our own
 * contents, and a background job is not taken to have made them.
 */
export function noteOwnChanges(dock: Dock, written: PathChange[]): void {
  const to = now();
  const steps = written.map((change) => ({ ...change, from: to - 0.001, to }));
  for (const step of steps) recorderOf(dock).overlaps.add(step);
  if (steps.length > 0) appendPart(dock, { time: to, steps: packSteps(steps), refs: [], gaps: [] });
}

/** `written` is what the undo did, from what it found to what it left. Add its contents first, for `/redo` to use. */
export async function markUndone(dock: Dock, ids: string[], written: PathChange[]): Promise<void> {
  // What the agent changes next must not join a checkpoint that is undone.
  recorderOf(dock).current = undefined;
  noteOwnChanges(dock, written);
  const mark = { time: now(), written: addContent(Buffer.from(JSON.stringify(written))) };
  await addMarks(ids.map((id) => [id, { ...mark, ran: spanOf(dock, id) }]));
}

/** Where and when the checkpoint's changes were made. */
function spanOf(dock: Dock, id: string): Mark["ran"] {
  const parts = runPartsIn(dock.ctx.sessionManager.getEntries());
  const starts = startsOf(parts, { ...readMarks(), [id]: true });
  const own = parts.filter((part) => starts.get(keyOf(part))?.id === id);
  const last = own.at(-1);
  const steps = own.flatMap((part) => stepsOf(part) ?? []);
  return (
    last && { root: last.run.root, from: steps.reduce((at, { from }) => Math.min(at, from), last.time), to: last.time }
  );
}

/** `written` is what the redo did. */
export async function markRedone(dock: Dock, ids: string[], written: PathChange[]): Promise<void> {
  noteOwnChanges(dock, written);
  await removeMarks(ids);
}
