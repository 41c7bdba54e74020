// Opens pi's terminal UI on the tutorial's repository, and deletes all of it when pi ends.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { PI } from "../scripted/home.ts";
import { openTutorial } from "./tutorial-sample.ts";

/** What pi learns the terminal's colours, links and keys from. */
const TERMINAL = /^(COLORTERM|COLORFGBG|TERM_PROGRAM|TERMINFO|TMUX|TMUX_PANE|WT_SESSION|KITTY_WINDOW_ID|NO_COLOR)$/;

if (!process.stdin.isTTY || !process.stdout.isTTY) {
  console.error("The tutorial needs a terminal. To watch a scripted run without one, use `npm run demo`.");
  process.exit(1);
}

const tutorial = await openTutorial();
try {
  const terminal = Object.fromEntries(Object.entries(process.env).filter(([name]) => TERMINAL.test(name)));
  const options = { cwd: tutorial.cwd, env: { ...terminal, ...tutorial.env }, stdio: "inherit" } as const;
  const pi = spawn(process.execPath, [PI], options);
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"] as const) process.on(signal, () => pi.kill(signal));
  const [status] = await once(pi, "exit");
  process.exitCode = status ?? 1;
} finally {
  tutorial.close();
}
console.log("The tutorial's repository and conversation are deleted. `npm run tutorial` starts afresh.");
