// Follows each call from the rules' decision to its result. It loads at the first call, and judge.ts only when a rule wants one.
import type { ToolResultEvent, ToolResultEventResult } from "@earendil-works/pi-coding-agent";
import { lazy } from "../../base/lazy.ts";
import { MASK } from "../../base/secrets/found.ts";
import { messageOf } from "../../base/text.ts";
import type { Dock } from "../../session/dock.ts";
import type { Call, Facts } from "./call.ts";
import { factsOf } from "./facts.ts";
import type { Answer, Outcome, Rule, Terms } from "./rule.ts";
import { toolsOf } from "./toolbox.ts";

interface Pass {
  call: Call;
  /** The input as it was approved. */
  approved: string;
  terms: Terms[];
}

interface GateState {
  rules: readonly Rule[];
  guards: ReadonlySet<string>;
}

export class Passes {
  readonly #dock: Dock;
  readonly #state: GateState;
  /** By input object, which pi hands to every step of a call. Call ids repeat across lanes. */
  readonly #passes = new WeakMap<object, Pass>();

  /** It is part of the gate, so no choice of features turns it off. */
  readonly #secrets: Rule = {
    name: "secrets",
    wants: ({ lane, harmless, input }) => (harmless ? lane !== undefined : JSON.stringify(input).includes(MASK)),
    judge: async (facts) => {
      const code = this.#dock.service("secrets-rule", () => lazy(() => import("../secrets/rule.ts")));
      return (await code).judgeSecrets(this.#dock, facts);
    },
  };

  constructor(dock: Dock, state: GateState) {
    this.#dock = dock;
    this.#state = state;
  }

  /** Asks the rules, and the user where a rule wants that. */
  async decide(call: Call, signal?: AbortSignal): Promise<Answer> {
    let facts: Facts;
    try {
      facts = await factsOf(this.#dock, call);
    } catch (error) {
      return { allowed: false, kind: "blocked", reason: messageOf(error) };
    }
    const rules = [...this.#state.rules, this.#secrets].filter(
      (rule) => (!call.again || rule.rechecks) && (rule.wants?.(facts) ?? true),
    );
    const hasOwnSay = this.#dock.guardFaults.length > 0 || call.question || (call.lane && !call.again);
    if (rules.length === 0 && !hasOwnSay) return { allowed: true };
    const { judge, pin } = await this.#dock.service("judge", () => lazy(() => import("./judge.ts")));
    const { decision, terms } = await judge(this.#dock, rules, call, facts, signal);
    if (!decision.allowed) return decision;
    this.#passes.set(call.input, { call, approved: JSON.stringify(call.input), terms });
    if (this.#state.guards.size > 0 && !call.lane && !call.effects && !toolsOf(this.#dock).own(call.tool))
      pin(call.input);
    return decision;
  }

  /** Our tools call this first: a later `tool_call` handler may have changed what was approved. Throws a refusal. */
  async confirm(input: object, signal?: AbortSignal): Promise<void> {
    const pass = this.#passes.get(input);
    if (!pass || pass.approved === JSON.stringify(input)) return;
    this.#passes.delete(input);
    const answer = await this.decide(pass.call, signal);
    if (!answer.allowed) throw new Error(answer.reason);
  }

  termsOf(input: object): Terms[] {
    return this.#passes.get(input)?.terms ?? [];
  }

  /** What the rules have to say once the call, or its job, has ended. */
  async notesOn(input: object, outcome: Outcome): Promise<string[]> {
    const notes: string[] = [];
    for (const terms of this.termsOf(input)) {
      try {
        notes.push((await terms.after?.(outcome)) ?? "");
      } catch (error) {
        notes.push(`A check after this call failed: ${error}`);
      }
    }
    return notes.filter(Boolean);
  }

  /** A script may drop its calls' results, so their notes also go on the script's own. */
  async annotate(
    event: ToolResultEvent,
    fromScripts: Map<string, string[]>,
  ): Promise<ToolResultEventResult | undefined> {
    const { toolCallId: id, parentToolCallId: parent, isError, structuredContent } = event;
    if (!this.#passes.has(event.input) && !fromScripts.has(id)) return undefined;
    const redactors = this.termsOf(event.input).flatMap(({ redact }) => redact ?? []);
    const content = event.content.map((part) =>
      part.type === "text" ? { ...part, text: redactors.reduce((text, redact) => redact(text), part.text) } : part,
    );
    const text = content.map((part) => (part.type === "text" ? part.text : "")).join("\n");
    const inner = (fromScripts.get(id) ?? []).filter((note) => !text.includes(note));
    const notes = [...new Set([...inner, ...(await this.notesOn(event.input, { text, isError }))])];
    fromScripts.delete(id);
    if (notes.length + redactors.length === 0) return undefined;
    if (notes.length > 0) content.push({ type: "text", text: notes.join("\n") });
    if (parent) fromScripts.set(parent, [...(fromScripts.get(parent) ?? []), ...notes]);
    // The structured result and the details hold the same text, unredacted.
    return redactors.length > 0 ? { content, details: {} } : { content, structuredContent };
  }
}
