// What /ship asks of the model between a card and a green pull request. It needs the repository's history.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { KEY, openShop } from "../scripts/demo/journey-sample.ts";
import { cart, FILE, FINDING, jobOf, journeyScript } from "../scripts/demo/journey-script.ts";
import { GH } from "../scripts/scripted/github.ts";
import { makeHome, PACKAGE, sampleGit } from "../scripts/scripted/home.ts";
import { call, type Script, startModel } from "../scripts/scripted/model.ts";
import { angleOf } from "../scripts/scripted/roles.ts";
import { unpack } from "./support/earlier.ts";
import { type Figure, ratio } from "./support/figure.ts";
import { measurePi } from "./support/pi.ts";

const RELEASED = "714049f";

interface Bill {
  requests: number;
  tokens: number;
}

/** The same work, in the forms that the released review takes. Only one angle finds the defect, its cheapest case. */
function releasedScript(flawed: boolean): Script {
  const usual = journeyScript(flawed);
  return (request) => {
    if (request.system.startsWith("You are a verifier"))
      return call("submit", { verdict: "CONFIRMED", reason: "Nothing rounds the product." });
    if (jobOf(request).job !== "finder") return usual(request);
    const sees = angleOf(request) === "correctness" && /^\+.*\? sum \* 0\.9 :/m.test(request.first);
    return call("submit", { findings: sees ? [FINDING] : [] });
  };
}

/** One journey by the package in `folder`. A token is four bytes of a request or an answer, and nothing is cached. */
async function billOf(folder: string, script: Script): Promise<Bill> {
  const bill = { requests: 0, tokens: 0 };
  const model = await startModel(async (request) => {
    const reply = await script(request);
    bill.requests++;
    bill.tokens += (request.bytes + JSON.stringify(reply).length) / 4;
    return reply;
  });
  const home = makeHome(model.url, { packages: [folder] });
  const shop = await openShop(home.path, join(home.path, "shop"));
  try {
    Object.assign(home.env, shop.env, { PATH: `${GH.current}${delimiter}${home.env.PATH}` });
    const { stdout } = await measurePi(home, shop.cwd, `/ship ${KEY} --yes`);
    const pushed = sampleGit(shop.origin, "show", `${shop.github.pulls[0]?.head}:${FILE}`);
    if (/^- (look|review|test|verify|ci): skipped/m.test(stdout) || pushed !== cart(false).trimEnd())
      throw new Error(`The journey did not do the whole work:\n${stdout}`);
    return bill;
  } finally {
    shop.close();
    model.close();
    home.remove();
  }
}

export default async function ship(): Promise<Figure[]> {
  const folder = mkdtempSync(join(tmpdir(), "drydock-ship-"));
  try {
    const earlier = unpack(RELEASED, folder);
    const compare = async (what: string, flawed: boolean, limit?: number): Promise<Figure[]> => {
      const ours = await billOf(PACKAGE, journeyScript(flawed));
      const released = await billOf(earlier, releasedScript(flawed));
      return (["requests", "tokens"] as const).map((unit) =>
        ratio(`${what}: ${unit}, against ${RELEASED}`, ours[unit], released[unit], unit, limit),
      );
    };
    return [
      ...(await compare("A small change from card to green", false, 0.5)),
      ...(await compare("The same with a finding and a red CI run", true)),
    ];
  } finally {
    rmSync(folder, { recursive: true });
  }
}
