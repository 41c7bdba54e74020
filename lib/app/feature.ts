// The one module that every entry imports. pi instantiates it once per entry, so it stays this small.
import type { ExtensionAPI, ExtensionFactory } from "@earendil-works/pi-coding-agent";
import type { Dock, Feature } from "../session/dock.ts";

export const DOCK_CHANNEL = "drydock:dock";

let imports: Promise<unknown> = Promise.resolve();

/** Runs a dynamic import after all earlier ones: pi's loader hands half-initialised modules to concurrent imports. */
export function lazy<T>(load: () => Promise<T>): Promise<T> {
  const loaded = imports.then(load);
  imports = loaded.catch(() => {});
  return loaded;
}

/** Makes a manifest entry. It joins the session's dock, registers once however often it is loaded, and never throws. */
export function feature(about: Feature, register: (pi: ExtensionAPI, dock: Dock) => unknown): ExtensionFactory {
  return async (pi) => {
    const request: { dock?: Dock } = {};
    pi.events.emit(DOCK_CHANNEL, request);
    const dock = request.dock ?? new (await lazy(() => import("../session/dock.ts"))).Dock(pi);
    if (dock.features.has(about.name)) return;
    dock.features.set(about.name, about);
    try {
      await register(pi, dock);
    } catch (error) {
      dock.failedToStart(about.name, error);
    }
  };
}
