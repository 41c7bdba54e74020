// Runs one of our TypeScript programs on the user's pi. Node strips no types under node_modules, and an installed
// package has no copy of pi beside it, so pi's own extension loader does the importing.
import module from "node:module";
import { join } from "node:path";
import { setFlagsFromString } from "node:v8";
import { findPiBundle } from "../lib/host/find-pi.mjs";
import { isOlder, oldestNode } from "../lib/host/requirements.mjs";

// It loads a tree of ES modules faster than `import` does.
const require = module.createRequire(import.meta.url);

/** @returns {string} pi's bundle. If Node or pi will not do, the process ends with the reason. */
function checkRequirements() {
  try {
    // An editor often finds the system's Node, and not the one that the user runs pi with.
    if (isOlder(process.versions.node, oldestNode())) {
      throw new Error(
        `${process.execPath} is Node ${process.versions.node}, and ${oldestNode()} or later is needed. Make a newer Node the command, and ${process.argv[1]} its first argument.`,
      );
    }
    return findPiBundle();
  } catch (error) {
    console.error(/** @type {Error} */ (error).message);
    process.exit(1);
  }
}

/**
 * Calls `main(args)` of a TypeScript file. It and all that it imports get the same copy of pi as extensions do.
 * @param {string} entry Its path within this package.
 * @param {string[]} large Dependencies of many modules, to `require` before the loader would `import` them.
 * @param {unknown} more A second argument for `main`.
 */
export async function launch(entry, large = [], more = undefined) {
  const bundle = checkRequirements();
  // While its young generation grows by doubling, V8 spends a tenth of the start on collecting garbage.
  setFlagsFromString("--semi-space-growth-factor=64");
  module.enableCompileCache();
  const pi = require(bundle);
  for (const name of large) require(name);
  const here = import.meta.dirname;
  const events = pi.createEventBus();
  /** @type {Promise<{ main(args: string[], more: unknown): unknown }> | undefined} */
  let loading;
  events.on("import", (/** @type {(path: string) => typeof loading} */ load) => {
    loading = load(join(here, "..", entry));
  });
  // This folder stands in for the project's and the user's, so that no other extension is found.
  const { errors } = await pi.discoverAndLoadExtensions([join(here, "importer.ts")], here, here, events);
  if (!loading) throw new Error(`pi could not load ${entry}: ${errors[0]?.error}`);
  await (await loading).main(process.argv.slice(2), more);
}
