import { randomUUID } from "node:crypto";
import { rm } from "node:fs/promises";
import { type ExtensionCommandContext, type SessionEntry, SessionManager } from "@earendil-works/pi-coding-agent";
import { truncateToWidth } from "@earendil-works/pi-tui";
import { oneLine, stripControls } from "../../lib/base/text.ts";
import { writeSessionFile } from "../../lib/host/session-file.ts";
import type { Dock } from "../../lib/session/dock.ts";
import { asTitle, commandIn } from "../../lib/session/user-input.ts";
import { queueDialog } from "../../lib/ui/dialogs.ts";
import { editorOf } from "../../lib/ui/editor.ts";
import { dialogSize } from "../../lib/ui/pages.ts";
import { say } from "../../lib/ui/presenter.ts";
import { switchSession } from "../../lib/ui/switch-session.ts";
import { customEntry, cut } from "./cut.ts";
import { CROP_ENTRY, type CropEntry } from "./restore-model.ts";
import { readCut, type Turn, turnsOn } from "./turns.ts";

export async function cropCommand(dock: Dock, args: string, ctx: ExtensionCommandContext): Promise<void> {
  const turns = turnsOn(readyBranch(ctx));
  if (turns.length === 0) return say(ctx, "Nothing to crop: this session has no turns yet.", "warning");
  const words = args.trim() || (await pick(dock, ctx, turns));
  if (!words) return;
  // Read again: a job's result may have arrived while the picker was open.
  const branch = readyBranch(ctx);
  const { gap, kept } = readCut(words, branch);
  const path = save(ctx, cut(branch, gap, [cropEntryOf(dock)]));
  if (editorOf(dock)) return say(ctx, `New thread ${kept}. Open it from the editor's list; this one is unchanged.`);
  const done = `New session ${kept}. The original is unchanged; /resume goes back.`;
  if (!(await switchSession(dock, ctx, path, done))) await rm(path);
}

function readyBranch(ctx: ExtensionCommandContext): SessionEntry[] {
  if (!ctx.isIdle()) throw new Error("The agent is working. Wait for it or stop it, then /crop.");
  if (!ctx.sessionManager.getSessionFile())
    throw new Error("/crop needs a saved session. Start pi without --no-session.");
  return ctx.sessionManager.getBranch();
}

/** The chosen turn's id. With no UI the turns are only listed. */
async function pick(dock: Dock, ctx: ExtensionCommandContext, turns: Turn[]): Promise<string | undefined> {
  const width = Math.min(100, dialogSize(ctx.mode === "tui").columns - 2);
  const rows = turns.map(({ id, text }, at) =>
    stripControls(truncateToWidth(`${at + 1}. ${id} ${oneLine(text.slice(0, 1000)) || "(image)"}`, width, "…")),
  );
  if (!ctx.hasUI) return say(ctx, rows.join("\n")).then(() => undefined);
  const row = await queueDialog(dock, undefined, (ui, signal) => ui.select("Keep from which turn?", rows, { signal }));
  return turns[rows.indexOf(row ?? "")]?.id;
}

function cropEntryOf({ ctx: { model }, pi }: Dock): SessionEntry {
  const selection = model && { provider: model.provider, id: model.id, thinking: pi.getThinkingLevel() };
  return customEntry(CROP_ENTRY, { version: 1, selection } satisfies CropEntry, new Date().toISOString());
}

function save({ cwd, sessionManager }: ExtensionCommandContext, entries: SessionEntry[]): string {
  const parentSession = sessionManager.getSessionFile();
  const manager = SessionManager.create(cwd, sessionManager.getSessionDir(), { parentSession });
  return writeSessionFile(manager, [...entries, ...titleFor(entries)]);
}

/** A session that begins with a command has no first message by which pi could list it. */
function titleFor(entries: SessionEntry[]): SessionEntry[] {
  const first = entries[turnsOn(entries)[0]?.at ?? -1];
  const command = first && commandIn(first);
  if (!command) return [];
  const place = { id: randomUUID().slice(0, 8), parentId: entries.at(-1)?.id ?? null };
  return [{ type: "session_info", ...place, timestamp: new Date().toISOString(), name: asTitle(command) }];
}
