// Reading the files in which a project keeps its commands.
import { existsSync, readFileSync, statSync } from "node:fs";
import { dirname, extname, join } from "node:path";
import { parse as parseJson } from "jsonc-parser";
import { parse as parseToml } from "smol-toml";
import { parseYaml } from "../../../../lib/domain/github/yaml.ts";
import { inRoots } from "../paths.ts";
import type { Use, Where } from "../types.ts";

export const MAX_BYTES = 256 * 1024;

export type Script = { command: string; cwd: string };
type Judged = Exclude<Use, { kind: "floor" }>;

/** Stands for the commands that could not be read. It is no known program, so it is never proven. */
const UNSEEN = "unseen-command";

export const UNREAD: Judged = { kind: "model", rule: "unread-script" };

/** As safe as the scripts are. With `unsure`, more may run than they show, so they can only meet a floor rule. */
export function running(scripts: Script[], unsure = false): Judged {
  const [first] = scripts;
  if (unsure && !first) return UNREAD;
  return {
    kind: "scripts",
    rule: "project-script",
    scripts: unsure && first ? [...scripts, { ...first, command: UNSEEN }] : scripts,
  };
}

/** The folder and its parents, as far as they are in the roots. */
export function upwards(folder: string, where: Where): string[] {
  const found: string[] = [];
  for (let at = folder; inRoots(at, where.context) && !found.includes(at); at = dirname(at)) found.push(at);
  return found;
}

/** The first of the space-separated names that is found in the folder or above it. */
export function nearest(names: string, folder: string, where: Where): string | undefined {
  return upwards(folder, where)
    .flatMap((at) => names.split(" ").map((name) => join(at, name)))
    .find((path) => existsSync(path));
}

/** Nothing for a file that is missing, too large, outside the roots, or about to be changed. */
export function readText(path: string | undefined, where: Where): string | undefined {
  if (!path || !existsSync(path) || !inRoots(path, where.context) || where.changed(path)) return undefined;
  const stats = statSync(path);
  return stats.isFile() && stats.size <= MAX_BYTES ? readFileSync(path, "utf8").replaceAll("\r\n", "\n") : undefined;
}

/** The content of a JSON, YAML or TOML file. Nothing if it cannot be read. */
export function readData(path: string | undefined, where: Where): unknown {
  const text = readText(path, where);
  if (!path || text === undefined) return undefined;
  if (/^\.jsonc?$/.test(extname(path))) return parseJson(text);
  if (/^\.ya?ml$/.test(extname(path))) return parseYaml(text);
  try {
    return parseToml(text);
  } catch {
    return undefined;
  }
}

export function field(data: unknown, ...keys: string[]): unknown {
  return keys.reduce(
    (at: unknown, key) => (at && typeof at === "object" && Object.hasOwn(at, key) ? Reflect.get(at, key) : undefined),
    data,
  );
}

export const listOf = (value: unknown): unknown[] => (value === undefined ? [] : [value].flat());
export const textsOf = (value: unknown): string[] => listOf(value).filter((it) => typeof it === "string");
export const keysOf = (value: unknown): string[] => (value && typeof value === "object" ? Object.keys(value) : []);
