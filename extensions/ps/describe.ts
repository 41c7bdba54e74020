// An entry in words, for the screen, the plain dialogs and print mode.

import { shortPath } from "../../lib/base/paths.ts";
import { duration, oneLine, stripControls } from "../../lib/base/text.ts";
import type { Item } from "../../lib/work/activity/item.ts";

export const NOTHING = "Nothing is running.";
export const SENT = "Sent. The lane reads it in its next request.";

export type Mask = (text: string) => string;

/** Such as `job-3 npm test` or `lane correctness`. */
export function nameOf(mask: Mask, { id, kind, title }: Item): string {
  const words = [id?.startsWith(kind) ? "" : kind, id, title === id ? "" : title];
  return oneLine(mask(words.filter(Boolean).join(" ")));
}

/** The entry's age and what it is doing. A `state` from the list, such as "stopping", replaces both. */
export function statusOf(mask: Mask, item: Item, state?: string): string {
  const own = [
    duration(Math.max(0, Date.now() - item.startedAt)),
    item.stalled && "stalled",
    oneLine(mask(item.detail)),
  ];
  return state ?? own.filter(Boolean).join(" · ");
}

export function summary(mask: Mask, item: Item, state?: string): string {
  return `${item.parent ? "  " : ""}${nameOf(mask, item)} · ${statusOf(mask, item, state)}`;
}

export function infoOf(mask: Mask, item: Item, state?: string): string {
  const rows = [
    ["Status", state ?? `running ${statusOf(mask, item)}`],
    ...([item.id, ...Object.values(item.info ?? {})].includes(item.title) ? [] : [["Title", item.title]]),
    ["Started", `${new Date(item.startedAt).toLocaleString()} by ${item.source}`],
    ...(item.parent ? [["Part of", item.parent.title]] : []),
    ...Object.entries(item.info ?? {}),
    ...Object.entries(item.logs ?? {}).map(([name, path]) => [name, shortPath(path)]),
  ];
  return mask(stripControls(rows.map(([name, value]) => `${name}: ${value}`).join("\n"))).replaceAll("\t", "  ");
}
