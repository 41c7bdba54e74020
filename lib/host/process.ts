// What the `pi` program sets up in its process, and its SDK does not.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import {
  getAgentDir,
  getPackageDir,
  initTheme,
  SettingsManager,
  type Theme,
  VERSION,
} from "@earendil-works/pi-coding-agent";
import { lazy } from "../base/lazy.ts";

interface Dispatcher {
  configureHttpDispatcher(idleMs: number): void;
}

/** Imports a module that pi does not export, by its path under `dist`. */
export function importFromPi<T>(path: string): Promise<T> {
  return lazy(() => import(join(getPackageDir(), "dist", path)));
}

/** pi does not export its current theme. It keeps it in a global, for all copies of itself. */
export function currentTheme(): Theme {
  return Reflect.get(globalThis, Symbol.for("@earendil-works/pi-coding-agent:theme"));
}

export async function setUpProcess(): Promise<void> {
  Object.assign(process.env, { PI_CODING_AGENT: "true", AI_AGENT: "pi" });
  const settings = SettingsManager.create(getAgentDir(), getAgentDir(), { projectTrusted: false });
  initTheme(settings.getTheme(), false);
  const proxy = settings.getGlobalSettings().httpProxy?.trim();
  if (proxy) for (const name of ["HTTP_PROXY", "HTTPS_PROXY"]) process.env[name] ??= proxy;
  (await importFromPi<Dispatcher>(dispatcherModule())).configureHttpDispatcher(settings.getHttpIdleTimeoutMs());
}

/**
 * The path of the bundle chunk with pi's HTTP set-up, which is loaded already. The unbundled module would load a second
 * copy of undici.
 */
function dispatcherModule(): string {
  const program = readFileSync(join(getPackageDir(), "dist/bundle/cli-runtime.js"), "utf8");
  const chunk = /\bconfigureHttpDispatcher[,\w]*\}from"([^"]+)"/.exec(program)?.[1];
  if (!chunk) throw new Error(`pi ${VERSION} keeps its HTTP set-up in an unknown place. Update pi-drydock.`);
  return join("bundle", chunk);
}
