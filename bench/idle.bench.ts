// What the package costs a conversation that does not use it.
import { join } from "node:path";
import { type Home, makeRepo } from "../scripts/scripted/home.ts";
import { alternate, excess, type Figure, median, ratio } from "./support/figure.ts";
import { type Cost, measurePi, withHomes } from "./support/pi.ts";

const ROUNDS = 61;

export default function idle(): Promise<Figure[]> {
  return withHomes(
    ({ bytes }) => String(bytes),
    async ({ ours, stock }) => {
      const cwd = makeRepo(join(stock.path, "project"), { "a.js": "1\n" }, { "a.js": "2\n" });
      const turn = (home: Home) => (): Promise<Cost> => measurePi(home, cwd, "hello");
      const [withUs = [], without = []] = await alternate(ROUNDS, turn(ours), turn(stock));
      const both = (of: (cost: Cost) => number): [number, number] => [median(withUs.map(of)), median(without.map(of))];
      return [
        ratio("CPU, spawn to first reply", ...both((cost) => cost.cpuMs), "ms", 1.2),
        excess("Added memory", ...both((cost) => cost.memoryMb), "MB", 15),
        excess("Added to the first request", ...both((cost) => Number(cost.stdout)), "bytes", 3000),
      ];
    },
  );
}
