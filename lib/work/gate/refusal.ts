// The gate's no, as an error for our own code to throw and catch.
import { oneLine } from "../../base/text.ts";
import type { Refusal } from "./rule.ts";

/** Its message is for the user, who has to be told which call it was. `refusal.reason` is for a model. */
export function refusedError(call: string, refusal: Refusal): Error {
  return Object.assign(new Error(describe(oneLine(call, 120), refusal)), { refusal });
}

export function refusalOf(error: unknown): Refusal | undefined {
  return (error as { refusal?: Refusal } | undefined)?.refusal;
}

/** For a caller that goes on after a refusal. Any other error is still thrown. */
export function orRefusal<T>(permitted: Promise<T>): Promise<T | Refusal> {
  return permitted.catch((error) => refusalOf(error) ?? Promise.reject(error));
}

function describe(call: string, refusal: Refusal): string {
  switch (refusal.kind) {
    case "blocked":
      return `Refused: ${call}\n${refusal.reason}`;
    case "rejected":
      return `You rejected: ${call}${refusal.note ? `\nYour note: ${refusal.note}` : ""}`;
    case "unattended":
      return `This needs your approval, and nobody can be asked here: ${call}\n${refusal.questions.join(" ")}`;
    case "cancelled":
      return `Cancelled before you answered: ${call}`;
  }
}
