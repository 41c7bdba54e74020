import type { Usage } from "@earendil-works/pi-ai";
import type { SessionEntry } from "@earendil-works/pi-coding-agent";

export interface Spend {
  input: number;
  output: number;
  cacheRead: number;
  cacheWrite: number;
  /** In US dollars. */
  cost: number;
}

export function noSpend(): Spend {
  return { input: 0, output: 0, cacheRead: 0, cacheWrite: 0, cost: 0 };
}

export function addUsage(spend: Spend, usage: Usage): void {
  spend.input += usage.input;
  spend.output += usage.output;
  spend.cacheRead += usage.cacheRead;
  spend.cacheWrite += usage.cacheWrite;
  spend.cost += usage.cost.total;
}

/** What every budget counts: all that is billed but cache reads. Some providers bill nearly all new input as a write. */
export function tokensOf(spend: Pick<Spend, "input" | "output" | "cacheWrite">): number {
  return spend.input + spend.output + spend.cacheWrite;
}

/** Answers, tool results, summaries, and the usage entries of lanes and nested calls. */
export function usageOf(entry: SessionEntry): Usage | undefined {
  const holder = entry.type === "message" ? entry.message : entry;
  return "usage" in holder ? holder.usage : undefined;
}

export function dollars(cost: number): string {
  return `$${cost.toFixed(cost < 0.1 ? 4 : 2)}`;
}
