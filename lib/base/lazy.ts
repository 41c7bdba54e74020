// pi's loader hands half-initialised modules to concurrent imports, so all our dynamic imports wait in one queue.

/** On `globalThis`, because each manifest entry has its own copy of this module. */
const QUEUE = Symbol.for("drydock:imports");
const shared = globalThis as { [QUEUE]?: Promise<unknown> };

/** Runs a dynamic import after all earlier ones. */
export function lazy<T>(load: () => Promise<T>): Promise<T> {
  const loaded = (shared[QUEUE] ?? Promise.resolve()).then(load);
  shared[QUEUE] = loaded.catch(() => {});
  return loaded;
}
