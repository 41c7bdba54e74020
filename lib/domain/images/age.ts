import { count, duration } from "../../base/text.ts";

const DAY_MS = 24 * 60 * 60 * 1000;

export function timeAgo(since: number): string {
  const ms = Math.max(0, Date.now() - since);
  return `${ms < 2 * DAY_MS ? duration(ms) : count(Math.floor(ms / DAY_MS), "day")} ago`;
}
