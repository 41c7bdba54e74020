// What follows /undo, /redo and /diff.
import { oneLine } from "../../lib/base/text.ts";

export const USAGE = `/undo [N|all]: take back the files that the last N runs changed (default 1)
/redo [N|all]: take back the last N undos
/diff [N|all]: show what the last N runs changed
--yes after /undo or /redo: do not ask first`;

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
    throw new Error(`/${command} takes a number from 1 up, or "all", but got "${oneLine(typed, 40)}".\n${USAGE}`);
  }
  return { last: amount === "all" ? Infinity : Number(amount), yes: rest.length < words.length };
}
