// The one guard for secrets. All that our features gather or publish by themselves passes it.
import { isRecord } from "../../base/schema.ts";
import { type Found, withMasks } from "../../base/secrets/found.ts";
import { secretsByPlace } from "../../base/secrets/places.ts";
import { privateKeys, providerTokens } from "../../base/secrets/tokens.ts";
import { findAsSeen } from "../../base/secrets/unseen.ts";
import { type KnownValue, valueFinder } from "../../base/secrets/values.ts";
import type { Dock } from "../../session/dock.ts";
import { KnownValues } from "./known.ts";

/** No shape that we look for is shorter, with what tells it from other text. */
const MIN_TEXT_CHARS = 8;
const LONG_TEXT_CHARS = 2000;
const MAX_RECENT = 16;

export class SecretGuard {
  /** The values that this computer held when the guard was made. */
  readonly values: readonly KnownValue[];
  /** Finds those values, and no shapes. */
  readonly findKnown = (text: string): Found[] => findAsSeen(text, this.#findValues);
  readonly #findValues: (text: string) => Found[];

  /** The lanes of a run are given the same long texts. */
  readonly #recent = new Map<string, string>();

  constructor(values: readonly KnownValue[]) {
    this.values = values;
    this.#findValues = valueFinder(values);
  }

  /** A guard that also knows these, however short or plain they are. It is for a feature's own logins. */
  with(secrets: (string | undefined)[]): SecretGuard {
    return new SecretGuard([...this.values, ...secrets.flatMap((value) => (value ? { name: "a login", value } : []))]);
  }

  /** In no order, and a secret may be found twice. */
  find(text: string): Found[] {
    if (text.length < MIN_TEXT_CHARS) return this.findKnown(text);
    const finders = [this.#findValues, privateKeys, providerTokens, secretsByPlace];
    return findAsSeen(text, (seen) => finders.flatMap((find) => find(seen)));
  }

  /** Mask a text before you cut or reformat it: half a secret is no longer recognised. */
  readonly mask = (text: string): string => {
    if (text.length < LONG_TEXT_CHARS) return withMasks(text, this.find(text));
    const masked = this.#recent.get(text) ?? withMasks(text, this.find(text));
    if (this.#recent.size >= MAX_RECENT) this.#recent.clear();
    this.#recent.set(text, masked);
    return masked;
  };

  /** For text that is public already, whose signed links and examples must stay usable. */
  readonly maskKnown = (text: string): string => withMasks(text, this.findKnown(text));

  /** Known values, providers' tokens and private keys, without what only stands in a secret's place. */
  findCertain(text: string): Found[] {
    return [...this.findKnown(text), ...this.find(text).filter(({ certainty }) => certainty === "certain")];
  }

  /** For text that must still run, which a wrong guess would break. */
  readonly maskCertain = (text: string): string => withMasks(text, this.findCertain(text));

  /** A copy of plain data with every text masked. Pictures stay as they are. */
  maskAll<T>(value: T, mask = this.mask): T {
    if (typeof value === "string") return mask(value) as T;
    if (Array.isArray(value)) return value.map((item) => this.maskAll(item, mask)) as T;
    if (!isRecord(value) || value.type === "image" || ArrayBuffer.isView(value)) return value;
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, this.maskAll(item, mask)])) as T;
  }
}

/** Follows what the computer holds, and makes a new guard only when that has changed. */
export class GuardSource {
  readonly #known = new KnownValues();
  readonly #folders = new Set<string>();
  #sources: KnownValue[][] = [];
  #guard: SecretGuard | undefined;

  /** `folders` are projects whose secret files count from now on. */
  watch(...folders: string[]): this {
    for (const folder of folders) this.#folders.add(folder);
    return this;
  }

  current(): SecretGuard {
    const sources = this.#known.read(this.#folders);
    const isSame = sources.length === this.#sources.length && sources.every((it, at) => it === this.#sources[at]);
    if (!this.#guard || !isSame) this.#guard = new SecretGuard(sources.flat());
    this.#sources = sources;
    return this.#guard;
  }
}

/**
 * The guard for what the computer holds now. Take one for each piece of work, not for each line: it looks at the
 * project's folders. `folders` are other projects that the work reads; they count for the rest of the conversation.
 */
export function secretGuard(dock: Dock, ...folders: string[]): SecretGuard {
  const source = dock.service("secrets", () => new GuardSource().watch(dock.ctx.cwd));
  return source.watch(...folders).current();
}
