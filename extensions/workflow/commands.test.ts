import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { printPi, rpcPi, terminalPi } from "../../test/support/pi.ts";
import { openSession } from "../../test/support/session.ts";
import { DIRTY, finding, reviewers } from "../../test/support/swarm.ts";
import { openFlow } from "../../test/support/workflow.ts";
import { call, makeWorld, until, writeFiles } from "../../test/support/world.ts";

const commands = ({ dock }) => dock.pi.getCommands().map(({ name }) => name);

test("a workflow in another encoding is refused by name, and does not run garbled", async (t) => {
  const world = await makeWorld(t);
  writeFiles(world.agentDir, {
    "workflows/wide.js": Buffer.from("\ufeffreturn 'café'", "utf16le"),
    "workflows/ansi.js": Buffer.from("return 'café'", "latin1"),
  });
  const pi = await openSession(t, { world, features: ["workflow"] });
  for (const name of ["wide", "ansi"]) assert.match(await pi.command(`/${name}`), RegExp(`${name}.js is not UTF-8`));
});

test("saved workflows are commands, a project's only while it is vouched for", async (t) => {
  const world = await makeWorld(t, { changed: { ".pi/workflows/ours.js": "return 'project'" } });
  writeFiles(world.agentDir, {
    "workflows/Say Hi.JS": "\ufeff// Greets\r\nreturn 'hi ' + args",
    "workflows/code-review.js": "return 'mine'",
  });
  const stranger = await openSession(t, { world, features: ["workflow"] });
  assert.match(await stranger.command("/say-hi  you "), /^hi you$/m);
  assert.match(await stranger.command("/workflows"), /say-hi \(user\): Greets.*say-hi-\w+ · done.*left out/s);
  assert.match(await stranger.command("/workflows run ours"), /No workflow is named "ours".*\/trust-project/);
  assert.match(await stranger.command("/code-review"), /^mine$/m);
  assert.deepEqual(
    commands(stranger).filter((name) => /ours|code-review/.test(name)),
    ["code-review"],
  );

  const settings = { defaultProvider: "scripted", defaultModel: "model", defaultProjectTrust: "always" };
  writeFiles(world.agentDir, { "settings.json": JSON.stringify(settings) });
  assert.match(await (await openSession(t, { world, features: ["workflow"] })).command("/ours"), /^project$/m);
});

test("a prompt template, another extension and pi itself keep their commands' names", async (t) => {
  const world = await makeWorld(t);
  writeFiles(world.agentDir, {
    "prompts/code-review.md": "My review of $1",
    "prompts/deep-research.md": "My research",
    "workflows/model.js": "return 'mine'",
  });
  const other = (pi) => pi.registerCommand("codebase-audit", { handler: (_, ctx) => ctx.ui.notify("theirs") });
  const s = await openSession(t, { world, features: ["workflow"], after: [other] });
  await s.command("/code-review a.js");
  await s.command("/deep-research");
  assert.deepEqual(
    s.requests.map(({ last }) => last),
    ["My review of a.js", "My research"],
  );
  assert.equal(await s.command("/codebase-audit"), "theirs");
  assert.ok(!commands(s).includes("model"));
  assert.match(await s.command("/workflows"), /\/workflows run deep-research:.* \/multi-perspective:.*run model/s);
  assert.match(await s.command("/workflows run model"), /^mine$/m);
  assert.match(await s.command("/workflows save export"), /already a command/);
});

test("a run's script can be saved, and never over another workflow or command", async (t) => {
  const flow = await openFlow(t, () => "ok");
  const { details } = await flow.run("return 'got ' + args");
  assert.match(await flow.command(`/workflows save ${details.runId} mine`), /Run it with \/mine/);
  assert.match(await flow.command("/mine this"), /got this/);
  assert.equal((await flow.run(undefined, { name: "mine", args: 2 })).result, "got 2");
  assert.match(await flow.command("/workflows save mine"), /exists already/);
  assert.match(await flow.command("/workflows save workflows"), /already a command/);
  assert.match(await flow.command("/workflows save ../up"), /will not do/);
});

test("the shipped workflows run", async (t) => {
  const flow = await openFlow(t, ({ first, tools }) => {
    if (!tools.includes("submit")) return `On: ${first.slice(0, 8)}`;
    if (first.includes("refute")) return call("submit", { refuted: first.endsWith("b"), reason: "Traced." });
    return call("submit", { value: ["a", "b"] });
  });
  assert.match(await flow.command("/deep-research tides"), /No web tools are on/);
  assert.equal(flow.requests.length, 0);
  assert.match(await flow.command("/multi-perspective"), /^Give a question: \/multi-perspective QUESTION$/);
  assert.match(await flow.command("/adversarial-review "), /^Give a subject/);
  assert.doesNotMatch(await flow.command("/workflows"), /-(multi-perspective|adversarial-review)-/);
  assert.match(await flow.command("/multi-perspective Rewrite?"), /5 lanes, 5 done.*On: Question/s);
  assert.match(await flow.command("/adversarial-review a.js"), /9 lanes, 9 done.*3 of 6 alleged faults stand/s);
  assert.match(await flow.command("/codebase-audit"), /6 lanes, 6 done.*On: Merge/s);
  assert.match(await flow.command("/code-review"), /swarm tool is off/);
});

test("/code-review is the swarm's review", async (t) => {
  const script = reviewers({ correctness: [finding("overflow")] });
  const flow = await openSession(t, { ...DIRTY, script, features: ["workflow", "swarm"] });
  assert.match(await flow.command("/code-review uncommitted mind the gap"), /Review: 1 confirmed/);
  assert.match(flow.requests[0].first, /mind the gap/);
});

test("after pi is killed, a new pi resumes the run and asks only for what is missing", async (t) => {
  const world = await makeWorld(t, { script: ({ first }) => (first === "two" ? { silent: true } : "1") });
  writeFiles(join(world.agentDir, "workflows"), { "both.js": 'return (await agent("one")) + (await agent("two"))' });
  const pi = rpcPi(world);
  pi.post("/both");
  await until(() => world.requests.length === 2, "the second lane", 90_000);
  await pi.kill();
  world.script = () => "2";
  const { stdout, code } = await printPi(world, "/workflows", "/workflows resume", "/workflows run deep-research");
  assert.match(stdout, /interrupted.*1 done, 1 replayed.*^12$.*Give a question/ms);
  assert.deepEqual([world.requests.length, code], [3, 1]);
});

test("in a narrow terminal an endless loop leaves pi usable, and Esc ends it", async (t) => {
  const world = await makeWorld(t, { script: () => ({ silent: true }) });
  writeFiles(world.agentDir, { "workflows/spin.js": 'phase("Dig"); agent("x", { label: "deep" }); for (;;) {}' });
  const pi = await terminalPi(world, { columns: 40 });
  pi.enter("/spin");
  await pi.sees(/workflow spin \(esc stops it\) · Dig.*deep/s);
  pi.type("still here");
  await pi.sees(/still here/);
  pi.press("Escape");
  await pi.sees(/Workflow spin stopped/);
});
