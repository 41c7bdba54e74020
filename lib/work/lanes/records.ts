// What a run leaves behind: a folder of logs in DATA, and a line about its cost.
import { randomBytes } from "node:crypto";
import { glob, rm, stat } from "node:fs/promises";
import { join } from "node:path";
import { count, duration } from "../../base/text.ts";
import { dollars, type Spend, tokensOf } from "../models/spend.ts";

const LOG_DAYS = 30;

/** Run ids sort by time. */
export function newRunId(what: string): string {
  const time = new Date().toISOString().replace(/[-:]/g, "").replace("T", "-").slice(0, 15);
  return `${time}-${what}-${randomBytes(2).toString("hex")}`;
}

/** A lane's log holds its whole prompt, so the logs of the runs in `cwd` expire. Reports are small and stay. */
export async function expireLogs(cwd: string): Promise<void> {
  for await (const log of glob("*/*.log", { cwd })) {
    if (Date.now() - (await stat(join(cwd, log))).mtimeMs > LOG_DAYS * 86_400_000) await rm(join(cwd, log));
  }
}

interface Spent {
  spend: Spend;
  ms: number;
  model: string;
  /** How many lanes used tokens that `spend` lacks. */
  unmetered?: number;
}

export function spendLine({ spend, ms, model, unmetered }: Spent): string {
  const cached = spend.cacheRead > 0 ? ` (and ${spend.cacheRead.toLocaleString("en-US")} read from cache)` : "";
  const cost = model.startsWith("codex/") ? "cost not reported" : dollars(spend.cost);
  const unknown = unmetered ? ` · the spend of ${count(unmetered, "lane")} is unknown` : "";
  return `${count(tokensOf(spend), "token")}${cached}${unknown} · ${cost} · ${duration(ms)} · ${model}`;
}
