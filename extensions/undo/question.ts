// Asks before files are taken back, in one dialog that fits the screen.
import type { Dock } from "../../lib/session/dock.ts";
import { queueDialog } from "../../lib/ui/dialogs.ts";
import { dialogSize, pageThrough, wrapRows } from "../../lib/ui/pages.ts";
import { fitted, linesOf, type Section } from "./listing.ts";

export const YES = "Yes";
const NO = "No";
const SHOW_ALL = "Show the whole list";
/** pi's key hints and the gap above them. */
const HINT_LINES = 2;

/** Gives the one of `answers` that the user picked, or nothing for a no. */
export async function ask(
  dock: Dock,
  title: string,
  sections: Section[],
  answers: string[],
): Promise<string | undefined> {
  const terminal = dock.ctx.mode === "tui";
  const answer = await queueDialog(dock, undefined, async (ui, signal) => {
    const { columns, lines: height } = dialogSize(terminal);
    const room = height - HINT_LINES - wrapRows([title, ...answers, NO, SHOW_ALL], columns).length;
    const { lines, isWhole } = fitted(sections, columns, room);
    if (isWhole && answers.join() === YES) return (await ui.confirm(title, lines.join("\n"), { signal })) ? YES : NO;
    const choices = [...answers, NO, ...(isWhole ? [] : [SHOW_ALL])];
    for (;;) {
      const picked = await ui.select([title, ...lines].join("\n"), choices, { signal });
      if (picked !== SHOW_ALL) return picked;
      await pageThrough(ui, signal, { title: "The whole list", rows: linesOf(sections), answers: ["Back"], terminal });
    }
  });
  return answers.find((it) => it === answer);
}
