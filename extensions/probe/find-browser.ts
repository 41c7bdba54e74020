// Which installed browser to drive. None is ever downloaded.
import { existsSync, globSync } from "node:fs";
import { homedir } from "node:os";
import { basename, join } from "node:path";
import { toolPath } from "../../lib/base/paths.ts";
import { messageOf } from "../../lib/base/text.ts";
import { findProgram } from "../../lib/host/programs.ts";
import type { Dock, Need } from "../../lib/session/dock.ts";
import { BROWSER_FIX } from "./prompt.ts";

const LINUX = `google-chrome-stable google-chrome /opt/google/chrome/chrome chromium chromium-browser
  microsoft-edge-stable microsoft-edge /opt/microsoft/msedge/msedge`.split(/\s+/);
const MAC = ["Google Chrome", "Chromium", "Microsoft Edge"];
const WINDOWS = [
  "Google/Chrome/Application/chrome.exe",
  "Chromium/Application/chrome.exe",
  "Microsoft/Edge/Application/msedge.exe",
];
/** Arc and Dia ignore the options that drive a browser, and the others are not built on Chromium. */
const NOT_DRIVABLE = /^(arc|dia|safari|firefox(-esr|-bin)?|zen|orion|librewolf)(\.exe)?$/i;
const CACHED = [
  "chromium-*/chrome-*/{chrome,chrome.exe}",
  "chromium-*/chrome-*/*.app/Contents/MacOS/*",
  "chromium_headless_shell-*/chrome-*/{chrome-headless-shell,headless_shell}{,.exe}",
];

/** Names and paths to try, best first. */
export function candidates(platform: string, env: NodeJS.ProcessEnv, home: string): string[] {
  let [installed, cache] = [LINUX, env.XDG_CACHE_HOME || join(home, ".cache")];
  if (platform === "darwin") {
    const folders = ["/Applications", join(home, "Applications")];
    installed = MAC.flatMap((name) => folders.map((it) => join(it, `${name}.app/Contents/MacOS`, name)));
    cache = join(home, "Library/Caches");
  } else if (platform === "win32") {
    cache = env.LOCALAPPDATA || join(home, "AppData/Local");
    const folders = [cache, env.PROGRAMFILES, env["PROGRAMFILES(X86)"]];
    installed = WINDOWS.flatMap((path) => folders.flatMap((it) => (it ? [join(it, path)] : [])));
  }
  const builds = env.PLAYWRIGHT_BROWSERS_PATH || join(cache, "ms-playwright");
  // Of one build, the whole browser comes first: it alone can open a window.
  const rank = (path: string): number => 2 * Number(path.match(/\d+/)) - Number(path.includes("headless"));
  const cached = existsSync(builds) ? globSync(CACHED, { cwd: builds }).sort((a, b) => rank(b) - rank(a)) : [];
  return [...installed, ...cached.map((path) => join(builds, path))];
}

export async function findBrowser(dock: Dock): Promise<string> {
  const chosen = dock.settings.probe.browser.trim();
  if (NOT_DRIVABLE.test(basename(chosen))) {
    throw new Error(`drydock.probe.browser is ${chosen}, which cannot be driven. Name Chrome, Chromium or Edge.`);
  }
  const names = chosen
    ? [/[\\/]/.test(chosen) ? toolPath(chosen, homedir()) : chosen]
    : candidates(process.platform, process.env, homedir());
  for (const name of names) {
    const path = await findProgram(name);
    if (path) return path;
  }
  if (chosen) throw new Error(`drydock.probe.browser is ${chosen}, which is no program. Correct it or remove it.`);
  throw new Error(`No browser was found. ${BROWSER_FIX}`);
}

export function needs(dock: Dock): Promise<Need[]> {
  return findBrowser(dock).then(
    () => [],
    (error) => [{ what: "a browser", fix: messageOf(error), optional: !dock.settings.probe.browser.trim() }],
  );
}
