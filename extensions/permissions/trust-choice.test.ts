import assert from "node:assert/strict";
import { test } from "node:test";
import { gateOf } from "../../lib/work/gate/gate.ts";
import { terminalPi, WITH_PACKAGE } from "../../test/support/pi.ts";
import { openSession } from "../../test/support/session.ts";
import { call, makeWorld } from "../../test/support/world.ts";

const committed = { "package.json": '{"scripts":{"test":"node --test"}}' };

test("an approval takes no typed command, offers trust, and judges the call again after a yes", async (t) => {
  const script = ({ turn }) => (turn === 0 ? call("bash", { command: "node --test; rm package.json" }) : "Left alone.");
  const world = await makeWorld(t, { committed, script });
  const pi = await terminalPi(world, { args: [...WITH_PACKAGE, "--permissions", "auto"] });
  await pi.sees(/Auto is on/);
  pi.enter("go");
  await pi.sees(/→ Allow once\s+Trust this project…\s+Reject/);
  pi.type("/trust-project");
  pi.press("Enter");
  await pi.sees(/→ Allow once.*Nothing was chosen/s);
  pi.press("Down", "Enter");
  await pi.sees(/Not now/);
  pi.press("Escape");
  await pi.sees(/→ Allow once/);
  pi.press("Down", "Enter");
  await pi.sees(/Not now/);
  pi.press("Enter");
  assert.doesNotMatch(await pi.sees(/may destroy.*→ Reject/s), /Trust this/);
  pi.press("Enter");
  assert.doesNotMatch(await pi.sees(/Left alone/), /Took/);
});

test("a lane's approval does not offer trust", async (t) => {
  const pi = await openSession(t, { committed, settings: { drydock: { permissions: { mode: "auto" } } } });
  const { cwd } = pi.world;
  for (const lane of [undefined, { label: "a", writeRoot: cwd }])
    await gateOf(pi.dock).decide({ id: "1", tool: "bash", input: { command: "npm test" }, cwd, lane });
  assert.deepEqual(
    pi.screen.dialogs.map(({ body }) => body.includes("Trust this project…")),
    [true, false],
  );
});
