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
    jira: ["PLATFORM-12345…", "jira…"],
    tps: ["~1.2k tok/s, ~20.5k tok, first 12.34s", "~1.2k tok/s", "~1.2kt/s"],
    usage: ["anthropic 100% wk", "anthropic 100%", "100%"],
    activity: ["16 lanes 2 jobs 1 server 1 wait", "20 bg"],
    goal: ["goal budgetLimited 1.2M/1.1M", "goal budgetLimited", "goal"],
    crunch: ["crunch…"],
    scope: ["scope 文档/文档/文档/** +12", "scope"],
    sandbox: ["sandbox read-only (not enforced)", "sandbox not enforced", "sb:unenforced"],
    permissions: ["always-approve"],
  }),
);

test("every item has a place at 80 columns, and the safety items are the last to go", () => {
  assert.deepEqual(
    [80, 40, 28, 14].map((columns) => footerLine(WIDEST, columns)),
    [
      "always-approve sandbox not enforced scope crunch… goal 20 bg 100% ~1.2kt/s jira…",
      "always-approve sb:unenforced scope",
      "always-approve sb:unenforced",
      "always-approve",
    ],
  );
  assert.equal(footerLine(WIDEST, 300).split(" · ").length, WIDEST.size);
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
  await footer(/^auto · sandbox .* · scope.* · crunch · goal.* · 1 (job|bg) · .*60%.* · .*t\/s$/);
  pi.resize(40);
  await footer(/^auto (sb:|sandbox )\w+ scope crunch goal( 1 bg)?$/);
  pi.resize(160);
  await footer(/^auto · sandbox strict.* · scope src · crunch · goal paused .* · 1 job · codex 60% wk · .*first \S+s$/);
  pi.enter("/new");
  await pi.sees(/New session started/);
  await footer(/^(?!.*(auto ·|sandbox|goal))/);
  pi.resize(60);
  pi.enter("/permissions ask");
  await footer(/^ask/);
});
