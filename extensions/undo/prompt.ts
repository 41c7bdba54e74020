// What the model is told when the user has changed the files behind it.
import { asData } from "../../lib/base/text.ts";

const HEADINGS = {
  undo: "The user undid the file changes of the runs below. Do not make them again unless asked.",
  redo: "The user brought back the file changes of the runs below, which had been undone.",
};

/** `lines` name the runs and the files. */
export function filesChanged(direction: "undo" | "redo", lines: string[]): string {
  const advice = "What you saw of these files is out of date: read one again before you change it.";
  return `${HEADINGS[direction]} ${advice}\n${asData(direction, lines.join("\n"))}`;
}
