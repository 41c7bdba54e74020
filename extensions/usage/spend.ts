// This conversation's spend by source. It counts the entries that pi's own total counts, abandoned branches too.
import type { SessionEntry } from "@earendil-works/pi-coding-agent";
import { oneLine } from "../../lib/base/text.ts";
import { usageOf } from "../../lib/work/models/spend.ts";

export interface Part {
  name: string;
  /** Input, output and cache. */
  tokens: number;
  /** In US dollars. */
  cost: number;
}

const OWN = "conversation";
/** Any other kind, ours or another extension's, is a part under its own name. */
const NAMES = new Map([
  ["cache_warm", OWN],
  ["swarm", "swarm"],
  ["workflow", "workflows"],
  ["commit", "commit"],
  ["crunch", "Crunch"],
  ["auto", "Auto"],
  ["goal", "goal audit"],
  ["jira", "Jira"],
]);

export function spendBySource(entries: SessionEntry[]): Part[] {
  const parts = new Map([...NAMES.values()].map((name) => [name, { name, tokens: 0, cost: 0 }]));
  for (const entry of entries) {
    const usage = usageOf(entry);
    if (!usage) continue;
    const name = entry.type === "usage" ? (NAMES.get(entry.kind) ?? (oneLine(entry.kind, 20) || "other")) : OWN;
    const part = parts.get(name) ?? { name, tokens: 0, cost: 0 };
    part.tokens += usage.input + usage.output + usage.cacheRead + usage.cacheWrite;
    part.cost += usage.cost.total;
    parts.set(name, part);
  }
  return inShownUnits([...parts.values()].filter(({ name, tokens, cost }) => name === OWN || tokens > 0 || cost > 0));
}

export function totalOf(parts: Part[]): Part {
  const sum = (key: "tokens" | "cost"): number => parts.reduce((total, part) => total + part[key], 0);
  return { name: "total", tokens: sum("tokens"), cost: sum("cost") };
}

/** Rounds the running sum to four decimals, and not each part, so that the parts add up as they are shown. */
function inShownUnits(parts: Part[]): Part[] {
  let sum = 0;
  return parts.map((part) => {
    const before = Math.round(sum * 1e4);
    sum += part.cost;
    return { ...part, cost: (Math.round(sum * 1e4) - before) / 1e4 };
  });
}
