// Which extensions a session of one of our programs gets. Our features come from this package, imported once; a copy in
// the user's settings only says which of them are switched off.
import { existsSync, readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import {
  DefaultPackageManager,
  type ExtensionFactory,
  getAgentDir,
  type InlineExtension,
  type SettingsManager,
} from "@earendil-works/pi-coding-agent";
import { lazy } from "../base/lazy.ts";
import { clearExtensionCache } from "../host/extension-cache.ts";
import { manifest, PACKAGE } from "../host/package.ts";

export interface Extensions {
  ours: InlineExtension[];
  /** The other extensions and pi's built-in ones, for pi to load. */
  paths: string[];
}

const featureAt = (path: string): string => basename(dirname(path));

/** With `only`, just those features are imported, and no package that is missing is installed. */
export async function extensionsFor(
  cwd: string,
  settingsManager: SettingsManager,
  builtinExtensions: string[],
  only?: string[],
): Promise<Extensions> {
  const packages = new DefaultPackageManager({ cwd, agentDir: getAgentDir(), settingsManager, builtinExtensions });
  const { extensions } = await packages.resolve(only && (async () => "skip"));
  const { copy = [], other = [] } = Object.groupBy(extensions, ({ path }) => (isOurs(path) ? "copy" : "other"));
  const ours: InlineExtension[] = [];
  for (const entry of manifest.pi.extensions) {
    const name = featureAt(entry);
    if (only && !only.includes(name)) continue;
    if (copy.find(({ path }) => featureAt(path) === name)?.enabled === false) continue;
    const loaded: { default: ExtensionFactory } = await lazy(() => import(join(PACKAGE, entry)));
    ours.push({ name: `drydock/${name}`, factory: loaded.default });
  }
  const paths = other.filter(({ enabled }) => enabled).map(({ path }) => path);
  if (paths.some((path) => !path.startsWith("builtin:"))) await clearExtensionCache();
  return { ours, paths };
}

function isOurs(path: string): boolean {
  if (!/\/extensions\/[^/]+\/index\.ts$/.test(path)) return false;
  const file = join(path, "../../../package.json");
  return existsSync(file) && new RegExp(`"name"\\s*:\\s*"${manifest.name}"`).test(readFileSync(file, "utf8"));
}
