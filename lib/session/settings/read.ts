// Puts the settings files together: the user's, then a trusted project's over it.
import { isDeepStrictEqual } from "node:util";
import { checkFile, type SettingProblem, type SettingValue } from "./check.ts";
import type { SettingsFile } from "./files.ts";
import { defaultSettings, type SettingNode, type Settings } from "./schema.ts";

export interface LoadedSettings {
  settings: Settings;
  /** Mistakes that do not affect any guard. */
  problems: string[];
  /** Files and entries that could not be understood, and may have been meant to guard something. */
  guardFaults: string[];
}

/** A wrong entry is named with its file and line; the rest holds. */
export function readSettings(files: SettingsFile[], settings: Settings = defaultSettings()): LoadedSettings {
  const loaded: LoadedSettings = { settings, problems: [], guardFaults: [] };
  for (const file of files) {
    const { given, complaints } = checkFile(file);
    const understood = given.filter(({ recovered }) => !recovered);
    for (const repeats of Map.groupBy(understood, ({ node }) => node).values()) {
      const one = repeats.reduce((first, second) => settleRepeat(first, second, complaints));
      const refusal = file.isUsers ? undefined : whyProjectMayNot(one, valueIn(settings, one));
      if (refusal) complaints.push({ text: `${one.keys.join(".")} ${refusal}`, line: one.line, guardFault: false });
      else if (one.node.projectAdds) restrict(settings, one);
      else setValue(settings, one);
    }
    for (const one of given.filter(({ recovered }) => recovered)) restrict(settings, one);
    for (const { text, line, guardFault } of complaints) {
      const place = line ? `${file.path}:${line}` : file.path;
      if (guardFault) loaded.guardFaults.push(`${place}: ${text} Then /reload.`);
      else loaded.problems.push(`${place}: ${text}`);
    }
  }
  return loaded;
}

/** One file gives a setting twice. A guard's lists add up and its stricter choice wins; otherwise the later value does. */
function settleRepeat(first: SettingValue, second: SettingValue, complaints: SettingProblem[]): SettingValue {
  const { keys, node, line } = second;
  if (isDeepStrictEqual(first.value, second.value)) return first;
  if (node.guards && node.items) return { ...first, value: union(first.value, second.value) };
  const winner = isStricter(node, first.value, second.value) ? first : second;
  const unordered = winner === second && !isStricter(node, second.value, first.value);
  const text = `${keys.join(".")} has another value on line ${first.line}. The one on line ${winner.line} holds. Keep only one.`;
  complaints.push({ text, line, guardFault: node.guards === true && unordered });
  return winner;
}

function whyProjectMayNot({ node, value }: SettingValue, users: unknown): string | undefined {
  if (node.userOnly) return "is ignored here. Move it to your own settings.json.";
  const loosens = node.stricter && value !== users && !isStricter(node, value, users);
  return loosens ? "is ignored here: a project may only make it stricter." : undefined;
}

/** Takes the value only as far as it adds a restriction. */
function restrict(settings: Settings, given: SettingValue): void {
  const before = valueIn(settings, given);
  if (given.node.items) setValue(settings, { ...given, value: union(before, given.value) });
  else if (isStricter(given.node, given.value, before)) setValue(settings, given);
}

function isStricter({ stricter }: SettingNode, value: unknown, than: unknown): boolean {
  return stricter?.[String(than)]?.includes(value) ?? false;
}

function union(...lists: unknown[]): unknown[] {
  return [...new Set(lists.flat())];
}

type Group = Record<string, unknown>;

function valueIn(settings: Settings, { keys }: Pick<SettingValue, "keys">): unknown {
  return keys.reduce<unknown>((group, key) => (group as Group)[key], { drydock: settings });
}

function setValue(settings: Settings, { keys, value }: SettingValue): void {
  (valueIn(settings, { keys: keys.slice(0, -1) }) as Group)[keys.at(-1) ?? ""] = value;
}
