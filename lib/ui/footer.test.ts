import assert from "node:assert/strict";
import { test } from "node:test";
import { visibleWidth } from "@earendil-works/pi-tui";
import { terminalPi } from "../../test/support/pi.ts";
import { usageWorld } from "../../test/support/usage.ts";
import { call } from "../../test/support/world.ts";
import { footerLine } from "./footer.ts";

/** Every item, each in its widest state. */
const WIDEST = new Map(
  Object.entries({
    jira: ["reading PLATFORM-12345…", "reading Jira…"],
    tps: ["~1.2k tok/s, ~20.5k tokens, first after 12.34s", "~1.2k tok/s"],
    usage: ["anthropic 100% of weekly quota left", "100% quota left", "100% left"],
    activity: ["16 agents, 2 jobs, 1 server and 1 CI wait running", "20 tasks"],
    goal: ["goal at its limit (1.2M of 1.1M tokens)", "goal at its limit"],
    crunch: ["crunch: explaining an edit", "crunch on"],
    scope: ["scope: only 文档/文档/文档/** and 12 more", "scope on"],
    sandbox: ["sandbox read-only (not enforced)", "sandbox not enforced"],
    permissions: ["permissions: always-approve", "always-approve"],
  }),
);

test("items stay words, and the safety items are the last to go", () => {
  assert.deepEqual(
    [80, 40, 14].map((columns) => footerLine(WIDEST, columns)),
    [
      "always-approve, sandbox not enforced, scope on, crunch on, goal at its limit",
      "always-approve, sandbox not enforced",
      "always-approve",
    ],
  );
  assert.equal(footerLine(WIDEST, 400).split(" · ").length, WIDEST.size);
  for (let columns = 1; columns < 300; columns++) assert.ok(visibleWidth(footerLine(WIDEST, columns)) <= columns);
});

test("with every feature's item on, the real footer is one line that follows the terminal's width", async (t) => {
  const script = ({ turn }) => (turn === 0 ? call("bash", { command: "sleep 600", yield_time_ms: 250 }) : "resting");
  const world = await usageWorld(t, { logins: ["codex"], script });
  const pi = await terminalPi(world);
  const footer = (pattern) => pi.waitFor((screen) => pattern.test(screen.trimEnd().split("\n").at(-1)));
  pi.enter("/goal build");
  await pi.sees(/resting/);
  for (const [command, shown] of [
    ["/goal pause", /goal paused/],
    ["/tps final", /tok\/s/],
    ["/model openai-codex/model", /60%/],
    ["/scope src", /scope/],
    ["/crunch on", /crunch/],
    ["/sandbox strict", /sandbox/],
    ["/permissions auto", /auto/],
  ]) {
    pi.enter(command);
    await footer(shown);
  }
  await footer(/^auto, sandbox .*, scope.*, crunch.*, goal paused, 1 .*, 60%.*tok\/s$/);
  pi.resize(40);
  await footer(/^auto, sandbox \w+, scope on, crunch on$/);
  pi.resize(260);
  await footer(
    /^permissions: auto · sandbox strict.* · scope: only src · crunch: .* · goal paused .* · 1 job running · codex 60% of weekly quota left · .*first after \S+s$/,
  );
  pi.enter("/new");
  await pi.sees(/Kept from.*Left behind: the goal.*New session started/s);
  await footer(/^permissions: auto · sandbox(?!.*goal)/);
});
