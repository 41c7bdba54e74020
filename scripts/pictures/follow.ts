// Does what docs/tutorial.md says in the real pi, for its test and its pictures. The page's marks are the steps:
// a `pi` block is typed, a <kbd> key is pressed, and a `text` block or bold words must appear on the screen.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Tutorial } from "../demo/tutorial-sample.ts";
import { PACKAGE, PI } from "../scripted/home.ts";
import { openTerminal, type Terminal } from "./terminal.ts";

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
  const terminal = await openTerminal([process.execPath, PI], options);
  try {
    for (const step of readSteps()) {
      if (step.kind === "type") await terminal.enter(step.text);
      if (step.kind === "see") await terminal.sees(step.text);
      if (step.kind === "press") await terminal.press(step.text === "Esc" ? "Escape" : step.text);
      await after(step, terminal);
    }
  } finally {
    await terminal.close();
  }
}
