import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { test } from "node:test";
import { Type } from "typebox";
import { startAnthropic, useAnthropic } from "../../../scripts/scripted/anthropic.ts";
import { PromptCache } from "../../../scripts/scripted/anthropic-cache.ts";
import { ANSWER, openLanes, SUBMIT } from "../../../test/support/lanes.ts";
import { call, makeWorld, until, writeFiles } from "../../../test/support/world.ts";
import { markSharedBlock } from "./cache-marks.ts";
import { CacheOrder } from "./cache-order.ts";

const SHARED = "a line of the change\n".repeat(2000);
const SHARED_TOKENS = SHARED.length / 4;
const marksIn = ({ raw }) => raw.split('"cache_control"').length - 1;

async function onAnthropic(t, script, apiKey) {
  const world = await makeWorld(t);
  const anthropic = await startAnthropic(script);
  world.cleanup(anthropic.close);
  useAnthropic(world.agentDir, anthropic.url, apiKey);
  return { anthropic, ...(await openLanes(t, { world })).start() };
}

async function onProvider(t, more) {
  const world = await makeWorld(t, { script: () => SUBMIT });
  const { providers } = JSON.parse(readFileSync(join(world.agentDir, "models.json"), "utf8"));
  Object.assign(providers.scripted, more);
  writeFiles(world.agentDir, { "models.json": JSON.stringify({ providers }) });
  return openLanes(t, { world });
}

for (const [login, apiKey, marks] of [
  ["a key", "scripted", 3],
  ["a subscription", "sk-ant-oat-scripted", 4],
]) {
  test(`with ${login}, shared text is written once, and a lane's later turns are cached too`, async (t) => {
    const script = ({ turn }) => (turn < 2 ? call("ls", { limit: turn + 1 }) : SUBMIT);
    const { anthropic, lane } = await onAnthropic(t, script, apiKey);
    const results = await Promise.all(["one", "two", "three"].map((prompt) => lane(prompt, { shared: SHARED })));
    assert.deepEqual(
      results.map(({ status }) => status),
      ["done", "done", "done"],
    );
    assert.deepEqual(new Set(anthropic.requests.map(marksIn)), new Set([marks]));
    assert.equal(anthropic.bills.filter(({ read }) => read < SHARED_TOKENS).length, 1);
    const turns = anthropic.bills.filter(({ request }) => request.first.endsWith("two"));
    assert.deepEqual(
      turns.slice(1).map(({ read }) => read),
      turns.slice(0, 2).map(({ read, written }) => read + written),
    );
    const [first] = JSON.parse(turns[2].request.raw).messages;
    assert.deepEqual(
      first.content.map(({ text }) => text),
      [SHARED, "two"],
    );
  });
}

test("lanes with different answers share the cache, and each can answer only by its own tool", async (t) => {
  const verdicts = Type.Object({ verdict: Type.String() });
  const all = [
    { name: "submit", description: "Findings", schema: ANSWER },
    { name: "submit_verdicts", description: "Verdicts", schema: verdicts },
  ];
  const judge = [call("submit", { wrong: 1 }), "Hm.", call("submit_verdicts", { verdict: "yes" })];
  const { anthropic, lane } = await onAnthropic(t, ({ first, turn }) =>
    first.includes("judge") ? judge[turn] : SUBMIT,
  );
  await lane("find", { shared: SHARED, answerTools: { all, own: "submit" } });
  const judged = await lane("judge", {
    shared: SHARED,
    schema: verdicts,
    answerTools: { all, own: "submit_verdicts" },
  });
  assert.deepEqual(judged.value, { verdict: "yes" });
  assert.ok(anthropic.bills[1].read > SHARED_TOKENS);
  assert.match(anthropic.requests[2].last, /by calling submit_verdicts/);
  assert.match(anthropic.requests[3].last, /Call the submit_verdicts tool now/);
});

test("lanes that wait for the first leave their places to lanes with other text, and go on if it fails", async (t) => {
  const { promise, resolve } = Promise.withResolvers();
  const pi = await openLanes(t, { script: ({ first }) => (first.endsWith("first") ? promise : SUBMIT) });
  const { lane } = pi.start({ width: 2 });
  const sharing = ["first", "second", "third"].map((prompt) => lane(prompt, { shared: SHARED }));
  assert.equal((await lane("other", { shared: `other ${SHARED}` })).status, "done");
  await until(() => pi.requests.length >= 2);
  assert.deepEqual(pi.requests.map(({ first }) => first.split("\n").at(-1)).sort(), ["first", "other"]);
  resolve({ status: 400 });
  assert.deepEqual(
    (await Promise.all(sharing)).map(({ status }) => status),
    ["failed", "done", "done"],
  );
});

test("nobody waits for text too short to be cached, and a stop ends those who do wait", async (t) => {
  const pi = await openLanes(t, { script: () => ({ silent: true }) });
  const { run, lane } = pi.start();
  const lanes = ["short", "short", SHARED, SHARED].map((shared) => lane("go", { shared }));
  await until(() => pi.requests.length === 3);
  run.stop();
  assert.deepEqual(
    (await Promise.all(lanes)).map(({ status }) => status),
    ["stopped", "stopped", "stopped", "skipped"],
  );
});

test("shared text that cannot be made fails its lane alone", async (t) => {
  const pi = await openLanes(t, { script: () => SUBMIT });
  const { run, lane } = pi.start({ width: 1 });
  const broken = await run.lane({
    label: "broken",
    get shared() {
      throw new Error("no text");
    },
  });
  assert.deepEqual([broken.status, broken.cause, (await lane("next")).status], ["failed", "no text", "done"]);
});

test("the first lane holds up the others for 30 seconds at most, and an expired entry gets a new first lane", async (t) => {
  t.mock.timers.enable({ apis: ["setTimeout", "Date"] });
  const order = new CacheOrder();
  order.ask("key");
  const { wait } = order.ask("key");
  t.mock.timers.tick(30_000);
  await wait;
  assert.deepEqual(Object.keys(order.ask("key")), ["release"]);
  t.mock.timers.tick(5 * 60_000);
  order.ask("key");
  assert.deepEqual(Object.keys(order.ask("key")), ["wait"]);
});

test("on chat completions a mark is moved to the shared block, and sharing lanes have one cache key", async (t) => {
  const pi = await onProvider(t, { compat: { cacheControlFormat: "anthropic", promptCacheKeyMode: "enabled" } });
  const { lane } = pi.start();
  for (const shared of [SHARED, SHARED, "other"]) await lane("go", { shared });
  const [one, two, other] = pi.requests.map(({ raw }) => JSON.parse(raw));
  assert.deepEqual(pi.requests.map(marksIn), [3, 3, 3]);
  assert.deepEqual(one.messages[1].content[0].cache_control, { type: "ephemeral" });
  assert.equal(one.prompt_cache_key, two.prompt_cache_key);
  assert.notEqual(one.prompt_cache_key, other.prompt_cache_key);
});

test("a provider with no cache fields is sent none", async (t) => {
  const pi = await onProvider(t, {});
  await pi.start().lane("go", { shared: SHARED });
  assert.doesNotMatch(pi.requests[0].raw, /cache_control|prompt_cache/);
});

for (const explicit of [true, false]) {
  test(`OpenAI's breakpoint is ${explicit ? "set for a model that takes it" : "not set for an older model"}`, async (t) => {
    const bodies = [];
    const server = createServer(async (incoming, response) => {
      bodies.push(await json(incoming));
      response.writeHead(400).end();
    });
    await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
    t.after(() => server.close().closeAllConnections());
    const baseUrl = `http://127.0.0.1:${server.address().port}/v1`;
    const pi = await onProvider(t, {
      baseUrl,
      api: "openai-responses",
      compat: { supportsExplicitPromptCacheMode: explicit },
    });
    const { lane } = pi.start();
    for (const prompt of ["one", "two"]) await lane(prompt, { shared: SHARED });
    const { content } = bodies[0].input.find(({ role }) => role === "user");
    assert.deepEqual(
      content.map((block) => block.prompt_cache_breakpoint),
      [explicit ? { mode: "explicit" } : undefined, undefined],
    );
    assert.match(bodies[0].prompt_cache_key, /^\w{64}$/);
    assert.equal(bodies[0].prompt_cache_key, bodies[1].prompt_cache_key);
  });
}

test("Bedrock's cache point is moved from the system prompt to after the shared block", () => {
  const point = { cachePoint: { type: "default" } };
  const content = [{ text: "shared" }, { text: "own" }, point];
  const body = { system: [{ text: "role" }, point], messages: [{ role: "user", content }] };
  markSharedBlock(body, "key", { breakpoint: false });
  assert.deepEqual([body.system, content], [[{ text: "role" }], [{ text: "shared" }, point, { text: "own" }, point]]);
});

test("the stand-in keeps Anthropic's rules", () => {
  const block = (text, marked) => ({ type: "text", text, ...(marked && { cache_control: {} }) });
  const body = (content, system = "role") => ({ model: "m", system, messages: [{ role: "user", content }] });
  const after = (blocks) => body([block(SHARED), ...Array(blocks - 1).fill(block("x")), block("y", true)]);
  const cache = new PromptCache();
  const read = (request, now = 0) => cache.take(request, now).input.read;
  const first = cache.take(body([block(SHARED, true)]), 0);
  assert.equal(read(after(1)), 0, "the response has not begun");
  first.begin();
  assert.equal(read(after(19)), first.input.written);
  assert.equal(read(after(20)), 0, "beyond the look-back");
  assert.equal(read(body([block(SHARED, true)], "another role")), 0);
  assert.equal(read(after(1), 5 * 60_000), 0, "expired");
  assert.equal(cache.take(body([block("short", true)])).input.written, 0);
  assert.throws(() => cache.take(body(Array(5).fill(block("x", true)))), /maximum of 4/);
});
