// Asks before files are taken back.
import { count } from "../../lib/base/text.ts";
import type { Dock } from "../../lib/session/dock.ts";
import { queueDialog } from "../../lib/ui/dialogs.ts";
import { revealed, textRows } from "../../lib/ui/question-rows.ts";
import { linesOf, type Section } from "./listing.ts";

export const YES = "Yes";
/** A longer list may scroll, so the size of each of its parts stays in sight. */
const MAX_SHORT_LINES = 15;

/** Gives the one of `answers` that the user picked, or nothing for a no. */
export function ask(dock: Dock, title: string, sections: Section[], answers: string[]): Promise<string | undefined> {
  const lines = linesOf(sections);
  const [text, isShort] = [revealed(lines.join("\n")), lines.length <= MAX_SHORT_LINES];
  const sizes = sections.flatMap(({ heading, rows }) =>
    rows.length > 0 ? `${heading}: ${count(rows.length, "entry", "entries")}` : [],
  );
  return queueDialog(dock, undefined, async (ui, signal) => {
    if (isShort && answers.join() === YES) return (await ui.confirm(title, text, { signal })) ? YES : undefined;
    const note = isShort ? undefined : sizes.join("\n");
    return answers[
      (await ui.choose({ title, rows: textRows(text), note, choices: [...answers, "No"] }, { signal })) ?? -1
    ];
  });
}
