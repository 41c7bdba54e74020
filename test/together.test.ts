// Every feature in one long conversation of the real pi.
import assert from "node:assert/strict";
import { test } from "node:test";
import { get } from "./support/dev.ts";
import { WITH_PACKAGE } from "./support/pi.ts";
import { shopWorld } from "./support/shop.ts";
import { USES, userOf } from "./support/uses.ts";
import { writeFiles } from "./support/world.ts";

/** RPC has no /reload of its own. */
const RELOAD = 'export default (pi) => pi.registerCommand("reload-now", { handler: (_args, ctx) => ctx.reload() });';
const GUARDS = ["permissions: auto", "sandbox workspace", "scope: only src", "crunch: edits ask first"];

function guardsIn({ events }) {
  const shown = new Map(events.map(({ statusKey, statusText }) => [statusKey, statusText]));
  return ["permissions", "sandbox", "scope", "crunch"].map((name) => shown.get(`drydock-${name}`));
}

test("one conversation uses every feature under all four guards, and goes on after a restart", async (t) => {
  const world = await shopWorld(t);
  writeFiles(world.agentDir, { "extensions/reload.ts": RELOAD });
  const pi = userOf(world, WITH_PACKAGE);
  for (const [name, use] of Object.entries(USES)) {
    if (name === "skills") {
      assert.match(pi.dialogs(), /conversation .*swarm .*workflows .*commit .*Crunch .*Auto .*total/s);
      assert.ok((await pi.send({ type: "compact" })).success);
      await pi.prompt("/reload-now");
      assert.deepEqual(guardsIn(pi), GUARDS);
    }
    await use(pi).catch((cause) => Promise.reject(new Error(`${name}: ${cause.message}`, { cause })));
  }
  assert.match(pi.dialogs(), /Allow edit in lane count-the-first-item\?/);
  assert.deepEqual(pi.complaints(), []);
  await pi.kill("SIGTERM");

  const later = userOf(world, [...WITH_PACKAGE, "--continue"]);
  assert.match(await later.prompt("/goal"), /Give a discount\nStatus: complete/);
  assert.deepEqual(guardsIn(later), GUARDS);
  await USES.scope(later);
  assert.deepEqual([world.requests.at(-1).model, world.requests.at(-1).first], ["other", "Keep this"]);
  assert.match(await get(world.server), /Mugs/);
  await later.tool("dev", { action: "stop" });
  await assert.rejects(get(world.server));
  assert.deepEqual(later.complaints(), []);
});
