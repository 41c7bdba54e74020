import type { AgentSessionEvent } from "@earendil-works/pi-coding-agent";
import { oneLine } from "../../base/text.ts";
import { hasThoughtMarker, withoutThoughts } from "../../base/thoughts.ts";
import type { ModelChoice } from "../models/resolve.ts";
import { cacheKey } from "./cache-marks.ts";
import { finalWarning, firstMessage, reminder } from "./prompt.ts";
import { openSession } from "./session.ts";
import { steerFrom } from "./steering.ts";
import { answerToolsOf, submitTool } from "./submit.ts";
import { TurnLimits, textOf } from "./turns.ts";
import type { Engine, LaneHost, LaneSpec } from "./types.ts";

const LOGGED_RESULT_CHARS = 4000;

/** Runs lanes as pi sessions inside this process. */
export function piEngine(choice: ModelChoice): Engine {
  const { provider, id } = choice.model;
  return {
    name: `${provider}/${id}`,
    contextWindow: choice.contextWindow,
    gated: true,
    cacheKey: (spec) => cacheKey(choice.model, spec),
    run: (spec, host) => run(choice, spec, host),
  };
}

async function run(choice: ModelChoice, spec: LaneSpec, host: LaneHost): Promise<unknown> {
  let answer: { value: unknown } | undefined;
  let failure: string | undefined;
  const { all = [], own = "" } = answerToolsOf(spec) ?? {};
  const receive = (value: unknown): void => {
    answer ??= { value };
  };
  const session = await openSession(
    choice,
    spec,
    host,
    all.map((tool) => submitTool(tool, own, receive)),
  );
  const limits = new TurnLimits(spec, host);
  const abort = (): void => {
    // A message that waits would start one more request.
    session.agent.clearSteeringQueue();
    void session.abort();
  };
  steerFrom(host.mailbox, session);
  session.subscribe((event) => {
    report(event, choice, host);
    if (event.type === "turn_end" && event.message.role === "assistant" && !answer) {
      const verdict = limits.after(event.message, event.toolResults);
      failure ??= verdict.failure;
      if (verdict.cutShort) {
        host.cutShort(verdict.cutShort);
        session.agent.steer({ role: "user", content: finalWarning(verdict.cutShort, own), timestamp: Date.now() });
      }
    }
    // pi ends a run on `terminate` only when every call of the message says so. A stop that came while the run was
    // still starting has to be repeated.
    if (event.type === "turn_end" ? answer || failure : event.type === "agent_start" && host.signal.aborted) abort();
  });
  host.signal.addEventListener("abort", abort);
  try {
    for (const prompt of [firstMessage(spec).join("\n\n"), reminder(own)]) {
      host.signal.throwIfAborted();
      await session.prompt(prompt, { expandPromptTemplates: false, source: "extension" });
      if (answer) return answer.value;
      if (failure) throw new Error(failure);
      const last = session.sessionManager
        .getBranch()
        .flatMap((entry) => (entry.type === "message" && entry.message.role === "assistant" ? [entry.message] : []))
        .at(-1);
      if (last?.stopReason === "error") throw new Error(`the provider failed: ${last.errorMessage}`);
      if (own || !last) continue;
      if (last.stopReason === "length") throw new Error("its answer was cut off at the model's output limit");
      // A task that names such markers may have asked for them.
      const whole = textOf(last.content);
      const text = (hasThoughtMarker(spec.prompt) ? whole : withoutThoughts(whole, { mayQuote: true })).trim();
      if (last.stopReason === "stop" && text) return text;
    }
    throw new Error(`it ended twice without ${own ? `calling ${own}` : "an answer"}`);
  } finally {
    host.signal.removeEventListener("abort", abort);
    session.dispose();
  }
}

/** Passes a session's events on to the widget, the log and the bill. */
function report(event: AgentSessionEvent, { model }: ModelChoice, host: LaneHost): void {
  switch (event.type) {
    case "message_update":
      host.progress("thinking");
      break;
    case "tool_execution_update":
      host.progress();
      break;
    case "tool_execution_start": {
      const { command, pattern, path } = event.args ?? {};
      host.progress(`${event.toolName} ${command ?? pattern ?? path ?? ""}`);
      host.log(`> ${event.toolName} ${JSON.stringify(event.args)}`);
      break;
    }
    case "tool_execution_end":
      host.progress();
      host.log(`< ${textOf(event.result.content).slice(0, LOGGED_RESULT_CHARS)}`);
      break;
    case "auto_retry_start":
      host.retrying(`retry ${event.attempt} of ${event.maxAttempts}: ${oneLine(event.errorMessage)}`);
      break;
    case "compaction_end":
      if (event.result?.usage) host.charge({ provider: model.provider, model: model.id, usage: event.result.usage });
      break;
    case "message_end": {
      const { message } = event;
      if (message.role !== "assistant") break;
      host.charge({ provider: message.provider, model: message.model, usage: message.usage });
      if (textOf(message.content)) host.log(textOf(message.content));
    }
  }
}
