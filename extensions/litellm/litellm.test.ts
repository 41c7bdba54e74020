import assert from "node:assert/strict";
import { test } from "node:test";
import { modelCallsOf } from "../../lib/work/models/calls.ts";
import { complete } from "../../lib/work/models/complete.ts";
import { rpcPi } from "../../test/support/pi.ts";
import { editProviders } from "../../test/support/repos.ts";
import { openSession } from "../../test/support/session.ts";
import { asked, DIRTY, reviewers } from "../../test/support/swarm.ts";
import { makeWorld } from "../../test/support/world.ts";

const HEADER = "x-litellm-session-id";
const features = ["litellm", "swarm"];
const lastId = (world) => world.requests.at(-1).headers[HEADER];
const nested = (pi, model) => complete(pi.dock, { source: "test", model, system: "s", prompt: "p", timeoutMs: 30_000 });

async function behindProxy(t, { provider = {}, settings, ...options } = {}) {
  const world = await makeWorld(t, { ...options, settings: { defaultProvider: "litellm", ...settings } });
  editProviders(world, (all) => {
    all.litellm = { ...all.scripted, ...provider };
    all.centinels = all.scripted;
  });
  return world;
}

test("the conversation, its lanes, nested calls and compaction all carry the conversation's id [quick]", async (t) => {
  const settings = { compaction: { keepRecentTokens: 1 } };
  const provider = { headers: { "x-team": "blue" } };
  const world = await behindProxy(t, { ...DIRTY, script: reviewers(), settings, provider });
  const pi = await openSession(t, { world, features });
  await pi.tool("swarm", { action: "review", angles: ["reuse"] });
  assert.ok(asked(world, "main").length > 0 && asked(world, "finder").length > 0);
  world.script = () => "ok";
  await pi.session.prompt("more");
  for (const step of [() => nested(pi), () => pi.session.compact()]) {
    const before = world.requests.length;
    await step();
    assert.ok(world.requests.length > before);
  }
  for (const { headers } of world.requests) {
    assert.deepEqual([headers[HEADER], headers["x-team"]], [pi.session.sessionId, "blue"]);
    assert.equal(headers.authorization, "Bearer scripted");
  }
});

test("each request's own provider decides, and the setting replaces the list", async (t) => {
  const world = await behindProxy(t);
  const pi = await openSession(t, { world, features });
  await nested(pi, "scripted/model");
  assert.equal(lastId(world), undefined);
  await nested(pi, "centinels/model");
  assert.equal(lastId(world), pi.session.sessionId);

  const other = await behindProxy(t, { settings: { drydock: { litellm: { providers: [" Scripted "] } } } });
  const second = await openSession(t, { world: other, features });
  await second.session.prompt("hi");
  assert.equal(lastId(other), undefined);
  await nested(second, "scripted/model");
  assert.equal(lastId(other), second.session.sessionId);
});

test("behind a router, lanes and nested calls get the header if its provider or the routed one is listed", async (t) => {
  for (const [provider, routed] of [
    ["router", "litellm"],
    ["centinels", "scripted"],
  ]) {
    const world = await behindProxy(t, { ...DIRTY, script: reviewers() });
    const route = (_request, ctx) => ({ model: ctx.modelRegistry.find(routed, "model"), thinkingLevel: "off" });
    const router = (pi) => pi.registerVirtualModel({ provider, id: "auto", name: "Auto", route });
    const pi = await openSession(t, { world, features, before: [router] });
    await pi.session.setModel(pi.dock.ctx.modelRegistry.find(provider, "auto"));
    await pi.tool("swarm", { action: "review", angles: ["reuse"] });
    assert.equal(asked(world, "finder")[0].headers[HEADER], pi.session.sessionId);
    world.script = () => "ok";
    await nested(pi);
    assert.equal(lastId(world), pi.session.sessionId);
  }
});

test("a value that the user set on the provider or the model wins, in any letter case", async (t) => {
  const headers = { "X-LiteLLM-Session-Id": "mine" };
  for (const provider of [{ headers }, { models: [{ id: "model", headers }] }]) {
    const world = await behindProxy(t, { provider });
    const pi = await openSession(t, { world, features });
    await pi.session.prompt("hi");
    await nested(pi);
    assert.deepEqual(
      world.requests.map((request) => request.headers[HEADER]),
      ["mine", "mine"],
    );
  }
});

test("two conversations in one process each send their own id", async (t) => {
  const world = await behindProxy(t);
  const both = [await openSession(t, { world, features }), await openSession(t, { world, features })];
  await Promise.all(both.map(({ session }) => session.prompt(session.sessionId)));
  assert.equal(new Set(world.requests.map(({ last }) => last)).size, 2);
  for (const { headers, last } of world.requests) assert.equal(headers[HEADER], last);
});

test("in the real pi the id follows a new conversation", async (t) => {
  const world = await behindProxy(t);
  const pi = rpcPi(world);
  for (const _ of [1, 2]) {
    await pi.prompt("hi");
    assert.equal(lastId(world), (await pi.send({ type: "get_state" })).data.sessionId);
    await pi.send({ type: "new_session" });
  }
  assert.notEqual(world.requests[0].headers[HEADER], lastId(world));
});

test("`openai` gets the header at a proxy's address, and never at OpenAI's own", async (t) => {
  const pi = await openSession(t, { features });
  const idAt = (baseUrl) => modelCallsOf(pi.dock).withOurHeaders({}, { provider: "openai", baseUrl })[HEADER];
  const { baseUrl } = pi.dock.ctx.modelRegistry.getAll().find(({ provider }) => provider === "openai");
  assert.deepEqual([baseUrl, "https://eu.api.openai.com/v1", "https://llm.corp.test/v1"].map(idAt), [
    undefined,
    undefined,
    pi.session.sessionId,
  ]);
});
