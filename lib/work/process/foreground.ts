// Runs a program that the user asked for and waits on. Unlike the supervisor's, it can share their terminal.
import { spawn } from "node:child_process";
import { once } from "node:events";
import type { Socket } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { endTrees } from "./tree.mjs";

const KEPT_CHARS = 64 << 10;
/** Something that it left running may hold its pipes open for ever. */
const DRAIN_MS = 250;

export interface Foreground {
  cwd: string;
  env: NodeJS.ProcessEnv;
  /** Ends it and all that it started. */
  signal: AbortSignal;
  /** The caller has let go of the terminal. Otherwise the program has none, so it cannot fight pi for the keys. */
  terminal?: boolean;
}

/** Gives the exit code, null after a signal, and the end of its output. */
export async function runForeground(
  program: string,
  args: string[],
  { cwd, env, signal, terminal }: Foreground,
): Promise<{ code: number | null; output: string }> {
  if (signal.aborted) return { code: null, output: "" };
  const child = spawn(program, args, { cwd, env, detached: !terminal, stdio: ["ignore", "pipe", "pipe"] });
  const pipes = [child.stdout, child.stderr] as Socket[];
  let output = "";
  let shown = terminal;
  for (const pipe of pipes) {
    pipe.setEncoding("utf8").on("data", (text: string) => {
      output = (output + text).slice(-KEPT_CHARS);
      if (shown) process.stdout.write(text);
    });
  }
  let ending: Promise<void> | undefined;
  const end = (): void => {
    if (child.pid) ending = endTrees([child.pid]);
  };
  signal.addEventListener("abort", end);
  const closed = new Promise((done) => child.once("close", done));
  const [code] = await once(child, "exit").finally(() => signal.removeEventListener("abort", end));
  await Promise.all([ending, Promise.race([closed, sleep(DRAIN_MS)])]);
  shown = false;
  for (const pipe of pipes) if (!pipe.destroyed) pipe.unref();
  return { code, output };
}
