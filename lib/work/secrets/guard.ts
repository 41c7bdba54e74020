// The one guard for secrets. All that our features gather or publish by themselves passes it.
import { isRecord } from "../../base/schema.ts";
import { type Found, withMasks } from "../../base/secrets/found.ts";
import { secretsByPlace } from "../../base/secrets/places.ts";
import { privateKeys, providerTokens } from "../../base/secrets/tokens.ts";
import { type KnownValue, valueFinder } from "../../base/secrets/values.ts";
import type { Dock } from "../../session/dock.ts";
import { KnownValues } from "./known.ts";

/** No secret that we look for is shorter, with what tells it from other text. */
const MIN_TEXT_CHARS = 8;
const LONG_TEXT_CHARS = 2000;
const MAX_RECENT = 16;

export class SecretGuard {
  /** The values that this computer held when the guard was made. */
  readonly values: readonly KnownValue[];
  /** Finds those values, and no shapes. */
  readonly findKnown: (text: string) => Found[];

  /** The lanes of a run are given the same long texts. */
  readonly #recent = new Map<string, string>();

  constructor(values: readonly KnownValue[]) {
    this.values = values;
    this.findKnown = valueFinder(values);
  }

  /** In no order, and a secret may be found twice. */
  find(text: string): Found[] {
    if (text.length < MIN_TEXT_CHARS) return [];
    return [this.findKnown, privateKeys, providerTokens, secretsByPlace].flatMap((find) => find(text));
  }

  /** Mask a text before you cut or reformat it: half a secret is no longer recognised. */
  readonly mask = (text: string): string => {
    if (text.length < LONG_TEXT_CHARS) return withMasks(text, this.find(text));
    const masked = this.#recent.get(text) ?? withMasks(text, this.find(text));
    if (this.#recent.size >= MAX_RECENT) this.#recent.clear();
    this.#recent.set(text, masked);
    return masked;
  };

  /** A copy of plain data with every text masked. Pictures stay as they are. */
  maskAll<T>(value: T): T {
    if (typeof value === "string") return this.mask(value) as T;
    if (Array.isArray(value)) return value.map((item) => this.maskAll(item)) as T;
    if (!isRecord(value) || value.type === "image" || ArrayBuffer.isView(value)) return value;
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, this.maskAll(item)])) as T;
  }
}

interface GuardState {
  known: KnownValues;
  folders: Set<string>;
  sources: KnownValue[][];
  guard?: SecretGuard;
}

/**
 * The guard for what the computer holds now. Take one for each piece of work, not for each line: it looks at the
 * project's folders. `folders` are other projects that the work reads; they count for the rest of the conversation.
 */
export function secretGuard(dock: Dock, ...folders: string[]): SecretGuard {
  const state = dock.service<GuardState>("secrets", () => ({
    known: new KnownValues(),
    folders: new Set([dock.ctx.cwd]),
    sources: [],
  }));
  for (const folder of folders) state.folders.add(folder);
  const sources = state.known.read(state.folders);
  const isSame = sources.length === state.sources.length && sources.every((it, at) => it === state.sources[at]);
  if (!state.guard || !isSame) Object.assign(state, { sources, guard: new SecretGuard(sources.flat()) });
  return state.guard as SecretGuard;
}
