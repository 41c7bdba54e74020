import assert from "node:assert/strict";
import { appendFileSync, existsSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Type } from "typebox";
import { feature } from "../../lib/app/feature.ts";
import { MASK } from "../../lib/base/secrets/found.ts";
import { activityOf } from "../../lib/work/activity/activity.ts";
import { widgetRows } from "../../lib/work/activity/rows.ts";
import { gateOf } from "../../lib/work/gate/gate.ts";
import { githubToken, leakedIn, stripeKey, textBelow } from "../../test/support/secrets.ts";
import { callFrom, isLane, openFlow } from "../../test/support/workflow.ts";
import { call, until } from "../../test/support/world.ts";

const echo = ({ first }) => (first.startsWith("bad") ? { status: 400, text: "no such thing" } : `re ${first}`);

test("results come in order, and a failed lane or stage loses no other [quick]", async (t) => {
  const flow = await openFlow(t, echo);
  const { result, text, details } = await flow.run(
    `log("go", { n: 1 });
    return [await parallel(args.map((it) => () => agent(it))), await pipeline([1, 2], (n) => n * 2, (n, item, at) => {
      if (item === 2) null.x;
      return [n, item, at];
    })];`,
    { args: ["a", "bad", "c"] },
  );
  assert.deepEqual(result, [
    ["re a", null, "re c"],
    [[2, 1, 0], null],
  ]);
  assert.match(text, /3 lanes, 2 done, 1 failed.*bad: the provider failed.*TypeError.*at line 3.*go \{"n":1\}/s);
  assert.ok(text.includes(details.runId));
  assert.deepEqual(flow.lanes()[0].tools.toSorted(), ["find", "grep", "ls", "read"]);
});

test("a pipeline has no barrier, and phases and lanes are listed while they run", async (t) => {
  const { promise: second, resolve } = Promise.withResolvers();
  const flow = await openFlow(t, ({ first }) => {
    if (first === "2 quick") resolve(widgetRows(activityOf(flow.dock).list(), Date.now()).map((row) => row.text));
    return first === "1 slow" ? second.then(() => "slow") : first.slice(2);
  });
  const script = 'phase("Dig"); return pipeline(["slow", "quick"], (it) => agent("1 " + it), (it) => agent("2 " + it))';
  assert.deepEqual((await flow.run(script)).result, ["slow", "quick"]);
  assert.match((await second).join("\n"), /workflow script · Dig 1\/3.*1 slow.*2 quick/s);
  assert.deepEqual(activityOf(flow.dock).list(), []);
});

test("any schema gives a checked value, on the model that the lane names", async (t) => {
  const answers = { list: [{ value: [{}] }, { value: [3] }], object: [{ n: 1 }], nothing: [{ value: null }] };
  const flow = await openFlow(t, ({ first, turn }) => call("submit", answers[first][turn]));
  const { result } = await flow.run(`return [
    await agent("list", { schema: { type: "array", items: { $ref: "#/$defs/n" }, $defs: { n: { type: "integer" } } } }),
    await agent("object", { schema: { type: "object", properties: { n: { type: "number" } } }, model: "scripted/other" }),
    await agent("nothing", { schema: { type: ["string", "null"] }, tools: [] })]`);
  assert.deepEqual(result, [[3], { n: 1 }, null]);
  assert.deepEqual(
    flow.lanes().map(({ model }) => model),
    ["model", "model", "other", "model"],
  );
  assert.deepEqual(flow.lanes().at(-1).tools, ["submit"]);
});

test("a lane that says nothing is reminded once, then fails", async (t) => {
  const flow = await openFlow(t, () => " ");
  assert.match((await flow.run('return agent("x")')).text, /ended twice without an answer/);
  assert.equal(flow.lanes().length, 2);
});

test("a wrong call is refused with its line, before any request", async (t) => {
  const flow = await openFlow(t, echo);
  symlinkSync(flow.home, join(flow.cwd, "out"));
  for (const [options, cause] of [
    ['cwd: ".."', /not among the project's files/],
    ['cwd: "out"', /not among/],
    ['cwd: ".git/hooks"', /not among/],
    ['cwd: "a.js"', /not a folder/],
    ['tools: ["workflow"]', /no tool "workflow"/],
    ['model: "none/such"', /Unknown model/],
    ['schema: { title: "string" }', /must be a JSON schema/],
    ['isolation: "vm"', /"worktree"/],
    ["lable: 1", /no option "lable"/],
  ]) {
    const { text, isError } = await flow.run(`\nawait agent("x", { ${options} })`);
    assert.ok(isError);
    assert.match(text, cause);
    assert.match(text, /at line 2: await agent/);
  }
  assert.match((await flow.run("")).text, /Give a `script`/);
  assert.match((await flow.run("", { resume_from_run_id: "../x" })).text, /There is no run/);
  assert.equal(flow.lanes().length, 0);
});

test("eight lanes run at once unless the call says otherwise", async (t) => {
  const flow = await openFlow(t, () => ({ silent: true }));
  for (const [concurrency, width] of [
    [undefined, 8],
    [11, 11],
  ]) {
    const before = flow.lanes().length;
    const running = flow.run('await parallel(Array(20).fill(() => agent("x")))', { concurrency });
    await until(() => flow.lanes().length >= before + width);
    await until(() => activityOf(flow.dock).list()[0].detail.includes("0/20"));
    await flow.session.abort();
    assert.match((await running).text, new RegExp(`stopped: 20 lanes, ${width} stopped, ${20 - width} skipped`));
  }
});

test("no lane starts once the budget is spent, and the script cannot change it", async (t) => {
  const flow = await openFlow(t, () => ({ text: "ok", usage: { input: 50, output: 10 } }));
  const { result, text } = await flow.run(
    `budget.total = 1e9; budget = {};
    return [await parallel([1, 2, 3].map((n) => () => agent("n" + n))), budget.total, budget.spent(), budget.remaining()]`,
    { concurrency: 1, token_budget: 100 },
  );
  assert.deepEqual(result, [["ok", "ok", null], 100, 120, 0]);
  assert.match(text, /n3: the token budget was spent/);
});

test("a resumed run replays unchanged calls, through a torn journal and a second resume", async (t) => {
  let answers = 0;
  const flow = await openFlow(t, () => `answer ${++answers}`);
  const start = 'const all = [await agent("same"), await agent("same"), await agent("n" + Math.random())];';
  const first = await flow.run(`${start} await agent("old"); throw new Error("oops")`);
  appendFileSync(flow.data("workflow-runs", first.details.runId, "journal.jsonl"), '{"version":1,"ke');
  const second = await flow.run(`${start} return [...all, await agent("old", { tools: [] })]`, {
    resume_from_run_id: first.details.runId,
  });
  assert.deepEqual(second.result, ["answer 1", "answer 2", "answer 3", "answer 5"]);
  const third = await flow.run(undefined, { resume_from_run_id: second.details.runId });
  assert.deepEqual([third.result, answers], [second.result, 5]);
});

test("a lane writes only with writing tools, inside its folder, and under the gate's rules", async (t) => {
  const flow = await openFlow(t, callFrom, { changed: { "sub/b.js": "" } });
  const judge = ({ writes }) => (writes[0]?.endsWith("ruled") ? { outcome: "block", reason: "By rule." } : undefined);
  gateOf(flow.dock).addRule({ name: "test", judge });
  const { result } = await flow.run(`
    const write = (path, tools) => agent(JSON.stringify(["write", { path, content: "x" }]), { cwd: "sub", tools });
    return [await write("in", ["Write"]), await write("../out", "write"), await write("ruled", ["write"]), await write("no")]`);
  assert.deepEqual(
    ["sub/in", "out", "sub/ruled", "sub/no"].filter((it) => existsSync(join(flow.cwd, it))),
    ["sub/in"],
  );
  assert.match(result[2], /By rule/);
});

test("a lane gets our read-only tools by name, and the gate judges each call by the tool's traits", async (t) => {
  const web = feature({ name: "probe", summary: "" }, ({ addTool }) => {
    const tool = (name, readOnlyHint) => ({
      name,
      label: name,
      description: name,
      exposure: "deferred",
      annotations: { readOnlyHint },
      parameters: Type.Object({ q: Type.String() }),
      execute: async (_id, { q }) => ({ content: [{ type: "text", text: `found ${q}` }] }),
    });
    addTool({ ...tool("web_search", true), when: "x", effects: () => ({}) });
    addTool({
      ...tool("cards", false),
      when: "x",
      inLanes: true,
      effects: ({ q }) => (q === "list" ? {} : { changes: "tracker" }),
    });
    addTool({ ...tool("deploy", false), when: "x", effects: () => ({ changes: "service" }) });
  });
  const flow = await openFlow(t, callFrom, { after: [web] });
  const { result } = await flow.run(`const use = (tool, q) => agent(JSON.stringify([tool, { q }]), { tools: [tool] });
    return [laneTools.slice(7), await use("web_search", "cats"), await use("cards", "list"), await use("cards", "move")]`);
  assert.deepEqual(result.slice(0, 3), [["web_search", "cards"], "found cats", "found list"]);
  assert.doesNotMatch(result[3], /found/);

  flow.world.script = (request) =>
    request.tools.includes("submit") ? call("submit", { value: ["why"] }) : `with [${request.tools}]`;
  assert.match(await flow.command("/deep-research why"), /done: 4 lanes, 4 done/);
  assert.equal(flow.requests.slice(-4).filter((it) => isLane(it) && it.tools.includes("web_search")).length, 2);
});

test("worktrees with changes outlive a failed script and merge with the swarm; untouched ones go", async (t) => {
  const committed = { "a.js": "one\n", ".gitignore": "out\n" };
  const flow = await openFlow(t, callFrom, { features: ["workflow", "swarm"], committed });
  const { text } = await flow.run(`
    const lane = (label, ...call) => () => agent(JSON.stringify(call), { label, isolation: "worktree" });
    await parallel([
      lane("writer", "write", { path: "new.js", content: "two" }),
      lane("reader", "read", { path: "a.js" }),
      lane("builder", "bash", { command: "echo x > out" }),
    ]);
    throw new Error("late")`);
  assert.match(text, /late.*\/swarm merge.*writer: done · 1 file/s);
  assert.equal(flow.git("branch", "--format=%(refname:short)"), "main\nswarm/builder\nswarm/writer");
  assert.ok(!existsSync(join(flow.cwd, "new.js")));
  assert.match(await flow.command("/swarm merge"), /writer: merged/);
  assert.equal(flow.read("new.js"), "two");
});

test("in Ask mode a script starts unasked, and its worktrees need one yes", async (t) => {
  const settings = { drydock: { permissions: { mode: "ask" } } };
  const flow = await openFlow(t, echo, { features: ["workflow", "permissions"], settings });
  const { result, text } = await flow.run(
    'return parallel([() => agent("a"), ...Array(2).fill(() => agent("b", { isolation: "worktree" }))])',
  );
  assert.deepEqual([result, flow.screen.dialogs.length], [["re a", null, null], 1]);
  assert.match(text, /no worktree was made/);
});

test("a long result is cut, and kept whole in a file", async (t) => {
  const flow = await openFlow(t, echo);
  const { text, result } = await flow.run('return "x".repeat(80000)');
  assert.match(text, /Cut at 50,000 characters; all of it is in .*result\.md/);
  assert.ok(text.length < 51_000 && result.length === 80_000);
});

test("no file of a run holds a secret, and it can still be resumed", async (t) => {
  const secrets = [stripeKey(1), githubToken(1), "blue horse 77"];
  const flow = await openFlow(t, () => `found ${secrets[1]}`, { env: { SHOP_PASSWORD: secrets[2] } });
  const script = `log("a ".repeat(140) + "${secrets[0]}"); return [args, await agent("use " + args)]`;
  const first = await flow.run(script, { args: secrets[2] });
  const second = await flow.run(undefined, { resume_from_run_id: first.details.runId });
  assert.deepEqual([second.result, flow.lanes().length], [[MASK, `found ${MASK}`], 1]);
  assert.deepEqual(leakedIn(first.text + textBelow(flow.data("workflow-runs")), secrets), []);
  assert.match(await flow.command("/workflows save mine"), /held a secret/);
});

test("args with arrays nested too deep is refused with the limit", async (t) => {
  const flow = await openFlow(t, echo);
  assert.match((await flow.run("return args", { args: [1, [[[]]]] })).text, /at most 3 arrays directly inside/);
  const args = [[[{ more: [[1]] }]]];
  assert.deepEqual((await flow.run("return args", { args, concurrency: "2" })).result, args);
});
