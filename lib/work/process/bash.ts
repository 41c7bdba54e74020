import {
  type BashOperations,
  createBashToolDefinition,
  type ExtensionToolContext,
} from "@earendil-works/pi-coding-agent";
import { messageOf } from "../../base/text.ts";
import { bashAbortError, bashTimeoutError } from "../../host/bash.ts";
import type { Dock } from "../../session/dock.ts";
import { gateOf } from "../gate/gate.ts";
import type { CommandInput, Permit } from "../gate/permit.ts";
import type { Outcome } from "../gate/rule.ts";
import { isUntrustedRoot } from "../sandbox/lane-folders.ts";
import { type ShellLaunch, startShell } from "./shell.ts";

type BashTool = ReturnType<typeof createBashToolDefinition>;

/** The lane that a command runs for. What the command leaves running ends when `end` fires. */
export interface ShellLane {
  /** The real path of its worktree. */
  root: string;
  end: AbortSignal;
}

const TAIL_CHARS = 16_000;

/** pi's own bash tool, which waits for its command, on our supervisor and under the gate's terms. */
export function supervisedBash(dock: Dock, cwd: string, lane?: ShellLane): BashTool {
  const leftovers: (() => Promise<void>)[] = [];
  lane?.end.addEventListener("abort", () => void Promise.all(leftovers.map((stop) => stop())));
  const operations = (terms: ShellLaunch["terms"]): BashOperations => ({
    async exec(command, cwd, { onData, signal, timeout, env }) {
      const deadline = timeout ? AbortSignal.timeout(Math.ceil(timeout * 1000)) : undefined;
      const stop = AbortSignal.any([signal, deadline].filter((it) => it !== undefined));
      const stopped = (): Error => (signal?.aborted ? bashAbortError() : bashTimeoutError(timeout));
      let tail = "";
      const onOutput = (chunk: Buffer): void => {
        if (lane) tail = (tail + chunk.subarray(-TAIL_CHARS)).slice(-TAIL_CHARS);
        onData(chunk);
      };
      const launch = { cwd, env, terms, laneRoot: lane?.root, signal: stop, onOutput };
      const shell = await startShell(dock, command, launch).catch((error) => {
        throw stop.aborted ? stopped() : error;
      });
      if (lane) leftovers.push(shell.stop);
      const exitCode = await shell.exit;
      // What stayed running could swap a file for a link between the gate's check and a file tool's read.
      if (isUntrustedRoot(lane?.root)) await shell.stop();
      if (stop.aborted) throw stopped();
      const refusal = lane && shell.explain?.(tail, exitCode !== 0);
      if (refusal) onData(Buffer.from(`\n${refusal}`));
      if (shell.overLimit) onOutput(Buffer.from(`\nCommand ${shell.overLimit}`));
      return { exitCode };
    },
  });
  return {
    ...createBashToolDefinition(cwd),
    execute: (id, input, ...rest) =>
      createBashToolDefinition(cwd, { operations: operations(gateOf(dock).termsOf(input)) }).execute(
        id,
        input,
        ...rest,
      ),
  };
}

/** Runs a command of our own as the model's would run. The outcome's text ends with the rules' notes. */
export async function runPermitted(
  dock: Dock,
  { id, input, notesOn }: Permit<CommandInput>,
  signal?: AbortSignal,
): Promise<Outcome> {
  const outcome = await supervisedBash(dock, dock.ctx.cwd)
    .execute(id, input, signal, undefined, dock.ctx as ExtensionToolContext)
    .then(
      ({ content, isError }) => ({
        text: content.map((part) => (part.type === "text" ? part.text : "")).join("\n"),
        isError: isError === true,
      }),
      (error) => ({ text: messageOf(error), isError: true }),
    );
  signal?.throwIfAborted();
  return { ...outcome, text: [outcome.text, ...(await notesOn(outcome))].join("\n") };
}
