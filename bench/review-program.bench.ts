// `pi-drydock-review` from spawn to its first request, beside `pi -p`.
import { execFile } from "node:child_process";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { type Home, makeRepo, PACKAGE, PI, sampleGit, writeFiles } from "../scripts/scripted/home.ts";
import { call } from "../scripts/scripted/model.ts";
import { alternate, type Figure, median, ratio } from "./support/figure.ts";
import { withHomes } from "./support/pi.ts";

const ROUNDS = 15;
const PROGRAM = join(PACKAGE, "bin/pi-drydock-review.mjs");

export default function reviewProgram(): Promise<Figure[]> {
  let askedAt: number | undefined;
  return withHomes(
    ({ tools }) => {
      askedAt ??= performance.now();
      return tools.includes("submit") ? call("submit", { findings: [] }) : "ok";
    },
    async ({ ours, stock }) => {
      const cwd = makeRepo(join(ours.path, "project"), { "a.js": "1\n" }, { "a.js": "2\n" });
      sampleGit(cwd, "commit", "-qam", "Change");
      writeFiles(cwd, { "a.js": "3\n" });
      const toFirstRequest = async ({ env }: Home, ...args: string[]): Promise<number> => {
        // A saved review of the same change would be shown again, with no request.
        rmSync(join(ours.path, ".pi", "swarm"), { recursive: true, force: true });
        askedAt = undefined;
        const startedAt = performance.now();
        const running = promisify(execFile)(process.execPath, args, { cwd, env });
        running.child.stdin?.end();
        await running;
        if (askedAt === undefined) throw new Error(`${args[0]} made no request.`);
        return askedAt - startedAt;
      };
      const times = await alternate(
        ROUNDS,
        () => toFirstRequest(ours, PROGRAM, "HEAD~1..HEAD"),
        () => toFirstRequest(ours, PROGRAM),
        () => toFirstRequest(ours, PI, "-p", "hello"),
        () => toFirstRequest(stock, PI, "-p", "hello"),
      );
      const [range = 0, uncommitted = 0, pi = 0, stockPi = 0] = times.map(median);
      return [
        ratio("pi-drydock-review of a range, spawn to first request, against pi -p", range, pi, "ms", 1.3),
        ratio("The same for uncommitted work", uncommitted, pi, "ms", 1.3),
        ratio("The range, against pi -p without the package", range, stockPi, "ms"),
      ];
    },
  );
}
