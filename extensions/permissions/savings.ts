// Which approvals and rules are behind the most questions of a conversation.

import { count, oneLine } from "../../lib/base/text.ts";
import type { Dock } from "../../lib/session/dock.ts";
import { TRUST_COMMAND } from "../../lib/work/trust/words.ts";
import type { DecisionRecord } from "./log.ts";
import { type AskReason, REASONS } from "./reasons.ts";

const SHOWN = 3;
const MAX_LABEL = 62;
const REMEDIES: Partial<Record<AskReason, string>> = {
  untrusted_project_code: TRUST_COMMAND,
  outside_roots: "drydock.permissions.extraRoots",
  ask_mode: "/permissions auto",
  broken_context: "/drydock",
  model_failed: "drydock.permissions.model",
  model_paused: "drydock.permissions.model",
};

/** The patterns that each question offered, by call id. They hold words of commands, so they stay out of the record. */
export function offeredPatterns(dock: Dock): Map<string, string[]> {
  return dock.service("auto-offered", () => new Map());
}

/** `allowed` are the approvals that are remembered already. */
export function savingsLines(dock: Dock, decisions: DecisionRecord[], allowed: string[]): string[] {
  const questions = decisions.filter(({ reason }) => Object.hasOwn(REASONS, reason));
  const approvals = questions.flatMap(({ callId }) => {
    const missing = (offeredPatterns(dock).get(callId) ?? []).filter((it) => !allowed.includes(it));
    return missing.length > 0 ? missing.toSorted().join(", ") : [];
  });
  const rules = questions.map(({ reason, rule }) => {
    const remedy = REMEDIES[reason as AskReason];
    return remedy ? `${reason}: see ${remedy}` : rule === reason ? reason : `${reason} (${rule})`;
  });
  return [
    ...mostFrequent("Approvals that would save the most questions:", approvals),
    ...mostFrequent("Rules that asked the most:", rules),
  ];
}

function mostFrequent(heading: string, labels: string[]): string[] {
  const rows = [...Map.groupBy(labels, (label) => label)]
    .sort(([, a], [, b]) => b.length - a.length)
    .slice(0, SHOWN)
    .map(([label, { length }]) => `  ${count(length, "question").padEnd(14)}${oneLine(label, MAX_LABEL)}`);
  return rows.length > 0 ? [heading, ...rows] : [];
}
