import assert from "node:assert/strict";
import { test } from "node:test";
import { turnLimitOf } from "../../lib/session/turn-limit.ts";
import { activityOf } from "../../lib/work/activity/activity.ts";
import { printPi, rpcPi, runPi, terminalPi, WITH_PACKAGE } from "../../test/support/pi.ts";
import { openSession } from "../../test/support/session.ts";
import { call, makeWorld } from "../../test/support/world.ts";
import { limitTurns } from "./limit.ts";

const endless = ({ turn }) => call("write", { path: `${turn}.txt`, content: "x" });
const WHY = /Stopped after 2 turns, the limit set by --max-turns/;

async function limited(t, max, options) {
  const pi = await openSession(t, { features: ["max-turns"], ...options });
  await limitTurns(pi.dock, max);
  return pi;
}

test("the last turn's calls finish, no further request is sent, and each prompt has its own turns [quick]", async (t) => {
  const pi = await limited(t, " 2 ", { script: endless });
  assert.match(await pi.command("go"), WHY);
  assert.equal(pi.requests.length, 2);
  assert.equal(pi.read("1.txt"), "x");
  assert.match(await pi.command("more"), WHY);
  assert.equal(pi.requests.length, 4);
  assert.equal(pi.screen.notices.length, 2);
});

test("a run that ends on its last turn is not stopped, and a retried request is no turn", async (t) => {
  const replies = [{ status: 503 }, call("read", { path: "a.js" }), "done"];
  const pi = await limited(t, "2", { script: () => replies.shift() });
  assert.equal(await pi.command("go"), "");
  assert.equal(pi.session.getLastAssistantText(), "done");
  assert.deepEqual([turnLimitOf(pi.dock).spent, turnLimitOf(pi.dock).stopped], [true, false]);
});

test("an extension cannot carry the run past the limit, by continuing or by prompting", async (t) => {
  const entries = [{ type: "custom_message", customType: "loop", content: "again", display: false }];
  const loop = (api) => api.on("agent_before_settle", () => ({ entries, continue: true }));
  const pi = await limited(t, "2", { after: [loop] });
  assert.match(await pi.command("go"), WHY);
  await pi.session.sendUserMessage("again");
  assert.equal(pi.requests.length, 2);
});

test("a late result is kept for the next prompt, and wakes nobody", async (t) => {
  const pi = await limited(t, "1");
  await pi.session.prompt("go");
  const activity = activityOf(pi.dock);
  const job = activity.add({ kind: "job", source: "test", title: "build", detail: "", stop() {} });
  activity.finish(job, { type: "test", text: "build failed" });
  await pi.session.waitForIdle();
  assert.match(pi.screen.notices[0].text, /Stopped after 1 turn,/);
  assert.equal(pi.session.messages.at(-1).content, "build failed");
  await pi.session.prompt("and?");
  assert.equal(pi.requests.length, 2);
  assert.ok(pi.requests[1].messages.some(({ text }) => text.includes("build failed")));
});

test("a value that is no count is named, and nothing runs", async (t) => {
  for (const given of ["0", "-1", "1.5", "ten", "", "1e3", "1000001"]) {
    const pi = await limited(t, given);
    await pi.session.prompt("go");
    assert.ok(pi.screen.notices[0].text.startsWith(`--max-turns is "${given}", but must be a whole number`));
    assert.equal(pi.requests.length, 0);
    await pi.close();
  }
});

test("print and JSON mode say why once and fail, without waiting for a job", async (t) => {
  const world = await makeWorld(t, { script: endless });
  const printed = await printPi(world, "--max-turns", "2", "go");
  assert.match(printed.stderr, /^Stopped after 2 turns[^\n]*\n$/);
  assert.deepEqual([printed.code, printed.stdout, world.requests.length], [1, "", 2]);

  world.script = ({ turn }) => (turn ? "started" : call("bash", { command: "sleep 600", yield_time_ms: 1 }));
  const json = await runPi(world, [...WITH_PACKAGE, "--mode", "json", "--max-turns=2", "go"]);
  const events = json.stdout.trim().split("\n").map(JSON.parse);
  assert.match(json.stderr, WHY);
  assert.equal(json.code, 1);
  assert.equal(events.find(({ entry }) => entry?.customType === "drydock:max-turns").entry.data.turns, 2);
});

test("with no UI a bad value fails before any request", async (t) => {
  const world = await makeWorld(t);
  const { code, stderr } = await printPi(world, "--max-turns", "ten", "go");
  assert.match(stderr, /^--max-turns is "ten"[^\n]*\n$/);
  assert.deepEqual([code, world.requests.length], [1, 0]);
});

test("RPC and the terminal say why, and take the next prompt", async (t) => {
  const world = await makeWorld(t, {
    script: (request) => (request.last === "next" ? "carried on" : endless(request)),
  });
  const args = [...WITH_PACKAGE, "--max-turns", "2"];
  const rpc = rpcPi(world, { args });
  const terminal = await terminalPi(world, { args: [...args, "go"], columns: 40 });
  assert.match(await rpc.prompt("go"), WHY);
  assert.equal(await rpc.prompt("next"), "");
  await terminal.sees(/Stopped after 2 turns/);
  await terminal.waitFor((screen) => !screen.includes("Working"));
  terminal.enter("next");
  await terminal.sees(/carried on/);
  assert.equal(world.requests.length, 6);
});
