// Auto's last step: it asks a model, outside the conversation, about a command that no rule decided.

import { messageOf, oneLine } from "../../lib/base/text.ts";
import type { Dock } from "../../lib/session/dock.ts";
import { userInputOn } from "../../lib/session/user-input.ts";
import { say } from "../../lib/ui/presenter.ts";
import type { ShellCall } from "../../lib/work/gate/call.ts";
import { classify, decisionModelNamed } from "../../lib/work/models/classify.ts";
import { type AnswerError, complete } from "../../lib/work/models/complete.ts";
import { CLASSIFIER, DECISION, question } from "./prompt.ts";

const REQUEST_CHARS = 4000;
const COMMAND_CHARS = 16_000;
/** A decision model's allow counts from this probability on. */
const SURE = 0.9;
const FAILURES_TO_PAUSE = 3;
const PAUSE_MS = 5 * 60_000;

/**
 * `unasked` means that the user has typed no request to compare the command with, or that the command was too long to
 * send whole.
 */
export type ClassifierResult = "allow" | "ask" | "failed" | "paused" | "unasked";

interface Health extends AnswerError {
  failures: number;
  pausedUntil: number;
  /** Why the latest failed request failed. `badAnswer` is about the same request. */
  cause?: string;
}

export function healthOf(dock: Dock): Health {
  return dock.service("auto-health", () => ({ failures: 0, pausedUntil: 0 }));
}

export async function askModel(
  dock: Dock,
  shell: ShellCall,
  project: string,
  signal?: AbortSignal,
): Promise<ClassifierResult> {
  const health = healthOf(dock);
  if (Date.now() < health.pausedUntil) return "paused";
  const request = userInputOn(dock.ctx.sessionManager.getBranch()).join("\n\n").slice(-REQUEST_CHARS).toWellFormed();
  if (!request || shell.command.length > COMMAND_CHARS) return "unasked";
  const folder = shell.cwd === project ? project : `${project}\nThe command starts in ${shell.cwd}`;
  try {
    const opinion = await opinionOn(dock, request, folder, shell.command, signal);
    health.failures = 0;
    return opinion;
  } catch (error) {
    health.cause = oneLine(messageOf(error));
    health.badAnswer = (error as AnswerError).badAnswer;
    if (signal?.aborted || dock.closing.aborted || Date.now() < health.pausedUntil) return "failed";
    if (++health.failures < FAILURES_TO_PAUSE) return "failed";
    Object.assign(health, { failures: 0, pausedUntil: Date.now() + PAUSE_MS });
    const notice = `Auto's model failed three times in a row (${health.cause}). For five minutes you are asked in its place; the rules keep working. drydock.permissions.model picks another.`;
    await say(dock.ctx, notice, "warning");
    return "failed";
  }
}

async function opinionOn(
  dock: Dock,
  request: string,
  folder: string,
  command: string,
  signal?: AbortSignal,
): Promise<"allow" | "ask"> {
  const { model, timeoutSeconds } = dock.settings.permissions;
  const asked = { source: "auto", timeoutMs: timeoutSeconds * 1000, signal };
  const decider = decisionModelNamed(dock.ctx, model);
  if (!decider) {
    const prompt = question(request, folder, command);
    return readAnswer(await complete(dock, { ...asked, model, system: CLASSIFIER, prompt }));
  }
  const state = { user_messages: request, folder, command };
  const { choice, probability } = await classify(dock, { ...asked, model: decider, state, question: DECISION });
  return choice === "allow" && probability >= SURE ? "allow" : "ask";
}

/** Some models fence the answer. Past that, it has to be the one line and nothing else. */
function readAnswer(text: string): "allow" | "ask" {
  const bare = text.replace(/^\s*```(?:json)?(.*)```\s*$/s, "$1");
  const [, decision] = bare.match(/^\s*\{\s*"decision"\s*:\s*"(allow|ask)"\s*\}\s*$/) ?? [];
  if (!decision) {
    throw Object.assign(new Error("its answer was not in the form asked for"), {
      badAnswer: true,
    } satisfies AnswerError);
  }
  return decision as "allow" | "ask";
}
