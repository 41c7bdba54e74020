// How far a review is from the time that the model's latency alone needs.
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Home } from "../scripts/scripted/home.ts";
import type { Script } from "../scripts/scripted/model.ts";
import { checkReport, makeChange, reviewer } from "./support/change.ts";
import { alternate, type Figure, median, ratio } from "./support/figure.ts";
import { withHomes, withOpenPi } from "./support/pi.ts";

const LATENCY_MS = 2000;
/** The finders side by side, and then the judge. */
const REPLIES_IN_A_ROW = 2;

/** The first review of a fresh pi, so loading the feature is included. */
function timeReview(home: Home, cwd: string): Promise<number> {
  return withOpenPi(home, cwd, async (pi) => {
    const startedAt = performance.now();
    await pi.prompt("/swarm review --fresh");
    const ms = performance.now() - startedAt;
    checkReport(JSON.stringify(await pi.getMessages()));
    return ms;
  });
}

export default function review(): Promise<Figure[]> {
  const slow: Script = (request) => sleep(LATENCY_MS, reviewer(request));
  return withHomes(slow, async ({ ours }) => {
    const subjects = [15, 60].map((files) => {
      const cwd = makeChange(join(ours.path, `project-${files}`), files);
      return (): Promise<number> => timeReview(ours, cwd);
    });
    const [small = [], large = []] = await alternate(3, ...subjects);
    const floor = REPLIES_IN_A_ROW * LATENCY_MS;
    return [
      ratio("1,500 changed lines and three findings, against latency alone", median(small), floor, "ms", 1.2),
      ratio("6,000 changed lines, against latency alone", median(large), floor, "ms", 1.2),
    ];
  });
}
