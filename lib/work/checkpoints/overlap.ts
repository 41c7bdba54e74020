// Calls that run at the same time see the same change. This keeps each change in the record once.
import { isSameState } from "./state.ts";
import type { PathChange } from "./types.ts";

/** A change that happened between two moments. */
export interface Step extends PathChange {
  from: number;
  to: number;
}

export class Overlaps {
  readonly #steps = new Map<string, Step[]>();

  /** Notes a step, and gives the parts of it that no step noted earlier accounts for. */
  add(step: Step): Step[] {
    const known = this.#steps.get(step.path) ?? [];
    const parts: Step[] = [];
    let rest = step;
    // A file tool covers an ignored file, even where a command's look saw its change first.
    const rivals = known.filter(
      ({ from, to, ignored }) => to > step.from && from < step.to && (step.ignored || !ignored),
    );
    for (const other of rivals) {
      const leadsUp = other.from > rest.from && !isSameState(rest.before, other.before);
      if (leadsUp) parts.push({ ...rest, after: other.before, to: other.from });
      rest = { ...rest, before: other.after, from: other.to };
    }
    if (rest === step || (rest.from < rest.to && !isSameState(rest.before, rest.after))) parts.push(rest);
    // An ignored file that a command changed has no states, so beside a file tool's step it adds nothing.
    const added = parts.filter((part) => part === step || ![part.before, part.after].some(isIgnored));
    this.#steps.set(
      step.path,
      [...known, ...added].sort((a, b) => a.to - b.to),
    );
    return added;
  }
}

function isIgnored(state: Step["before"]): boolean {
  return state.kind === "unheld" && state.why === "ignored";
}
