import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { openSession } from "../../../test/support/session.ts";
import { fixers, fixItems, write } from "../../../test/support/swarm.ts";
import { isLane } from "../../../test/support/workflow.ts";
import { call, roleOf, until } from "../../../test/support/world.ts";
import { goalOn } from "../../domain/goal.ts";
import { activityOf } from "../activity/activity.ts";
import { checkpointsOf } from "../checkpoints/checkpoints.ts";
import { gateOf } from "../gate/gate.ts";
import { toolsOf } from "../gate/toolbox.ts";

const SILENT = { silent: true };
const items = (pi) => activityOf(pi.dock).list();
const laneNamed = (pi, name) => until(() => items(pi).find(({ kind, title }) => kind === "lane" && title === name));
const results = (pi) => pi.session.messages.filter((it) => it.role === "custom" && /^Background run-/.test(it.content));
const woken = (pi) => until(() => pi.requests.find(({ last }) => last.startsWith("Background run-"))?.last);

/** The conversation's model makes this call when it is told "go", and never answers "hang". */
async function open(t, [tool, input], lane, options = {}) {
  const script = (request) => {
    if (isLane(request) || roleOf(request) !== "main") return lane(request);
    return { go: call(tool, { background: true, ...input }), hang: SILENT }[request.last] ?? "ok";
  };
  const pi = await openSession(t, { features: ["workflow", "swarm"], committed: { a: "a\n" }, script, ...options });
  toolsOf(pi.dock).declare(tool);
  return pi;
}
const flow = (script) => ["workflow", { script }];

test("a workflow outlives its call and a later Esc, and wakes the model once, with its spend billed [quick]", async (t) => {
  const answer = Promise.withResolvers();
  const pi = await open(t, flow('return await agent("slow")'), () => answer.promise);
  const after = ({ text }) => (text.includes("forty-two") ? "The rule's note." : undefined);
  const judge = ({ tool }) => (tool === "workflow" ? { outcome: "run", decided: () => ({ after }) } : undefined);
  gateOf(pi.dock).addRule({ name: "note", judge });
  await pi.session.prompt("go");
  const [{ details, isError }] = pi.results();
  assert.deepEqual([isError, details.status, details.jobId], [false, "running", items(pi)[0].id]);
  const turn = pi.session.prompt("hang");
  await until(() => pi.requests.some(({ last }) => last === "hang"));
  await pi.session.abort();
  await turn;
  answer.resolve({ text: "forty-two", usage: { input: 700, output: 7 } });
  assert.match(await woken(pi), /^Background run-\w+ ended\.\n\nWorkflow script done.*forty-two.*The rule's note\.$/s);
  await pi.session.waitForIdle();
  assert.deepEqual([results(pi).length, activityOf(pi.dock).pending], [1, false]);
  const bills = pi.session.sessionManager.getEntries().filter(({ kind }) => kind === "workflow");
  assert.deepEqual(
    bills.map(({ usage }) => usage.totalTokens),
    [707],
  );
});

test("bad input fails in the call itself, and leaves nothing pending", async (t) => {
  const pi = await open(t, flow(""), () => "unasked");
  for (const [tool, input, error] of [
    ["workflow", { name: "nope" }, /No workflow is named/],
    ["workflow", { script: "return (" }, /SyntaxError/],
    ["workflow", { script: 'await agent("a", { tools: ["nope"] })' }, /Lanes have no tool/],
    ["swarm", { action: "fix" }, /fix needs `items`/],
    ["swarm", { ...fixItems("a"), model: "no/such" }, /no\/such/],
    ["swarm", { action: "merge" }, /Only fix can run in the background/],
  ]) {
    const { text, isError } = await pi.tool(tool, { ...input, background: true });
    assert.match(text, error);
    assert.deepEqual([isError, activityOf(pi.dock).pending, results(pi)], [true, false, []]);
  }
});

test("without a UI the prompt waits for the result, also a failure", async (t) => {
  const pi = await open(t, flow('await agent("a"); throw new Error("late")'), () => "fine", { ui: false });
  await pi.session.prompt("go");
  assert.match(pi.requests.at(-1).last, /^Background run-\w+ failed\..*late/s);
});

test("a run that is stopped says by whom, and so does one lane, whose neighbours finish", async (t) => {
  const kept = Promise.withResolvers();
  const script = 'return await Promise.all([agent("one"), agent("two")])';
  const pi = await open(t, flow(script), ({ first }) => (first === "two" ? kept.promise : SILENT));
  await pi.session.prompt("go");
  (await laneNamed(pi, "one")).stop();
  await until(() => !items(pi).some(({ title }) => title === "one"));
  setTimeout(kept.resolve, 200, "kept");
  assert.match(await woken(pi), /2 lanes, 1 done, 1 stopped.*- one: stopped by the user.*To go on/s);
  await pi.session.waitForIdle();
  await pi.session.prompt("go");
  items(pi)[0].stop("it is not needed");
  assert.match(await until(() => results(pi)[1]?.content), /^Background run-\w+ was stopped: it is not needed\./);
});

test("what changes while a lane's command runs in the checkout may be the user's, and its own edits are named", async (t) => {
  const steps = [write("own", "x"), call("bash", { command: "touch began; until [ -e mine ]; do sleep 0.05; done" })];
  const script = 'await agent("w", { tools: ["write", "bash"] })';
  const pi = await open(t, flow(script), ({ turn }) => steps[turn] ?? "done", { features: ["workflow", "undo"] });
  await pi.session.prompt("go");
  await until(() => existsSync(join(pi.cwd, "began")));
  pi.write({ mine: "the user's" });
  assert.match(await woken(pi), /Lanes edited these in the working tree: `own`\./);
  const changes = checkpointsOf(pi.dock).flatMap((it) => it.changes);
  const isDoubtful = (name) => changes.find(({ path }) => path.endsWith(`/${name}`)).background === true;
  assert.deepEqual(["own", "mine"].map(isDoubtful), [false, true]);
});

test("a fix's approvals reach the user, only ended lanes merge or clean, and the user's edits draw no warning", async (t) => {
  const lanes = fixers({ quick: [write("q", "q")], slow: [write("s", "s"), SILENT] });
  const pi = await open(t, ["swarm", fixItems("quick", "slow")], lanes);
  const judge = ({ done, lane }) => (done && lane.label === "quick" ? { outcome: "ask", reason: "Sure?" } : undefined);
  gateOf(pi.dock).addRule({ name: "asks", rechecks: true, judge });
  const approval = Promise.withResolvers();
  pi.screen.answer = () => approval.promise;
  await pi.session.prompt("go");
  await until(() => pi.screen.dialogs.length > 0 && existsSync(`${pi.cwd}-swarm/slow/s`));
  pi.write({ a: "the user's\n" });
  assert.match(await pi.command("/swarm merge quick slow"), /Merged 0 of 2.*still running.*still running/s);
  assert.match(await pi.command("/swarm clean force"), /Removed nothing/);
  approval.resolve("Allow once");
  await until(async () => /quick: done/.test(await pi.command("/swarm status")));
  assert.match(await pi.command("/swarm merge"), /quick: merged.*slow: left out/s);
  await pi.command("/swarm clean");
  (await laneNamed(pi, "slow")).stop();
  const result = await woken(pi);
  assert.match(result, /slow: stopped · 1 file.*stopped by the user.*Merged or removed during the run: quick\./s);
  assert.doesNotMatch(result, /Warning/);
  assert.doesNotMatch(await pi.command("/swarm status"), /quick/);
});

test("the end of the conversation stops a fix, keeps its work, and leaves the result for a resume", async (t) => {
  const pi = await open(t, ["swarm", fixItems("slow")], fixers({ slow: [write("s", "s"), SILENT] }));
  await pi.session.prompt("go");
  await until(() => pi.requests.some((it) => roleOf(it) !== "main" && it.turn === 1));
  const asked = pi.requests.length;
  await pi.close();
  const { content } = pi.session.sessionManager.getEntries().findLast(({ type }) => type === "custom_message");
  assert.match(content, /was stopped: pi left the conversation.*slow: stopped · 1 file/s);
  assert.deepEqual([existsSync(`${pi.cwd}-swarm/slow/s`), pi.requests.length], [true, asked]);
});

test("a goal waits for a background run with no request, and the run's spend ends its budget", async (t) => {
  const costly = Promise.withResolvers();
  const start = call("workflow", { background: true, script: 'await agent("costly"); await agent("endless")' });
  const script = (request) => {
    if (isLane(request)) return request.first === "costly" ? costly.promise : SILENT;
    return request.turn === 0 ? start : "waiting";
  };
  const pi = await open(t, flow(""), undefined, { features: ["workflow", "goal"], script });
  void pi.command("/goal --budget 100k Do it");
  await until(() => pi.requests.length === 3 && pi.session.isIdle);
  costly.resolve({ text: "spent", usage: { input: 150_000, output: 1 } });
  assert.match(await until(() => results(pi)[0]?.content), /was stopped: the goal's budget is spent.*1 done/s);
  await until(() => pi.session.isIdle && !activityOf(pi.dock).pending);
  assert.deepEqual([results(pi).length, pi.requests.filter((it) => !isLane(it)).length <= 3], [1, true]);
});

test("a paused goal counts its background run and nothing else, and its budget stops the run", async (t) => {
  const answers = { a: Promise.withResolvers(), b: Promise.withResolvers(), c: Promise.withResolvers() };
  const start = call("workflow", { background: true, script: 'for (const it of "abcd") await agent(it)' });
  const script = (request) => {
    if (isLane(request)) return answers[request.first]?.promise ?? SILENT;
    return request.turn === 0 ? start : "waiting";
  };
  const pi = await open(t, flow(""), undefined, { features: ["workflow", "goal"], script });
  const goal = () => goalOn(pi.session.sessionManager.getBranch());
  const spend = (lane, input) => answers[lane].resolve({ text: "spent", usage: { input, output: 0 } });
  void pi.command("/goal --budget 100k Do it");
  await until(() => pi.requests.length === 3 && pi.session.isIdle);
  spend("a", 1000);
  await until(() => pi.requests.length === 4);
  const before = goal().tokens;
  await pi.command("/goal pause");
  await pi.session.prompt("something else");
  spend("b", 20_000);
  await until(() => goal().tokens > before);
  assert.deepEqual([goal().status, goal().tokens], ["paused", before + 20_000]);
  spend("c", 90_000);
  assert.match(await until(() => results(pi)[0]?.content), /was stopped: the goal's budget is spent.*3 done/s);
  assert.deepEqual([goal().status, goal().tokens], ["budgetLimited", before + 110_000]);
  assert.equal(pi.requests.filter((it) => !isLane(it)).length, 3);
});
