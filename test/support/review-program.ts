// `pi-drydock-review` as a process of its own.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { PACKAGE } from "./world.ts";

export const PROGRAM = join(PACKAGE, "bin/pi-drydock-review.mjs");

/** Its stdin stays open, so a program that read it would never end. */
export function start(world, command, args, { env, cwd = world.cwd } = {}) {
  const child = spawn(command, args, { cwd, env: { ...world.env, ...env } });
  world.cleanup(() => child.kill("SIGKILL"));
  const all = Promise.all([text(child.stdout), text(child.stderr), once(child, "exit")]);
  return Object.assign(
    all.then(([stdout, stderr, [code]]) => ({ stdout, stderr, code })),
    { child },
  );
}

export const runProgram = (world, args = [], options = {}) =>
  start(world, process.execPath, [options.program ?? PROGRAM, ...args], options);

/** The lines that GitHub's runner would take for commands. */
export const commandsIn = (output) => output.split(/[\r\n]/).filter((line) => /^\s*::|##\[/.test(line));

/** The code block of the manual that starts with these words. */
export function fromManual(first) {
  const pages = ["docs/guides/review-pull-requests.md", "docs/reference/review-in-ci.md"];
  const manual = pages.map((page) => readFileSync(join(PACKAGE, page), "utf8")).join("\n");
  return [...manual.matchAll(/^```\w*\n(.*?)^```/gms)].map(([, code]) => code).find((code) => code.startsWith(first));
}
