import { type ChildProcessByStdio, spawn } from "node:child_process";
import type { Writable } from "node:stream";
import { fileURLToPath } from "node:url";
import { scriptRunnerWords, unrefPipe } from "../../host/runtime.ts";
import type { Root } from "./tree.mjs";

// Each line on stdin is the whole current list. The pipe closes when pi dies, by whatever signal. If the reaper
// cannot run (an update wiped the package), the groups are killed without it.
const SCRIPT = `
while read -r line; do leaders=$line; done
[ -z "$leaders" ] || "$@" $leaders || for leader in $leaders; do
  case $leader in *[!0-9]*) ;; *) kill -9 -$leader;; esac
done`;

/** One small shell that outlives pi just long enough to end what pi started. */
export class Lifeline {
  readonly #leaders = new Set<Root>();
  #shell: ChildProcessByStdio<Writable, null, null> | undefined;

  /** Call it before a spawn: starting the shell afterwards would leave the child unguarded for some milliseconds. */
  open(): ChildProcessByStdio<Writable, null, null> {
    this.#shell ??= this.#start();
    return this.#shell;
  }

  add(leader: Root): void {
    this.#leaders.add(leader);
    this.#tell();
  }

  remove(leader: Root): void {
    if (this.#leaders.delete(leader)) this.#tell();
  }

  close(): void {
    this.#shell?.stdin.end();
  }

  #tell(): void {
    this.open().stdin.write(`${[...this.#leaders].join(" ")}\n`);
  }

  #start(): ChildProcessByStdio<Writable, null, null> {
    const reaper = fileURLToPath(new URL("./reaper.mjs", import.meta.url));
    const shell = spawn("/bin/sh", ["-c", SCRIPT, "sh", ...scriptRunnerWords(), reaper], {
      cwd: "/",
      detached: true,
      stdio: ["pipe", "ignore", "ignore"],
    });
    const forget = (): void => {
      this.#shell = undefined;
    };
    shell.on("error", forget).on("exit", forget).unref();
    unrefPipe(shell.stdin.on("error", () => {}));
    return shell;
  }
}
