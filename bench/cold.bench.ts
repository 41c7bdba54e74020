// The first start after an install or update, when pi has to compile our TypeScript.
import { mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { type Home, makeRepo } from "../scripts/scripted/home.ts";
import { alternate, type Figure, median, ratio } from "./support/figure.ts";
import { type Cost, measurePi, withHomes } from "./support/pi.ts";

const ROUNDS = 31;

export default function cold(): Promise<Figure[]> {
  return withHomes(
    () => "ok",
    async ({ ours, stock }) => {
      const cwd = makeRepo(join(stock.path, "project"), { "a.js": "1\n" }, { "a.js": "2\n" });
      const TMPDIR = join(ours.path, "tmp");
      mkdirSync(TMPDIR);
      const turn = (home: Home) => async (): Promise<Cost> => {
        const cost = await measurePi({ ...home, env: { ...home.env, TMPDIR } }, cwd, "hello");
        // Without `force`, so that this fails if pi keeps its cache elsewhere and the start was warm.
        if (home === ours) rmSync(join(TMPDIR, "jiti"), { recursive: true });
        return cost;
      };
      const [withUs = [], without = []] = await alternate(ROUNDS, turn(ours), turn(stock));
      const both = (of: (cost: Cost) => number): [number, number] => [median(withUs.map(of)), median(without.map(of))];
      return [
        ratio("Time, spawn to first reply", ...both((cost) => cost.ms), "ms", 3),
        ratio("CPU", ...both((cost) => cost.cpuMs), "ms", 3),
      ];
    },
  );
}
