import { readdir } from "node:fs/promises";
import { join, relative } from "node:path";
import { oneLine } from "../../base/text.ts";
import type { Dock } from "../../session/dock.ts";
import { gateOf } from "../gate/gate.ts";
import { sandboxOf } from "../sandbox/state.ts";

/** Codex reads files itself, where the gate cannot stop it. So it does not start in a folder with a withheld file. */
export async function refuseWithheldFiles(dock: Dock, folder: string, signal: AbortSignal): Promise<void> {
  if (dock.settings.permissions.deny.length === 0 && sandboxOf(dock).mode === "off") return;
  const withholds = await gateOf(dock).withholds();
  const folders = [folder];
  for (const parent of folders) {
    signal.throwIfAborted();
    // A folder that cannot be listed, or is gone by now, is closed to Codex too.
    for (const entry of await readdir(parent, { withFileTypes: true }).catch(() => [])) {
      const path = join(parent, entry.name);
      const why = withholds(path);
      if (why) {
        const file = oneLine(relative(folder, path));
        throw new Error(`Codex cannot be kept from reading ${file} (${why}). Set drydock.swarm.engine to "pi".`);
      }
      if (entry.isDirectory() && entry.name !== ".git") folders.push(path);
    }
  }
}
