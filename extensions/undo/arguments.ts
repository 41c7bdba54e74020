// What follows /undo, /redo and /diff.
import { oneLine } from "../../lib/base/text.ts";
import { usageError } from "../../lib/base/usage/usage.ts";
import help from "./help.json" with { type: "json" };

export interface Request {
  /** `all` is infinite. */
  last: number;
  yes: boolean;
}

export function parseRequest(command: "undo" | "redo" | "diff", typed: string): Request {
  const words = typed.toLowerCase().match(/\S+/g) ?? [];
  const rest = command === "diff" ? words : words.filter((word) => word !== "--yes" && word !== "-y");
  const [amount = "1"] = rest;
  if (rest.length > 1 || !/^(all|0*[1-9]\d*)$/.test(amount)) {
    throw usageError(help[command], `/${command} takes a number from 1 up, or "all", but got "${oneLine(typed, 40)}".`);
  }
  return { last: amount === "all" ? Infinity : Number(amount), yes: rest.length < words.length };
}
