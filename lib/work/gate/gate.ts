// The only `tool_call` handler. It loads with every pi, so the work itself is in passes.ts.
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { loader } from "../../base/lazy.ts";
import type { Dock } from "../../session/dock.ts";
import type { Call, LaneOrigin } from "./call.ts";
import type { Passes } from "./passes.ts";
import type { Answer, Outcome, Rule, Terms, Withholds } from "./rule.ts";

const load = loader<{ passes: typeof import("./passes.ts") }>(import.meta.url);

export class Gate {
  /** The features that guard at present: see guard.ts. */
  readonly guards = new Set<string>();
  readonly #dock: Dock;
  readonly rules: Rule[] = [];
  /** Nothing before the first call. */
  passes: Passes | undefined;

  constructor(dock: Dock) {
    this.#dock = dock;
    this.watch(dock.pi);
  }

  /** The rule holds for the conversation, its codemode scripts and all lanes. */
  addRule(rule: Rule): void {
    this.rules.push(rule);
  }

  /** Puts a session's calls through the gate: the conversation's, or a lane's. */
  watch(pi: ExtensionAPI, lane?: LaneOrigin): void {
    const fromScripts = new Map<string, string[]>();
    pi.on("tool_call", async ({ toolCallId: id, toolName: tool, input, parentToolCallId: parent }, ctx) => {
      const entries: Call["entries"] = () => ctx.sessionManager.getBranch();
      const answer = await this.decide({ id, tool, input, cwd: ctx.cwd, lane, parent, entries }, ctx.signal);
      return answer.allowed ? undefined : { block: true, reason: answer.reason, terminate: answer.terminate };
    });
    pi.on("tool_result", (event) => this.passes?.annotate(event, fromScripts));
  }

  /** Asks the rules, and the user where a rule wants that. Our own code comes here through permit.ts. */
  async decide(call: Call, signal?: AbortSignal): Promise<Answer> {
    const { Passes } = await load("passes");
    this.passes ??= new Passes(this.#dock, this);
    return this.passes.decide(call, signal);
  }

  /** For paths that are known only after git has answered. Ask it of each one before its text goes to a model. */
  async withholds(): Promise<Withholds> {
    const tests = await Promise.all(this.rules.map((rule) => rule.withholds?.()));
    return (path) => tests.reduce<string | undefined>((why, test) => why ?? test?.(path), undefined);
  }

  termsOf(input: object): Terms[] {
    return this.passes?.termsOf(input) ?? [];
  }

  /** What the rules have to say once the call, or its job, has ended. */
  async notesOn(input: object, outcome: Outcome): Promise<string[]> {
    return this.passes?.notesOn(input, outcome) ?? [];
  }
}

export function gateOf(dock: Dock): Gate {
  return dock.service("gate", () => new Gate(dock));
}
