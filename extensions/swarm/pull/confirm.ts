// Shows a review before it is posted, and lets the user drop or edit its findings. It is made of plain dialogs.

import type { ExtensionUIContext } from "@earendil-works/pi-coding-agent";
import { truncateToWidth } from "@earendil-works/pi-tui";
import { count, oneLine } from "../../../lib/base/text.ts";
import type { Dock } from "../../../lib/session/dock.ts";
import { queueDialog } from "../../../lib/ui/dialogs.ts";
import { dialogSize } from "../../../lib/ui/pages.ts";
import { sayReport } from "../../../lib/ui/say-report.ts";
import { type Draft, editedDraft, MAX_EDITED_CHARS } from "./draft.ts";
import { placeOf, previewOf } from "./preview.ts";
import type { Contents } from "./summary.ts";

/** With the dialog's frame and the other rows, this fits a terminal of 24 lines. */
const PAGE = 6;
const [MORE, SHOW, CANCEL] = ["More findings", "Show the text again", "Do not post"];
const [EDIT, DROP, KEEP, BACK] = ["Edit its text", "Drop it", "Keep it", "Back"];

/** Gives the findings to post, or nothing after a no. `where` names the pull request. */
export function confirmDrafts(
  dock: Dock,
  where: string,
  contents: Contents,
  signal?: AbortSignal,
): Promise<Draft[] | undefined> {
  return queueDialog(dock, signal, async (ui, signal) => {
    const inTerminal = dock.ctx.mode === "tui";
    const all = [...contents.drafts];
    const dropped = new Set<number>();
    const kept = (): Draft[] => all.filter((_, at) => !dropped.has(at));
    const show = (): void => void sayReport(dock.ctx, previewOf({ ...contents, drafts: kept() }, inTerminal));
    show();
    for (let from = 0; ; ) {
      const labels = all.map(({ finding, record }, at) =>
        rowOf(`${finding.number}. [${dropped.has(at) ? "dropped" : record.severity}] ${record.title}`, inTerminal),
      );
      const parts = [
        count(kept().length, "finding"),
        ...(contents.fixed.length ? [`${contents.fixed.length} fixed`] : []),
      ];
      const post = `Post it: ${parts.join(", ")}`;
      const rows = [
        ...(kept().length + contents.fixed.length > 0 ? [post] : []),
        ...labels.slice(from, from + PAGE),
        ...(all.length > PAGE ? [MORE] : []),
        SHOW,
        CANCEL,
      ];
      const title = `Post the review above on ${where}?${all.length > 0 ? "\nPick a finding to edit or drop it." : ""}`;
      const choice = await ui.select(title, rows, { signal });
      if (choice === post) return kept();
      if (choice === undefined || !rows.includes(choice) || choice === CANCEL) return undefined;
      if (choice === MORE) from = from + PAGE < all.length ? from + PAGE : 0;
      if (choice === SHOW) show();
      const at = labels.indexOf(choice);
      const draft = all[at];
      if (!draft) continue;
      const about = [choice, oneLine(placeOf(draft), 74), oneLine(draft.record.scenario, 400)].join("\n");
      const action = await ui.select(about, [EDIT, dropped.has(at) ? KEEP : DROP, BACK], { signal });
      if (action === DROP) dropped.add(at);
      if (action === KEEP) dropped.delete(at);
      const typed = action === EDIT ? await edit(ui, draft.text) : undefined;
      if (typed?.trim()) all[at] = editedDraft(draft, typed, contents.mask);
      else if (typed !== undefined) dropped.add(at);
      if (typed?.trim() || action === DROP || action === KEEP) show();
    }
  });
}

function rowOf(label: string, inTerminal: boolean): string {
  return inTerminal
    ? truncateToWidth(oneLine(label, 400), dialogSize(true).columns - "→ ".length, "…")
    : oneLine(label, 74);
}

async function edit(
  ui: ExtensionUIContext,
  text: string,
  title = "The text, as it is posted",
): Promise<string | undefined> {
  const typed = await ui.editor(title, text);
  if (typed === undefined || typed.length <= MAX_EDITED_CHARS) return typed;
  return edit(ui, typed, `That is over the limit of ${count(MAX_EDITED_CHARS, "character")}. Shorten it`);
}
