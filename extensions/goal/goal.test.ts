import assert from "node:assert/strict";
import { existsSync, utimesSync } from "node:fs";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { MASK } from "../../lib/base/secrets/found.ts";
import { GOAL_CHANNEL, goalOn, isGoalEntry } from "../../lib/domain/goal.ts";
import { turnLimitOf } from "../../lib/session/turn-limit.ts";
import { activityOf } from "../../lib/work/activity/activity.ts";
import { gateOf } from "../../lib/work/gate/gate.ts";
import { callTool } from "../../lib/work/gate/permit.ts";
import { toolsOf } from "../../lib/work/gate/toolbox.ts";
import { printPi, rpcPi, terminalPi } from "../../test/support/pi.ts";
import { leakedIn, stripeKey, textBelow } from "../../test/support/secrets.ts";
import { openSession } from "../../test/support/session.ts";
import { call, makeWorld, until, writeFiles } from "../../test/support/world.ts";
import { parseGoal } from "./arguments.ts";

const DONE = call("update_goal", { status: "complete" });
const STEPS = [
  { text: "first thing", done: true },
  { text: "second thing", done: false },
];
const inTurn =
  (...replies) =>
  () =>
    replies.shift() ?? "ok";
const textOf = (request) => request.messages.map(({ text }) => text).join("\n");

async function open(t, options) {
  const s = await openSession(t, { features: ["goal", "bash"], ...options });
  const branch = () => s.session.sessionManager.getBranch();
  const goal = () => goalOn(branch());
  const ends = (status) => until(() => goal()?.status === status && s.session.isIdle, status, 10_000);
  const told = () => s.screen.notices.map(({ text }) => text).join("\n");
  const run = async (text, status) => {
    await s.command(text);
    await ends(status);
  };
  return Object.assign(s, { branch, goal, ends, told, run });
}

test("a goal is continued until it completes, which is final; reminders are only added [quick]", async (t) => {
  const plan = call("update_goal", { steps: STEPS });
  const s = await open(t, {
    script: inTurn("a", plan, plan, "b", DONE, DONE, DONE, call("update_goal", { status: "blocked" })),
  });
  const heard = [];
  s.dock.pi.events.on(GOAL_CHANNEL, (goal) => heard.push(goal?.status));
  await s.run("/goal paint the shed", "complete");
  const sent = textOf(s.requests[4]);
  assert.equal(sent.match(/paint the shed/g).length, 3);
  assert.match(s.requests[4].last, /\[ \] second thing.*pi__get_goal/s);
  assert.deepEqual(heard, ["active", "active", "complete"]);
  assert.equal(s.branch().filter(isGoalEntry).length, 3);
  const [first, again, blocked] = s.results().slice(3);
  assert.match(first.text, /complete.*Tokens: [\d.]+k \([\d,]+\) · Active time/);
  assert.equal(again.text, first.text);
  assert.match(blocked.text, /final/);
  assert.ok(s.screen.widgets.some((rows) => rows?.includes("  [x] first thing")));
  assert.match(await s.command("/goal resume"), /is complete/);
  await s.command("/goal CLEAR ");
  assert.equal(s.goal(), undefined);
});

test("the tools share one line until a goal exists, and bad commands change nothing", async (t) => {
  const s = await open(t);
  await s.session.prompt("hello");
  assert.match(s.requests[0].system, /- create_goal, get_goal, update_goal: /);
  assert.ok(!s.requests[0].tools.includes("get_goal"));
  assert.match(await s.command(`/goal ${"x".repeat(8001)}`), /8,001 characters/);
  for (const word of ["pause", "resume", "check true"]) assert.match(await s.command(`/goal ${word}`), /no goal/);
  await s.run(`/goal ${"x".repeat(8000)}`, "blocked");
  assert.ok(s.requests[1].tools.includes("get_goal"));
  assert.equal(s.requests.length, 4);
  assert.match(s.told(), /two continuations/);
  assert.match(await s.command("/goal pause"), /is blocked/);
  assert.match(await s.command("/goal budget lots"), /no budget/);
  assert.match((await s.tool("create_goal", { objective: "other" })).text, /unfinished/);
  assert.match(await s.command("/goal other"), /stays/);
  s.screen.answer = () => true;
  await s.run("/goal other", "blocked");
  assert.equal(s.goal().objective, "other");
});

test("a check and a budget can come with the objective, which may start with any word", async (t) => {
  for (const [typed, ...terms] of [
    ['--check "npm test" --budget 500k fix "it"', 'fix "it"', "npm test", 500_000],
    [`--Budget=2M\n--CHECK='grep -q "a b" f' -- check it`, "check it", 'grep -q "a b" f', 2_000_000],
    ['--check "test \\"a\\" = b" go', "go", 'test "a" = b', undefined],
    ["--check make pause less", "pause less", "make", undefined],
    ["make prettier --check pass", "make prettier --check pass", undefined, undefined],
    ["-- --help must work", "--help must work", undefined, undefined],
  ]) {
    const { objective, check, tokenBudget } = parseGoal(typed, import.meta.dirname);
    assert.deepEqual([objective, check, tokenBudget], terms);
  }
  const s = await open(t, { script: inTurn(DONE) });
  for (const [typed, answer] of [
    ["--chek make go", /Did you mean \/goal --check.*--check "COMMAND"/s],
    ['--check "make go', /unfinished option/],
    ["--check a --check b go", /repeated/],
    ["--budget lots go", /no budget/],
    ["--check make", /objective is empty/],
    ["check the links", /put -- before/],
    ["budget review", /put -- before/],
    ["status", /no goal/],
    ["help", /--budget LIMIT/],
    ["Stop", /\/goal pause/],
    ["pause it", /with nothing after it/],
  ]) {
    assert.match(await s.command(`/goal ${typed}`), answer);
  }
  assert.deepEqual([s.goal(), s.requests], [undefined, []]);
  await s.run("/goal -- check the links", "complete");
  assert.equal(s.goal().objective, "check the links");
});

test("the same calls with the same results block a goal; changing results do not", async (t) => {
  const s = await open(t, { script: ({ turn }) => (turn % 2 ? call("get_goal", {}) : call("read", { path: "a.js" })) });
  await s.run("/goal loop", "blocked");
  assert.match(s.goal().reason, /same calls/);
  assert.equal(s.requests.length, 6);
  s.world.script = inTurn(...Array(5).fill(call("bash", { command: "echo x >> n; wc -l n" })), DONE);
  await s.run("/goal resume", "complete");
});

test("a check set by the user that keeps failing is spinning, whatever its timings; measuring again is not", async (t) => {
  const timed = "echo x >> n; echo took $(wc -l < n) ms";
  const s = await open(t);
  await s.run("/goal tune", "blocked");
  await s.command(`/goal Check ${timed}; false`);
  s.world.script = inTurn(...Array(4).fill(call("bash", { command: timed })), DONE, DONE, DONE);
  await s.run("/goal resume", "blocked");
  assert.match(s.goal().reason, /same calls/);
  assert.match(s.results().at(-1).text, /check failed.*took 7 ms/s);
});

test("/goal pause ends the continuations, and --max-turns pauses", async (t) => {
  const s = await open(t);
  s.world.script = () => s.command("/goal pause");
  await s.run("/goal paint", "paused");
  assert.equal(s.requests.length, 1);
  s.world.script = () => "ok";
  Object.assign(turnLimitOf(s.dock), { max: 1 });
  s.dock.pi.on("turn_start", () => void turnLimitOf(s.dock).used++);
  await s.run("/goal resume", "paused");
  assert.match(s.goal().reason, /max-turns/);
  assert.equal(s.requests.length, 2);
});

test("pending work holds the goal back, even work that wakes nobody; a server does not", async (t) => {
  for (const kind of ["job", "wait", "run"]) {
    const s = await open(t, { script: inTurn("waiting", DONE) });
    const activity = activityOf(s.dock);
    activity.add({ kind: "server", source: "test", title: "web", detail: "", stop() {} });
    const item = activity.add({ kind, source: "test", title: kind, detail: "", stop() {} });
    await s.run("/goal wait", "active");
    await sleep(400);
    assert.equal(s.requests.length, 1);
    if (kind === "run") activity.remove(item);
    else activity.finish(item, { type: "test", text: "it ended" });
    await s.ends("complete");
    assert.match(s.requests[1].last, kind === "run" ? /still active/ : /it ended/);
  }
});

test("with no UI a wait holds the run, and one that leaves without a result lets it go", async (t) => {
  const s = await open(t, { ui: false });
  const activity = activityOf(s.dock);
  const item = activity.add({ kind: "wait", source: "test", title: "CI", detail: "", stop() {} });
  const prompt = s.session.prompt("go");
  await until(() => s.session.messages.at(-1)?.role === "assistant");
  await sleep(100);
  assert.equal(s.session.isIdle, false);
  activity.remove(item);
  await prompt;
  assert.equal(s.requests.length, 1);
});

test("the check passes the gate as bash, cannot be dropped, and must succeed", async (t) => {
  const check = "echo missing-file; test -f made";
  const drop = call("update_goal", { status: "complete", check: "true" });
  const fix = { calls: [["write", { path: "made", content: "" }], ...DONE.calls] };
  const s = await open(t, { script: inTurn(call("create_goal", { objective: "make", check }), DONE, drop, DONE, fix) });
  const seen = [];
  const judge = ({ shell }) => (seen.push(shell.command) === 1 ? { outcome: "block", reason: "not now" } : undefined);
  gateOf(s.dock).addRule({ name: "test", wants: ({ tool }) => tool === "bash", judge });
  toolsOf(s.dock).declare("create_goal");
  await s.run("go", "complete");
  const [, refused, dropped, failed] = s.results();
  assert.ok(refused.isError && dropped.isError && failed.isError);
  assert.match(refused.text, /not now/);
  assert.match(failed.text, /missing-file.*code 1/s);
  assert.deepEqual(seen, [check, check, check]);
});

test("the check runs in the sandbox, and shows while it runs", async (t) => {
  const settings = { drydock: { sandbox: "read-only" } };
  const s = await open(t, { features: ["goal", "bash", "sandbox"], settings, script: inTurn(DONE) });
  const updates = [];
  s.session.subscribe(({ partialResult }) => partialResult && updates.push(partialResult.content[0].text));
  await s.run('/goal --check "touch made" make it', "blocked");
  assert.match(s.results()[0].text, /check failed.*sandbox may be the cause/s);
  assert.ok(!existsSync(`${s.cwd}/made`));
  assert.deepEqual(updates, ["Running the check: touch made"]);
});

test("an audit lane is fresh and read-only, decides completion, and its tokens count", async (t) => {
  const verdicts = [false, true].map((met) => call("submit", { met, findings: "no roof" }));
  const main = inTurn(DONE, DONE);
  const script = ({ tools }) => {
    const reply = tools.includes("submit") ? verdicts.shift() : main();
    return reply === "ok" ? reply : { ...reply, usage: { input: 100, output: 10 } };
  };
  const s = await open(t, { script, settings: { drydock: { goal: { audit: true } } } });
  writeFiles(s.data("goal"), { "old/01-audit.log": "" });
  utimesSync(s.data("goal/old/01-audit.log"), 0, 0);
  await s.run("/goal build a shed", "complete");
  const logs = ["old", s.goal().id].map((id) => existsSync(s.data("goal", id, "01-audit.log")));
  assert.deepEqual(logs, [false, true]);
  assert.match(s.results()[0].text, /Not completed.*no roof/s);
  assert.deepEqual(s.requests[1].tools.toSorted(), ["find", "grep", "ls", "read", "submit"]);
  assert.match(s.requests[1].first, /build a shed/);
  assert.equal(s.goal().tokens, 440);
});

test("code can set a goal; at its budget the model is told once, and later talk is not counted", async (t) => {
  const s = await open(t, {
    script: () => ({ text: "hm", usage: { input: 600_000, output: 17 } }),
    settings: { compaction: { enabled: false } },
  });
  const { data } = await callTool(s.dock, "create_goal", { objective: "spend", token_budget: 1000 });
  assert.equal(data.goal.status, "active");
  const usage = { input: 0, output: 0, cacheRead: 70, cacheWrite: 900, totalTokens: 970, cost: { total: 0 } };
  s.dock.pi.appendUsage({ kind: "test", provider: "p", model: "m", usage });
  await s.ends("budgetLimited");
  await s.session.prompt("and now?");
  assert.equal(s.requests.length, 3);
  assert.equal(textOf(s.requests[2]).match(/Wrap up/g).length, 1);
  assert.match(await s.command("/goal"), /Budget: 1k \(1,000\)\nTokens: 1\.2M \(1,200,934\)/);
  assert.equal(s.screen.statuses.at(-1), "goal at its limit (1.2M of 1k tokens)");
  assert.match(await s.command("/goal budget 2.5M"), /2,500,000.*resume/);
});

test("a model that ignores the budget is stopped", async (t) => {
  const s = await open(t, { script: () => call("get_goal", {}) });
  await callTool(s.dock, "create_goal", { objective: "spend", token_budget: 1 });
  await s.ends("budgetLimited");
  assert.equal(s.requests.length, 11);
});

test("an abort pauses the goal and its clock; reopening asks; /tree follows the branch", async (t) => {
  const s = await open(t, { script: inTurn("hi", { silent: true }, DONE) });
  await s.session.prompt("hello");
  const before = s.session.sessionManager.getLeafId();
  await s.command("/goal paint");
  await until(() => s.requests.length === 2);
  await s.session.abort();
  await s.ends("paused");
  const { activeMs } = s.goal();
  await s.close();
  const again = await open(t, { world: s.world, sessionManager: s.session.sessionManager });
  await until(() => again.screen.dialogs[0]?.title === "Resume the paused goal?");
  await again.run("/goal resume", "complete");
  assert.equal(again.branch().filter(isGoalEntry)[2].data.value.activeMs, activeMs);
  await again.session.navigateTree(before);
  assert.match(await again.command("/goal"), /no goal/);
  assert.equal(again.screen.statuses.at(-1), undefined);
});

test("a fork takes the goal as it stood, a yes resumes it, and the old conversation's widget and footer end", async (t) => {
  const world = await makeWorld(t, { script: inTurn(call("update_goal", { steps: STEPS }), { silent: true }, "hi") });
  const pi = rpcPi(world, { answer: () => ({ confirmed: true }) });
  pi.post("/goal paint");
  await until(() => world.requests.length === 2);
  await pi.send({ type: "abort" });
  await pi.prompt("hello");
  await pi.prompt("/goal budget 7m");
  const [{ entryId }] = (await pi.send({ type: "get_fork_messages" })).data.messages;
  const from = pi.events.length;
  world.script = inTurn(DONE, DONE);
  await pi.send({ type: "fork", entryId });
  await until(() => pi.events.slice(from).some(({ type }) => type === "agent_settled"));
  assert.match(await pi.prompt("/goal"), /complete.*\[ \] second thing\nBudget: none/s);
  const shown = pi.events.slice(from).filter((it) => (it.widgetKey ?? it.statusKey) === "drydock-goal");
  assert.deepEqual(
    shown
      .slice(0, 2)
      .map((it) => `${it.method} ${it.statusText ?? it.widgetLines}`)
      .sort(),
    ["setStatus undefined", "setWidget undefined"],
  );
});

test("/compact in mid-run keeps the goal going, even if it fails, but resumes none that was paused", async (t) => {
  const long = { text: "word ".repeat(400), ...call("read", { path: "a.js" }) };
  const ways = [
    [100, (s) => s.session.compact(), "complete"],
    [1e6, (s) => assert.rejects(s.session.compact(), /too small/), "complete"],
    [100, (s) => s.session.abort().then(() => sleep(5).then(() => s.session.compact())), "paused"],
    [100, (s) => s.command("/goal pause").then(() => s.session.compact()), "paused"],
    [100, (s) => cancelled(s), "paused"],
  ];
  const cancelled = (s) => {
    s.dock.pi.on("session_before_compact", () => s.session.abortCompaction());
    return assert.rejects(s.session.compact());
  };
  for (const [keepRecentTokens, compact, status] of ways) {
    const main = inTurn(long, long, { silent: true }, DONE);
    const script = ({ tools }) => (tools.length > 0 ? main() : "a summary");
    const s = await open(t, { script, settings: { compaction: { keepRecentTokens } } });
    await s.command("/goal paint");
    await until(() => s.requests.length === 3);
    await compact(s);
    await s.ends(status);
  }
});

test("the user's queued message goes before a continuation, and lasting errors pause", async (t) => {
  const s = await open(t);
  s.world.script = async ({ turn }) => {
    if (turn > 0) return { status: 500, text: "server on fire" };
    await s.session.followUp("me first");
    return "ok";
  };
  await s.run("/goal paint", "paused");
  assert.equal(s.requests[1].last, "me first");
  assert.equal(s.requests.length, 3);
  assert.match(s.told(), /server on fire.*\/goal resume/s);
});

test("after an overflow is compacted the goal goes on, with its objective and steps", async (t) => {
  const overflow = { status: 400, text: "Your input exceeds the context window of this model" };
  const long = { text: "word ".repeat(400), ...call("read", { path: "a.js" }) };
  const main = inTurn(call("update_goal", { steps: STEPS }), long, overflow, DONE, DONE);
  const script = ({ tools }) => (tools.length > 0 ? main() : "a summary");
  const s = await open(t, { script, settings: { compaction: { keepRecentTokens: 100 } } });
  await s.run("/goal paint  the <shed>", "complete");
  assert.match(textOf(s.requests.at(-2)), /a summary.*how it stood.*paint {2}the <shed>.*\[ \] second thing/s);
});

test("in print mode the exit status tells whether the goal was completed", async (t) => {
  const job = call("bash", { command: "sleep 1; echo built", yield_time_ms: 250 });
  const world = await makeWorld(t, { script: inTurn(job, "waiting", DONE, "all done") });
  const done = await printPi(world, "/goal build");
  assert.match(done.stdout, /Goal complete.*all done/s);
  assert.deepEqual([done.code, world.requests.length], [0, 4]);
  world.script = () => DONE;
  const stuck = await printPi(world, '/goal --check "echo not built; false" build');
  assert.match(world.requests.at(-1).last, /check failed.*not built/s);
  assert.match(stuck.stderr, /Goal blocked/);
  assert.equal(stuck.code, 1);
});

test("in a narrow terminal the steps show, and Esc pauses a goal that is waiting", async (t) => {
  const job = call("bash", { command: "sleep 60", yield_time_ms: 250 });
  const world = await makeWorld(t, { script: inTurn(call("update_goal", { steps: STEPS }), job, "resting") });
  const pi = await terminalPi(world, { columns: 40, rows: 60 });
  pi.enter("/goal paint the shed in a colour that the neighbours like");
  await pi.sees(/resting.*Goal 1\/2: paint.*…\n.*\[x\] first thing.*goal active/s);
  pi.press("Escape");
  await pi.sees(/goal paused/);
  pi.enter("/reload");
  await pi.sees(/Reloaded.*second thing.*goal paused/s);
  world.script = inTurn(DONE, DONE, "painted");
  pi.enter("/goal resume");
  assert.equal((await pi.sees(/painted/)).match(/Goal complete/g).length, 1);
});

test("a secret in an objective or a check is in no record, request or log", async (t) => {
  const script = ({ tools }) =>
    tools.includes("submit") ? call("submit", { met: true, findings: stripeKey(2) }) : DONE;
  const s = await open(t, {
    script: (request) => (request.turn > 0 ? "ok" : script(request)),
    settings: { drydock: { goal: { audit: true } } },
  });
  const check = `KEY=${stripeKey(1)} sh -c 'test $(printf %s $KEY | wc -c) = 32'`;
  await s.run(`/goal --check "${check}" rotate ${stripeKey(1)}`, "complete");
  const all = JSON.stringify([s.branch(), s.requests]) + textBelow(s.data("goal"));
  assert.deepEqual([s.goal().objective, leakedIn(all, [stripeKey(1), stripeKey(2)])], [`rotate ${MASK}`, []]);
});
