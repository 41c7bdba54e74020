// The one module that every entry imports. pi instantiates it once per entry, so it stays small and imports only types.
import type { ExtensionAPI, ExtensionFactory } from "@earendil-works/pi-coding-agent";
import type { About, App, Entry } from "./entry.ts";
import type * as Session from "./session.ts";

const CHANNEL = "drydock:app";

let session: Promise<typeof Session> | undefined;
let queue: App["lazy"];

/** `lazy` of lib/base, for an index.ts. It works once the feature has started to register. */
export const lazy: App["lazy"] = (load) => queue(load);

/**
 * Loads a feature's modules when they are first needed. `Modules` has each one's type under its path from `base`,
 * without `.ts`. An index.ts has no `import()` of its own, because pi's compiler adds a helper to each file that has one,
 * and those helpers cost a tenth of a cold start.
 */
export function loader<Modules>(
  base: string,
): <Path extends keyof Modules & string>(path: Path) => Promise<Modules[Path]> {
  // Kept, because pi's loader takes a tenth of a short command's time to find a module again.
  const loaded: { [Path in keyof Modules]?: Promise<Modules[Path]> } = {};
  return (path) => (loaded[path] ??= queue(() => import(new URL(`${path}.ts`, base).href)));
}

async function startApp(pi: ExtensionAPI): Promise<App> {
  // Kept, so that two sessions which open at once do not import it twice.
  session ??= import("./session.ts");
  return (await session).startApp(pi, CHANNEL);
}

/** Makes a manifest entry. The first of a session starts the app. It registers once however often it is loaded, and never throws. */
export function feature(about: About, register: (entry: Entry) => unknown): ExtensionFactory {
  return async (pi) => {
    const request: { app?: App } = {};
    pi.events.emit(CHANNEL, request);
    const app = request.app ?? (await startApp(pi));
    const { dock } = app;
    queue = app.lazy;
    if (dock.features.has(about.name)) return;
    dock.features.set(about.name, about);
    try {
      await register(app.entryFor(pi));
    } catch (error) {
      dock.failedToStart(about.name, error);
    }
  };
}
