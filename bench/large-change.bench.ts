// How a review's own cost, most of it the packet, grows with the change. The model answers at once, and pi's start is
// subtracted.
import { join } from "node:path";
import { makeRepo } from "../scripts/scripted/home.ts";
import { call } from "../scripts/scripted/model.ts";
import { manyFiles } from "./support/change.ts";
import { alternate, type Figure, median, ratio } from "./support/figure.ts";
import { type Cost, measurePi, withHomes } from "./support/pi.ts";

export default function largeChange(): Promise<Figure[]> {
  return withHomes(
    () => call("submit", { findings: [] }),
    async ({ ours }) => {
      const subjects = [0, 200, 2000].map((size) => {
        const cwd = makeRepo(join(ours.path, `project-${size}`), manyFiles(size, "before"), manyFiles(size, "after"));
        return (): Promise<Cost> => measurePi(ours, cwd, size === 0 ? "/drydock" : "/swarm review --fresh");
      });
      const [start = [], small = [], large = []] = await alternate(5, ...subjects);
      const own = (of: (cost: Cost) => number): [number, number] => {
        const beyondStart = (costs: Cost[]): number => median(costs.map(of)) - median(start.map(of));
        return [beyondStart(large), beyondStart(small)];
      };
      return [
        ratio("Time for the packet and its lanes, 2,000 files against 200", ...own((cost) => cost.ms), "ms", 10),
        ratio("Memory, 2,000 files against 200", ...own((cost) => cost.memoryMb), "MB", 10),
      ];
    },
  );
}
