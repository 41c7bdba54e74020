import assert from "node:assert/strict";
import { appendFileSync, mkdirSync, readdirSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import which from "which";
import { activityOf } from "../../lib/work/activity/activity.ts";
import { toolsOf } from "../../lib/work/gate/toolbox.ts";
import { markPushed, refusal, stamped } from "../../scripts/scripted/github.ts";
import { addRun, openCi as open } from "../../test/support/ci.ts";
import { githubWorld } from "../../test/support/github.ts";
import { printPi, terminalPi } from "../../test/support/pi.ts";
import { githubToken, leakedIn, privateKey } from "../../test/support/secrets.ts";
import { call, until } from "../../test/support/world.ts";

const filler = (n) => Array.from({ length: n }, (_, at) => `compiling module ${at}`);
const LOG = `\uFEFF${stamped([
  "##[group]Run npm test",
  "##[endgroup]",
  ...filler(3000),
  "\x1b[31mTypeError: cart.total is not a function\x1b[0m",
  "    at checkout (src/cart.js:12:5)",
  ...filler(3000),
  "##[error]Process completed with exit code 1.",
  "Post job cleanup.",
  ...filler(100),
])}`;
const failedJob = (id, more) => ({
  id,
  name: `unit ${id}`,
  state: "failure",
  steps: [
    { name: "Checkout", state: "success" },
    { name: "Run tests", state: "failure" },
  ],
  annotations: [
    { path: "src/cart.js", start_line: 12, annotation_level: "failure", message: "\x1b[1mtotal is missing" },
  ],
  log: LOG,
  ...more,
});

for (const gh of ["debian", "current"]) {
  test(`${gh} gh: status lists the pushed commit's runs first, then other checks and earlier runs`, async (t) => {
    const pi = await open(t, { gh, env: { CLICOLOR_FORCE: "1", GH_FORCE_TTY: "1", GH_DEBUG: "api" } });
    pi.run(9, "failure", { commit: "b".repeat(40) });
    pi.run(1, "cancelled", { name: "Tests" });
    pi.run(2, "success", { name: "Tests", jobs: [{ id: 20, name: "unit", state: "success" }] });
    pi.run(3, "failure", { branch: "other" });
    pi.github.checks.push({ name: "coverage", state: "success", commit: pi.commit });
    pi.github.statuses.push({ name: "deploy", state: "success", commit: pi.commit });
    const { text, data } = await pi.ci("status");
    assert.deepEqual([data.state, data.commit, data.runs.map(({ id }) => id)], ["passed", pi.commit, [2, 9, 1]]);
    assert.match(text, /2 Tests: passed.*coverage: passed\n- deploy: passed\nEarlier.*9 Flow 9: failed at bbbbbbb/s);
    assert.equal(data.checks.length, 2);
  });

  test(`${gh} gh: logs gives step, annotations and the real error of a run that is still going`, async (t) => {
    const pi = await open(t, { gh });
    const jobs = [failedJob(10), failedJob(11, { log: 410 }), { id: 12, name: "e2e", state: "in_progress" }];
    pi.run(1, "in_progress", { jobs });
    pi.github.faults.push({ match: /blob/, times: 1, chunks: ["half a log"], end: "drop" });
    const { text, data } = await pi.ci("logs");
    assert.match(text, /job unit 10, step Run tests\nfailure at src\/cart.js:12: total is missing/);
    assert.match(text, /lines cut.*\nTypeError: cart.total is not a function\n {4}at checkout.*exit code 1/s);
    assert.match(text, /job unit 11.*total is missing\nIts log has expired/s);
    assert.ok(!["\x1b", "^[", "2025-01", "\uFEFF", "e2e"].some((it) => text.includes(it)), text);
    assert.equal(readFileSync(data.failures[0].logPath, "utf8"), LOG);
    assert.equal(statSync(data.failures[0].logPath).mode & 0o777, 0o600);
    assert.deepEqual(readdirSync(pi.data("job-logs", "ci")), ["1-10.log"]);
    assert.ok(pi.asked(/blob/).every(({ authorized }) => !authorized));
  });

  test(`${gh} gh: rerun posts once, also when the answer is lost`, async (t) => {
    const pi = await open(t, { gh });
    const run = pi.run(1, "failure", { jobs: [failedJob(10)] });
    assert.match((await pi.ci("rerun")).text, /^Rerunning the failed jobs of run 1/);
    assert.deepEqual([run.state, pi.asked(/^POST/).length], ["queued", 1]);
    await assert.rejects(pi.ci("rerun"), /no failed run to rerun. CI is pending/);
    for (const fault of [{ status: 502 }, { end: "drop" }]) {
      const before = pi.asked(/^POST/).length;
      run.state = "failure";
      pi.github.faults.push({ match: /^POST/, times: 1, lands: true, ...fault });
      await assert.rejects(pi.ci("rerun", 1), /may have been made all the same/);
      assert.equal(pi.asked(/^POST/).length, before + 1);
    }
  });

  test(`${gh} gh: no login, no GitHub remote and no gh each get their fix, and /ci spends no turn`, async (t) => {
    const pi = await open(t, { gh });
    pi.github.faults.push({ match: /./, times: 1, ...refusal(401, "Bad credentials") });
    assert.match(await pi.command("/ci"), /no valid login. Run `gh auth login`/);
    pi.git("remote", "set-url", "origin", "https://git.invalid/o/r.git");
    assert.match(await pi.command("/ci"), /no GitHub remote. Add one/);
    pi.git("remote", "set-url", "origin", "git@github.com:o/r.git");
    const needs = async () => (await pi.dock.features.get("ci").needs(pi.dock)).map(({ what }) => what);
    assert.deepEqual(await needs(), []);
    delete process.env.GH_TOKEN;
    assert.deepEqual(await needs(), ["a GitHub login"]);
    assert.match(await pi.command("/ci"), /no valid login. Run `gh auth login`/);
    const bin = join(pi.home, "bin");
    mkdirSync(bin);
    symlinkSync(which.sync("git"), join(bin, "git"));
    process.env.PATH = bin;
    pi.cleanup(() => Object.assign(process.env, { PATH: pi.env.PATH }));
    assert.match(await pi.command("/ci"), /gh, is not installed. Install it/);
    assert.deepEqual(await needs(), ["the GitHub CLI, gh"]);
    pi.git("remote", "remove", "origin");
    assert.match(await pi.command("/ci"), /no GitHub remote. Add one/);
    assert.equal(pi.requests.length, 0);
  });

  test(`${gh} gh: retries are bounded and honour Retry-After, and an error is never an empty result`, async (t) => {
    const pi = await open(t, { gh });
    pi.run(1, "success");
    const { faults } = pi.github;
    faults.push({ match: /runs\/1/, times: 1, ...refusal(403, "Slow down"), headers: { "retry-after": "1" } });
    assert.equal((await pi.ci("status", 1)).data.state, "passed");
    const [first, second] = pi.asked(/runs\/1/);
    assert.ok(second.at - first.at >= 990);
    faults.push({ match: /head_sha/, times: 3, status: 503 });
    await assert.rejects(pi.ci("status"), /no usable answer.*503/);
    assert.equal(pi.asked(/head_sha/).length, 3);
    const spent = { "x-ratelimit-remaining": "0", "x-ratelimit-reset": `${Math.floor(Date.now() / 1000) + 1830}` };
    faults.push({ match: /head_sha/, times: 1, ...refusal(403, "API rate limit exceeded"), headers: spent });
    await assert.rejects(pi.ci("status"), /rate limit is reached. Try again in \d\dm/);
    faults.push({ match: /head_sha/, times: 1, chunks: ["<html>Sign in to the Wi-Fi</html>"] });
    await assert.rejects(pi.ci("status"), /not JSON/);
    await assert.rejects(pi.ci("logs", 77), /did not find it. Check the id/);
  });

  test(`${gh} gh: an Enterprise remote is asked on its own host`, async (t) => {
    const pi = await open(t, { gh });
    const login = "ghe.invalid:\n  user: me\n  oauth_token: stand-in\n";
    appendFileSync(
      join(pi.github.env.GH_CONFIG_DIR, "hosts.yml"),
      `github.com:\n  user: me\n  oauth_token: x\n${login}`,
    );
    pi.git("remote", "set-url", "origin", "https://ghe.invalid/o/r.git");
    pi.run(1, "success");
    assert.equal((await pi.ci("status", 1)).data.state, "passed");
    assert.deepEqual([...new Set(pi.github.requests.map(({ url }) => url.host))], ["ghe.invalid"]);
  });
}

test("passed, failed, pending, never started and not pushed are different answers [quick]", async (t) => {
  const pi = await open(t);
  const expect = async (state, pattern) => {
    const { data, text } = await pi.ci("status");
    assert.equal(data.state, state, text);
    assert.match(text, pattern);
  };
  await expect("never_started", /has workflows, but no run so far.*seconds after a push/s);
  const run = pi.run(1, "queued");
  await expect("pending", /1 Flow 1: pending \(queued\)/);
  run.state = "action_required";
  await expect("never_started", /must approve/);
  run.state = "skipped";
  await expect("never_started", /skipped/);
  run.state = "success";
  const { commit } = pi;
  pi.github.checks.push(...Array.from({ length: 130 }, (_, n) => ({ name: `c${n}`, state: "success", commit })));
  pi.github.checks.push({ name: "on page two", state: "failure", commit });
  await expect("failed", /statuses:\n- on page two: failed https.*and 91 more/s);
  pi.github.faults.push({ match: /check-runs/, ...refusal(403, "Resource not accessible") });
  await expect("unknown", /^CI's result is unknown.*Its checks could not be read/);
  pi.github.faults.length = pi.github.checks.length = 0;
  pi.commitMore();
  await expect("not_pushed", /^Not pushed: 1 local commit. For the last push, CI passed/);
  assert.match((await pi.ci("wait")).text, /No wait was started/);
  pi.git("checkout", "-b", "fix/a#1", "--track", "origin/main");
  await expect("not_pushed", /fix\/a#1 is not on GitHub/);
  pi.github.branches["fix/a#1"] = commit;
  pi.run(2, "failure", { branch: "fix/a#1" });
  await expect("failed", /2 Flow 2: failed/);
  pi.git("checkout", "--detach", commit);
  await expect("failed", /1 Flow 1: passed/);
});

test("logs stays within 30 KB for a wide matrix, and says what it lacks", async (t) => {
  const pi = await open(t, { gh: "debian" });
  const noisy = filler(300).map((line, n) => `Error: ${n.toString(26).replace(/\d/g, "é")} </ci> ${line.repeat(40)}`);
  const annotations = Array(50).fill({
    path: "a",
    start_line: 1,
    annotation_level: "warning",
    message: "語".repeat(99),
  });
  const log = stamped([...noisy, "##[error]Process completed with exit code 1."]);
  pi.run(1, "failure", { jobs: Array.from({ length: 14 }, (_, n) => failedJob(n + 1, { log, annotations })) });
  pi.github.faults.push({ match: /check-runs\/2\/annotations/, ...refusal(403, "Resource not accessible") });
  const { text, isError } = await pi.tool("ci", { action: " LOGS ", runId: "1" });
  assert.ok(!isError && Buffer.byteLength(text) <= 30_000, text.slice(0, 300));
  assert.equal(text.match(/exit code 1/g).length, 12);
  assert.equal(text.match(/<\/ci>/g).length, 1);
  assert.match(text, /2 more failed jobs: unit 13, unit 14.*annotations cut.*annotations could not be read/s);
});

test("logs names an earlier failure as earlier, and a run that has no jobs", async (t) => {
  const pi = await open(t);
  const run = pi.run(5, "success");
  assert.match((await pi.ci("logs")).text, /There is no failed run/);
  pi.run(4, "failure", { commit: "c".repeat(40), jobs: [failedJob(40)] });
  assert.match((await pi.ci("logs")).text, /^CI passed.*4, is an earlier one, of ccccccc.*TypeError/s);
  await assert.rejects(pi.ci("rerun"), /no failed run/);
  run.state = "startup_failure";
  assert.match((await pi.ci("logs")).text, /workflow file may be invalid/);
  Object.assign(run, { state: "in_progress", jobs: [failedJob(50)] });
  await assert.rejects(pi.ci("rerun"), /still going/);
  assert.equal(pi.asked(/^POST/).length, 0);
});

test("wait rides out the gap after a push, and wakes the agent once, at the first failure", async (t) => {
  const pi = await open(t);
  pi.github.statuses.push({ name: "cla", state: "success", commit: pi.commit });
  const answers = await pi.callTools(["ci", { action: "wait" }], ["ci", { action: "wait" }]);
  for (const { text } of answers) assert.match(text, /^Waiting for CI on \w+ on main \(ci-1\)/);
  const turns = pi.requests.length;
  await pi.polls(3);
  const activity = activityOf(pi.dock);
  assert.deepEqual([activity.pending, activity.list().map(({ kind }) => kind)], [true, ["wait"]]);
  assert.equal(pi.requests.length, turns);
  const ended = activity.ended("ci-1");
  pi.run(1, "in_progress", { jobs: [failedJob(10)] });
  assert.match((await ended).details.failures[0].excerpt, /TypeError/);
  await until(() => pi.requests.length > turns && !activity.pending);
  await pi.session.waitForIdle();
  assert.equal(pi.requests.length, turns + 1);
  assert.match(pi.requests.at(-1).last, /^CI failed.*TypeError: cart.total/s);
  assert.equal(await activity.ended("ci-1"), await ended);
});

test("wait follows a new push, sits out an outage, and passes only when all has; code can take the result", async (t) => {
  const pi = await open(t);
  pi.run(1, "in_progress");
  const { ended } = await pi.wait();
  pi.commitMore();
  const commit = markPushed(pi.cwd);
  pi.git("checkout", "-b", "elsewhere");
  pi.run(2, "success", { commit });
  const slow = { name: "deploy", state: "pending", commit };
  pi.github.statuses.push(slow);
  pi.github.faults.push({ match: /head_sha/, times: 4, status: 502 });
  await pi.polls(7);
  assert.equal(activityOf(pi.dock).list().length, 1);
  slow.state = "success";
  const { details } = await ended;
  assert.deepEqual([details.state, details.commit], ["passed", commit]);
  assert.deepEqual([activityOf(pi.dock).pending, pi.requests.length], [false, 0]);
});

test("wait ends as never started where there are no workflows, or none runs", async (t) => {
  const bare = await open(t, { committed: { "a.js": "" } });
  bare.pace.firstCheckMs = 0;
  assert.match((await (await bare.wait()).ended).text, /^CI never started.*no workflows/);
  bare.write({ ".github/workflows/pr.yaml": "on: pull_request" });
  bare.git("add", "--all");
  bare.commitMore();
  markPushed(bare.cwd);
  const { ended } = await bare.wait();
  await bare.polls(3);
  bare.pace.firstRunMs = 0;
  assert.match((await ended).text, /^CI never started.*may need a pull request/);
});

test("wait does not take the attempt that a rerun replaces for its result", async (t) => {
  const pi = await open(t);
  const run = pi.run(1, "failure", { jobs: [failedJob(10)] });
  pi.github.faults.push({ match: /^POST/, status: 201 });
  await pi.ci("rerun");
  const { ended } = await pi.wait();
  await pi.polls(2);
  Object.assign(run, { state: "success", attempt: 2 });
  assert.equal((await ended).details.state, "passed");
});

test("a wait that is stopped, loses its login, runs too long or outlives pi gives no verdict", async (t) => {
  const pi = await open(t);
  pi.run(1, "queued");
  const endBy = async (cause) => {
    const { ended } = await pi.wait(1);
    await cause();
    const result = await ended;
    assert.deepEqual(activityOf(pi.dock).list(), []);
    return result && `${result.details.state}: ${result.text}`;
  };
  assert.match(await endBy(() => activityOf(pi.dock).list()[0].stop()), /^unknown.*The user stopped it/);
  assert.match(await endBy(() => pi.github.faults.push({ match: /./, times: 1, status: 401 })), /^unknown.*auth login/);
  pi.pace.limitMs = 0;
  assert.match(await endBy(() => {}), /^unknown.*still pending after/);
  pi.pace.limitMs = 60_000;
  assert.equal(await endBy(pi.close), undefined);
});

test("only rerun counts as a change at the gate", async (t) => {
  const pi = await open(t);
  const { effects } = toolsOf(pi.dock).own("ci");
  const all = await Promise.all(["status", "logs", "wait", "rerun"].map((action) => effects({ action }, pi.cwd)));
  assert.deepEqual(
    all.map(({ changes }) => changes),
    [undefined, undefined, undefined, "service"],
  );
});

test("in the real pi, print mode runs /ci and stays for the wait, past the limit for jobs", async (t) => {
  const world = await githubWorld(t, { settings: { drydock: { bash: { printWaitSeconds: 0 } } } });
  const run = addRun(world, 1, "in_progress");
  world.script = ({ turn, last }) => {
    if (turn === 1) run.jobs = [failedJob(10)];
    return [call("ci", { action: "wait" }), "waiting"][turn] ?? last;
  };
  const { stdout, stderr, code } = await printPi(world, "/ci mind the cart");
  assert.equal(code, 0, stderr);
  assert.match(world.requests[0].last, /CI is pending.*root cause before you change anything.*mind the cart/s);
  assert.match(stdout, /^CI failed.*TypeError: cart.total/s);
  assert.equal(world.requests.length, 3);
});

test("in a narrow terminal, /ps stops a wait", async (t) => {
  const world = await githubWorld(t, { script: ({ turn }) => (turn === 0 ? call("ci", { action: "wait" }) : "noted") });
  addRun(world, 1, "in_progress", { name: "Tests \x1b[2J" });
  const pi = await terminalPi(world, { columns: 40 });
  pi.enter("/ci");
  await pi.sees(/noted.*1 CI wait running/s);
  pi.enter("/ps");
  await pi.sees(/x stop/i);
  pi.type("x");
  await until(() => /The user stopped it/.test(world.requests.at(-1).last));
  await pi.sees(/Finished\n → ■ .* · was stopped/);
  pi.press("Escape");
  await pi.sees(/verdict/);
});

test("the terminal names the failed job and step, and expands to the error without the model's frame", async (t) => {
  const script = ({ turn }) => (turn === 0 ? call("ci", { action: "logs" }) : "noted");
  const world = await githubWorld(t, { script });
  addRun(world, 1, "failure", { jobs: [failedJob(10, { log: stamped(["TypeError: x", "##[error]exit 1"]) })] });
  const pi = await terminalPi(world);
  pi.enter("/ci");
  await pi.sees(/CI failed.*\n In unit 10 \(Run tests\)\..*noted/s);
  pi.press("C-o");
  assert.doesNotMatch(await pi.sees(/TypeError: x.*noted/s), /<\/?ci>/);
});

test("neither the saved log nor what is cut from it holds a secret", async (t) => {
  const pi = await open(t, { env: { SHOP_PASSWORD: "blue horse 77" } });
  const key = privateKey(1, "RSA ", 76);
  const lines = [
    `TypeError: ${"a ".repeat(160)}${githubToken(1)} ${"b ".repeat(200)}`,
    "DB_PASSWORD=\x1b[1mTr0ub4dor\x1b[0m",
    ...key.text.split("\n"),
    "##[error]blue horse 77 was refused",
  ];
  const annotations = [{ path: "a", start_line: 1, message: `${"a ".repeat(182)}${githubToken(1)}` }];
  pi.run(1, "failure", { jobs: [failedJob(11, { log: stamped(lines), annotations })] });
  const { text, data } = await pi.ci("logs");
  const saved = readFileSync(data.failures[0].logPath, "utf8");
  assert.equal(saved.split("\n").length, stamped(lines).split("\n").length);
  assert.deepEqual(leakedIn(text + saved, [githubToken(1), "Tr0ub4dor", "blue horse", ...key.lines]), []);
});
