// What an active scope adds to a command in a large repository, and what the gate starts without one.
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { call, type ModelRequest, type Reply } from "../scripts/scripted/model.ts";
import { alternate, type Figure, median, ratio } from "./support/figure.ts";
import { makeLargeRepo } from "./support/large-repo.ts";
import { measurePi, withHomes, withOpenPi } from "./support/pi.ts";

const FILES = 50_000;
const DIRTY = 50;
const ROUNDS = 15;
/** Scope and checkpoints share their looks at the files, so with checkpoints on a scope would seem to cost nothing. */
const CHECKPOINTS_OFF = { drydock: { undo: { enabled: false } } };
const CALLS: Reply["calls"] = [
  ["bash", { command: "true" }],
  ["bash", { command: "true git status" }],
  ["read", { path: "src/0/0.js" }],
  ["write", { path: "src/new.js", content: "" }],
];
/** Notes every process that pi starts. */
const COUNTER = `import { subscribe } from "node:diagnostics_channel";
import { appendFileSync } from "node:fs";
subscribe("child_process", () => appendFileSync(process.env.HOME + "/started", "x"));
export default () => {};`;

const files = (n: number, text: string): Record<string, string> =>
  Object.fromEntries(Array.from({ length: n }, (_, at) => [`${at % 2 ? "lib" : "src"}/${at % 1000}/${at}.js`, text]));

export default function scope(): Promise<Figure[]> {
  let asked = 0;
  let took = 0;
  // A call's time is that between the model's answer and its next request.
  const model = ({ last }: ModelRequest): Reply => {
    took = performance.now() - asked;
    asked = performance.now();
    if (last === "idle") return { calls: CALLS };
    return last === "go" ? call("bash", { command: "echo x >> src/0/0.js" }) : { text: "ok" };
  };
  return withHomes(
    model,
    async ({ ours }) => {
      const cwd = makeLargeRepo(ours, join(ours.path, "project"), files(FILES, "one\n"), files(DIRTY, "two\n"));
      const status = async (): Promise<number> => {
        const start = performance.now();
        execFileSync("git", ["status"], { cwd, env: ours.env });
        return performance.now() - start;
      };
      const [on = [], off = [], plain = []] = await withOpenPi(ours, cwd, (pi) => {
        const under = (setting: string) => async (): Promise<number> => {
          await pi.prompt(`/scope ${setting}`);
          await pi.promptAndWait("go");
          return took;
        };
        return alternate(ROUNDS, under("src"), under("off"), status);
      });

      const [counter, log] = [join(ours.path, "counter.js"), join(ours.path, "started")];
      writeFileSync(counter, COUNTER);
      const started = async (...args: string[]): Promise<number> => {
        writeFileSync(log, "");
        await measurePi(ours, cwd, "--extension", counter, ...args, "idle");
        return readFileSync(log).length;
      };
      const bashOnly = ["--no-extensions", "--extension", join(import.meta.dirname, "../extensions/bash/index.ts")];
      // The git feature starts git once a prompt, which is no work of the gate.
      const [all, noRules] = [await started("--no-git-context=true"), await started(...bashOnly)];
      if (noRules === 0) throw new Error("The counter saw no process, not even the commands'.");
      return [
        ratio(
          "Added to a command by a scope in 50,000 files, against `git status`",
          median(on) - median(off),
          median(plain),
          "ms",
          3,
        ),
        {
          what: "Processes that the gate starts with no rule active",
          value: all - noRules,
          unit: "",
          limit: 0,
          from: `${all} against ${noRules} with bash alone`,
        },
      ];
    },
    CHECKPOINTS_OFF,
  );
}
