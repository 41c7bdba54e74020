// A program in a tmux server of its own, with the keys and the screen of its user.
import { execFile } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { identify } from "../../lib/work/process/tree.mjs";

const WAIT_MS = 60_000;
const POLL_MS = 150;

export interface Terminal {
  /** Types a line and presses Enter. */
  enter(line: string): Promise<void>;
  /** Presses the key that tmux calls so, and waits for the screen to change. */
  press(key: string): Promise<void>;
  /** Waits until the screen shows `words`, however they are wrapped. `…` stands for any text. */
  sees(words: string): Promise<void>;
  /** The screen with its escape codes for colour. */
  capture(): Promise<string>;
  close(): Promise<void>;
}

export interface TerminalOptions {
  socket: string;
  cwd: string;
  env: Record<string, string>;
  columns: number;
  rows: number;
}

const flat = (text: string): string => text.replace(/\s+/g, " ").trim();

function shows(screen: string, words: string): boolean {
  const parts = words.split("…").map((part) => flat(part).replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  return new RegExp(parts.join(".*")).test(flat(screen));
}

export async function openTerminal(command: string[], options: TerminalOptions): Promise<Terminal> {
  const { socket, cwd, env, columns, rows } = options;
  const tmux = async (...words: string[]): Promise<string> =>
    (await promisify(execFile)("tmux", ["-u", "-S", socket, "-f", "/dev/null", ...words], { env })).stdout;
  const size = ["-x", String(columns), "-y", String(rows)];
  await tmux("set", "-g", "extended-keys", "on", ";", "new-session", "-d", ...size, "-c", cwd, ...command);
  const until = async (check: (screen: string) => boolean, what: string): Promise<void> => {
    for (const deadline = Date.now() + WAIT_MS; ; await sleep(POLL_MS)) {
      const screen = await tmux("capture-pane", "-p");
      if (check(screen)) return;
      if (Date.now() > deadline) throw new Error(`The screen never showed ${what}\n\nIt shows:\n${screen}`);
    }
  };
  return {
    async press(key) {
      const before = await tmux("capture-pane", "-p");
      await tmux("send-keys", key);
      await until((screen) => screen !== before, `an answer to the key ${key}.`);
    },
    async enter(line) {
      await tmux("send-keys", "-l", "--", line);
      await tmux("send-keys", "Enter");
    },
    sees: (words) => until((screen) => shows(screen, words), `this:\n${words}`),
    capture: () => tmux("capture-pane", "-p", "-e", "-N"),
    async close() {
      const pid = Number(await tmux("display-message", "-p", "#{pane_pid}").catch(() => 0));
      if (!pid) return;
      // The server ends with its program, which may be ending just now.
      await tmux("kill-server").catch(() => {});
      // The program still writes to its home while it ends.
      for (const deadline = Date.now() + 10_000; identify(pid) && Date.now() < deadline; ) await sleep(POLL_MS);
    },
  };
}
