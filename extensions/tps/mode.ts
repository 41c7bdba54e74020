import { Type } from "typebox";
import { field, keyOf } from "../../lib/base/fields.ts";
import { findName } from "../../lib/base/schema.ts";
import { oneLine } from "../../lib/base/text.ts";
import { dataPath } from "../../lib/host/data-path.ts";
import { readStoreSync, type Store, updateStore } from "../../lib/session/store.ts";

export type Mode = "live" | "final" | "off";

export const NEXT: Record<Mode, Mode> = { live: "final", final: "off", off: "live" };

const schema = Type.Object({ version: Type.Optional(Type.Unknown()) });

function store(): Store<typeof schema> {
  return { path: dataPath("token-speed", "config.json"), version: 1, schema, empty: () => ({}) };
}

export function parseMode(typed: unknown): Mode | undefined {
  return typeof typed === "string" ? findName<Mode>(["live", "final", "off"], typed) : undefined;
}

export function savedMode(): Mode {
  const mode = field(readStoreSync(store()), "mode");
  const known = parseMode(mode ?? "live");
  if (known) return known;
  const value = oneLine(JSON.stringify(mode), 40);
  throw new Error(`${store().path} has the mode ${value}. Set one with /tps live, /tps final or /tps off.`);
}

/** Saves `wanted`, or else the mode after the saved one. */
export function saveMode(wanted: Mode | undefined): Promise<Mode> {
  return updateStore(store(), (data) => {
    const mode = wanted ?? NEXT[parseMode(field(data, "mode")) ?? "live"];
    // The format is another package's and has no version. Naming the key keeps the store from adding one.
    Object.assign(data, { version: data.version, [keyOf(data, "mode")]: mode });
    return mode;
  });
}
