import assert from "node:assert/strict";
import { test } from "node:test";
import { terminalPi } from "./support/pi.ts";
import { DIRTY, finding, reviewers } from "./support/swarm.ts";
import { alive, angleOf, makeWorld, roleOf } from "./support/world.ts";

const finds = reviewers({ correctness: [finding("overflow")] });
const slow = (request) =>
  roleOf(request) === "main" || angleOf(request) === "correctness" ? finds(request) : { silent: true };
const SLOW = { ...DIRTY, script: slow, settings: { drydock: { swarm: { effort: "deep" } } } };

for (const columns of [80, 40]) {
  test(`at ${columns} columns the widget shows the lanes, the user can type on, and Esc keeps what was found`, async (t) => {
    const pi = await terminalPi(await makeWorld(t, SLOW), { columns });
    pi.type("/swarm rev");
    await pi.sees(/→ review/);
    pi.press("Tab");
    await pi.waitFor((screen) => !screen.includes("→ review"));
    pi.press("Enter");
    await pi.sees(/swarm review \(esc stops it\) · review.*efficiency · \d+s · waiting.*4 agents running/s);
    if (columns === 80) await pi.sees(/reviewing 1\/8/);
    pi.enter("hello");
    await pi.sees(/hello.*\bok\b/s);
    pi.enter("/settings");
    await pi.sees(/Auto-compact/i);
    pi.press("Escape");
    assert.match(await pi.waitFor((screen) => !/Auto-compact/i.test(screen)), /\(esc stops it\) · review/);
    pi.press("Escape");
    assert.doesNotMatch(await pi.sees(/Partial review: 1 unverified.*overflow.*Next:/s), /esc stops it|^4 agents/m);
  });
}

test("/reload in mid-run stops the lanes, and pi goes on", async (t) => {
  const world = await makeWorld(t, SLOW);
  const pi = await terminalPi(world);
  pi.enter("/swarm review");
  await pi.sees(/reviewing 1\/8/);
  pi.enter("/reload");
  await pi.sees(/Reloaded/);
  world.script = finds;
  pi.enter("/swarm review");
  await pi.sees(/Reloaded.*Review: 1 confirmed/s);
  assert.ok(alive(pi.pid));
});
