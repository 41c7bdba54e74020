// An entry in words, for the screen, the plain dialogs and print mode.

import { existsSync } from "node:fs";
import { shortPath } from "../../lib/base/paths.ts";
import { count, duration, oneLine, stripControls } from "../../lib/base/text.ts";
import type { Item } from "../../lib/work/activity/item.ts";

export const NOTHING = "Nothing is running.";
export const SENT = "Sent. The lane reads it in its next request.";

export type Mask = (text: string) => string;

export const FINISHED = "Finished";
const MAX_FOLDER_CHARS = 32;

/** Such as `job-3 npm test`, `lane correctness` or `server web in ~/shop`. */
export function nameOf(mask: Mask, { id, kind, title, project }: Item): string {
  const words = [id?.startsWith(kind) ? "" : kind, id, title === id ? "" : title];
  return oneLine(mask([...words, project && `in ${endOf(shortPath(project.folder))}`].filter(Boolean).join(" ")));
}

/** A folder is known by the end of its path. */
function endOf(path: string): string {
  return path.length > MAX_FOLDER_CHARS ? `…${path.slice(1 - MAX_FOLDER_CHARS).toWellFormed()}` : path;
}

/** The entry's age and what it is doing, or how and when it ended. A `state` such as "stopping" replaces the first two. */
export function statusOf(mask: Mask, item: Item, state?: string): string {
  const { ending, endedAt, startedAt, project } = item;
  if (ending && endedAt === undefined) return oneLine(mask(ending.how));
  if (ending && endedAt) return `${oneLine(mask(ending.how))} · ${ago(endedAt)} · ran ${since(startedAt, endedAt)}`;
  const own = [
    project?.isAnother && "another project",
    since(startedAt),
    item.stalled && "stalled",
    oneLine(mask(item.detail)),
  ];
  return state ?? own.filter(Boolean).join(" · ");
}

function since(start: number, end = Date.now()): string {
  return duration(Math.max(0, end - start));
}

function ago(time: number): string {
  const days = Math.floor((Date.now() - time) / 86_400_000);
  return `${days > 1 ? count(days, "day") : since(time).replace(/(?<=m) \d+s$/, "")} ago`;
}

/** A finished lane stands alone while its run goes on. */
export function indentOf({ parent, ending }: Item): string {
  return parent && (!ending || parent.ending) ? "  " : "";
}

export function summary(mask: Mask, item: Item, state?: string): string {
  return `${indentOf(item)}${nameOf(mask, item)} · ${statusOf(mask, item, state)}`;
}

export function logPlace(path: string): string {
  return `${shortPath(path)}${existsSync(path) ? "" : " (missing)"}`;
}

export function omittedNote(omitted: number): string {
  return omitted > 0 ? `${count(omitted, "older entry", "older entries")} not listed` : "";
}

export function infoOf(mask: Mask, item: Item, state?: string): string {
  const { ending, endedAt, project } = item;
  const rows = [
    ["Status", ending?.how ?? state ?? `running ${statusOf(mask, { ...item, project: undefined })}`],
    ...([item.id, ...Object.values(item.info ?? {})].includes(item.title) ? [] : [["Title", item.title]]),
    ["Started", `${new Date(item.startedAt).toLocaleString()} by ${item.source}`],
    ...(endedAt ? [["Ended", `${new Date(endedAt).toLocaleString()}, after ${since(item.startedAt, endedAt)}`]] : []),
    ...(project ? [["Project", `${shortPath(project.folder)}${project.isAnother ? " (another project)" : ""}`]] : []),
    ...(item.parent ? [["Part of", item.parent.title]] : []),
    ...Object.entries(item.info ?? {}),
    ...Object.entries(item.logs ?? {}).map(([name, path]) => [name, logPlace(path)]),
  ];
  return mask(stripControls(rows.map(([name, value]) => `${name}: ${value}`).join("\n"))).replaceAll("\t", "  ");
}
