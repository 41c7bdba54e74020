import { formatSize, getShellConfig } from "@earendil-works/pi-coding-agent";
import { lazy } from "../../base/lazy.ts";
import { toolPath } from "../../base/paths.ts";
import { shellEnv } from "../../host/bash.ts";
import { onWindows } from "../../host/windows.ts";
import type { Dock } from "../../session/dock.ts";
import type { Terms } from "../gate/rule.ts";
import type { Command, Confined } from "../sandbox/confine.ts";
import { laneEnv } from "../sandbox/lane-env.ts";
import { isUntrustedRoot } from "../sandbox/lane-folders.ts";
import { sandboxOf } from "../sandbox/state.ts";
import { type SecretGuard, secretGuard } from "../secrets/guard.ts";
import { type Change, Screen } from "./screen.mjs";
import { SettledText } from "./settled.ts";
import { type Launch, type Running, supervisorOf } from "./supervisor.ts";
import { RESET_EDITORS, unattended } from "./unattended.ts";
import { startWindowsShell } from "./windows.ts";

export interface ShellLaunch extends Omit<Launch, "program" | "args" | "input" | "oneStream" | "onOutput"> {
  /** Gets both streams as the plain text that a terminal would show. */
  onOutput(text: Buffer): void;
  /**
   * Drops the last bytes of the text, which were redrawn. With it, text arrives at once, and `onOutput` must copy what
   * it keeps. Without it, text arrives when it has settled.
   */
  onTakeBack?(bytes: number): void;
  /** What the gate set for the call that runs it. */
  terms?: Terms[];
}

export interface RunningShell extends Running {
  /** Set when a limit of the gate ended it: the rest of the sentence "Command …". */
  overLimit?: string;
  /** Set when it runs in the sandbox. */
  explain?: Confined["explain"];
}

/** The program and arguments that run a command, with pi's `shellPath` and `shellCommandPrefix`. */
export function shellFor(
  dock: Dock,
  command: string,
  cwd: string,
  laneRoot?: string,
): Pick<Launch, "program" | "args"> {
  if (command.includes("\0")) throw new Error("The command has a NUL character. Write it as \\0 in printf.");
  const { shellPath, shellCommandPrefix } = dock.pi.getSettings();
  const { shell, args } = getShellConfig(shellPath && toolPath(shellPath, cwd));
  // The prefix may set a token, which someone else's code must not see.
  const prefix = isUntrustedRoot(laneRoot) ? undefined : shellCommandPrefix;
  // A prefix that ends in an operator or a backslash runs on into the command.
  const reset = prefix && !/[\\&|]\s*$/.test(prefix) ? `${RESET_EDITORS} ` : "";
  return { program: shell, args: [...args, prefix ? `${prefix}\n${reset}${command}` : command] };
}

/** The command as the sandbox runs it, or nothing where none applies. A fix lane's command is always offered to it. */
export async function sandboxed(dock: Dock, command: Command, laneRoot?: string): Promise<Confined | undefined> {
  const { mode } = sandboxOf(dock);
  if (mode === "off" && !laneRoot) return undefined;
  const { confine } = await dock.service("sandbox-confine", () => lazy(() => import("../sandbox/confine.ts")));
  return confine(dock, command, laneRoot);
}

/** Starts a command under the supervisor and in the sandbox, with pi's `shellPath` and `shellCommandPrefix`. */
export async function startShell(
  dock: Dock,
  command: string,
  { terms = [], onOutput, onTakeBack, ...launch }: ShellLaunch,
): Promise<RunningShell> {
  const limit = terms.find((it) => it.limit)?.limit;
  let bytes = 0;
  const given = Object.assign({}, launch.env ?? shellEnv(dock.ctx), ...terms.map((it) => it.env));
  const env = launch.laneRoot ? laneEnv(given, launch.laneRoot) : given;
  const bare = { ...shellFor(dock, command, launch.cwd, launch.laneRoot), cwd: launch.cwd, env };
  const confined = await sandboxed(dock, bare, launch.laneRoot);
  const start = async (it: Launch): Promise<Running> =>
    onWindows() ? startWindowsShell(dock, `${it.args.at(-1)}`, it) : supervisorOf(dock).start(it);
  let guard: SecretGuard | undefined;
  const screen = new Screen((line) => {
    guard ??= secretGuard(dock);
    return guard.mask(line);
  });
  const settled = onTakeBack ? undefined : new SettledText(screen, onOutput);
  function show(change: Change): void {
    settled?.add(change);
    if (settled) return;
    if (change.back > 0) onTakeBack?.(change.back);
    if (change.bytes.length > 0) onOutput(change.bytes);
  }
  const started = confined?.command ?? bare;
  const starting = start({
    ...launch,
    ...started,
    env: unattended(started.env),
    oneStream: true,
    onOutput(chunk) {
      if (limit && bytes > limit.bytes) return;
      const change = screen.write(chunk);
      bytes += change.bytes.length - change.back;
      if (limit && bytes > limit.bytes) stopAt(`${formatSize(limit.bytes)} of output`);
      else show(change);
      release(chunk);
    },
  });
  const running: RunningShell = await starting.catch((error) => {
    confined?.sweep();
    throw error;
  });
  running.exit = running.exit.finally(() => {
    show({ back: 0, bytes: screen.rest() });
    settled?.end();
  });
  function stopAt(reached: string): void {
    running.overLimit ??= `was stopped after ${reached}, ${limit?.why}`;
    void running.stop();
  }
  if (limit) {
    const timer = setTimeout(() => stopAt(`${limit.seconds} seconds`), limit.seconds * 1000);
    void running.exit.catch(() => {}).then(() => clearTimeout(timer));
  }
  if (confined) {
    running.explain = confined.explain;
    running.exit = running.exit.finally(confined.sweep);
  }
  return running;
}

/** Frees a chunk's memory at once. Left to the garbage collector, the chunks of a fast writer pile up to 60 MB. */
function release({ buffer, length }: Buffer): void {
  if (buffer instanceof ArrayBuffer && buffer.byteLength === length) buffer.transfer(0);
}
