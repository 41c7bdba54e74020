// The record's entries in the session file. They are on the conversation's branch, so `/tree`, `/fork` and a resume
// find the right ones with no index of ours.
import type { SessionEntry } from "@earendil-works/pi-coding-agent";
import type { Dock } from "../../session/dock.ts";
import { addContent, readContent } from "./contents.ts";
import { Overlaps, type Step } from "./overlap.ts";
import type { Checkpoint, Gap, RefMove } from "./types.ts";

const TYPE = "drydock:checkpoint";
const VERSION = 1;
/** A longer list goes into the store of contents. */
const MAX_INLINE = 20;

export type Run = Pick<Checkpoint, "id" | "title" | "root">;

/** What one call added to a run's checkpoint. Without a run: what a feature wrote that is not to be undone. */
export interface Part {
  version: number;
  run?: Run;
  time: number;
  /** The steps, or the SHA-256 of their JSON. */
  steps: Step[] | string;
  refs: RefMove[];
  gaps: Gap[];
}

export interface Recorder {
  overlaps: Overlaps;
  /** The looks whose moves of refs are in the record, by their end. */
  looks: Set<number>;
  /** The run that is being added to, and what began it. */
  current?: { run: Run; cause: unknown; noted: Set<string>; command?: Recorder["command"] };
  /** The command whose calls and runs of the model all count as one run at present. */
  command?: { title: string };
}

export function recorderOf(dock: Dock): Recorder {
  return dock.service("checkpoint-recorder", () => ({ overlaps: new Overlaps(), looks: new Set() }));
}

export function packSteps(steps: Step[]): Part["steps"] {
  return steps.length > MAX_INLINE ? addContent(Buffer.from(JSON.stringify(steps))) : steps;
}

/** Gives nothing if the list has expired. */
export function stepsOf({ steps }: Pick<Part, "steps">): Step[] | undefined {
  if (typeof steps !== "string") return steps;
  const bytes = readContent(steps);
  return bytes && JSON.parse(bytes.toString());
}

export function appendPart(dock: Dock, part: Omit<Part, "version">): void {
  dock.pi.appendEntry(TYPE, { version: VERSION, ...part });
}

/** A later release's entries are passed over. */
export function partsIn(entries: SessionEntry[]): Part[] {
  const parts = entries.flatMap((entry) => (entry.type === "custom" && entry.customType === TYPE ? [entry.data] : []));
  return (parts as (Part | undefined)[]).filter((part): part is Part => part?.version === VERSION);
}
