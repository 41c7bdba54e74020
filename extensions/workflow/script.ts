// Runs a script in QuickJS on a worker thread, within its limits.
import { type CodemodeError, CodemodeSandbox } from "@earendil-works/pi-codemode";
import { count, duration, oneLine } from "../../lib/base/text.ts";
import { GLOBALS, MAX_LOG_CHARS, MAX_LOG_LINES } from "./globals.ts";

export interface Limits {
  memoryMb: number;
  /** Computing in one stretch, without waiting for a lane. */
  computeMs: number;
  lanes: number;
  /** Of all prompts and log lines together: those of waiting lanes are held in pi's memory. */
  chars: number;
}

export const LIMITS: Limits = { memoryMb: 128, computeMs: 10_000, lanes: 1000, chars: 100_000_000 };

/** `lane` marks the failure of a lane, as against a call that was wrong. */
export type Answer = { spent: number } & ({ value: unknown } | { error: string; lane?: string });

export interface ScriptHost {
  start: { args: unknown; total: number | null; laneTools: string[] };
  seed: number;
  signal: AbortSignal;
  /** Never rejects. */
  agent(prompt: unknown, options: unknown): Promise<Answer>;
  /** `problem` is an error that `parallel` or `pipeline` turned into null, or the end of the log. */
  onLog(kind: "log" | "phase" | "problem", text: string): void;
}

export type Ending = { status: "done"; value: unknown } | { status: "failed" | "stopped"; cause: string };

type Message = { kind?: string; text?: string; stack?: string; prompt?: unknown; options?: unknown };

const LINES_AHEAD = GLOBALS.split("\n").length - 1;
const LOG_FULL = `The log reached its limit of ${count(MAX_LOG_LINES, "line")} or ${count(MAX_LOG_CHARS, "character")}; the rest was dropped.`;

export async function runScript(script: string, host: ScriptHost, limits = LIMITS): Promise<Ending> {
  const overLimit = new AbortController();
  const refuse = (why: string): void => overLimit.abort(new Error(why));
  const used = { lanes: 0, lines: 0, chars: 0 };
  let delivered = 0;
  let clock: NodeJS.Timeout | undefined;
  const computes = (): void => {
    const why = `The script computed for ${duration(limits.computeMs)} without waiting for a lane. Is a loop endless?`;
    clock ??= setTimeout(() => refuse(why), limits.computeMs);
  };
  const deliver = (id: number, value?: Answer): void => {
    if (run.finished) return;
    computes();
    run.deliver(++delivered, Date.now(), id, { ok: true, value });
  };
  const receive = (id: number, message: Message): void => {
    const { kind, text, stack, prompt, options } = message;
    used.chars += JSON.stringify(message).length;
    if (used.chars > limits.chars) {
      refuse(`The script's prompts passed ${count(limits.chars, "character")}. Have lanes read files themselves.`);
    } else if (kind === "agent") {
      if (++used.lanes <= limits.lanes) void host.agent(prompt, options).then((answer) => deliver(id, answer));
      else refuse(`The script asked for more than ${count(limits.lanes, "lane")}. Give each lane more to do.`);
    } else if (++used.lines > MAX_LOG_LINES + 1) refuse(LOG_FULL);
    else {
      if (kind === "log" || kind === "phase") host.onLog(kind, String(text));
      else host.onLog("problem", kind === "full" ? LOG_FULL : withScriptLine(script, String(text), String(stack)));
      deliver(id);
    }
  };
  const sandbox = new CodemodeSandbox({ memoryLimitBytes: limits.memoryMb << 20 });
  const run = sandbox.start(`${GLOBALS}${script}\n})();`, {
    startedAt: Date.now(),
    seed: host.seed,
    store: { start: host.start },
    globals: [{ name: "__host" }],
    signal: AbortSignal.any([host.signal, overLimit.signal]),
    onStarted: computes,
    onCall: ({ id, args }) => receive(id, args ?? {}),
    onIdle(seq) {
      clearTimeout(clock);
      clock = undefined;
      if (seq < delivered) computes();
    },
  });
  const result = await run.result;
  clearTimeout(clock);
  if (result.ok) return { status: "done", value: result.value };
  if (host.signal.aborted) return { status: "stopped", cause: "The run was stopped." };
  return { status: "failed", cause: explain(script, result.error, limits) };
}

function explain(script: string, { kind, name, message, stack }: CodemodeError, limits: Limits): string {
  if (kind === "aborted") return message;
  if (kind !== "script") return `The script's engine failed: ${message}`;
  // With no memory left for an error, QuickJS throws null.
  const memory = message === "out of memory" || (message === "null" && !name);
  const limit = memory ? ` (a script may use ${limits.memoryMb} MB of memory)` : "";
  return withScriptLine(script, `${name && name !== "Error" ? `${name}: ` : ""}${message}${limit}`, stack ?? "");
}

/** Adds the innermost line of the stack that is the script's own. A bracket left open is noticed after the last. */
function withScriptLine(script: string, text: string, stack: string): string {
  const lines = script.split("\n");
  const frames = [...stack.matchAll(/codemode\.js:(\d+)/g)].map((frame) => Number(frame[1]) - LINES_AHEAD);
  const line = frames.find((it) => it > 0 && (it <= lines.length || text.startsWith("SyntaxError")));
  const said = oneLine(text, 2000);
  if (!line) return said;
  const at = Math.min(line, lines.length);
  return `${said}\n  at line ${at}: ${oneLine(lines[at - 1] ?? "", 120)}`;
}
