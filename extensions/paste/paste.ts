// What the paste key puts in the editor.
import { rm, stat } from "node:fs/promises";
import { basename } from "node:path";
import pLimit from "p-limit";
import { messageOf, stripControls } from "../../lib/base/text.ts";
import { IMAGE_NAME, readImageFile } from "../../lib/domain/images/format.ts";
import type { Dock } from "../../lib/session/dock.ts";
import { say, showError } from "../../lib/ui/presenter.ts";
import { MAX_IMAGES } from "./attach.ts";
import { copiedFiles } from "./clipboard.ts";
import { cacheImage, placeholder } from "./pasted.ts";

type Insert = (text: string) => void;

/** pi writes its file just before it types the path. An older one is a path that the user copied as text. */
const FRESH_MS = 10_000;

/**
 * Copied files are checked before image data, because a file manager also puts their icon on the clipboard. With no
 * files, pi handles the paste.
 */
export function pasteFiles(dock: Dock, insert: Insert, byPi: () => void): Promise<void> {
  return queuePaste(dock, async () => {
    const paths = await copiedFiles();
    if (dock.closing.aborted) return;
    if (paths.length === 0) return byPi();
    const images = paths.filter((path) => IMAGE_NAME.test(path));
    if (images.length > MAX_IMAGES) throw new Error(`${images.length} images are copied. Copy at most ${MAX_IMAGES}.`);
    const words: string[] = [];
    for (const path of paths)
      words.push((images.includes(path) && (await cacheAsPlaceholder(dock, path))) || stripControls(path));
    if (!dock.closing.aborted) insert(words.join(images.length === paths.length ? " " : "\n"));
  });
}

/** Moves the image that pi has just read from the clipboard into the cache. */
export function pasteSaved(dock: Dock, path: string, insert: Insert): Promise<void> {
  return queuePaste(dock, async () => {
    const file = await stat(path).catch(() => undefined);
    const word = file && Date.now() - file.mtimeMs < FRESH_MS && (await cacheAsPlaceholder(dock, path, "clipboard"));
    if (word) await rm(path, { force: true });
    if (!dock.closing.aborted) insert(word || path);
  });
}

/** The file's placeholder, or nothing after a warning. */
async function cacheAsPlaceholder(dock: Dock, path: string, name = basename(path)): Promise<string | undefined> {
  try {
    if (!(await stat(path)).isFile()) return undefined;
    return placeholder(await cacheImage(await readImageFile(path, name), name));
  } catch (error) {
    if (!dock.closing.aborted) await say(dock.ctx, `Pasted as a path. ${messageOf(error)}`, "warning");
    return undefined;
  }
}

/** Quick pastes land in the order of their keys. */
function queuePaste(dock: Dock, work: () => Promise<void>): Promise<void> {
  const turns = dock.service("paste.turns", () => pLimit(1));
  return turns(work).catch((cause) => showError(dock, new Error(`Nothing was pasted. ${messageOf(cause)}`, { cause })));
}
