// The `piCommit` key of pi's settings. A mistake in it is an error, because ignoring it would send the patch to the
// wrong model.

import { findName, isRecord } from "../../base/schema.ts";
import { oneLine } from "../../base/text.ts";
import { THINKING_LEVELS } from "../../work/models/resolve.ts";

/** Matches `piCommit`, misspellings such as `piComit`, and a dotted key such as `piCommit.model`. */
const KEY_SPELLINGS = /^\s*pi[-_ .]?comm?its?\s*(\.|$)/i;
const KEYS = ["model", "thinkingLevel"];
const FORM = '"piCommit": { "model": "provider/model", "thinkingLevel": "low" }';
/** The message asks for `/reload` because pi reads its settings only at start. */
export const FIX_AND_RELOAD = "Mend it, then /reload.";

/** `model` and `level` are empty strings when they are not set. */
export function commitSetting(settings: object): { model: string; level: string } {
  const given = new Map<string, unknown>();
  // pi merges a project's key into the user's only if both are spelt alike. Otherwise the project's comes later.
  for (const [key, group] of Object.entries(settings)) {
    if (!KEY_SPELLINGS.test(key) || group === null) continue;
    if (!findName(["piCommit"], key)) throw unknownKeyError(key);
    if (!isRecord(group)) throw wrongValueError("piCommit", group, "an object with model and thinkingLevel");
    for (const [typed, value] of Object.entries(group)) {
      const name = findName(KEYS, typed);
      if (!name) throw unknownKeyError(`piCommit.${typed}`);
      given.set(name, value);
    }
  }
  const [model, thinking] = KEYS.map((key) => given.get(key) ?? "");
  if (typeof model !== "string") throw wrongValueError("piCommit.model", model, '"provider/model"');
  const level = typeof thinking === "string" ? findName(["", ...THINKING_LEVELS], thinking) : undefined;
  if (level === undefined)
    throw wrongValueError("piCommit.thinkingLevel", thinking, `one of ${THINKING_LEVELS.join(", ")}`);
  return { model: model.trim(), level };
}

function unknownKeyError(key: string): Error {
  return new Error(`${oneLine(key, 60)} in settings.json is not a setting. The form is ${FORM}. ${FIX_AND_RELOAD}`);
}

function wrongValueError(key: string, value: unknown, wanted: string): Error {
  return new Error(
    `${key} in settings.json is ${oneLine(JSON.stringify(value), 60)}, but must be ${wanted}. ${FIX_AND_RELOAD}`,
  );
}
