// What a transaction reports: its result, its errors, and what it found left by a pi that was stopped.
import { type ByteString, textOf } from "../../base/byte-string.ts";
import { listSome, oneLine } from "../../base/text.ts";
import type { Found } from "./state.ts";

/** The user saved `path` at a moment when it had two contents. Theirs is in place, and the other is in `copy`. */
export interface Kept {
  path: ByteString;
  /** Relative to the root. */
  copy: ByteString;
}

export interface Applied {
  /** The planned changes that were made. One that wanted what was there already is left out. */
  changed: { path: ByteString; from: Found; to: Found }[];
  /** Nearly always empty. If not, show `describeKept`. */
  kept: Kept[];
}

export interface Recovery {
  root: string;
  label: string;
  outcome: "finished" | "taken back";
  kept: Kept[];
}

/**
 * - `changed`: `path` was not as planned, in every try.
 * - `blocked`: something that the plan does not remove is in the way of `path`.
 * - `failed`: an error, such as a full disk. All was taken back.
 * - `unfinished`: taking back failed too. The journal stays, and the next use tries again.
 */
export type Failure = "changed" | "blocked" | "failed" | "unfinished";

export interface WriteError extends Error {
  writeFailure: Failure;
  path?: ByteString;
}

export function writeError(
  failure: Failure,
  message: string,
  more: { path?: ByteString; cause?: unknown },
): WriteError {
  return Object.assign(new Error(message, { cause: more.cause }), { writeFailure: failure, path: more.path });
}

export function failureOf(error: unknown): Failure | undefined {
  return (error as Partial<WriteError> | undefined)?.writeFailure;
}

export function nameOf(path: ByteString): string {
  return oneLine(textOf(path), 400);
}

export function changedMeanwhile(path: ByteString): WriteError {
  return writeError("changed", `Another program is changing ${nameOf(path)}. Try again when it has finished.`, {
    path,
  });
}

/** Empty if nothing was kept. */
export function describeKept(kept: Kept[]): string {
  if (kept.length === 0) return "";
  const files = listSome(kept.map(({ path, copy }) => `${nameOf(path)} (${nameOf(copy)})`));
  return `These were saved meanwhile and left as they are. Compare each with its other version: ${files}.`;
}

export function describeRecovery({ root, label, outcome, kept }: Recovery): string {
  return `An earlier ${label} in ${root} was cut short, and is now ${outcome}. ${describeKept(kept)}`.trim();
}
