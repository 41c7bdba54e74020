// Finds the user's pi for a program of ours that pi did not start. Plain JavaScript, since pi is what loads TypeScript.
import { existsSync, readFileSync, realpathSync } from "node:fs";
import { createRequire } from "node:module";
import { homedir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { isOlder, OLDEST_PI } from "./requirements.mjs";

const PI = "@earendil-works/pi-coding-agent";
/** The build that the `pi` program runs. It starts several times faster than the package's main export. */
const BUNDLE = "dist/bundle/index.js";

/** @param {string} path */
function textOf(path) {
  return existsSync(path) ? readFileSync(path, "utf8").trim() : "";
}

/** Where pi may be, the one that the user runs in a terminal first. An editor's PATH often lacks it. */
function* candidateFolders() {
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
  for (const folder of createRequire(import.meta.url).resolve.paths(PI) ?? []) yield join(folder, PI);
}

/** @returns {string} The bundle of the first pi that is new enough. */
export function findPiBundle() {
  let old = "";
  for (const folder of candidateFolders()) {
    if (!existsSync(join(folder, BUNDLE))) continue;
    const { name, version } = JSON.parse(textOf(join(folder, "package.json")) || "{}");
    if (name !== PI) continue;
    if (!isOlder(version, OLDEST_PI)) return join(realpathSync(folder), BUNDLE);
    old ||= `The pi in ${folder} is version ${version}, and ${OLDEST_PI} or later is needed. Run \`pi update\`.`;
  }
  throw new Error(
    old ||
      `pi was not found. Install it with \`npm install -g ${PI}\`, and put \`pi\` on the PATH. This program cannot use the standalone binary.`,
  );
}
