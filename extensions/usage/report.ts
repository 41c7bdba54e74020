// Readings and spend as text: for the footer, for the screen, and on one line.
import { duration, oneLine } from "../../lib/base/text.ts";
import { isOfPool, type Limit, labelOf } from "./limits.ts";
import type { Reading } from "./meters.ts";
import { type Part, totalOf } from "./spend.ts";

const HOUR = 3_600_000;
const NOT_CONFIGURED = "Not configured";

/** The limit with the least left, since that one stops the work. Another model's quota does not. */
export function footerForms({ name, entry, passive }: Reading, now: number, modelId = ""): string[] {
  if (!entry || (passive && entry.limits.length === 0)) return [];
  const who = name.toLowerCase();
  const known = entry.limits.flatMap((limit) => {
    const left = leftOf(limit, now);
    if (left === undefined || (limit.pool && !isOfPool(limit, modelId))) return [];
    return [{ left, name: oneLine(spokenLabel(limit), 30) }];
  });
  const [least] = known.sort((a, b) => a.left - b.left);
  if (least) {
    const share = percent(least.left);
    return [`${who} ${share} of ${least.name} quota left`, `${share} quota left`, `${share} left`];
  }
  const unlimited = entry.limits.length > 0 && entry.limits.every((limit) => limit.unlimited);
  return unlimited ? [`${who} quota unlimited`, "unlimited"] : [`${who} quota unknown`, "quota unknown"];
}

function spokenLabel(limit: Limit): string {
  return labelOf({ ...limit, name: inWords(limit.name) });
}

/** A window's name, such as `5h`, as it is said. */
function inWords(name: string): string {
  const [, length, unit = ""] = /^(\d+)([mhd])$/.exec(name) ?? [];
  if (length) return `${length}-${{ m: "minute", h: "hour", d: "day" }[unit]}`;
  return name.replace(/^wk\b/, "weekly");
}

export function reportLines(readings: Reading[], parts: Part[], now: number): string[] {
  const rows = [...parts, totalOf(parts)].map((part) => [part.name, number(part.tokens), dollars(part)] as const);
  const width = (column: 0 | 1 | 2): number => Math.max(...rows.map((row) => row[column].length));
  return [
    ...readings.flatMap((reading) => readingLines(reading, now)),
    "",
    "This conversation (tokens, cost)",
    ...rows.map(([a, b, c]) => `  ${a.padEnd(width(0))}  ${b.padStart(width(1))}  ${c.padStart(width(2))}`),
  ];
}

export function reportLine(readings: Reading[], parts: Part[], now: number): string {
  const meters = readings.map((reading) => {
    const [head, ...rows] = readingLines(reading, now).map((line) => oneLine(line, 500));
    return rows.length > 0 ? `${head}: ${rows.join("; ")}` : head;
  });
  const split = parts.map((part) => `${part.name} ${dollars(part)}`).join(", ");
  return [...meters, `Spent ${dollars(totalOf(parts))} (${split})`].join(" | ");
}

function readingLines({ name, entry, passive }: Reading, now: number): string[] {
  if (!entry) return [`${name}: ${NOT_CONFIGURED}`];
  const { limits, plan, credits, error, seenAt, askedAt = 0, awayMs = 0 } = entry;
  const width = Math.max(0, ...limits.map((limit) => oneLine(spokenLabel(limit)).length));
  const rows = limits.map((limit) => `${oneLine(spokenLabel(limit)).padEnd(width)}  ${limitText(limit, now)}`);
  if (credits) rows.push(`extra credits: ${oneLine(credits)}`);
  if (error) rows.push(oneLine(error, 400));
  if (askedAt + awayMs > now && awayMs > 0) rows.push(`It may be asked again in ${span(askedAt + awayMs - now)}.`);
  if (rows.length === 0 && passive) rows.push("No figures yet. They come with a subscription's responses.");
  if (rows.length === 0) rows.push(seenAt ? "No limits reported." : "No figures yet.");
  const age = seenAt && now - seenAt >= 60_000 ? `, as of ${span(now - seenAt)} ago` : "";
  return [`${name}${plan ? ` (${oneLine(plan)})` : ""}${age}`, ...rows.map((row) => `  ${row}`)];
}

function limitText(limit: Limit, now: number): string {
  const { unlimited, quota, remaining, resetsAt } = limit;
  if (unlimited) return "unlimited";
  if (resetsAt !== undefined && resetsAt <= now) return `unknown since its reset ${span(now - resetsAt)} ago`;
  const share = limit.left === undefined ? "unknown" : `${percent(limit.left)} left`;
  const amounts = [remaining, quota].map((n) => (n === undefined ? "?" : number(n)));
  const absolute = (remaining ?? quota) === undefined ? "" : ` (${amounts.join(" of ")})`;
  return `${share}${absolute}${resetsAt ? `, resets in ${span(resetsAt - now)} (${clock(resetsAt)})` : ""}`;
}

/** A figure from before the limit's reset says nothing of now. */
function leftOf({ left, resetsAt }: Limit, now: number): number | undefined {
  return resetsAt !== undefined && resetsAt <= now ? undefined : left;
}

function percent(left: number): string {
  return left > 0 && left < 1 ? "<1%" : `${Math.round(left)}%`;
}

function span(ms: number): string {
  if (ms >= 24 * HOUR) return `${Math.floor(ms / 24 / HOUR)}d ${Math.floor(ms / HOUR) % 24}h`;
  return duration(ms).replace(/ \d+s$/, "");
}

function clock(at: number): string {
  const format = { month: "short", day: "numeric", hour: "2-digit", minute: "2-digit", hourCycle: "h23" } as const;
  return new Date(at).toLocaleString("en-US", format);
}

function number(n: number): string {
  return n.toLocaleString("en-US", { maximumFractionDigits: 1 });
}

function dollars({ cost }: Part): string {
  return `$${cost.toFixed(4)}`;
}
