import assert from "node:assert/strict";
import { test } from "node:test";
import { refusal, stamped } from "../../scripts/scripted/github.ts";
import { cart, FILE, shipSession } from "../../test/support/ship.ts";

/** Work on the branch `repo-cleanup`. `alter` is given each new run of it, which has passed. */
async function openWork(t, alter = () => {}) {
  const pi = await shipSession(t, { features: ["ship", "ci"] });
  pi.git("switch", "-c", "repo-cleanup");
  pi.write({ [FILE]: cart(false) });
  const { github } = pi;
  const usual = github.beforeAnswer;
  github.beforeAnswer = (request) => {
    const before = github.runs.length;
    usual(request);
    if (github.runs.length > before) alter(github.runs.at(-1), github);
    // A rerun ends as `rerun` says.
    for (const run of github.runs)
      if (run.state === "queued") for (const it of [run, ...run.jobs]) it.state = run.rerun;
  };
  pi.reruns = () => github.requests.filter(({ url }) => url.pathname.endsWith("rerun-failed-jobs")).length;
  return pi;
}

function fail(run, error, rerun) {
  Object.assign(run, { state: "failure", rerun });
  Object.assign(run.jobs[0], { state: "failure", log: stamped([`##[error]${error}`]) });
}

const LEFT_OPEN = {
  "a check that needs a person": [
    ({ commit }, github) => github.checks.push({ name: "CLA", state: "action_required", commit }),
    /CI needs a person.*CLA asks for an action/,
  ],
  "a token that cannot read the checks": [
    (_run, github) => github.faults.push({ match: /check-runs/, ...refusal(403, "Resource not accessible") }),
    /result is unknown/,
  ],
  "a job that fails on the base too": [
    (run, github) => {
      fail(run, "AssertionError");
      github.runs.push({ ...run, id: 50, branch: "main", commit: "b".repeat(40) });
    },
    /Not repaired, as the base fails too: check/,
  ],
  "a required check that never reports": [
    (_run, github) => Object.assign(github.required, { main: { ruleset: ["e2e"] } }),
    /main requires e2e/,
  ],
};

for (const [what, [alter, point]] of Object.entries(LEFT_OPEN)) {
  test(`${what} is left open, and no code is repaired`, async (t) => {
    const pi = await openWork(t, alter);
    assert.match(await pi.ship(), /^1 point open.*ci: not green/s);
    assert.match(pi.saved().outcomes.ci.open[0], point);
    assert.deepEqual([pi.asked("ci").length, pi.reruns()], [0, 0]);
  });
}

test("a failure that looks flaky gets one rerun and no repair", async (t) => {
  const pi = await openWork(t, (run) => fail(run, "read ECONNRESET", "success"));
  assert.match(await pi.ship(), /ci: CI passed.*That took 1 rerun/);
  assert.deepEqual([pi.asked("ci").length, pi.reruns()], [0, 1]);
});

test("a failure that comes back on its rerun goes to the model", async (t) => {
  const pi = await openWork(t, (run) => fail(run, "read ECONNRESET", "failure"));
  pi.jobs.ci = () => ({ status: 400, text: "no credit" });
  assert.match(await pi.ship(), /at ci. The model failed/);
  assert.deepEqual([pi.asked("ci").length, pi.reruns()], [1, 1]);
});

test("neither another branch's pull request nor one into another base is adopted, but ours may be moved", async (t) => {
  const pi = await openWork(t);
  const theirs = { state: "open", body: "Theirs", html_url: "https://github.com/o/r/pull/0" };
  const { pulls, faults } = pi.github;
  pulls.push({ ...theirs, number: 1, head: "r-cleanup", base: "main" });
  pulls.push({ ...theirs, number: 2, head: "repo-cleanup", base: "release" });
  faults.push({ match: /^POST .*pulls/, lands: true, status: 502, times: 1 });
  assert.match(await pi.ship(), /^Stopped .* at pr/);
  assert.deepEqual([pulls[2].head, pulls[2].base], ["repo-cleanup", "main"]);
  pi.remote("branch", "next", "main");
  pulls[2].base = "next";
  assert.match(await pi.ship("resume"), /^Shipped .*pull\/3/);
  assert.equal(pulls.length, 3);
});
