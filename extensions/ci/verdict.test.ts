import assert from "node:assert/strict";
import { test } from "node:test";
import { activityOf } from "../../lib/work/activity/activity.ts";
import { markPushed, refusal, stamped } from "../../scripts/scripted/github.ts";
import { openCi } from "../../test/support/ci.ts";

const path = (name) => `.github/workflows/${name}.yml`;
const FORBIDDEN = refusal(403, "Resource not accessible");
const LABEL = { name: "Label", event: "pull_request_target", path: path("label") };
let jobs = 100;
const job = (name, state, more) => ({ id: ++jobs, name, state, ...more });
const failing = (name, error = "AssertionError", step = "Test") =>
  job(name, "failure", { steps: [{ name: step, state: "failure" }], log: stamped([`##[error]${error}`]) });

/** The branch `repo-work` has a pull request into main. */
async function openPull(t, workflows = { ci: "on: pull_request" }) {
  const committed = Object.fromEntries(Object.entries(workflows).map(([name, text]) => [path(name), `${text}\n`]));
  const pi = await openCi(t, { committed });
  const base = { branch: "main", commit: pi.commit, event: "push" };
  pi.git("switch", "-c", "repo-work");
  pi.commitMore();
  const commit = markPushed(pi.cwd);
  const pull = { number: 1, state: "open", head: "repo-work", base: "main", draft: false };
  pi.github.pulls.push(pull);
  const usual = { name: "Tests", commit, branch: "repo-work", event: "pull_request" };
  /** Replaces all runs. Each is `[state, more]`, oldest first. */
  const setRuns = (...runs) => {
    pi.github.runs.length = 0;
    return runs.map(([state, more], at) => pi.run(at + 1, state, { ...usual, ...more }));
  };
  async function expect(cause, ...runs) {
    if (runs.length > 0) setRuns(...runs);
    const { data, text } = await pi.ci("status");
    assert.deepEqual([data.cause, data.state === "passed"], [cause, !cause], text);
    return data;
  }
  return { pi, github: pi.github, pull, commit, base, setRuns, expect };
}

test("required checks are those of rulesets and of branch protection, and unreadable rules require none", async (t) => {
  const { github, commit, expect } = await openPull(t);
  github.required.main = { ruleset: ["unit", { context: "scan", integration_id: 7 }], protection: ["unit", "cla"] };
  const { missing, summary } = await expect("required_missing", ["success", LABEL]);
  assert.deepEqual(missing, ["unit", "scan", "cla"]);
  assert.match(summary, /^CI is not green.*main requires unit, scan, cla, which never reported/);
  const scan = { name: "scan", state: "neutral", commit, appId: 8 };
  github.checks.push(scan);
  github.statuses.push({ name: "cla", state: "success", commit });
  const skipped = ["success", { jobs: [job("unit", "skipped")] }];
  assert.deepEqual((await expect("required_missing", skipped)).missing, ["scan"]);
  github.faults.push({ match: /rules\/branches/, times: 1, ...FORBIDDEN });
  assert.match((await expect(undefined)).notes[0], /^Rulesets could not be read/);
  scan.appId = 7;
  await expect(undefined);
});

test("a label job alone is not green, and tests that skip drafts wait for ready", async (t) => {
  const { pull, expect } = await openPull(t, {
    ci: "---\nname: Tests\non: [pull_request]\njobs:\n  unit:\n    if: github.event.pull_request.draft == false",
    bot: "on: pull_request\njobs:\n  merge:\n    if: github.actor == 'dependabot[bot]' # never a draft",
  });
  const label = ["success", LABEL];
  assert.match((await expect("no_run", label)).summary, /only Label ran, and not .*Tests/);
  assert.equal((await expect("skipped", label, ["skipped"])).waitsForReady, false);
  pull.draft = true;
  assert.equal((await expect("draft")).waitsForReady, true);
  await expect("draft", label, ["success", { jobs: [job("lint", "success"), job("unit", "skipped")] }]);
  await expect(undefined, ["success"], ["skipped", { name: "Bot", path: path("bot") }]);
});

test("a workflow that starts only on leaving draft waits for ready", async (t) => {
  const { pull, expect } = await openPull(t, { e2e: "on:\n  pull_request:\n    types: [ready_for_review]" });
  await expect(undefined, ["success"]);
  pull.draft = true;
  await expect("draft");
});

test("a skipped run replaces nothing, and a cancelled one gives way to the other run", async (t) => {
  const { expect } = await openPull(t);
  await expect("failed", ["failure"], ["skipped"], ["success", LABEL]);
  await expect("pending", ["in_progress"], ["skipped"]);
  const onlyLabel = { jobs: [job("label", "success"), job("unit", "skipped")] };
  await expect("failed", ["failure", { jobs: [failing("unit (22)")] }], ["success", onlyLabel]);
  await expect(undefined, ["failure", { jobs: [failing("unit")] }], ["success", { jobs: [job("unit", "success")] }]);
  await expect(undefined, ["cancelled", { event: "push", jobs: [job("unit", "cancelled")] }], ["success"]);
  await expect(undefined, ["success"], ["cancelled"]);
  await expect("failed", ["failure", { event: "push" }], ["cancelled"]);
  await expect("failed", ["cancelled"], ["skipped"], ["success", LABEL]);
  const annotations = [{ message: "The job has exceeded the maximum execution time of 5m0s" }];
  await expect(
    "failed",
    ["success", { event: "push" }],
    ["cancelled", { jobs: [job("e2e", "cancelled", { annotations })] }],
  );
});

test("a run on the pull request's ref counts, and what cannot be read is never green", async (t) => {
  const { pi, github, expect } = await openPull(t);
  await expect("failed", ["success"], ["failure", { name: "CodeQL", event: "dynamic", branch: "refs/pull/1/head" }]);
  github.faults.push({ match: /\/status\?/, ...FORBIDDEN });
  await expect("failed");
  await expect("unreadable", ["success"]);
  github.faults[0].match = /check-runs/;
  const { details } = await (await pi.wait()).ended;
  assert.deepEqual([details.state, details.cause], ["unknown", "unreadable"]);
});

test("a continue-on-error job is judged by whether it is required, during its run and after", async (t) => {
  const { pi, github, expect } = await openPull(t, {
    ci: "on: pull_request\njobs:\n  next:\n    continue-on-error: true",
  });
  const both = { jobs: [failing("next"), failing("nightly")] };
  await expect("pending", ["in_progress", both]);
  assert.match((await expect(undefined, ["success", both])).notes[0], /allowed to and not required: next, nightly/);
  github.required.main = { protection: ["next"] };
  await expect("failed", ["in_progress", both]);
  await expect("failed", ["success", both]);
  assert.deepEqual(
    (await pi.ci("logs")).data.failures.map((it) => it.job),
    ["next"],
  );
});

test("what needs a person is handed over at once, and a timer is waited for", async (t) => {
  const { pi, github, commit, setRuns, expect } = await openPull(t);
  const handed = async () => {
    const { data } = await pi.ci("wait");
    assert.deepEqual([data.cause, data.waitId, activityOf(pi.dock).list()], ["needs_person", undefined, []]);
    return data.needsPerson.map(({ name }) => name);
  };
  setRuns(["in_progress"], ["action_required", { name: "Fork" }], ["waiting", { name: "Deploy" }]);
  assert.deepEqual(await handed(), ["Deploy", "Fork"]);
  await expect("pending", ["waiting", { timer: true }]);
  const { ended } = await pi.wait();
  github.checks.push({ name: "CLA", state: "action_required", commit });
  assert.match((await ended).text, /^CI needs a person.*CLA asks for an action at https.*change no code/s);
  assert.deepEqual(await handed(), ["CLA"]);
});

test("each failure says whether the base has it too, and whether it looks flaky", async (t) => {
  const { pi, github, commit, base, setRuns } = await openPull(t);
  const onBase = ["failure", { ...base, jobs: [failing("old"), failing("moved"), job("new", "success")] }];
  const fromFork = ["failure", { ...base, event: "pull_request", jobs: [failing("new")] }];
  const blame = async (more) => {
    setRuns(onBase, fromFork, ["cancelled", base], ["failure", more]);
    const { cause, failures } = (await pi.ci("logs")).data;
    return [cause, ...failures.map((it) => `${it.job} ${it.failsOnBase} ${it.looksFlaky}`)];
  };
  const [old, reset] = [failing("old"), failing("net", "npm error code ECONNRESET")];
  const mixed = await blame({ jobs: [old, failing("new"), failing("moved", "TS2304", "Build")] });
  assert.deepEqual(mixed, ["failed", "new false false", "moved false false", "old true false"]);
  assert.deepEqual(await blame({ jobs: [old, reset] }), ["flaky", "net undefined true", "old true false"]);
  assert.deepEqual(await blame({ jobs: [reset], attempt: 2 }), ["failed", "net undefined false"]);
  github.branches.main = base.commit;
  github.statuses.push({ name: "audit", state: "failure", commit });
  assert.equal((await blame({ jobs: [old] }))[0], "failed");
  github.statuses.push({ name: "audit", state: "error", commit: base.commit });
  assert.equal((await blame({ jobs: [old] }))[0], "fails_on_base");
});

test("a wait goes on past the base's failure to the branch's own, and allows a required check time", async (t) => {
  const { pi, github, commit, base, setRuns } = await openPull(t);
  const [, run] = setRuns(
    ["failure", { ...base, jobs: [failing("old")] }],
    ["in_progress", { jobs: [failing("old")] }],
  );
  const first = await pi.wait();
  await pi.polls(2);
  run.jobs.push(failing("new"));
  assert.deepEqual(
    (await first.ended).details.failures.map((it) => it.job),
    ["new", "old"],
  );
  setRuns(["success"]);
  github.required.main = { ruleset: ["late"] };
  const second = await pi.wait();
  await pi.polls(3);
  github.statuses.push({ name: "late", state: "success", commit });
  assert.equal((await second.ended).details.state, "passed");
});

test("/ci on green is one line and no model request", async (t) => {
  const { pi, setRuns } = await openPull(t);
  setRuns(["success"]);
  assert.match(await pi.command("/ci"), /^CI passed for \w{7} on repo-work: Tests\.$/);
  assert.equal(pi.requests.length, 0);
});

test("/ci status tells of a failure, and starts no work on it", async (t) => {
  const { pi, setRuns } = await openPull(t);
  setRuns(["failure"]);
  assert.match(await pi.command("/ci Status"), /^CI failed/);
  assert.equal(pi.requests.length, 0);
});
