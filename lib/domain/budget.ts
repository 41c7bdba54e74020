import { oneLine } from "../base/text.ts";

/** A budget as people type it: `500k`, `1.5m` or `20,000`. */
export function parseTokens(text: string): number {
  const [, digits, unit] = text.toLowerCase().match(/^((?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?)([km]?)$/) ?? [];
  const tokens = Math.round(Number(digits?.replaceAll(",", "")) * (unit === "m" ? 1e6 : unit === "k" ? 1e3 : 1));
  if (Number.isSafeInteger(tokens) && tokens > 0) return tokens;
  throw new Error(`"${oneLine(text, 40)}" is no budget. Give a number of tokens, such as 500k.`);
}
