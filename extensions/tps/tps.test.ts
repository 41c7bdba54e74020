import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { printPi, rpcPi } from "../../test/support/pi.ts";
import { serve } from "../../test/support/server.ts";
import { openSession } from "../../test/support/session.ts";
import { makeWorld, until, writeFiles } from "../../test/support/world.ts";
import { Speed } from "./speed.ts";

const FINAL = /^[\d.k]+ tok\/s, 1\.2k tokens, first after \d+\.\d\ds$/;
const script = () => ({ text: "ok", usage: { input: 1, output: 1200 } });
const open = (t, options) => openSession(t, { features: ["tps"], script, ...options });
const saved = (world) => readFileSync(world.data("token-speed", "config.json"), "utf8");
const save = (world, text) => writeFiles(world.data("token-speed"), { "config.json": text });

const text = (tokens) => [{ type: "text", text: "four".repeat(tokens) }];

test("the estimate is smoothed, and the average uses the provider's count", () => {
  const speed = new Speed(0);
  const shown = [1, 26, 51, 101, 151].map((tokens, at) => speed.sample(text(tokens), 500 + at * 250)?.[0]);
  assert.deepEqual(shown, [undefined, "~100 tok/s", "~100 tok/s", "~122 tok/s", "~139 tok/s"]);
  const end = (usage, ...more) => speed.end({ content: [...text(300), ...more], usage }, 2500)[0];
  const thinking = { type: "thinking", thinking: "hmm." };
  assert.equal(end({ output: 500 }), "250 tok/s, 500 tokens, first after 0.50s");
  assert.equal(
    end({ output: 0 }, thinking, { type: "toolCall", arguments: { abcdef: 1 } }),
    "~152 tok/s, ~304 tokens, first after 0.50s",
  );
  assert.match(end({ output: 500, reasoning: 200 }), /^200 tok/);
  assert.match(end({ output: 500, reasoning: 200 }, thinking), /^250 tok/);
});

test("an answer that comes in one piece is timed from the request, and an empty one gives nothing", () => {
  const speed = new Speed(0);
  assert.equal(speed.end({ content: [], usage: { output: 0 } }, 10), undefined);
  speed.sample(text(90), 2000);
  assert.equal(
    speed.end({ content: text(90), usage: { output: 100 } }, 2000)[0],
    "50 tok/s, 100 tokens, first after 2.00s",
  );
});

test("the last figures stay through a failed request, and off hides them [quick]", async (t) => {
  const pi = await open(t);
  await pi.session.prompt("hello");
  pi.world.script = () => ({ status: 400 });
  await pi.session.prompt("again");
  assert.equal(pi.screen.speeds.length, 1);
  assert.match(pi.screen.speeds[0], FINAL);
  await pi.command("/tps OFF");
  pi.world.script = script;
  await pi.session.prompt("more");
  assert.deepEqual(pi.screen.speeds.slice(1), [undefined]);
});

test("live shows an estimate while the text streams, and final does not", async (t) => {
  const world = await makeWorld(t);
  let enough = () => false;
  const { url } = await serve(t, async (_request, response) => {
    const send = (chunk) => response.write(`data: ${JSON.stringify(chunk)}\n\n`);
    response.writeHead(200, { "content-type": "text/event-stream" });
    await until(() => send({ choices: [{ delta: { content: "word " } }] }) && enough());
    send({ choices: [{ delta: {}, finish_reason: "stop" }], usage: { prompt_tokens: 1, completion_tokens: 1200 } });
    response.end();
  });
  const models = readFileSync(join(world.agentDir, "models.json"), "utf8");
  writeFiles(world.agentDir, { "models.json": models.replace(/http:[^"]+/, url) });
  const pi = await open(t, { world });
  let pieces = 0;
  enough = () => pi.screen.speeds.length > 0 && ++pieces;
  await pi.session.prompt("hello");
  assert.match(pi.screen.speeds[0], /^~[\d.k]+ tok\/s$/);
  assert.match(pi.screen.speeds.at(-1), FINAL);
  await pi.command("/tps final");
  pi.screen.speeds.length = 0;
  enough = () => ++pieces > 30;
  await pi.session.prompt("again");
  assert.deepEqual(
    pi.screen.speeds.map((text) => FINAL.test(text)),
    [true],
  );
});

test("/tps goes round the modes, and keeps the file's format and other keys", async (t) => {
  const pi = await open(t);
  for (const mode of ["final", "off", "live"]) {
    assert.match(await pi.command("/tps"), new RegExp(`^Speed meter ${mode}:`));
    assert.deepEqual(JSON.parse(saved(pi)), { mode });
  }
  assert.match(await pi.command("/tps fast"), /"fast" is no mode.*live.*final.*off/s);
  save(pi, '\ufeff{\r\n"Mode": " Off ", "mine": 1}\r\n');
  await pi.session.prompt("hello");
  await pi.command("/tps final");
  assert.deepEqual(JSON.parse(saved(pi)), { Mode: "final", mine: 1 });
  assert.equal(pi.screen.speeds.length, 1);
});

test("a store that makes no sense is named once, and one that is unreadable is never overwritten", async (t) => {
  const pi = await open(t);
  save(pi, '{"mode":"fast"}');
  assert.match(await pi.command("hello"), /config\.json has the mode "fast"/);
  assert.equal(await pi.command("again"), "");
  save(pi, "{mode");
  assert.match(await pi.command("/tps off"), /for this conversation only.*cannot be read/);
  await pi.session.prompt("more");
  assert.deepEqual([saved(pi), pi.screen.speeds.at(-1)], ["{mode", undefined]);
});

test("print mode leaves the store alone, and two pi processes lose none of each other's changes", async (t) => {
  const world = await makeWorld(t, { script });
  save(world, "{mode");
  assert.deepEqual(await printPi(world, "hello"), { stdout: "ok\n", stderr: "", code: 0 });
  save(world, "");
  const both = [rpcPi(world), rpcPi(world)];
  await Promise.all(both.map((pi) => pi.send({ type: "get_state" })));
  await Promise.all(both.flatMap((pi) => Array.from({ length: 11 }, () => pi.prompt("/tps"))));
  const said = both.flatMap((pi) => pi.events.filter(({ method }) => method === "notify"));
  const times = ["final", "off", "live"].map((mode) => said.filter((it) => it.message.includes(` ${mode}:`)).length);
  assert.deepEqual([times, JSON.parse(saved(world))], [[8, 7, 7], { mode: "final" }]);
  assert.equal(existsSync(world.data("token-speed", "config.json.lock")), false);
  await both[0].prompt("hello");
  assert.match(both[0].events.findLast(({ statusKey }) => statusKey === "drydock-tps").statusText, FINAL);
});
