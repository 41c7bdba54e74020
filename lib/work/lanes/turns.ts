// Decides after each turn of a pi lane whether it may go on, must answer now, or has failed.
import type { AssistantMessage, ToolResultMessage } from "@earendil-works/pi-ai";
import { LoopDetector, REPEATING } from "./loop-detector.ts";
import { answerToolsOf } from "./submit.ts";
import type { LaneHost, LaneSpec } from "./types.ts";

const MAX_INVALID_ANSWERS = 3;
const MAX_TURNS = 300;

/** `cutShort` is why the lane is to be told to answer now. */
type Verdict = { failure?: string; cutShort?: string };

export class TurnLimits {
  readonly #host: LaneHost;
  readonly #answerTools: string[];
  readonly #repeats = new LoopDetector();
  #turns = 0;
  #invalidAnswers = 0;
  #cutShort: string | undefined;

  constructor(spec: LaneSpec, host: LaneHost) {
    this.#host = host;
    this.#answerTools = answerToolsOf(spec)?.all.map(({ name }) => name) ?? [];
  }

  /** For a turn in which no answer tool accepted an answer. */
  after(message: AssistantMessage, results: ToolResultMessage[]): Verdict {
    if (message.stopReason === "error" || message.stopReason === "aborted") return {};
    if (results.length === 0 && this.#answerTools.length === 0) return {};
    const invalid = results.filter(({ toolName, isError }) => isError && this.#answerTools.includes(toolName));
    this.#invalidAnswers += invalid.length;
    if (this.#invalidAnswers >= MAX_INVALID_ANSWERS) {
      return { failure: `its answer was invalid: ${textOf(invalid.at(-1)?.content ?? [])}` };
    }
    if (++this.#turns >= MAX_TURNS) return { failure: `it had not answered after ${MAX_TURNS} turns` };
    // A lane that was told to answer and gave an invalid answer may still correct it.
    if (this.#cutShort)
      return invalid.length > 0 ? {} : { failure: `${this.#cutShort}, and it did not answer when told to` };
    if (results.length === 0 || invalid.length === results.length) return {};
    const calls = message.content.filter((part) => part.type === "toolCall");
    const repeating = this.#repeats.add(
      calls.map((call) => [call.name, call.arguments, results.find((it) => it.toolCallId === call.id)?.content]),
    );
    this.#cutShort = this.#host.overBudget() ?? (repeating ? REPEATING : undefined);
    return { cutShort: this.#cutShort };
  }
}

export function textOf(content: readonly { type: string; text?: string }[]): string {
  return content.flatMap((part) => (part.type === "text" ? [part.text] : [])).join("\n");
}
