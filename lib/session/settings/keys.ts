// Which setting the keys of an entry name, and whether keys that name none may have been meant for a guard.
import { distance } from "fastest-levenshtein";
import { findName, foldName } from "../../base/schema.ts";
import { type SettingNode, settingsSchema } from "./schema.ts";

/** A setting or a group of them, with its keys as the schema spells them. */
export interface Setting {
  keys: string[];
  node: SettingNode;
}

const ROOT: Setting = { keys: [], node: { properties: { drydock: settingsSchema } } };

function childrenOf({ keys, node }: Setting): Setting[] {
  return Object.entries(node.properties ?? {}).map(([key, child]) => ({ keys: [...keys, key], node: child }));
}

const nameOf = ({ keys }: Setting): string => keys.at(-1) ?? "";
const descendantsOf = (group: Setting): Setting[] => childrenOf(group).flatMap((it) => [it, ...descendantsOf(it)]);
const ALL = descendantsOf(ROOT);
const GUARDS = ALL.filter(({ node }) => node.guards);

/** Follows the keys as far as the schema has them. `rest` starts with the first key that it does not have. */
export function findSetting(typed: string[], from: Setting = ROOT): Setting & { rest: string[] } {
  const [key = "", ...rest] = typed;
  const children = childrenOf(from);
  const name = findName(children.map(nameOf), key);
  const child = children.find((it) => nameOf(it) === name);
  return child ? findSetting(rest, child) : { ...from, rest: typed };
}

/** The guard whose name this key resembles, at whatever level: `denny`, `denyList`, `sandbox_mode`. */
export function guardNamedLike(key: string): Setting | undefined {
  const opensKey = (setting: Setting): boolean => foldName(key).startsWith(foldName(nameOf(setting)));
  // The longest setting name that the key starts with decides, so that `modelName` is not taken for `mode`.
  const [longest] = ALL.filter(opensKey).sort((a, b) => nameOf(b).length - nameOf(a).length);
  if (longest) return longest.node.guards ? longest : undefined;
  return nearest(GUARDS, key);
}

/** Whether an entry that cannot be used as it stands may have been meant to guard something. */
export function mayGuard(typed: string[], value: unknown, from: Setting = ROOT): boolean {
  const found = findSetting(typed, from);
  const [unknown, ...after] = found.rest;
  if (unknown === undefined) {
    // One value in place of a group, such as `"drydock": "ask"`, stands for anything in that group.
    return [found, ...descendantsOf(found)].some(({ node }) => node.guards);
  }
  if (findName(GUARDS.map(nameOf), unknown)) return true;
  const misspelt = nearest(childrenOf(found), unknown);
  if (misspelt) return mayGuard(after, value, misspelt);
  return found.node.guards === true || found.rest.some(guardNamedLike) || isStricterChoice(value);
}

function nearest(settings: Setting[], key: string): Setting | undefined {
  const typos = (setting: Setting): number => distance(foldName(nameOf(setting)), foldName(key));
  // A key of three letters is within two typos of too many names, so it is allowed only one.
  const allowed = key.length > 3 ? 2 : 1;
  return settings.filter((it) => typos(it) <= allowed).sort((a, b) => typos(a) - typos(b))[0];
}

/** Whether the value is one of a guard's stricter choices, such as `ask` or `read-only`. */
function isStricterChoice(value: unknown): boolean {
  const choices = GUARDS.flatMap(({ node }) => Object.values(node.stricter ?? {}).flat()).map(String);
  return typeof value === "string" && findName(choices, value) !== undefined;
}
