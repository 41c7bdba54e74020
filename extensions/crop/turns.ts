// The user's turns on a branch, and which of them a command leaves out.
import { contentText } from "@earendil-works/pi-ai";
import type { SessionEntry } from "@earendil-works/pi-coding-agent";
import { count, oneLine } from "../../lib/base/text.ts";
import { usageError } from "../../lib/base/usage/usage.ts";
import { commandIn } from "../../lib/session/user-input.ts";
import help from "./help.json" with { type: "json" };

export interface Turn {
  id: string;
  /** Its place on the branch. */
  at: number;
  text: string;
}

/** The entries from `start` up to, but without, `end`. */
export interface Gap {
  start: number;
  end: number;
}

export function turnsOn(branch: SessionEntry[]): Turn[] {
  return branch.flatMap((entry, at) => {
    if (entry.type === "message" && entry.message.role === "user")
      return [{ id: entry.id, at, text: contentText(entry.message.content ?? "") }];
    const text = commandIn(entry);
    return text && opensTurn(branch.slice(at + 1)) ? [{ id: entry.id, at, text }] : [];
  });
}

/** A command is a turn if the next thing that the model reads is its message. One typed during a call is not. */
function opensTurn(later: SessionEntry[]): boolean {
  const next = later.find(
    (it) => it.type === "custom_message" || (it.type === "message" && it.message.role !== "system") || commandIn(it),
  );
  return next?.type === "custom_message";
}

/** Reads the command's words. `kept` says what remains, for the user. */
export function readCut(words: string, branch: SessionEntry[]): { gap: Gap; kept: string } {
  const turns = turnsOn(branch);
  const placeOf = (turn: number): number => turns[turn - 1]?.at ?? branch.length;
  const numberOf = (word: string): number => {
    // An id may be all digits, so it is tried first.
    const at = branch.findIndex(({ id }) => id.toLowerCase() === word.toLowerCase());
    const around = turns.findLastIndex((turn) => turn.at <= at) + 1;
    if (at >= 0 && placeOf(around) === at) return around;
    if (at >= 0) throw new Error(`Entry ${word} is not a user turn. The nearest is /crop ${Math.max(1, around)}.`);
    if (!/^\d+$/.test(word)) throw usageError(help.crop, `"${oneLine(word, 40)}" is no turn on this branch.`);
    if (turns[Number(word) - 1]) return Number(word);
    throw usageError(
      help.crop,
      `There is no turn ${oneLine(word, 40)}: this branch has ${count(turns.length, "turn")}.`,
    );
  };
  if (!/^drop\b/i.test(words)) {
    const first = numberOf(words);
    return { gap: { start: 0, end: placeOf(first) }, kept: `with ${span(first, turns.length)}` };
  }
  const [, from, to = from] = /^drop\s+(\w+)(?:\s*[-–]\s*(\w+))?$/i.exec(words) ?? [];
  if (!from || !to) throw usageError(help.crop, "Name the turns to drop.");
  const [first, last] = [numberOf(from), numberOf(to)];
  if (first > last) throw new Error(`The range runs backwards. Use /crop drop ${last}-${first}.`);
  if (last - first + 1 === turns.length) throw new Error("That drops every turn. Use /new for an empty session.");
  return { gap: { start: placeOf(first), end: placeOf(last + 1) }, kept: `without ${span(first, last)}` };
}

function span(first: number, last: number): string {
  return first === last ? `turn ${first}` : `turns ${first}-${last}`;
}
