// Runs a program that the user asked for and waits on. Unlike the supervisor's, it can share their terminal.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { unrefPipe } from "../../host/runtime.ts";
import { onWindows } from "../../host/windows.ts";
import { drain } from "./drain.mjs";
import { Lifeline } from "./lifeline.ts";
import { endTrees, HOOK_GRACE_MS } from "./tree.mjs";
import { startOnWindows } from "./windows.ts";

const KEPT_CHARS = 64 << 10;
/** Passes the output on, and reads on if pi dies. A broken pipe would end a hook in the middle of its clean-up. */
const RELAY = "trap '' PIPE; cat; exec cat >/dev/null";

export interface Foreground {
  cwd: string;
  env: NodeJS.ProcessEnv;
  /** Ends it and all that it started. So does pi's death. */
  signal: AbortSignal;
  /** The caller has let go of the terminal. Otherwise the program has none, so it cannot fight pi for the keys. */
  terminal?: boolean;
}

export interface ForegroundResult {
  /** Null after a signal. */
  code: number | null;
  /** The end of its output. */
  output: string;
  /** It was stopped, and a git hook did not finish its clean-up in time. */
  hookUnfinished?: boolean;
}

export async function runForeground(
  program: string,
  args: string[],
  { cwd, env, signal, terminal }: Foreground,
): Promise<ForegroundResult> {
  if (signal.aborted) return { code: null, output: "" };
  if (onWindows()) return runOnWindows(program, args, { cwd, env, signal, terminal });
  const lifeline = new Lifeline();
  lifeline.open();
  const relay = spawn("/bin/sh", ["-c", RELAY], { cwd: "/", detached: true, stdio: ["pipe", "pipe", "ignore"] });
  const relayEnded = once(relay, "close");
  const child = spawn(program, args, { cwd, env, detached: !terminal, stdio: ["ignore", relay.stdin, relay.stdin] });
  relay.stdin.destroy();
  const leaders = child.pid ? [child.pid] : [];
  for (const pid of leaders) lifeline.add(pid);
  let output = "";
  let shown = terminal;
  relay.stdout.setEncoding("utf8").on("data", (text: string) => {
    output = (output + text).slice(-KEPT_CHARS);
    if (shown) process.stdout.write(text);
  });
  let ending: ReturnType<typeof endTrees> | undefined;
  const end = (): void => {
    ending = endTrees(leaders);
  };
  signal.addEventListener("abort", end);
  try {
    const [code] = await once(child, "exit").finally(() => signal.removeEventListener("abort", end));
    // Ctrl+C on the terminal ends git before we can look for its hook. The hook is done when it lets go of the output.
    const outlived =
      terminal && code === null && Promise.race([relayEnded, sleep(HOOK_GRACE_MS, true, { ref: false })]);
    const hookUnfinished = (await ending)?.hookUnfinished || (await outlived) === true;
    await drain([relay.stdout]);
    return { code, output, hookUnfinished };
  } finally {
    shown = false;
    for (const pid of leaders) lifeline.remove(pid);
    lifeline.close();
    relay.unref();
    if (!relay.stdout.destroyed) unrefPipe(relay.stdout);
  }
}

async function runOnWindows(program: string, args: string[], how: Foreground): Promise<ForegroundResult> {
  const [decoder, { terminal, signal }] = [new TextDecoder(), how];
  let output = "";
  const onOutput = (chunk: Buffer): void => {
    output = (output + decoder.decode(chunk, { stream: true })).slice(-KEPT_CHARS);
    if (terminal) process.stdout.write(chunk);
  };
  const code = await (await startOnWindows({ ...how, program, args, onOutput })).exit;
  return { code: signal.aborted ? null : code, output };
}
