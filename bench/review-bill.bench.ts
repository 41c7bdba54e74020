// What a review costs on a stand-in that bills by Anthropic's cache rules. It needs the repository's history.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type Bill, startAnthropic, useAnthropic } from "../scripts/scripted/anthropic.ts";
import { makeHome, PACKAGE, sampleGit } from "../scripts/scripted/home.ts";
import { call, type ModelRequest, type Reply, type Script } from "../scripts/scripted/model.ts";
import { roleOf } from "../scripts/scripted/roles.ts";
import { checkReport, FINDINGS, makeChange, REASON, reviewer } from "./support/change.ts";
import { unpack } from "./support/earlier.ts";
import { type Figure, ratio } from "./support/figure.ts";
import { measurePi } from "./support/pi.ts";

/** The last commit that read a change once for each of eight angles, with a verifier for each finding. */
const BY_ANGLES = "714049f";

/** Only one angle finds the defects, which is that design's cheapest case. */
function reviewerByAngles({ system, first }: ModelRequest): Reply {
  if (system.startsWith("You are a verifier")) return call("submit", { verdict: "CONFIRMED", reason: REASON });
  const finds = first.includes("Your angle: correctness");
  return call("submit", { findings: FINDINGS.filter((_, file) => finds && first.includes(`settleBatch${file}x0(`)) });
}

/** One review by the package in `folder`, with an empty cache. */
async function billsOf(folder: string, script: Script, cwd: string): Promise<Bill[]> {
  const anthropic = await startAnthropic(script);
  const home = makeHome(anthropic.url, { packages: [folder] });
  try {
    useAnthropic(home.agentDir, anthropic.url);
    checkReport((await measurePi(home, cwd, "/swarm review")).stdout);
    return anthropic.bills;
  } finally {
    anthropic.close();
    home.remove();
  }
}

/** One request with the diff alone: no system prompt, no tools, no cache write, and the same findings for an answer. */
async function readOnce(diff: string): Promise<Bill[]> {
  const anthropic = await startAnthropic(() => call("submit", { findings: FINDINGS }));
  try {
    const body = JSON.stringify({ model: "model", messages: [{ role: "user", content: diff }] });
    await (await fetch(`${anthropic.url}/v1/messages`, { method: "POST", body })).text();
    return anthropic.bills;
  } finally {
    anthropic.close();
  }
}

const cents = (bills: Bill[]): number => bills.reduce((sum, { dollars }) => sum + dollars * 100, 0);
const tokens = (bills: Bill[]): number => bills.reduce((sum, bill) => sum + bill.fresh + bill.read + bill.written, 0);

export default async function reviewBill(): Promise<Figure[]> {
  const folder = mkdtempSync(join(tmpdir(), "drydock-bill-"));
  try {
    unpack(BY_ANGLES, folder);
    const [small, large] = [makeChange(join(folder, "small"), 15), makeChange(join(folder, "large"), 60)];
    const ours = cents(await billsOf(PACKAGE, reviewer, small));
    const earlier = cents(await billsOf(join(folder, "earlier"), reviewerByAngles, small));
    const once = cents(await readOnce(sampleGit(small, "diff")));
    const finders = (await billsOf(PACKAGE, reviewer, large)).filter(({ request }) => roleOf(request) === "finder");
    const change = tokens(await readOnce(sampleGit(large, "diff")));
    return [
      ratio(`Bill for 1,500 changed lines and three findings, against ${BY_ANGLES}`, ours, earlier, "cents", 0.25),
      ratio("The same, against reading the change once", ours, once, "cents", 2.5),
      ratio(
        "Finders' first requests for 6,000 lines in 60 files, against the diff",
        tokens(finders),
        change,
        "tokens",
        2.5,
      ),
    ];
  } finally {
    rmSync(folder, { recursive: true });
  }
}
