// The part that every terminal session loads: previews, and the way into the editor's paste.

import { readFileSync } from "node:fs";
import type { ExtensionAPI, ExtensionContext, Theme } from "@earendil-works/pi-coding-agent";
import { type Component, Container, getCapabilities, Image, Text } from "@earendil-works/pi-tui";
import { lazy } from "../../lib/base/lazy.ts";
import { oneLine } from "../../lib/base/text.ts";
import { interceptPaste, type PasteHandlers } from "../../lib/host/terminal.ts";
import type { Dock } from "../../lib/session/dock.ts";
import type * as Paste from "./paste.ts";
import type { Previews } from "./pasted.ts";

const PREVIEW_CELLS = { maxWidthCells: 40, maxHeightCells: 12 };

export function register(pi: ExtensionAPI, dock: Dock): void {
  pi.registerEntryRenderer<Previews>("drydock:pasted", ({ data }, _options, theme) =>
    previews(data?.images ?? [], theme, pi.getSettings().terminal?.showImages !== false),
  );
  pi.on("session_start", (_event, ctx) => watchPaste(dock, ctx));
}

function previews(images: Previews["images"], theme: Theme, wanted: boolean): Component {
  const dim = (text: string): string => theme.fg("dim", text);
  const all = new Container();
  for (const { id, name, preview } of images) {
    all.addChild(new Text(dim(oneLine(`[Image#${id}] ${name}`)), 1, 0));
    if (!wanted || !getCapabilities().images) continue;
    try {
      all.addChild(new Image(readFileSync(preview, "base64"), "image/png", { fallbackColor: dim }, PREVIEW_CELLS));
    } catch {
      all.addChild(new Text(dim("The preview has expired."), 1, 0));
    }
  }
  return all;
}

function watchPaste(dock: Dock, ctx: ExtensionContext): void {
  const load = (): Promise<typeof Paste> => lazy(() => import("./paste.ts"));
  // A shell command wants the path.
  const isShell = (): boolean => dock.ctx.ui.getEditorText().trimStart().startsWith("!");
  const handlers: PasteHandlers = {
    onPasteKey: (insert, byPi) => (isShell() ? byPi() : void load().then((it) => it.pasteFiles(dock, insert, byPi))),
    onImageSaved: (insert, path) =>
      isShell() ? insert(path) : void load().then((it) => it.pasteSaved(dock, path, insert)),
  };
  interceptPaste(ctx.ui, handlers, dock.closing);
}
