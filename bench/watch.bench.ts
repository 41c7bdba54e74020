// A day of `/ship watch` on a pull request that waits for its approval: the real pi and gh, on a simulated clock.
import { delimiter, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { openShop } from "../scripts/demo/journey-sample.ts";
import { GH } from "../scripts/scripted/github.ts";
import { sampleGit } from "../scripts/scripted/home.ts";
import type { Figure } from "./support/figure.ts";
import { withHomes, withOpenPi } from "./support/pi.ts";

const MINUTES = 24 * 60;
const HOURLY_LIMIT = 5000;
const SILENCE_MS = 120_000;

export default function watch(): Promise<Figure[]> {
  let asked = 0;
  const model = (): string => `Request ${++asked}.`;
  return withHomes(model, async ({ ours }) => {
    const { cwd, github, env, close } = await openShop(ours.path, join(ours.path, "shop"));
    const { reviews, requests } = github;
    if (!reviews) throw new Error("The shop's GitHub has no reviews.");
    reviews.rules.approval = true;
    sampleGit(cwd, "switch", "-c", "idle");
    sampleGit(cwd, "commit", "--allow-empty", "-m", "Wait");
    sampleGit(cwd, "push", "origin", "idle");
    const html_url = "https://github.com/o/r/pull/1";
    github.pulls.push({
      number: 1,
      html_url,
      state: "open",
      title: "Wait",
      body: "",
      head: "idle",
      base: "main",
      draft: false,
    });
    const preload = `--import=${JSON.stringify(join(import.meta.dirname, "support/skip-minutes.mjs"))}`;
    Object.assign(ours.env, env, { PATH: `${GH.current}${delimiter}${ours.env.PATH}`, NODE_OPTIONS: preload });
    const polls = (): number => requests.filter(({ url }) => url.pathname.endsWith("/pulls/1")).length;
    await withOpenPi(ours, cwd, async (pi) => {
      await pi.prompt("/ship watch --yes");
      for (const start = Date.now(); polls() < MINUTES; await sleep(50))
        if (Date.now() - (requests.at(-1)?.at ?? start) > SILENCE_MS)
          throw new Error(`The watch ended after ${polls()} polls.`);
    }).finally(close);
    const counted = requests.length - reviews.free;
    const from = `${counted} counted, REST and GraphQL together, and ${reviews.free} answered 304`;
    return [
      { what: "Model requests in a day", value: asked, unit: "", limit: 0, from: `${polls()} polls` },
      { what: "The whole day, of one hour's limit", value: (100 * counted) / HOURLY_LIMIT, unit: "%", limit: 2, from },
    ];
  });
}
