import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { MASK } from "../../lib/base/secrets/found.ts";
import { activityOf } from "../../lib/work/activity/activity.ts";
import { openLanes, SUBMIT } from "../../test/support/lanes.ts";
import { terminalPi } from "../../test/support/pi.ts";
import { githubToken } from "../../test/support/secrets.ts";
import { isLane } from "../../test/support/workflow.ts";
import { call, makeWorld, until } from "../../test/support/world.ts";

/** One lane, "a lane", whose first request is answered when the test says so. */
async function waitingLane(t, spec) {
  const first = Promise.withResolvers();
  const later = spec ? "second answer" : SUBMIT;
  const pi = await openLanes(t, { features: ["ps"], script: ({ turn }) => (turn === 0 ? first.promise : later) });
  const { run, lane } = pi.start();
  const result = lane("a lane", spec);
  await until(() => pi.requests.length);
  const log = activityOf(pi.dock).list().at(-1).logs.log;
  return { pi, run, result, reply: first.resolve, log: () => readFileSync(log, "utf8") };
}

test("messages reach a lane's next request and its log, masked, by command and by dialog", async (t) => {
  const { pi, run, result, reply, log } = await waitingLane(t);
  const token = githubToken(21);
  assert.match(await pi.command(`/ps send a lane: use ${token}`), /^Sent\./);
  const steps = ["lane a lane", "Send a message", "Back", "Close"];
  pi.screen.answer = ({ kind, body }) =>
    kind === "input" ? "be brief" : body.find(RegExp.prototype.test, new RegExp(steps.shift()));
  await pi.command("/ps");
  assert.match(pi.screen.dialogs[3].title, /\nSent\./);
  assert.match(await pi.command(`/ps send a lane ${"x".repeat(10_001)}`), /may have 10,000 characters/);
  reply(call("ls", {}));
  assert.equal((await result).status, "done");
  assert.equal(pi.requests.length, 2);
  for (const text of [pi.requests[1].raw, log(), run.userMessages.join()])
    assert.deepEqual(
      [`use ${MASK}`, "be brief", token].map((it) => text.includes(it)),
      [true, true, false],
    );
  assert.doesNotMatch(log(), /before it had read/);
});

test("a lane that answers in text reads a message that came during its answer", async (t) => {
  const { pi, result, reply } = await waitingLane(t, { schema: undefined });
  pi.screen.answer = ({ body }) => body[0];
  await pi.command("/ps send with no name");
  reply("first answer");
  assert.equal((await result).value, "second answer");
  assert.match(pi.requests[1].last, /\nwith no name\n/);
});

test("a lane that ends first keeps its answer, and the user and the report get the message back", async (t) => {
  const { pi, run, result, reply } = await waitingLane(t);
  await pi.command("/ps send a lane too late");
  reply(SUBMIT);
  const { status, unknownSpend } = await result;
  assert.deepEqual([status, unknownSpend, pi.requests.length], ["done", undefined, 1]);
  assert.equal(pi.screen.notices.at(-1).text, "Lane a lane ended before it had read your message: too late");
  assert.match(run.userMessages[0], /ended before it had read this: too late/);
  assert.match(await pi.command("/ps send a lane again"), /No lane is running/);
});

test("a lane whose engine takes no messages says so before one is typed", async (t) => {
  const pi = await openLanes(t, { features: ["ps"] });
  const end = Promise.withResolvers();
  const engine = { name: "deaf", takesNoMessages: "It cannot hear.", run: () => end.promise };
  const result = pi.start({ engine }).lane("x");
  await until(() => activityOf(pi.dock).list().length === 2);
  assert.deepEqual([await pi.command("/ps send x"), pi.screen.dialogs], ["It cannot hear.", []]);
  end.resolve({});
  await result;
});

test("on the screen m writes to a lane of a background run and x stops its neighbour", async (t) => {
  const first = Promise.withResolvers();
  const start = call("workflow", {
    background: true,
    script: 'return parallel([() => agent("one"), () => agent("two")])',
  });
  const script = (request) => {
    if (!isLane(request)) return request.turn === 0 ? start : `turn ${request.turn}`;
    if (request.first === "two") return { silent: true };
    return request.turn === 0 ? first.promise : `heard ${request.last.split("\n")[2]}`;
  };
  const pi = await terminalPi(await makeWorld(t, { script, settings: { drydock: { tools: "eager" } } }));
  pi.enter("go");
  await pi.sees(/turn 1.*2 agents/s);
  pi.enter("/ps");
  await pi.sees(/→ run-\w+ workflow script/);
  pi.press("m");
  await pi.sees(/Only a lane can take a message/);
  pi.press("Down", "m", "x", "q");
  await pi.sees(/Message to lane one\s+> xq/);
  pi.press("Enter");
  await pi.sees(/Sent\..*m message · x stop/s);
  pi.press("Down", "x", "Enter");
  await pi.sees(/lane two · (?:done|stopped)/);
  pi.press("C-c");
  first.resolve("first");
  await pi.sees(/heard xq.*two: stopped by the user.*turn 2/s);
});
