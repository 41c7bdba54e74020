// The message by which the model learns of an undo or a redo.

import type { SessionEntry } from "@earendil-works/pi-coding-agent";
import type { Dock } from "../../lib/session/dock.ts";
import type { Checkpoint } from "../../lib/work/checkpoints/types.ts";
import { sendMasked } from "../../lib/work/secrets/send.ts";
import { linesOf, type Section } from "./listing.ts";
import { titleOf } from "./names.ts";
import { filesChanged } from "./prompt.ts";

const TYPE = "drydock:undo";
const MAX_ROWS = 40;

export type Direction = "undo" | "redo";

interface Details {
  direction: Direction;
  runs: string[];
}

/** It starts no turn: the model reads it with the next prompt. */
export function tellModel(dock: Dock, direction: Direction, runs: Checkpoint[], sections: Section[]): void {
  const content = filesChanged(
    direction,
    linesOf([{ heading: "Runs", rows: runs.map(titleOf) }, ...sections], MAX_ROWS),
  );
  const details: Details = { direction, runs: runs.map(({ id }) => id) };
  sendMasked(dock, { customType: TYPE, content, details, display: false }, { triggerTurn: false });
}

/** Whether the last that these entries tell the model of the run is that it was undone. */
export function saysUndone(entries: SessionEntry[], { id }: Checkpoint): boolean {
  const told = entries.flatMap((it) => (it.type === "custom_message" && it.customType === TYPE ? [it.details] : []));
  return (told as Details[]).findLast(({ runs }) => runs.includes(id))?.direction === "undo";
}
