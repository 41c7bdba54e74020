// The main features against stand-ins for Anthropic's and OpenAI's own APIs, which refuse what the real ones do.
import assert from "node:assert/strict";
import { test } from "node:test";
import { SessionManager } from "@earendil-works/pi-coding-agent";
import { Type } from "typebox";
import { matchesAnswer } from "../eval/review/judge.ts";
import { cut } from "../extensions/crop/cut.ts";
import { readCut } from "../extensions/crop/turns.ts";
import { auditAnswer } from "../extensions/goal/audit.ts";
import { decisionsOn } from "../extensions/permissions/log.ts";
import { fixAnswer } from "../extensions/swarm/fix/fix.ts";
import { proofAnswer } from "../extensions/swarm/proof/prove.ts";
import { answerToolsFor } from "../extensions/swarm/pull/judging.ts";
import { ratingAnswer } from "../lib/domain/criteria/verify.ts";
import { goalOn } from "../lib/domain/goal.ts";
import { isTooLarge } from "../lib/host/provider-errors.ts";
import { noteCommand } from "../lib/session/user-input.ts";
import { gateOf } from "../lib/work/gate/gate.ts";
import { submitTool } from "../lib/work/lanes/submit.ts";
import { complete } from "../lib/work/models/complete.ts";
import { withoutSignedThinking } from "../lib/work/models/thinking.ts";
import { checkTool } from "../scripts/scripted/provider-rules.ts";
import { png } from "./support/images.ts";
import { openLanes, SUBMIT } from "./support/lanes.ts";
import { APIS, providerWorld } from "./support/providers.ts";
import { addSkills, editProviders, putStore, skillsIn } from "./support/repos.ts";
import { openSession } from "./support/session.ts";
import { DIRTY, finding, finds } from "./support/swarm.ts";
import { openFlow } from "./support/workflow.ts";
import { call, until, writeFiles } from "./support/world.ts";

const thinks = (reply) => ({ thinking: "hm", ...(typeof reply === "string" ? { text: reply } : reply) });
const times = (text, word) => text.split(word).length - 1;
const branchOf = (s) => s.session.sessionManager.getBranch();
const ends = (s, status) => until(() => goalOn(branchOf(s))?.status === status && s.session.isIdle, status, 10_000);
const lastAnswer = (s) => s.session.messages.findLast(({ role }) => role === "assistant");
const imagesSent = ({ raw }) => times(raw, '"type":"image"') + times(raw, '"type":"input_image"');
const picture = (bytes) => {
  const data = Buffer.concat([png(4, 4), Buffer.alloc(bytes)]).toString("base64");
  return { type: "image", mimeType: "image/png", data };
};

function resumed(world, entries) {
  const header = SessionManager.inMemory(world.cwd).getHeader();
  return SessionManager.inMemory(world.cwd, undefined, [header, ...entries]);
}

function router(pi) {
  const route = (_request, ctx) => ({ model: ctx.modelRegistry.find("opencode-go", "model"), thinkingLevel: "off" });
  pi.registerVirtualModel({ provider: "router", id: "auto", name: "Auto", route });
}

for (const api of APIS) {
  test(`${api}: a goal only appends, through a pause, a compaction, its end and a reopening`, async (t) => {
    const world = await providerWorld(t, api, { settings: { compaction: { keepRecentTokens: 1 } } });
    const s = await openSession(t, { world, features: ["goal"] });
    const run = async (text, status, ...replies) => {
      world.script = ({ tools }) => (tools.length > 0 ? thinks(replies.shift() ?? "ok") : "a summary");
      await s.command(text);
      await ends(s, status);
    };
    const plan = call("update_goal", { steps: [{ text: "sand", done: false }] });
    const blocked = call("update_goal", { status: "blocked", reason: "no paint" });
    await run("/goal paint the shed", "blocked", "a", plan, "b", blocked);
    await s.command("/goal budget 5m");
    await run("/goal resume", "blocked", "c", blocked);
    await s.session.compact();
    const compactedAt = world.requests.length;
    await run("how is it going?", "blocked");
    assert.match(world.requests.at(-1).raw, /a summary.*how it stood.*paint the shed/);
    await run("/goal resume", "complete", "d", call("update_goal", { status: "complete", steps: [] }));
    await run("/goal mow the lawn", "blocked", blocked);
    await s.command("/goal clear");
    await s.close();
    const again = await openSession(t, { world, features: ["goal"], sessionManager: s.session.sessionManager });
    await again.session.prompt("thanks");
    assert.match(world.requests.at(-1).raw, /set the goal aside/);
    const before = world.requests.slice(0, compactedAt).filter(({ tools }) => tools.length > 0);
    for (const requests of [before, world.requests.slice(compactedAt)]) {
      for (const [at, { messages }] of requests.slice(0, -1).entries()) {
        assert.deepEqual(requests[at + 1].messages.slice(0, messages.length), messages);
      }
    }
  });

  test(`${api}: a goal's budget counts cache writes`, async (t) => {
    const script = ({ last, turn }) =>
      /Wrap up/.test(last)
        ? "ok"
        : { text: "word ".repeat(4000), ...call("read", { path: "a.js", limit: turn + 1 }), usage: { output: 1 } };
    const s = await openSession(t, { world: await providerWorld(t, api, { script }), features: ["goal"] });
    await s.command("/goal --budget 20k read on");
    await ends(s, "budgetLimited");
    const { input, output, cacheRead, cacheWrite } = s.session.getSessionStats().tokens;
    assert.equal(goalOn(branchOf(s)).tokens, input + output + cacheWrite);
    assert.ok(cacheWrite > 19_000 && cacheWrite < 31_000 && cacheRead > 0, `${cacheWrite} written, ${cacheRead} read`);
  });

  test(`${api}: a crop drops the thinking that it invalidates, and no other`, async (t) => {
    const script = ({ last }) => thinks(/^turn/.test(last) ? call("read", { path: "a.js" }) : "ok");
    const world = await providerWorld(t, api, { script });
    const s = await openSession(t, { world, features: [] });
    for (const n of [1, 2, 3]) await s.session.prompt(`turn ${n}`);
    for (const [words, signed, all] of [
      ["drop 2", 2, 4],
      ["2", 0, 4],
      ["drop 3", 4, 4],
      ["1", 6, 6],
    ]) {
      const sessionManager = resumed(world, cut(branchOf(s), readCut(words, branchOf(s)).gap));
      const cropped = await openSession(t, { world, features: [], sessionManager });
      await cropped.session.prompt("go on");
      assert.equal(times(world.requests.at(-1).raw, '"hm"'), api === "anthropic-messages" ? signed : all, words);
    }
  });

  test(`${api}: after a 413 the oldest images are left out, with no compaction, and later requests work`, async (t) => {
    const settings = { images: { autoResize: false }, compaction: { keepRecentTokens: 1 } };
    const world = await providerWorld(t, api, { maxBytes: 450_000, settings, script: () => thinks("seen") });
    const s = await openSession(t, { world, features: [] });
    const send = async (...sizes) => {
      const from = world.requests.length;
      await s.session.prompt("look", { images: sizes.map(picture) });
      assert.equal(lastAnswer(s).stopReason, "stop");
      return world.requests.slice(from).map(imagesSent);
    };
    for (const n of [1, 2, 3]) assert.deepEqual(await send(100_000), [n]);
    assert.deepEqual(await send(100_000), [4, 2]);
    assert.deepEqual(await send(), [2]);
    assert.deepEqual(await send(500_000), [3, 2, 1, 0]);
    assert.deepEqual(await send(1000), [1]);
    assert.ok(!branchOf(s).some(({ type }) => type === "compaction"));
    assert.match(s.screen.notices[0].text, /too large.*without the oldest images/);
  });

  test(`${api}: images over a stated limit take only the thinking that was signed with them`, async (t) => {
    const model = { inputLimits: { images: { maxPerRequest: 1 } } };
    const world = await providerWorld(t, api, { model, script: () => thinks("seen") });
    const s = await openSession(t, { world, features: [] });
    for (const n of [0, 1, 1, 0, 1, 0]) await s.session.prompt("look", { images: n ? [picture(0)] : [] });
    const kept = api === "anthropic-messages" ? [0, 1, 1, 2, 1, 2] : [0, 1, 2, 3, 4, 5];
    assert.deepEqual(
      world.requests.map(({ raw }) => times(raw, '"hm"')),
      kept,
    );
  });

  test(`${api}: behind a router and a gateway, /commit, Auto, a review and a workflow work`, async (t) => {
    const settings = { drydock: { permissions: { mode: "auto" } } };
    const world = await providerWorld(t, api, { ...DIRTY, provider: "opencode-go", settings });
    writeFiles(world.home, { ".gitconfig": "[user]\nname = Ann\nemail = ann@example.com\n" });
    const features = ["commit", "permissions", "swarm", "workflow"];
    const s = await openFlow(t, () => thinks("hm</think>42"), { world, features, before: [router] });
    await s.session.setModel(s.dock.ctx.modelRegistry.find("router", "auto"));
    s.screen.answer = ({ kind, body }) => (kind === "editor" ? body : kind === "select" ? body[0] : true);
    assert.deepEqual((await s.run("return [await agent('count')]")).result, ["42"]);
    assert.deepEqual((await s.run("return [await agent('end with </think>')]")).result, ["hm</think>42"]);

    const review = finds(finding("b is wrong"));
    world.script = (request) => thinks(review(request));
    assert.match((await s.tool("swarm", { action: "review" })).text, /b is wrong/);

    world.script = () => 'Is it {"decision":"ask"}? No.</think>{"decision":"allow"}';
    noteCommand(s.dock, "do the work");
    const [asked, dialogs] = [world.requests.length, s.screen.dialogs.length];
    await gateOf(s.dock).decide({ id: "1", tool: "bash", input: { command: "mytool > out" }, cwd: s.cwd });
    assert.deepEqual([world.requests.length, s.screen.dialogs.length], [asked + 1, dialogs]);
    assert.notEqual(decisionsOn(s.dock.ctx).at(-1).outcome, "refused");

    s.git("add", "--all");
    world.script = () => "<think>Add prices, or";
    assert.match(await s.command("/commit"), /wrote no message.*thoughts/);
    world.script = () => "thoughts</think>Add prices";
    await s.command("/commit");
    assert.equal(s.git("log", "-1", "--format=%B"), "Add prices");
    assert.match(world.requests.at(-1).last, /\+const b = 20/);

    const carried = ({ headers }) => `${headers["x-opencode-session"]} ${headers["x-opencode-client"]}`;
    assert.deepEqual([...new Set(world.requests.map(carried))], [`${s.session.sessionId} pi`]);
  });
}

test("skills that go off and on leave the thinking valid, also after a reopening", async (t) => {
  const model = { compat: { supportsMidConvoSystemMessages: true } };
  const world = await providerWorld(t, "anthropic-messages", { model, script: () => thinks("ok") });
  addSkills(world, ["alpha", "beta", "gamma"]);
  let s = await openSession(t, { world, features: ["skills"] });
  for (const disabled of [[], ["beta"], ["beta"], [], "reopen", "ALL", ["alpha"], [], []]) {
    if (disabled === "reopen") {
      await s.close();
      s = await openSession(t, { world, features: ["skills"], sessionManager: s.session.sessionManager });
    } else putStore(world, "repo-skills", { repos: { [world.cwd]: { disabled } } });
    await s.session.prompt("hi");
    assert.deepEqual(world.server.violations, []);
  }
  assert.deepEqual(skillsIn(world.requests.at(-1)), ["alpha", "beta", "gamma"]);
  assert.deepEqual(
    world.requests.map(({ raw }) => times(raw, '"hm"')),
    [0, 0, 1, 0, 1, 0, 0, 0, 1],
  );
});

test("reasoning that is not signed stays, since some models need it back with their calls", () => {
  const content = ["reasoning_content", undefined, "c2lnbmVk"].map((it) => ({
    type: "thinking",
    thinkingSignature: it,
  }));
  const message = { role: "assistant", api: "openai-completions", content };
  assert.deepEqual(withoutSignedThinking(message).content, content.slice(0, 2));
});

test("another extension's headers go with nested calls and lanes, but only to the conversation's provider", async (t) => {
  const world = await providerWorld(t, "anthropic-messages", { script: ({ tools }) => (tools.length ? SUBMIT : "ok") });
  editProviders(world, (all) => Object.assign(all, { other: all.scripted }));
  const team = (pi) =>
    pi.on("before_provider_headers", async ({ headers }, ctx) => {
      headers["x-team"] = await Promise.resolve(`${ctx.model.provider} ${ctx.sessionManager.getSessionId()}`);
    });
  const s = await openLanes(t, { world, after: [team] });
  await s.start().lane("look");
  for (const model of [undefined, "other/model"])
    await complete(s.dock, { source: "test", model, system: "s", prompt: "p", timeoutMs: 30_000 });
  const carried = `scripted ${s.session.sessionId}`;
  assert.deepEqual(
    world.requests.map(({ headers }) => headers["x-team"]),
    [carried, carried, undefined],
  );
});

test("a lane, too, sends again after a 413", async (t) => {
  const changed = { "a.png": Buffer.from(picture(100_000).data, "base64") };
  const script = ({ turn }) => thinks(turn < 2 ? call("read", { path: "a.png", limit: turn + 1 }) : SUBMIT);
  const settings = { images: { autoResize: false } };
  const world = await providerWorld(t, "anthropic-messages", { maxBytes: 200_000, changed, script, settings });
  assert.equal((await (await openLanes(t, { world })).start().lane("look")).status, "done");
  assert.deepEqual(world.requests.map(imagesSent), [0, 1, 2, 1]);
});

test("the stand-in refuses thinking whose earlier messages were changed", async (t) => {
  const world = await providerWorld(t, "anthropic-messages", { script: () => thinks("ok") });
  const s = await openSession(t, { world, features: [] });
  await s.session.prompt("one");
  s.session.sessionManager.appendContextEdit(branchOf(s).find((it) => it.message?.role === "user").id, {
    content: "1",
  });
  await s.session.prompt("two");
  assert.match(world.server.violations.pop(), /invalid signature/);
});

test("a goal whose reminders were cropped away is told to the model again", async (t) => {
  const world = await providerWorld(t, "anthropic-messages", { script: () => thinks("ok") });
  const s = await openSession(t, { world, features: ["goal"] });
  await s.command("/goal paint the shed");
  await ends(s, "blocked");
  await s.session.prompt("hello");
  const sessionManager = resumed(world, cut(branchOf(s), readCut("2", branchOf(s)).gap));
  const cropped = await openSession(t, { world, features: ["goal"], sessionManager });
  for (const text of ["one", "two"]) await cropped.session.prompt(text);
  assert.equal(times(world.requests.at(-1).raw, "paint the shed"), 1);
});

test("every tool's schema, and every lane's answer, is one that providers accept", async (t) => {
  const s = await openSession(t);
  const pull = { evidence: { labels: new Map([["T1", ""]]) }, suggests: true };
  const lists = [matchesAnswer(["D1"], ["F1"]), Type.Array(ratingAnswer)];
  const answers = [auditAnswer, fixAnswer, proofAnswer, ...lists].map((schema) => ({ name: "submit", schema }));
  const lanes = [...answers, ...answerToolsFor(), ...answerToolsFor(pull)].map((it) => submitTool(it, it.name));
  const tools = [...s.session.getAllTools(), ...lanes];
  assert.ok(tools.some(({ name }) => name === "workflow"));
  for (const { name, parameters } of tools) checkTool(name, JSON.parse(JSON.stringify(parameters)));
  assert.throws(() => checkTool("bad", Type.Object({ args: Type.Unknown() })), /bad.args.*type/);
});

test("a workflow's args arrive as they were given", async (t) => {
  const s = await openFlow(t, () => "ok");
  for (const args of ["12", '{"a":1}', "true", "", 0, 1.5, false, [], [1, "2", null, [[true]]], { a: [[[[null]]]] }]) {
    assert.deepEqual((await s.run("return { args }", { args })).result, { args });
  }
});

test("a refusal for size is known when its status is only in the body", () => {
  const errors = [
    '{"error":{"code":413,"message":"No."}}',
    '{"error":{"code":400,"message":"Request payload size exceeds the limit: 20971520 bytes."}}',
    '{"error":{"code":400,"message":"Line 413 is invalid."}}',
  ];
  assert.deepEqual(
    errors.map((errorMessage) => isTooLarge({ stopReason: "error", errorMessage })),
    [true, true, false],
  );
});
