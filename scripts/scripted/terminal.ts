// A program in a tmux server of its own, with the keys and the screen of its user. For tests and the pictures.
import { execFileSync } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { identify } from "../../lib/work/process/tree.mjs";

const WAIT_MS = 60_000;
const POLL_MS = 20;

export interface TerminalOptions {
  socket: string;
  cwd: string;
  env: NodeJS.ProcessEnv;
  columns: number;
  rows: number;
  /** Without them, pi warns of tmux's settings at its start. */
  extendedKeys?: boolean;
}

export interface Terminal {
  pid: number;
  type(text: string): void;
  /** Presses the keys that tmux calls so. */
  press(...keys: string[]): void;
  resize(columns: number): void;
  screen(): string;
  /** The screen with its escape codes for colour. */
  capture(): string;
  /** Gives the first screen that passes `check`. Otherwise it throws, with `what` and the last screen. */
  waitFor(check: (screen: string) => unknown, what?: string): Promise<string>;
  /** Sends the program a signal, and waits for its end. The server ends with it. */
  close(signal: NodeJS.Signals): Promise<void>;
}

export function openTerminal(command: string[], options: TerminalOptions): Terminal {
  const { socket, cwd, env, columns, rows, extendedKeys } = options;
  const tmux = (...words: string[]): string =>
    execFileSync("tmux", ["-u", "-S", socket, "-f", "/dev/null", ...words], { env, encoding: "utf8" });
  const keys = extendedKeys ? ["set", "-g", "extended-keys", "on", ";"] : [];
  const size = ["-x", String(columns), "-y", String(rows)];
  const pid = Number(tmux(...keys, "new-session", "-d", "-P", "-F", "#{pane_pid}", ...size, "-c", cwd, ...command));
  const screen = (): string => tmux("capture-pane", "-p");
  return {
    pid,
    screen,
    type: (text) => void tmux("send-keys", "-l", "--", text),
    press: (...keys) => void tmux("send-keys", ...keys),
    resize: (columns) => void tmux("resize-window", "-x", String(columns)),
    capture: () => tmux("capture-pane", "-p", "-e", "-N"),
    async waitFor(check, what = String(check)) {
      let shown = "";
      const isMet = (): unknown => {
        shown = screen();
        return check(shown);
      };
      if (await comesTrue(isMet)) return shown;
      throw new Error(`The screen never met ${what}\n\nIt shows:\n${shown}`);
    },
    async close(signal) {
      if (identify(pid)) process.kill(pid, signal);
      if (!(await comesTrue(() => !identify(pid)))) throw new Error(`Process ${pid} did not end at ${signal}.`);
    },
  };
}

async function comesTrue(check: () => unknown): Promise<boolean> {
  for (const deadline = Date.now() + WAIT_MS; Date.now() < deadline; await sleep(POLL_MS)) {
    if (await check()) return true;
  }
  return false;
}
