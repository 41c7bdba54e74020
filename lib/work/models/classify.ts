// One multiple-choice question to a decision model, which gives probabilities and writes no text.

import type { ClassifierApi, ClassifierChoiceQuestion, ClassifierModel } from "@earendil-works/pi-ai";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { duration, oneLine } from "../../base/text.ts";
import { IDENTITY } from "../../host/request-identity.ts";
import type { Dock } from "../../session/dock.ts";
import { secretGuard } from "../secrets/guard.ts";
import { modelCallsOf } from "./calls.ts";
import type { AnswerError, Question } from "./complete.ts";

export type DecisionModel = ClassifierModel<ClassifierApi>;

export interface ChoiceQuestion extends Pick<Question, "source" | "timeoutMs" | "signal"> {
  model: DecisionModel;
  /** The data that the question is about. */
  state: Record<string, string>;
  question: ClassifierChoiceQuestion;
}

/** A low estimate, since a service may cut what does not fit and answer about the rest. */
const CHARS_PER_TOKEN = 2;

/** The decision model that `provider/id` names. A name that a chat model has too means the chat model. */
export function decisionModelNamed({ modelRegistry }: ExtensionContext, name: string): DecisionModel | undefined {
  const wanted = name.trim().toLowerCase();
  if (!wanted) return undefined;
  const model = modelRegistry
    .getModelsOfType("classifier")
    .find(({ provider, id }) => `${provider}/${id}`.toLowerCase() === wanted);
  return model && !modelRegistry.find(model.provider, model.id) ? model : undefined;
}

/** Gives the model's choice and its probability, or throws why there is none. */
export function classify(dock: Dock, question: ChoiceQuestion): Promise<{ choice: string; probability: number }> {
  return dock.hold(request(dock, question));
}

async function request(
  dock: Dock,
  { source, model, state, question, timeoutMs, signal }: ChoiceQuestion,
): ReturnType<typeof classify> {
  const context = { state: secretGuard(dock).maskAll(state), questions: { decision: question } };
  if (JSON.stringify(context).length > model.contextWindow * CHARS_PER_TOKEN) {
    throw new Error(`the question may not fit the context window of ${model.provider}/${model.id}`);
  }
  const calls = modelCallsOf(dock);
  const deadline = AbortSignal.timeout(Math.ceil(timeoutMs));
  const { answers, usage, stopReason, errorMessage } = await dock.ctx.modelRegistry.classify(model, context, {
    maxRetries: 0,
    identity: IDENTITY,
    signal: AbortSignal.any([deadline, dock.closing, ...(signal ? [signal] : [])]),
    transformHeaders: (headers) => calls.withOurHeaders(headers, model),
  });
  if (usage) calls.bill(source, { provider: model.provider, model: model.id, usage });
  if (stopReason !== "stop" && deadline.aborted) throw new Error(`no answer within ${duration(timeoutMs)}`);
  if (stopReason !== "stop") throw new Error(oneLine(errorMessage ?? `the answer ended as "${stopReason}"`));
  const answer = answers.decision;
  if (answer?.type === "choice" && Object.hasOwn(question.criteria, answer.choice)) {
    const probability = answer.probabilities[answer.choice] ?? Number.NaN;
    if (probability >= 0 && probability <= 1) return { choice: answer.choice, probability };
  }
  throw Object.assign(new Error("its answer was not one of the choices"), { badAnswer: true } satisfies AnswerError);
}
