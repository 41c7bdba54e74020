// The `piCommit` key of pi's settings. A slip is refused: passing over it would send the patch to the wrong model.

import { findName, isRecord } from "../../base/schema.ts";
import { oneLine } from "../../base/text.ts";
import { LEVELS } from "../../work/models/resolve.ts";

/** Also `piComit` and a flat `piCommit.model`. */
const MEANT = /^\s*pi[-_ .]?comm?its?\s*(\.|$)/i;
const KEYS = ["model", "thinkingLevel"];
const FORM = '"piCommit": { "model": "provider/model", "thinkingLevel": "low" }';
/** pi reads its settings once. */
export const MEND = "Mend it, then /reload.";

/** Either is empty if it is not set. */
export function commitSetting(settings: object): { model: string; level: string } {
  const given = new Map<string, unknown>();
  // pi merges a project's key into the user's only if both are spelt alike. Otherwise the project's comes later.
  for (const [key, group] of Object.entries(settings)) {
    if (!MEANT.test(key) || group === null) continue;
    if (!findName(["piCommit"], key)) throw unknown(key);
    if (!isRecord(group)) throw wrong("piCommit", group, "an object with model and thinkingLevel");
    for (const [typed, value] of Object.entries(group)) {
      const name = findName(KEYS, typed);
      if (!name) throw unknown(`piCommit.${typed}`);
      given.set(name, value);
    }
  }
  const [model, thinking] = KEYS.map((key) => given.get(key) ?? "");
  if (typeof model !== "string") throw wrong("piCommit.model", model, '"provider/model"');
  const level = typeof thinking === "string" ? findName(["", ...LEVELS], thinking) : undefined;
  if (level === undefined) throw wrong("piCommit.thinkingLevel", thinking, `one of ${LEVELS.join(", ")}`);
  return { model: model.trim(), level };
}

function unknown(key: string): Error {
  return new Error(`${oneLine(key, 60)} in settings.json is not a setting. The form is ${FORM}. ${MEND}`);
}

function wrong(key: string, value: unknown, wanted: string): Error {
  return new Error(`${key} in settings.json is ${oneLine(JSON.stringify(value), 60)}, but must be ${wanted}. ${MEND}`);
}
