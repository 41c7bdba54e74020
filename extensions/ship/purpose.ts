// What the writer of a commit message is told that the work was for.

import { entriesSinceCommit } from "../../lib/domain/commit/purpose.ts";
import { publicTitle } from "./public-text.ts";
import type { Run } from "./run.ts";

const MAX_CARD_CHARS = 1200;

/** The message is published, so of a restricted card it has only the key. */
export async function purposeOf({ dock, journey }: Run, isLater: boolean): Promise<string> {
  const { card, description, root } = journey;
  const open = card?.restricted ? undefined : card;
  // The first sentence of an instruction is our own, and says what went wrong.
  const repairs = (isLater ? await entriesSinceCommit(dock, root) : []).flatMap((entry) =>
    entry.type === "custom_message" && entry.customType === "drydock-ship" && typeof entry.content === "string"
      ? (entry.content.match(/^[^\n<]*?\.(?=\s)/)?.[0] ?? [])
      : [],
  );
  return [
    repairs.length > 0 && `The occasion for this commit: ${[...new Set(repairs)].join(" ")}`,
    card && publicTitle(journey),
    description,
    open?.description.slice(0, MAX_CARD_CHARS),
    ...(isLater ? [] : (open?.criteria ?? [])).map((it) => `- ${it}`),
  ]
    .filter(Boolean)
    .join("\n");
}
