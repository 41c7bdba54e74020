// Vite compiles a changed file only when a browser asks for it, so with no page open it logs no syntax error.
// This asks in the browser's place, for the files that Vite announces to browsers.
import { watch } from "node:fs";
import { basename, dirname } from "node:path";
import { request } from "../../lib/base/http.ts";
import { tryLstat } from "../../lib/base/paths.ts";
import { readBytes } from "../../lib/base/read-bytes.ts";
import { stripControls } from "../../lib/base/text.ts";
import type { Server } from "../../lib/domain/dev/servers.ts";
import { urlOf } from "../../lib/domain/dev/url.ts";
import type { Dock } from "../../lib/session/dock.ts";

const UPDATE = /\[vite\] \(client\) (?:hmr update|page reload) (.+)/g;
/** No page is asked for, since that would run the app's own code. */
const MODULE = /^\/?((?:[\w@+$()[\] -][\w@+$()[\] .-]*\/)*[\w@+$()[\] .-]+\.(?:m?[jt]sx?|vue|svelte|s?css|less))$/;
const READ_BYTES = 16 << 10;
const MAX_FILES = 20;
const GATHER_MS = 50;

export function updatedModules(log: string): string[] {
  const named = [...stripControls(log).matchAll(UPDATE)].flatMap(([, list = ""]) => list.split(", "));
  const paths = named.flatMap(
    (it) =>
      it
        .replace(/\?.*| \(x\d+\)\s*$/, "")
        .trim()
        .match(MODULE)?.[1] ?? [],
  );
  return [...new Set(paths)].slice(0, MAX_FILES);
}

export function loadViteUpdates(dock: Dock, server: Server): void {
  const watched = dock.service("vite-logs", () => new Set<string>());
  const sizeOfLog = (): number => tryLstat(server.log)?.size ?? 0;
  if (watched.has(server.log) || dock.closing.aborted) return;
  watched.add(server.log);
  let position = sizeOfLog();
  let isDue = false;
  let url: string | undefined;
  const load = async (): Promise<void> => {
    isDue = false;
    const size = sizeOfLog();
    const from = Math.max(Math.min(position, size), size - READ_BYTES);
    position = size;
    for (const path of updatedModules(readBytes(server.log, from, size).toString())) {
      url ??= await urlOf(server);
      if (!url) return;
      await request({ service: "Vite", url: new URL(`./${path}`, url), attempts: 1, signal: dock.closing });
    }
  };
  // What counts is what Vite then logs. If it cannot be asked, its errors come when the probe next loads a page.
  const ignore = (): void => {};
  try {
    // The log of a server that has just started may not exist yet.
    watch(dirname(server.log), { persistent: false, signal: dock.closing }, (_event, name) => {
      if (isDue || name !== basename(server.log)) return;
      isDue = true;
      setTimeout(() => load().catch(ignore), GATHER_MS).unref();
    }).on("error", ignore);
  } catch {
    watched.delete(server.log);
  }
}
