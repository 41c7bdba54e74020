// Commands that /ship runs itself. They go the way of the model's: through the gate, under its terms, in the sandbox.
import { randomUUID } from "node:crypto";
import { truncateTail } from "@earendil-works/pi-coding-agent";
import type { Outcome } from "../../lib/gate/rule.ts";
import { withoutLogins } from "../../lib/git/repo.ts";
import { runAllowed } from "../../lib/process/bash.ts";
import { commandLine } from "../../lib/shell/quote.ts";
import { plain } from "../../lib/text.ts";
import { forUser, type Question, type Run } from "./run.ts";

const TIMEOUT_SECONDS = 3600;

export type Permit = { command: string; timeout: number };

/** Asks the gate about a command, or about work that comes to the same. Throws a refusal. */
export async function permit(run: Run, command: string, question?: Question): Promise<Permit> {
  const { dock, signal } = run;
  const input = { command, timeout: TIMEOUT_SECONDS };
  run.claim(input, question);
  const answer = await dock.gate.decide({ id: randomUUID(), tool: "bash", input, cwd: dock.ctx.cwd }, signal);
  signal.throwIfAborted();
  if (!answer.allowed) throw forUser(command, new Error(answer.reason));
  return input;
}

export async function execute({ dock, signal }: Run, input: Permit): Promise<Outcome> {
  const outcome = await runAllowed(dock, randomUUID(), input, signal);
  signal.throwIfAborted();
  return { ...outcome, text: [outcome.text, ...(await dock.gate.notesOn(input, outcome))].join("\n") };
}

/** Runs git, and throws its words if it fails. */
export async function runGit(run: Run, ...args: string[]): Promise<void> {
  const { text, isError } = await execute(run, await permit(run, commandLine("git", ...args)));
  if (isError) throw new Error(`git ${args[0]} failed:\n${ending(text)}`);
}

/** The end of a command's output, for the screen. */
export function ending(output: string): string {
  return truncateTail(withoutLogins(plain(output).trim()), { maxLines: 12, maxBytes: 1500 }).content;
}
