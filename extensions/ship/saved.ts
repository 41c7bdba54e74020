// Each repository's latest journey, also kept in DATA: pi writes no conversation to disk before its first message,
// and a user whose pi was killed may well start a new one.
import { createHash } from "node:crypto";
import { type Static, Type } from "typebox";
import { dataPath } from "../../lib/host/data-path.ts";
import { readStore, type Store, updateStore } from "../../lib/session/store.ts";
import { identitySchema } from "../../lib/work/process/records.ts";
import { identify, isAlive } from "../../lib/work/process/tree.mjs";
import type { Journey } from "./journey.ts";

const schema = Type.Object({
  journey: Type.Optional(Type.Unsafe<Journey>(Type.Object({ id: Type.String(), root: Type.String() }))),
  /** The pi that runs it. */
  owner: Type.Optional(identitySchema),
});

export function digest(text: string): string {
  return createHash("sha256").update(text).digest("hex").slice(0, 16);
}

function store(root: string): Store<typeof schema> {
  return { path: dataPath("ship", `${digest(root)}.json`), version: 1, schema, empty: () => ({}) };
}

function otherPiOf(owner?: Static<typeof identitySchema>): number | undefined {
  return owner && owner.pid !== process.pid && isAlive(owner) ? owner.pid : undefined;
}

export async function readSaved(root: string): Promise<{ journey?: Journey; otherPi?: number }> {
  const { journey, owner } = await readStore(store(root));
  return { journey, otherPi: otherPiOf(owner) };
}

/** Throws if another pi runs a journey in this repository. */
export async function writeSaved(journey: Journey): Promise<void> {
  await updateStore(store(journey.root), (data) => {
    const otherPi = otherPiOf(data.owner);
    if (otherPi) throw new Error(runsElsewhere(otherPi));
    data.journey = journey;
    data.owner = journey.stage && !journey.stopped ? identify(process.pid) : undefined;
  });
}

export function writeSpend({ id, root }: Journey, spent: Journey["spent"]): Promise<void> {
  return updateStore(store(root), ({ journey }) => {
    if (journey?.id === id && journey.spent.tokens <= spent.tokens) journey.spent = spent;
  });
}

export function runsElsewhere(pid: number): string {
  return `Another pi (process ${pid}) runs /ship in this repository. Use /ship stop there first.`;
}
