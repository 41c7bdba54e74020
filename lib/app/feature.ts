// The one module that every entry imports. pi instantiates it once per entry, so it stays small and imports only types.
import type { ExtensionAPI, ExtensionFactory } from "@earendil-works/pi-coding-agent";
import type { Loader } from "../base/lazy.ts";
import type { About, App, Entry } from "./entry.ts";
import type * as Session from "./session.ts";

const CHANNEL = "drydock:app";

let session: Promise<typeof Session> | undefined;
let loaderOfApp: App["loader"];

/** `loader` of lib/base, for an index.ts. What it gives works once the feature has started to register. */
export function loader<Modules>(base: string): Loader<Modules> {
  let load: Loader<Modules> | undefined;
  return (path) => {
    load ??= loaderOfApp<Modules>(base);
    return load(path);
  };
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
    loaderOfApp = app.loader;
    if (dock.features.has(about.name) || (about.posixOnly && process.platform === "win32")) return;
    dock.features.set(about.name, about);
    try {
      await register(app.entryFor(pi, about.name));
    } catch (error) {
      dock.failedToStart(about.name, error);
    }
  };
}
