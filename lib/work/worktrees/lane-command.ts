// A command of our own in a worktree, held to the same rules as a lane's bash call.
import { StringDecoder } from "node:string_decoder";
import { realPath } from "../../base/paths.ts";
import { count } from "../../base/text.ts";
import type { Dock } from "../../session/dock.ts";
import { permitCommand } from "../gate/permit.ts";
import { orRefusal } from "../gate/refusal.ts";
import { startShell } from "../process/shell.ts";

export interface LaneCommand {
  command: string;
  /** A worktree's root. */
  cwd: string;
  label: string;
  signal: AbortSignal;
  /** A time limit. The wait for the gate does not count. */
  seconds?: number;
  /** Gets all of the output as it comes, and then the notes of the gate and the sandbox. */
  onOutput?(text: string): void;
}

export type LaneCommandResult =
  | { ran: false; reason: string }
  | {
      ran: true;
      /** Null when it was stopped. */
      code: number | null;
      /** The head and the tail of what it printed, then the notes of the gate and the sandbox. */
      output: string;
      /** Why we ended it: the rest of the sentence "The command …". */
      stopped?: string;
    };

const HEAD_CHARS = 16_000;
const TAIL_CHARS = 48_000;

/** Passes the gate, runs in the lane's sandbox, and ends whatever the command left running. */
export async function runLaneCommand(dock: Dock, options: LaneCommand): Promise<LaneCommandResult> {
  const { command, cwd, label, signal, seconds, onOutput } = options;
  const lane = { label, writeRoot: realPath(cwd) };
  const cancelled = { ran: false, reason: "It was stopped before it started." } as const;
  if (signal.aborted) return cancelled;
  const permit = await orRefusal(permitCommand(dock, { command }, { cwd, lane, signal }));
  if (signal.aborted) return cancelled;
  if ("reason" in permit) return { ran: false, reason: permit.reason };

  const printed = new HeadAndTail();
  const decoder = new StringDecoder();
  const shell = await startShell(dock, command, {
    cwd,
    laneRoot: lane.writeRoot,
    terms: permit.terms,
    signal,
    onOutput(chunk) {
      const text = decoder.write(chunk);
      printed.add(text);
      onOutput?.(text);
    },
  }).catch((error: unknown) => {
    if (!signal.aborted) throw error;
  });
  if (!shell) return cancelled;
  let timedOut: string | undefined;
  const stopAfter = (limit: number): NodeJS.Timeout =>
    setTimeout(() => {
      timedOut = `was stopped after ${count(limit, "second")}`;
      void shell.stop();
    }, limit * 1000);
  const timer = seconds ? stopAfter(seconds) : undefined;
  const code = await shell.exit.finally(() => clearTimeout(timer));
  const stopped = shell.overLimit ?? timedOut ?? (signal.aborted || dock.closing.aborted ? "was stopped" : undefined);
  await shell.stop();

  const text = printed.text();
  const failed = code !== 0 || stopped !== undefined;
  const notes = [...(await permit.notesOn({ text, isError: failed })), shell.explain?.(text, failed) ?? ""];
  const added = notes.flatMap((note) => (note ? [`\n${note}`] : [])).join("");
  if (added) onOutput?.(added);
  const output = text + added;
  return stopped ? { ran: true, code: null, output, stopped } : { ran: true, code, output };
}

class HeadAndTail {
  #head = "";
  #tail = "";
  #total = 0;

  add(text: string): void {
    const room = HEAD_CHARS - this.#head.length;
    this.#head += text.slice(0, room);
    this.#tail = (this.#tail + text.slice(room)).slice(-TAIL_CHARS);
    this.#total += text.length;
  }

  text(): string {
    const dropped = this.#total - this.#head.length - this.#tail.length;
    const gap = dropped > 0 ? `\n[${count(dropped, "character")} left out]\n` : "";
    return (this.#head + gap + this.#tail).toWellFormed();
  }
}
