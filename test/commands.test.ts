// What all commands and tools have in common for the user.
import assert from "node:assert/strict";
import { test } from "node:test";
import { startEditor } from "./support/acp.ts";
import { printPi, rpcPi, terminalPi } from "./support/pi.ts";
import { openSession } from "./support/session.ts";
import { shopWorld } from "./support/shop.ts";
import { makeWorld } from "./support/world.ts";

const BARE = "usage auto-log images image-cache-clear skills skills-list skills-reset repo-model-unset repo-model-list";

test("a command that takes no arguments refuses them, in the same words", async (t) => {
  const pi = await openSession(t);
  for (const name of BARE.split(" ")) {
    assert.ok((await pi.command(`/${name} 1`)).startsWith(`/${name} takes no arguments, but got "1".\nUsage:`));
    assert.equal(pi.screen.notices.at(-1).level, "error");
  }
});

test("an error that a handler throws, or that its background work throws, reaches the user in every mode", async (t) => {
  const world = await makeWorld(t);
  const [terminal, editor] = await Promise.all([terminalPi(world), startEditor(world)]);
  const [rpc, thread] = [rpcPi(world), await editor.open()];
  for (const [command, error] of [
    ["/tps sideways", /"sideways" is no mode/],
    ["/workflows run nowhere", /No workflow is named "nowhere"/],
  ]) {
    terminal.enter(command);
    await terminal.sees(new RegExp(`Error: ${error.source}`));

    assert.match(await rpc.prompt(command), error);
    assert.equal(rpc.events.findLast(({ method }) => method === "notify").notifyType, "error");

    const { stdout, stderr, code } = await printPi(world, command);
    assert.match(stderr, error);
    assert.deepEqual({ stdout, code }, { stdout: "", code: 1 });

    assert.match((await thread.prompt(command)).text, new RegExp(`^Error: ${error.source}`, "m"));
  }
  assert.equal(world.requests.length, 0);
});

test("calls are drawn as words and results without the model's frames, also after /reload", async (t) => {
  const world = await shopWorld(t, { settings: { defaultTools: ["+dev", "+ports", "+probe", "+fetch_url"] } });
  const url = `${world.web.url}/rounding`;
  world.plan.push(
    ["dev", { action: "start", name: "web", command: "node server.cjs" }],
    ["dev", { action: "logs" }],
    ["ports", { action: "list", port: Number(new URL(url).port) }],
    ["probe", { action: "snap", route: "/" }],
    ["fetch_url", { url }],
    ["update_goal", { status: "complete", reason: "Seen" }],
  );
  const pi = await terminalPi(world, { rows: 120 });
  pi.enter("/goal Look at the shop");
  await pi.sees(/Goal complete.*\bok\b/s);
  pi.enter("/swarm merge");
  const first = await pi.sees(/Nothing to merge/);
  pi.enter("/reload");
  for (const screen of [first, await pi.sees(/Reloaded/)]) {
    assert.match(screen, /dev start web node server\.cjs.*dev logs.*ports list \d+.*probe snap \//s);
    assert.match(screen, /no prices.*1280x800.*fetch_url http.*Round once.*update_goal complete Seen/s);
    assert.doesNotMatch(screen, /<\/?\w+>|action=|"action"|\[drydock-/);
  }
});
