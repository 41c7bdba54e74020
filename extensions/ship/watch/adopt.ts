import type { Dock } from "../../../lib/session/dock.ts";
import type { Journey } from "../journey.ts";

/** The journey that `/ship watch` goes on with. `pull` is a number or a URL as typed, and `old` the latest journey. */
export function journeyToWatch(_dock: Dock, _root: string, _pull?: string, _old?: Journey): Promise<Journey> {
  throw new Error("Not built yet.");
}
