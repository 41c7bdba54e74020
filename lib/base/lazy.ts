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

export type Loader<Modules> = <Path extends keyof Modules & string>(path: Path) => Promise<Modules[Path]>;

/**
 * `lazy` for a file that loads with every pi. pi's compiler adds a helper to each file that has an `import()`, and those
 * helpers would cost a tenth of a cold start. `Modules` has each module's type under its path from `base`, without `.ts`.
 */
export function loader<Modules>(base: string): Loader<Modules> {
  // Kept, because pi's loader takes a tenth of a short command's time to find a module again.
  const loaded: { [Path in keyof Modules]?: Promise<Modules[Path]> } = {};
  return (path) => (loaded[path] ??= lazy(() => import(new URL(`${path}.ts`, base).href)));
}
