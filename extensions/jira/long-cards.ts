// The files that hold the whole text of long cards. A card may be private, so they end with the conversation.
import { lstatSync, mkdirSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { newOwnerTag, ownerIsGone } from "../../lib/base/owner.ts";
import { writeWholeFile } from "../../lib/base/replace-file.ts";
import type { Dock } from "../../lib/session/dock.ts";

const PREFIX = "drydock-jira-";

/** Gives the file's path. */
export function saveLongCard(dock: Dock, key: string, text: string): string {
  dock.closing.throwIfAborted();
  const folder = join(tmpdir(), PREFIX + newOwnerTag());
  mkdirSync(folder, { mode: 0o700 });
  dock.closing.addEventListener("abort", () => removeIf(folder, () => true));
  const path = join(folder, `${key}.md`);
  writeWholeFile(path, text, { flush: false });
  return path;
}

/** Removes what a killed pi has left. */
export function removeLeftCards(): void {
  for (const name of namesIn(tmpdir()).filter((it) => it.startsWith(PREFIX))) {
    const path = join(tmpdir(), name);
    removeIf(path, () => ownerIsGone(name.slice(PREFIX.length), () => lstatSync(path).mtimeMs));
  }
}

function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    // A card that needs no file can be read without a temporary folder.
    return [];
  }
}

function removeIf(path: string, isDue: () => boolean): void {
  try {
    if (isDue()) rmSync(path, { recursive: true, force: true });
  } catch {
    // It is another user's, or another pi has just removed it.
  }
}
