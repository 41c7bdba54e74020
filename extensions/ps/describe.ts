// An entry in words, for the screen, the plain dialogs and print mode.

import { shortPath } from "../../lib/base/paths.ts";
import { duration, oneLine, stripControls } from "../../lib/base/text.ts";
import type { Item } from "../../lib/work/activity/item.ts";

export const NOTHING = "Nothing is running.";

/** Such as `job-3 npm test` or `lane correctness`. */
export function nameOf({ id, kind, title }: Item): string {
  const words = [id?.startsWith(kind) ? "" : kind, id, title === id ? "" : title];
  return oneLine(words.filter(Boolean).join(" "));
}

/** The entry's age and what it is doing. A `state` from the list, such as "stopping", replaces both. */
export function statusOf(item: Item, state?: string): string {
  const own = [duration(Math.max(0, Date.now() - item.startedAt)), item.stalled && "stalled", oneLine(item.detail)];
  return state ?? own.filter(Boolean).join(" · ");
}

export function summary(item: Item, state?: string): string {
  return `${item.parent ? "  " : ""}${nameOf(item)} · ${statusOf(item, state)}`;
}

export function infoOf(item: Item, state?: string): string {
  const rows = [
    ["Status", state ?? `running ${statusOf(item)}`],
    ...([item.id, ...Object.values(item.info ?? {})].includes(item.title) ? [] : [["Title", item.title]]),
    ["Started", `${new Date(item.startedAt).toLocaleString()} by ${item.source}`],
    ...(item.parent ? [["Part of", item.parent.title]] : []),
    ...Object.entries(item.info ?? {}),
    ...Object.entries(item.logs ?? {}).map(([name, path]) => [name, shortPath(path)]),
  ];
  return stripControls(rows.map(([name, value]) => `${name}: ${value}`).join("\n")).replaceAll("\t", "  ");
}
