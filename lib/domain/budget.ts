// What a goal or a journey may spend: tokens, money and time.

import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Option } from "../base/arguments.ts";
import { compactNumber, duration, oneLine } from "../base/text.ts";
import { dollars } from "../work/models/spend.ts";

export interface Limits {
  tokenBudget?: number;
  /** In US dollars. */
  costBudget?: number;
  timeLimitMs?: number;
}

export interface Used {
  tokens: number;
  cost?: number;
  activeMs?: number;
}

const NUMBER = String.raw`(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?|\.\d+`;
const TOKENS = new RegExp(`^(${NUMBER})([km]?)$`, "i");
const MONEY = new RegExp(`^(?:\\$(${NUMBER})|(${NUMBER})(?:\\$|usd))$`, "i");
const DURATION = new RegExp(
  `^(?:(${NUMBER}) ?h(?:rs?|ours?)? ?)?(?:(${NUMBER}) ?m(?:ins?|inutes?)? ?)?(?:(${NUMBER}) ?s(?:ecs?|econds?)?)?$`,
  "i",
);
const MAX_HOURS = 500;

const numberOf = (digits = "0"): number => Number(digits.replaceAll(",", ""));

export function isDuration(text: string): boolean {
  return text !== "" && DURATION.test(text);
}

/** A budget as people type it: `500k`, `1.5m` or `20,000` tokens, or `$5`, `$0.50` or `5$`. */
export function parseBudget(text: string): Limits {
  const [, before, after] = text.match(MONEY) ?? [];
  const costBudget = numberOf(before ?? after);
  if (costBudget > 0 && Number.isFinite(costBudget)) return { costBudget };
  const tokenBudget = tokensIn(text);
  if (tokenBudget) return { tokenBudget };
  throw new Error(
    `"${oneLine(text, 40)}" is no budget. Give tokens, such as 500k, or US dollars, such as $5. For a duration use --time.`,
  );
}

/** The budget of something that counts only tokens. */
export function parseTokenBudget(text: string): number {
  const tokens = tokensIn(text);
  if (tokens) return tokens;
  throw new Error(`"${oneLine(text, 40)}" is no budget in tokens. Give a number of them, such as 500k or 2M.`);
}

function tokensIn(text: string): number | undefined {
  const [, digits, unit = ""] = text.toLowerCase().match(TOKENS) ?? [];
  const tokens = Math.round(numberOf(digits) * (unit === "m" ? 1e6 : unit === "k" ? 1e3 : 1));
  return Number.isSafeInteger(tokens) && tokens > 0 ? tokens : undefined;
}

/** A duration as people type it: `30m`, `1h30m` or `90s`. */
export function parseTime(text: string): Limits {
  const [, hours, minutes, seconds] = text.match(DURATION) ?? [];
  const timeLimitMs = Math.round(((numberOf(hours) * 60 + numberOf(minutes)) * 60 + numberOf(seconds)) * 1000);
  if (timeLimitMs >= 1000 && timeLimitMs <= MAX_HOURS * 3_600_000) return { timeLimitMs };
  throw new Error(`"${oneLine(text, 40)}" is no time limit. Give 1s to ${MAX_HOURS}h, such as 30m, 1h30m or 90s.`);
}

/** The `--budget` and `--time` among a command's options. Tokens and money may both be given. */
export function limitsIn(options: Option[]): Limits {
  const limits: Limits = {};
  for (const { name, value = "" } of options) {
    if (name !== "budget" && name !== "time") continue;
    const limit = name === "time" ? parseTime(value) : parseBudget(value);
    if (Object.keys(limit).some((key) => key in limits)) throw new Error(`--${name} is repeated. Give it once.`);
    Object.assign(limits, limit);
  }
  return limits;
}

export function money(amount: number): string {
  return Number(amount.toFixed(2)) === amount ? `$${amount.toFixed(2)}` : dollars(amount);
}

/** The first limit that is reached, such as `budget of $5.00`, with the form of the value that raises it. */
export function reachedLimit(limits: Limits, used: Used): { name: string; value: string } | undefined {
  const { tokenBudget, costBudget, timeLimitMs } = limits;
  if (tokenBudget && used.tokens >= tokenBudget)
    return { name: `budget of ${compactNumber(tokenBudget)} tokens`, value: "TOKENS" };
  if (costBudget && (used.cost ?? 0) >= costBudget) return { name: `budget of ${money(costBudget)}`, value: "$AMOUNT" };
  if (timeLimitMs && (used.activeMs ?? 0) >= timeLimitMs)
    return { name: `time limit of ${duration(timeLimitMs)}`, value: "--time DURATION" };
  return undefined;
}

/** Why a budget in money cannot be kept, if it cannot: every answer of a model with no price costs $0. */
export function whyUnpriced({ costBudget }: Limits, model: ExtensionContext["model"]): string | undefined {
  if (!costBudget || !model || model.cost.input > 0 || model.cost.output > 0) return undefined;
  return `${model.provider}/${model.id} has no price, so it cannot be held to ${money(costBudget)}. Use a budget in tokens or --time, or pick another model.`;
}

export function requirePrice(limits: Limits, model: ExtensionContext["model"]): void {
  const why = whyUnpriced(limits, model);
  if (why) throw new Error(why);
}
