import assert from "node:assert/strict";
import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Type } from "typebox";
import { goalOn } from "../../../lib/domain/goal.ts";
import { printPi, terminalPi } from "../../../test/support/pi.ts";
import { leakedIn, stripeKey } from "../../../test/support/secrets.ts";
import { openSession } from "../../../test/support/session.ts";
import { isLane } from "../../../test/support/workflow.ts";
import { call, makeWorld, until } from "../../../test/support/world.ts";
import { RECEIPT } from "./deliver.ts";

const DONE = call("update_goal", { status: "complete" });
const bash = (command, more) => call("bash", { command, ...more });
const write = (path, content = "new\n") => call("write", { path, content });
const cases = (...names) => names.map((name, at) => `test("${name}", () => ${name}(${name.length + at}));\n`).join("");
const committed = { "a.test.js": cases("adds", "halves"), "b.test.js": cases("rounds"), "check.sh": "false\n" };
const inTurn =
  (...replies) =>
  async () => {
    const reply = replies.shift() ?? "ok";
    return typeof reply === "function" ? reply() : reply;
  };

async function open(t, options) {
  const s = await openSession(t, { features: ["goal", "bash", "undo"], committed, ...options });
  const branch = () => s.session.sessionManager.getBranch();
  const receipts = () => branch().flatMap((it) => (it.customType === RECEIPT ? it.content : []));
  const run = async (command, ...replies) => {
    const { length } = receipts();
    s.world.script = inTurn(...replies);
    await s.command(command);
    return until(() => receipts()[length], "a receipt", 10_000);
  };
  const errors = () => s.results().flatMap(({ isError, text }) => (isError ? text : []));
  return Object.assign(s, { branch, receipts, run, errors });
}

test("a test that was emptied is put to the model, and named in the receipt", async (t) => {
  const s = await open(t);
  const receipt = await s.run("/goal fix it", bash(`echo 'test("adds", () => {});' > a.test.js`), DONE, DONE);
  for (const text of [s.errors()[0], receipt]) assert.match(text, /`a.test.js` with nothing to assert: `adds`/);
});

test("open steps, lost tests and a changed check are each put to the model once, and named in the receipt", async (t) => {
  const s = await open(t);
  const receipt = await s.run(
    '/goal --check "sh check.sh" fix it',
    call("update_goal", { steps: [{ text: "write docs", done: false }] }),
    bash("rm b.test.js; echo true > check.sh"),
    { calls: [...DONE.calls, ...DONE.calls] },
    bash("sed -i '1s/test/test.skip/' a.test.js"),
    DONE,
    DONE,
    write("page.html"),
  );
  const [first, sameMessage, second, ...rest] = s.errors();
  assert.match(first, /still open.*write docs.*Deleted `b.test.js`.*`check.sh`/s);
  assert.deepEqual([sameMessage, rest], [first, []]);
  assert.match(second, /Skipped tests/);
  assert.doesNotMatch(second, /write docs|b\.test/);
  assert.equal(
    receipt.replace(/Time: .*/, "Time"),
    `Receipt: goal complete
- Files changed (4): \`a.test.js\`, \`b.test.js\` (deleted), \`check.sh\`, \`page.html\` (new)
- Check: \`sh check.sh\` passed
- Time

Look at these:
- Deleted \`b.test.js\`, with 1 test (\`rounds\`)
- Skipped tests in \`a.test.js\`: \`test.skip\` on \`adds\`
- Changed what the check runs: \`check.sh\` (its script)

Not verified:
- Changed after the last check: \`page.html\`
- 1 open step: \`write docs\`
- Pages that no probe saw after their change: \`page.html\``,
  );
  assert.equal(s.requests.length, 8);
  await s.close();
  const again = await open(t, { world: s.world, sessionManager: s.session.sessionManager });
  await again.session.prompt("thanks");
  assert.deepEqual(again.receipts(), [receipt]);
});

test("the user's changes, a move and a test that was put back raise nothing", async (t) => {
  const s = await open(t, { changed: { "a.test.js": cases("adds") } });
  const byUser = () => {
    s.write({ "a.test.js": `${cases("more")}xit("mine", f);\n`, "check.sh": "true\n" });
    return bash(
      "echo '// end' >> a.test.js; git checkout b.test.js; mkdir test; cp b.test.js test/c.test.js; rm b.test.js",
    );
  };
  const more = write("a.test.js", cases("adds", "more"));
  const receipt = await s.run('/goal --check "sh check.sh" go', more, bash("rm b.test.js"), byUser, DONE);
  assert.deepEqual(s.errors(), []);
  assert.doesNotMatch(receipt, /Look at|Not verified|- Files.*check\.sh/);
  await s.session.prompt("/goal clear");
  s.screen.answer = () => true;
  await s.command("/undo all");
  assert.ok(!existsSync(join(s.cwd, "test/c.test.js")), "a file that a command made in a goal is the agent's own");
});

test("a change while a job runs is the run's only if a command names the file", async (t) => {
  const s = await open(t);
  const job = bash("until [ -e .git/go ]; do sleep 0.05; done; rm b.test.js", { yield_time_ms: 250 });
  const byUser = () => {
    rmSync(join(s.cwd, "a.test.js"));
    s.write({ ".git/go": "" });
    return "waiting";
  };
  const receipt = await s.run("/goal go", job, byUser, DONE, DONE);
  assert.deepEqual(
    s
      .errors()
      .join()
      .match(/\w\.test\.js/g),
    ["b.test.js"],
  );
  assert.match(receipt, /Deleted `a.test.js`.*by a background job or by you/);
});

test("a blocked goal and one out of budget get a receipt each time; a probe's look counts; secrets are masked", async (t) => {
  const execute = async () => ({ content: [{ type: "text", text: "no errors" }] });
  const probe = (pi) => pi.registerTool({ name: "probe", description: "", parameters: Type.Object({}), execute });
  const s = await open(t, { before: [probe] });
  const blocked = call("update_goal", { status: "blocked", reason: `${"x".repeat(380)} ${stripeKey(1)}` });
  const look = call("probe", { action: "snap" });
  const first = await s.run(
    `/goal --check false use ${stripeKey(1)}`,
    write("a.css"),
    look,
    DONE,
    write("b.css"),
    blocked,
  );
  assert.match(first, /goal blocked.*`false` failed.*has not passed.*no probe saw after their change: `b.css`$/s);
  await s.command("/goal budget 1k");
  const second = await s.run("/goal resume", { text: "hm", usage: { input: 2000, output: 1 } });
  assert.match(second, /out of budget.*Files changed \(2\).*Cost: \$\d/s);
  assert.deepEqual([s.receipts().length, goalOn(s.branch()).status], [2, "budgetLimited"]);
  assert.match(s.session.sessionName, /^\/goal use \S/);
  assert.deepEqual(leakedIn(JSON.stringify([s.receipts(), s.session.sessionName]), [stripeKey(1)]), []);
});

test("without checkpoints the files are not known, and a name that the user gave stays", async (t) => {
  const s = await open(t, { settings: { drydock: { undo: { enabled: false } } } });
  s.session.setSessionName("mine");
  const next = call("create_goal", { objective: "next" });
  const receipt = await s.run("/goal go", write("a.js"), DONE, next, DONE);
  assert.match(receipt, /Files changed: not known, as checkpoints are off.*no check.*Whether tests/s);
  await until(() => s.receipts().length === 2);
  assert.equal(s.session.sessionName, "mine");
});

test("print mode shows the wrap-up, also when the result of a stopped run follows it", async (t) => {
  const replies = inTurn(call("workflow", { script: 'return await agent("wait")', background: true }), "waiting");
  const script = (request) =>
    isLane(request)
      ? { ...call("ls", {}), usage: { input: 500_000, output: 1 } }
      : JSON.stringify(request.messages).includes("Wrap up")
        ? "half is left"
        : replies();
  const world = await makeWorld(t, { script, settings: { drydock: { tools: "eager" } } });
  const { stdout, code } = await printPi(world, "/goal --budget $1 look");
  assert.match(stdout, /half is left\n\nReceipt: goal out of budget/);
  assert.equal(code, 1);
});

test("print mode shows the answer and then the receipt, and the terminal shows it again on resuming", async (t) => {
  const world = await makeWorld(t, {
    committed,
    script: inTurn(bash("rm b.test.js; touch __init__.py"), DONE, DONE, "all done"),
  });
  const { stdout, code } = await printPi(world, "/goal tidy up");
  assert.match(stdout, /all done\n\nReceipt: goal complete\n.*Deleted `b.test.js`/s);
  assert.deepEqual([code, stdout.match(/all done/g).length, world.requests.length], [0, 1, 4]);
  const pi = await terminalPi(world, { columns: 80, rows: 24 });
  pi.enter("/resume-title tidy up");
  await pi.sees(/Receipt: goal complete.*__init__\.py.*Not verified/s);
});
