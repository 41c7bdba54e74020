// Runs one of our TypeScript programs on the user's pi. Node strips no types under node_modules, and an installed
// package has no copy of pi beside it, so pi's own extension loader does the importing.
import { existsSync, readFileSync, realpathSync } from "node:fs";
import module from "node:module";
import { homedir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { setFlagsFromString } from "node:v8";

// It loads a tree of ES modules faster than `import` does.
const require = module.createRequire(import.meta.url);
const PI = "@earendil-works/pi-coding-agent";
const OLDEST = "1.11.0";
/** The build that the `pi` program runs. It starts several times faster than the package's main export. */
const BUNDLE = "dist/bundle/index.js";

/** @param {string} path */
function textOf(path) {
  return existsSync(path) ? readFileSync(path, "utf8").trim() : "";
}

/** Where pi may be, the one that the user runs in a terminal first. An editor's PATH often lacks it. */
function* places() {
  const { PATH = "", PI_CODING_AGENT_DIR, PI_MANAGED_INSTALL_ROOT } = process.env;
  const agentDir = PI_CODING_AGENT_DIR || join(homedir(), ".pi", "agent");
  const managed = PI_MANAGED_INSTALL_ROOT || join(agentDir, "install");
  const release = textOf(join(managed, "current-version"));
  if (release) yield join(managed, "releases", release, "node_modules", PI);
  for (const folder of [...PATH.split(delimiter).filter(Boolean), dirname(process.execPath)]) {
    if (!existsSync(join(folder, "pi"))) continue;
    yield join(realpathSync(join(folder, "pi")), "..", "..", "..");
    yield join(folder, "node_modules", PI);
  }
  for (const folder of require.resolve.paths(PI) ?? []) yield join(folder, PI);
}

/** @returns {string} pi's package folder. */
function findPi() {
  let old = "";
  for (const folder of places()) {
    if (!existsSync(join(folder, BUNDLE))) continue;
    const { name, version } = JSON.parse(textOf(join(folder, "package.json")) || "{}");
    if (name !== PI) continue;
    if (version.localeCompare(OLDEST, "en", { numeric: true }) >= 0) return realpathSync(folder);
    old ||= `The pi in ${folder} is version ${version}, and ${OLDEST} or later is needed. Run \`pi update\`.`;
  }
  console.error(old || `pi was not found. Install it with \`npm install -g ${PI}\`, and put \`pi\` on the PATH.`);
  process.exit(1);
}

/**
 * Calls `main(args)` of a TypeScript file. It and all that it imports get the same copy of pi as extensions do.
 * @param {string} entry Its path within this package.
 * @param {string[]} large Dependencies of many modules, to `require` before the loader would `import` them.
 * @param {unknown} more A second argument for `main`.
 */
export async function launch(entry, large = [], more = undefined) {
  // While its young generation grows by doubling, V8 spends a tenth of the start on collecting garbage.
  setFlagsFromString("--semi-space-growth-factor=64");
  module.enableCompileCache();
  const pi = require(join(findPi(), BUNDLE));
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
