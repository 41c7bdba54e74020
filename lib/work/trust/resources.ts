// Finds the files and folders that pi may load once the user trusts a project.
import { existsSync, globSync, readFileSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { CONFIG_DIR_NAME } from "@earendil-works/pi-coding-agent";
import { realPath, toolPath } from "../../base/paths.ts";
import { isRecord } from "../../base/schema.ts";
import { RESOURCE_KINDS, TRUST_GATED_NAMES } from "../../host/folders.ts";

const MAX_JSON_BYTES = 16 * 2 ** 20;

/** The one resource that pi does not load itself. */
export const WORKFLOWS = join(CONFIG_DIR_NAME, "workflows");

/** Absolute paths of files and folders, which need not exist. `project` is a real path. */
export function resourcesOf(project: string): string[] {
  const config = join(project, CONFIG_DIR_NAME);
  const settings = jsonAt(join(config, "settings.json"));
  const sources = asArray(settings.packages).map((it) => (isRecord(it) ? it.source : it));
  return [
    ...TRUST_GATED_NAMES.map((name) => join(config, name)),
    join(project, WORKFLOWS),
    ...agentSkills(project),
    ...declaredResources(settings, config),
    // A source such as `npm:name` gives a path where nothing is.
    ...pathsIn(sources, config).flatMap(packageResources),
  ];
}

function agentSkills(folder: string): string[] {
  const own = folder === realPath(homedir()) ? [] : [join(folder, ".agents", "skills")];
  return dirname(folder) === folder ? own : [...own, ...agentSkills(dirname(folder))];
}

/**
 * A local package's resources. The whole folder counts only if it declares none and has no usual resource folder,
 * because a local package is often the repository itself.
 */
function packageResources(root: string): string[] {
  const manifest = join(root, "package.json");
  const { pi } = jsonAt(manifest);
  const declared = isRecord(pi) ? declaredResources(pi, root) : [];
  const usual = RESOURCE_KINDS.map((kind) => join(root, kind)).filter((path) => existsSync(path));
  return isRecord(pi) || usual.length > 0 ? [manifest, ...declared, ...usual] : [root];
}

function declaredResources(lists: Record<string, unknown>, base: string): string[] {
  return RESOURCE_KINDS.flatMap((kind) => pathsIn(asArray(lists[kind]), base));
}

function pathsIn(entries: unknown[], base: string): string[] {
  return entries.flatMap((entry) => {
    if (typeof entry !== "string" || /^[!-]/.test(entry)) return [];
    const name = entry.trim().replace(/^\+/, "");
    const names = /[*?]/.test(name) ? globSync(name, { cwd: base }) : [name];
    // A leading `@` is part of the name here, not a mention.
    return names.map((it) => toolPath(it, base));
  });
}

function asArray(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

/** pi loads nothing from a file that it cannot parse, and says so itself. */
function jsonAt(path: string): Record<string, unknown> {
  try {
    const stats = statSync(path);
    if (!stats.isFile()) return {};
    if (stats.size <= MAX_JSON_BYTES) {
      const data = JSON.parse(new TextDecoder().decode(readFileSync(path)));
      return isRecord(data) ? data : {};
    }
  } catch {
    return {};
  }
  throw new Error(`${path} is over the limit of 16 MB.`);
}
