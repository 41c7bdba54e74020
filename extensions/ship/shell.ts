// Commands that /ship runs itself. Like the model's, they pass the gate, keep to its terms and run in the sandbox.

import { truncateTail } from "@earendil-works/pi-coding-agent";
import { commandLine } from "../../lib/base/shell/quote.ts";
import { stripControls } from "../../lib/base/text.ts";
import type { Question } from "../../lib/work/gate/call.ts";
import { type CommandInput, type Permit as GatePermit, permitCommand } from "../../lib/work/gate/permit.ts";
import type { Outcome } from "../../lib/work/gate/rule.ts";
import { stripUrlCredentials } from "../../lib/work/git/repo.ts";
import { runPermitted } from "../../lib/work/process/bash.ts";
import { secretGuard } from "../../lib/work/secrets/guard.ts";
import { coversCommand } from "./coverage.ts";
import type { Run } from "./run.ts";

const TIMEOUT_SECONDS = 3600;

export type Permit = GatePermit<CommandInput>;

/** Asks the gate about a command, or about work that comes to the same. Throws a refusal. */
export async function permit(run: Run, command: string, question?: Question): Promise<Permit> {
  const input = { command, timeout: TIMEOUT_SECONDS };
  const options = { ...run.callOptions(question), agreed: await coversCommand(run, command) };
  return permitCommand(run.dock, input, options).finally(() => run.signal.throwIfAborted());
}

export async function execute({ dock, signal }: Run, permit: Permit): Promise<Outcome> {
  const outcome = await runPermitted(dock, permit, signal);
  return { ...outcome, text: secretGuard(dock).mask(outcome.text) };
}

/** Runs git, and throws its output if it fails. */
export async function runGit(run: Run, ...args: string[]): Promise<void> {
  const { text, isError } = await execute(run, await permit(run, commandLine("git", ...args)));
  if (isError) throw new Error(`git ${args[0]} failed:\n${outputTail(text)}`);
}

/** The end of a command's output, for the screen. */
export function outputTail(output: string): string {
  return truncateTail(stripUrlCredentials(stripControls(output).trim()), { maxLines: 12, maxBytes: 1500 }).content;
}
