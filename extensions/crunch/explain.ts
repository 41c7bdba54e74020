import { count, messageOf, oneLine } from "../../lib/base/text.ts";
import type { Dock } from "../../lib/session/dock.ts";
import { complete } from "../../lib/work/models/complete.ts";
import type { Change } from "./change.ts";
import { firstRowsWithin, isChanged } from "./hunks.ts";
import { EXPLAIN, MAX_PICK, question } from "./prompt.ts";

const MAX_DIFF_CHARS = 48_000;
const MAX_ROW_CHARS = 1000;
const MAX_USER_CHARS = 1000;
const MAX_EXPLANATION_CHARS = 700;
const PICK_LINE = /[*`]*\bROWS[*`]*:(.*)[\s`]*$/;

export interface Explanation {
  text: string;
  /** Indexes of the rows that the model picked, in order. Missing on any doubt, and where all rows fit. */
  picks?: number[];
}

/** Never throws. If the model gives no explanation, the change's plain summary is used. */
export async function explain(dock: Dock, model: string, change: Change, signal?: AbortSignal): Promise<Explanation> {
  const { summary, rows } = change;
  if (change.isSecret) return { text: `${summary} (No explanation: the file holds secrets, or is withheld.)` };
  const sent = firstRowsWithin(
    rows.map((row) => row.slice(0, MAX_ROW_CHARS).toWellFormed()),
    MAX_DIFF_CHARS,
  );
  try {
    const answer = await complete(dock, {
      source: "crunch",
      model: model === "current" ? undefined : model,
      system: EXPLAIN,
      prompt: question(latestUserText(dock), summary, sent, rows.length - sent.length),
      timeoutMs: dock.settings.crunch.timeoutSeconds * 1000,
      signal,
    });
    const text = oneLine(answer.replace(PICK_LINE, ""), MAX_EXPLANATION_CHARS);
    if (!text) throw new Error("the answer was empty");
    const isPart = sent.length < rows.length || rows.some((row) => row.length > MAX_ROW_CHARS);
    return {
      text: isPart ? `${text} (The model saw only part of these ${count(rows.length, "row")}.)` : text,
      picks: rows.length > MAX_PICK ? picksIn(PICK_LINE.exec(answer)?.[1] ?? "", sent) : undefined,
    };
  } catch (error) {
    return { text: `${summary} (No explanation: ${oneLine(messageOf(error), 120)})` };
  }
}

function picksIn(line: string, rows: string[]): number[] | undefined {
  const picks = [...new Set((line.match(/[^\s,*`[\]]+/g) ?? []).map(Number))].sort((a, b) => a - b);
  const isSound = picks.length <= MAX_PICK && picks.every((index) => rows[index] !== undefined);
  return isSound && picks.some((index) => isChanged(rows[index] ?? "")) ? picks : undefined;
}

/**
 * The user's last three messages, from which the model learns their language. One short reply such as "ok" would not
 * show it.
 */
function latestUserText(dock: Dock): string {
  return dock.ctx.sessionManager
    .getBranch()
    .flatMap((entry) => (entry.type === "message" && entry.message.role === "user" ? [entry.message.content] : []))
    .slice(-3)
    .map((it) => (typeof it === "string" ? it : it.map((part) => (part.type === "text" ? part.text : "")).join(" ")))
    .map((text) => oneLine(text, MAX_USER_CHARS))
    .join("\n");
}
