import { loader } from "../../base/lazy.ts";
import { messageOf } from "../../base/text.ts";
import type { Dock } from "../../session/dock.ts";
import type { Call, Facts } from "./call.ts";
import { confineLane } from "./confine.ts";
import { factsOf, fixPath } from "./facts.ts";
import { failClosed } from "./fail-closed.ts";
import { changedAfterApproval, KEEPS_CHANGING, nobodyToAsk, ruleFailed } from "./prompt.ts";
import type { Decision, Rule, Terms, Verdict } from "./rule.ts";

/** Most calls ask nothing, and need neither the screen nor the comparing of texts. */
const load = loader<{ dialog: typeof import("./dialog.ts") }>(import.meta.url);

const MAX_ROUNDS = 20;
/** The parameters that rules read. */
const JUDGED = ["path", "file_path", "command", "content", "edits"];

/** Block beats ask beats run, whatever order the rules came in. However many ask, there is one dialog. */
export async function judge(
  dock: Dock,
  rules: Rule[],
  call: Call,
  first: Facts,
  signal?: AbortSignal,
): Promise<{ decision: Decision; terms: Terms[] }> {
  const inOrder = [confineLane, failClosed(dock), ...rules.toSorted((a, b) => a.name.localeCompare(b.name))];
  for (let round = 0; round < MAX_ROUNDS; round++) {
    const facts = round === 0 ? first : await factsOf(dock, call);
    const verdicts = await verdictsOf(inOrder, facts, signal);
    if (call.question) verdicts.unshift((await load("dialog")).askOf(call.question));
    const decision = await combine(dock, facts, verdicts, signal);
    if (!decision || (decision.allowed && verdicts.some((verdict) => verdict.changedMeanwhile?.()))) continue;
    const terms = await Promise.all(verdicts.map((verdict) => verdict.decided?.(decision)));
    if (decision.allowed && !call.done) fixPath(facts);
    return { decision, terms: terms.filter((it) => it !== undefined) };
  }
  return { decision: { allowed: false, kind: "blocked", reason: KEEPS_CHANGING, by: "nobody" }, terms: [] };
}

async function verdictsOf(rules: Rule[], facts: Facts, signal?: AbortSignal): Promise<Verdict[]> {
  const verdictOf = async (rule: Rule): Promise<Verdict> => {
    try {
      const verdict = (await rule.judge(facts, signal)) ?? { outcome: "run" };
      return verdict.outcome === "ask" ? { ...verdict, rule: rule.name } : verdict;
    } catch (error) {
      return { outcome: "block", reason: ruleFailed(rule.name, messageOf(error)) };
    }
  };
  const quick = await Promise.all(rules.filter((rule) => !rule.slow).map(verdictOf));
  if (quick.some(({ outcome }) => outcome === "block")) return quick;
  return [...quick, ...(await Promise.all(rules.filter((rule) => rule.slow).map(verdictOf)))];
}

/** Gives nothing when the call has to be judged again. */
async function combine(
  dock: Dock,
  facts: Facts,
  verdicts: Verdict[],
  signal?: AbortSignal,
): Promise<Decision | undefined> {
  const blocks = verdicts.filter((verdict) => verdict.outcome === "block");
  const asks = verdicts.filter((verdict) => verdict.outcome === "ask");
  if (blocks.length > 0) {
    const reason = blocks.map((block) => block.reason).join(" ");
    return { allowed: false, kind: "blocked", reason, terminate: blocks.some((block) => block.terminate), by: "rules" };
  }
  if (asks.length === 0) return { allowed: true, by: "rules" };
  if (facts.typed) return { allowed: true, by: "user" };
  if (dock.ctx.hasUI) return (await load("dialog")).askAbout(dock, facts, asks, signal);
  const questions = asks.map((ask) => ask.reason);
  return { allowed: false, kind: "unattended", questions, reason: nobodyToAsk(questions), by: "nobody" };
}

/** Another package's tool does not ask the gate again, so what was judged of its input may no longer change. */
export function pin(input: Record<string, unknown>): void {
  for (const key of JUDGED.filter((it) => it in input)) {
    const value = input[key];
    const set = (next: unknown): void => {
      if (next !== value) throw new Error(changedAfterApproval(key));
    };
    Object.defineProperty(input, key, { get: () => value, set, enumerable: true });
  }
}
