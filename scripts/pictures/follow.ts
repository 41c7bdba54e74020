// Does what docs/tutorial.md says in the real pi, for its test and its pictures. The page's marks are the steps:
// a `pi` block is typed, a <kbd> key is pressed, and a `text` block or bold words must appear on the screen.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Tutorial } from "../demo/tutorial-sample.ts";
import { PACKAGE, PI } from "../scripted/home.ts";
import { openTerminal, type Terminal } from "../scripted/terminal.ts";

export const COLUMNS = 80;
const ROWS = 37;

const KINDS = ["type", "see", "see", "press", "picture"] as const;
const MARK = /^```pi\n(.*?)\n```|^```text\n(.*?)\n```|\*\*(.*?)\*\*|<kbd>(.*?)<\/kbd>|\(images\/(\w+)\.svg\)/gms;

export interface Step {
  kind: (typeof KINDS)[number];
  text: string;
}

export function readSteps(): Step[] {
  const page = readFileSync(join(PACKAGE, "docs/tutorial.md"), "utf8");
  return [...page.matchAll(MARK)].flatMap(([, ...groups]) =>
    KINDS.flatMap((kind, at) => (groups[at] ? [{ kind, text: groups[at] }] : [])),
  );
}

/** Calls `after` when each step is done. A step that fails throws, with the screen. */
export async function followTutorial(
  { cwd, home, env }: Tutorial,
  after: (step: Step, terminal: Terminal) => void | Promise<void>,
): Promise<void> {
  const socket = join(home.path, "tmux");
  const options = { socket, cwd, env: { ...env, COLORTERM: "truecolor" }, columns: COLUMNS, rows: ROWS };
  const terminal = openTerminal([process.execPath, PI], { ...options, extendedKeys: true });
  try {
    for (const step of readSteps()) {
      await takeStep(terminal, step);
      await after(step, terminal);
    }
  } finally {
    await terminal.close("SIGHUP");
  }
}

/** Words are seen however they are wrapped, and `…` in them stands for any text. A key must change the screen. */
export async function takeStep(terminal: Terminal, { kind, text }: Step): Promise<void> {
  if (kind === "type") {
    terminal.type(text);
    terminal.press("Enter");
  } else if (kind === "see") {
    const parts = text.split("…").map((part) => flat(part).replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
    await terminal.waitFor((screen) => new RegExp(parts.join(".*")).test(flat(screen)), `this:\n${text}`);
  } else if (kind === "press") {
    const before = terminal.screen();
    terminal.press(text === "Esc" ? "Escape" : text);
    await terminal.waitFor((screen) => screen !== before, `an answer to the key ${text}.`);
  }
}

function flat(text: string): string {
  return text.replace(/\s+/g, " ").trim();
}
