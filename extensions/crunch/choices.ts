// What the user can answer to one change, and what follows from it.
import type { DialogUI } from "../../lib/ui/question.ts";
import type { Facts } from "../../lib/work/gate/call.ts";
import type { Answer, Choice, Refusal, Verdict } from "../../lib/work/gate/rule.ts";
import type { Batch } from "./batch.ts";
import type { Change, Text } from "./change.ts";
import { firstRowsWithin, withHunks } from "./hunks.ts";
import { applied, appliedToSecret, changeRejected } from "./prompt.ts";
import { amend, pickHunks, type Revision } from "./revise.ts";

const MAX_NOTE_CHARS = 40_000;

export interface Review {
  facts: Facts;
  change: Change;
  /** Missing in a lane, whose message is not the conversation's. */
  batch?: Batch;
  terminal: boolean;
  /** Approves the later changes too. */
  rest?: Choice;
}

export function choicesFor(review: Review): { instead: Choice[] } & Pick<Verdict, "decided"> {
  const { facts, change, batch, terminal, rest } = review;
  const { path, text } = change;
  const isLone = batch !== undefined && batch.calls().length <= 1;
  let revised: { input: Record<string, unknown>; note: string } | undefined;

  const withFeedback = (label: string, stops: boolean): Choice => ({
    label,
    effect: "reject",
    typed: true,
    pick: async (ui, signal) => {
      const title = stops ? "Feedback (ends the run; empty: no new plan)" : "Feedback to the model";
      const feedback = (await ui.input(title, "", { signal }))?.trim();
      if (feedback === undefined) return undefined;
      if (stops) batch?.stop(path, feedback);
      return { ...rejection(path, feedback), terminate: stops };
    },
  });
  const take = async (ui: DialogUI, text: Text, revision?: Revision): Promise<Answer | undefined> => {
    if (!revision) return undefined;
    const result = withHunks(text.before, revision.hunks);
    if (result === text.after) return { allowed: true };
    if (result === text.before) return rejection(path);
    const input = await text.inputFor(revision.hunks);
    if (!input) {
      ui.notify(`${facts.tool} cannot write exactly that in this file's encoding. Choose again.`, "warning");
      return undefined;
    }
    revised = { input, note: revision.note };
    return { allowed: true };
  };

  const instead: Choice[] = [
    { label: "Approve", effect: "allow", pick: () => ({ allowed: true }) },
    { label: "Reject", effect: "reject", pick: () => rejection(path) },
    withFeedback("Reject with feedback", isLone),
  ];
  if (batch && !isLone) instead.push(withFeedback("Stop all with feedback", true));
  if (text && text.hunks.length > 1) {
    instead.push({
      label: "Pick hunks",
      effect: "allow",
      pick: async (ui, signal) => take(ui, text, await pickHunks(ui, signal, text)),
    });
  }
  if (text) {
    const how = { whole: !facts.partial, terminal };
    instead.push({
      label: "Amend the new text",
      effect: "allow",
      typed: true,
      pick: async (ui, signal) => take(ui, text, await amend(ui, signal, text, how)),
    });
  }
  if (rest) instead.push(rest);

  return {
    instead,
    decided: ({ allowed }) => {
      batch?.mark(facts.id, path, allowed ? "approved" : "rejected");
      if (!allowed) return undefined;
      // The call is revised only once the decision is final. A stale answer is dropped, and the next review must start
      // from the model's own call.
      Object.assign(facts.input, revised?.input);
      return {
        after: async ({ isError }) => {
          batch?.mark(facts.id, path, isError ? "failed" : "written");
          return revised && !isError ? `${revised.note} ${await whatWasApplied(change)}` : undefined;
        },
      };
    },
  };
}

function rejection(path: string, note?: string): Refusal {
  return { allowed: false, kind: "rejected", note, reason: changeRejected(path, note) };
}

/** Read back from the file, so that it holds for another package's tool too. */
async function whatWasApplied(change: Change): Promise<string> {
  if (change.isSecret) return appliedToSecret(change.path);
  const rows = await change.rowsSince();
  const told = firstRowsWithin(rows, MAX_NOTE_CHARS);
  return applied(change.path, told, rows.length - told.length);
}
