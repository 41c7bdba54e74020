import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { rpcPi } from "../../test/support/pi.ts";
import { ENTRIES } from "../../test/support/session.ts";
import {
  BRANCH,
  CRITERIA,
  cart,
  FILE,
  FINDING,
  KEY,
  refusePushes,
  shipSession,
  shipWorld,
} from "../../test/support/ship.ts";
import { call, until, verdicts } from "../../test/support/world.ts";

const without = (...names) => ENTRIES.map((it) => it.split("/")[2]).filter((name) => !names.includes(name));
const write = (path, content) => call("write", { path, content });
const sayNoTo =
  (pattern) =>
  ({ kind, title }) =>
    kind === "confirm" ? !pattern.test(title) : pattern.test(title) ? "No" : "Yes";
/** A reply that changes a file each time that the job is given. */
function changing(path) {
  let times = 0;
  return (step) => (step === 0 ? write(path, `${++times}\n`) : "Done.");
}

test("a description becomes the branch, the goal and the pull request, and Jira is not asked [quick]", async (t) => {
  const pi = await shipSession(t);
  pi.write({ "draft.md": "mine\n" });
  pi.git("add", "draft.md");
  const words = 'Give 10% off for "SAVE10", as @sample\'s $(note) says';
  const summary = await pi.ship(`${words} --check "node --test cart.test.js"`);
  assert.match(summary, /^Shipped give-10-off.*card: skipped.*came along: draft.md.*cart.test.js` passed/s);
  assert.match(summary, /comment: marked ready\n/);
  const [{ title, body }] = pi.github.pulls;
  assert.deepEqual(
    [title, body.includes("as `@sample`'s"), pi.jira.requests],
    [words.replace("@sample", "`@sample`"), true, []],
  );
  assert.ok(pi.asked("build")[0].last.includes(words));
  assert.ok(pi.asked("rater")[0].first.includes(words));
});

test("with no argument it ships the branch's work, and finds its card by the branch's name", async (t) => {
  const pi = await shipSession(t);
  pi.git("switch", "-c", "feature/app-7-codes");
  pi.write({ [FILE]: cart(false) });
  pi.git("commit", "-am", "Codes");
  pi.write({ "discount.test.js": "\n".repeat(6) });
  assert.match(await pi.ship(), /^Shipped APP-7: .*build: skipped.*2 of 2 criteria.*2 commits.*has the link/s);
  assert.deepEqual([pi.asked("build"), pi.github.pulls[0].head], [[], "feature/app-7-codes"]);
  assert.match(pi.asked("finder")[0].first, /SAVE10" \? Math/);

  pi.write({ "more.md": "x\n" });
  pi.github.pulls[0].body = "My own words.";
  assert.match(await pi.ship(), /pull\/1, whose text is not ours/);
  assert.deepEqual([pi.github.pulls.length, pi.jira.cards[KEY].comments.length], [1, 1]);
});

test("work that lies on the default branch moves to a branch, and no work is an error", async (t) => {
  const world = await shipWorld(t);
  const pi = await shipSession(t, { world, cwd: join(world.cwd, "src") });
  assert.match(await pi.ship(), /Nothing here differs from origin\/main/);
  pi.write({ [FILE]: cart(false) });
  assert.match(await pi.ship(), /^Shipped ship-\w+: .*with the work that was on main.*verify: skipped/s);
  assert.deepEqual([pi.git("rev-parse", "main"), pi.remote("rev-parse", "main")], [pi.start, pi.start]);
  assert.equal(pi.github.pulls[0].title, "Add discount codes");
  assert.match(pi.github.pulls[0].body, /- test: `npm run test` passed/);
  pi.jobs.build = (step) => (step === 0 ? write("cart.js", cart(false)) : step === 1 ? write("b.md", "b") : undefined);
  assert.match(await pi.ship("Main"), /^- branch: ship-main, .*^- pr: \S+pull\/2/ms);
});

test("after a stop at the push, edits by hand are tested and named; declining the comment ends it", async (t) => {
  const pi = await shipSession(t);
  const allowPushes = refusePushes(pi);
  assert.match(await pi.ship(KEY), /^Stopped shipping APP-7 at push. git push failed/);
  allowPushes();
  assert.deepEqual([pi.branches(), pi.github.requests], [["main"], []]);

  pi.write({ [FILE]: cart(false).replace("0.9", "0.8") });
  const broken = await pi.ship("resume");
  assert.match(broken, /at test. The tests still fail after 3 repairs/);
  assert.doesNotMatch(broken, /` passed|criteria covered/);
  assert.match(pi.asked("test")[0].last, /400 !== 450.*The work on this branch is: APP-7/s);
  assert.deepEqual([pi.asked("test").length, pi.branches()], [3, ["main"]]);

  pi.write({ [FILE]: `// By hand.\n${cart(false)}` });
  pi.screen.answer = sayNoTo(/^Finish/);
  assert.match(await pi.ship(KEY), /^Shipped.*comment: skipped, you declined/s);
  assert.match(pi.github.pulls[0].body, /Changed after the last review: `src\/cart.js`/);
  assert.deepEqual(pi.jiraWrites(), []);
});

test("status, stop and resume, and one journey at a time in a repository", async (t) => {
  const pi = await shipSession(t, { jobs: { build: (step) => (step > 0 ? { silent: true } : undefined) } });
  assert.match(await pi.command("/ship status"), /Nothing has been shipped/);
  assert.match(await pi.command("/ship stop"), /not running/);
  assert.match(await pi.ship("resume"), /Nothing has been shipped/);
  await pi.session.prompt(`/ship ${KEY}`);
  await until(() => pi.saved()?.spent.tokens > 0, "the spend of a stage that has not ended");
  assert.match(await pi.command("/ship status"), /^Shipping APP-7: at build.*Spent/s);
  assert.match(await pi.command("/ship other work"), /is running/);
  const other = rpcPi(pi.world);
  assert.match(await other.prompt("/ship status"), new RegExp(`another pi, process ${process.pid}`));
  other.post("/ship resume");
  await until(() => other.events.some(({ message }) => /Another pi .* runs \/ship/.test(message)));

  await pi.session.prompt("/ship stop");
  await until(() => pi.session.isIdle);
  assert.match(await pi.command("/ship status"), /^Stopped shipping APP-7 at build. You stopped it/);
  pi.screen.answer = sayNoTo(/Start anew/);
  await pi.ship("other work");
  assert.deepEqual([pi.saved().key, pi.screen.dialogs.at(-1).title], [KEY, "Start anew?"]);
  pi.world.jobs = {};
  assert.match(await pi.ship("resume"), /^Shipped APP-7/);
  assert.match(await pi.command("/ship status"), /^Shipped APP-7/);
});

test("a repair that is interrupted or fails before it changes anything is not counted", async (t) => {
  const pi = await shipSession(t, { flawed: true, jobs: { ci: () => ({ silent: true }) } });
  const ended = pi.ship(KEY);
  await until(() => pi.asked("ci").length, "the repair", 240_000);
  await pi.session.abort();
  assert.match(await ended, /at ci. You stopped it/);
  pi.world.jobs = { ci: () => ({ status: 400, text: "no credit" }) };
  assert.match(await pi.ship("resume"), /at ci. The model failed: .*no credit/);
  pi.world.jobs = {};
  assert.match(await pi.ship("resume"), /^Shipped.*took 1 repair/s);
});

test("a conversation that ends in mid-stage leaves the journey to the next", async (t) => {
  const first = await shipSession(t, { jobs: { finder: () => ({ silent: true }) } });
  await first.session.prompt(`/ship ${KEY}`);
  await until(() => first.asked("finder").length, "the review", 240_000);
  await first.close();
  first.world.jobs = {};
  const pi = await shipSession(t, { world: first.world });
  assert.match(await pi.command("/ship status"), /at review. The conversation ended/);
  assert.match(await pi.ship("resume"), /^Shipped/);
});

test("from a fork, the pull request names the fork's owner", async (t) => {
  const pi = await shipSession(t);
  pi.git("config", "remote.origin.pushurl", "git@forge.invalid:me/r.git");
  // This ssh is a local command, and contacts nobody.
  process.env.GIT_ALLOW_PROTOCOL = "file:ssh";
  pi.git("config", "ssh.variant", "simple");
  pi.git("config", "core.sshCommand", `git-receive-pack '${pi.origin}' #`);
  assert.match(await pi.ship(KEY), /^Shipped/);
  const lookup = pi.github.requests.find(({ url }) => url.pathname.endsWith("/pulls"));
  assert.deepEqual([lookup.url.searchParams.get("head"), pi.github.pulls[0].head], [`me:${BRANCH}`, `me:${BRANCH}`]);
});

test("a goal that is blocked, or whose check fails, is not passed on the model's word", async (t) => {
  const steps = [
    write(FILE, "broken("),
    call("update_goal", { status: "complete", steps: [] }),
    call("update_goal", { status: "blocked", reason: "I need the codes" }),
  ];
  const pi = await shipSession(t, { jobs: { build: (step) => steps[step] ?? "All done, ship it." } });
  assert.match(await pi.ship(`${KEY} --yes`), /at build. Its goal is blocked: I need the codes/);
  assert.match(pi.results()[1].text, /check failed/);
  assert.deepEqual([pi.asked("finder"), pi.git("rev-parse", "HEAD")], [[], pi.start]);
});

test("a finding that comes back ends the review after three rounds, and is left open", async (t) => {
  const doubt = { ...FINDING, file: "discount.test.js", line: 5, title: "Flaky test", scenario: "Under load." };
  let fixes = 0;
  const pi = await shipSession(t, {
    jobs: {
      finder: () => {
        const findings = fixes > 0 ? [FINDING] : [FINDING, doubt];
        return call("submit", { findings });
      },
      judge: (_step, request) =>
        verdicts(request, ({ title }) => (title === doubt.title ? { verdict: "PLAUSIBLE" } : {})),
      prover: () => call("submit", { command: "" }),
      fixer: (step) => (step === 0 ? write(FILE, `${cart(false)}// ${++fixes}\n`) : undefined),
    },
  });
  assert.match(await pi.ship(KEY), /^2 points open.*3 rounds, 0 findings fixed, 2 left open/s);
  assert.deepEqual([pi.asked("finder").length, fixes], [3, 2]);
  const [{ body }] = pi.github.pulls;
  assert.match(body, /## Left open\n\n- Unconfirmed finding: .*Flaky test.*\n- Confirmed finding: `src\/cart.js:4`/);
  assert.doesNotMatch(body, /Fixed:/);
});

test("red CI gets three fixes and no fourth, until the user resumes", async (t) => {
  const pi = await shipSession(t, { flawed: true, jobs: { ci: changing("try.md") } });
  assert.match(await pi.ship(KEY), /at ci. CI still fails after 3 repairs/);
  assert.deepEqual([pi.asked("ci").length, pi.github.runs.length, pi.screen.dialogs.length], [3, 4, 1]);
  assert.deepEqual(pi.jiraWrites(), []);
  pi.github.pulls[0].body += "\nA note of my own.";
  pi.world.jobs = {};
  assert.match(await pi.ship("resume"), /^Shipped.*4 repairs/s);
  assert.deepEqual([pi.github.pulls.length, pi.github.pulls[0].body.endsWith("my own.")], [1, true]);
});

test("an unmet criterion goes back to the model, and what it changes is tested and rated again", async (t) => {
  const ratings = CRITERIA.map((criterion) => ({ criterion, rating: "covered", evidence: [], note: "Trust me." }));
  const pi = await shipSession(t, { jobs: { verify: changing("more.md") } });
  pi.jobs.rater = () => (pi.asked("verify").length === 0 ? call("submit", { ratings }) : undefined);
  assert.match(await pi.ship(KEY), /^Shipped APP-7: .*2 of 2 criteria/s);
  assert.deepEqual([pi.asked("rater").length, pi.remote("show", `${BRANCH}:more.md`)], [2, "1"]);
});

test("a page's errors are read from the browser, whatever the model says", async (t) => {
  const pi = await shipSession(t, { files: { "index.html": "<script>missing()</script>" } });
  assert.match(await pi.ship(KEY), /^1 point open.*Page \/\?code=SAVE10: .*missing is not defined/s);
  assert.equal(pi.asked("errors").length, 2);
  assert.match(pi.github.pulls[0].body, /error on `\/`.*- Page \/: ReferenceError: missing is not defined\n/s);
});

test("with every other feature off it still ships, and names what it skipped", async (t) => {
  const pi = await shipSession(t, { features: ["ship"], files: {} });
  assert.match(await pi.ship(KEY), /card cannot be read: the jira feature is off.*describe the work/);
  const summary = await pi.ship(`${KEY} discount codes`);
  for (const [stage, name] of Object.entries({ card: "jira", look: "dev", review: "swarm", ci: "ci" })) {
    assert.ok(summary.includes(`${stage}: skipped, the ${name} feature is off`), summary);
  }
  assert.match(summary, /^1 point open.*GitHub's checks were not read.*the goal was skipped/s);
  assert.match(pi.github.pulls[0].body, /## Review\n\nSkipped: the swarm feature is off/);
});

test("what is not set up is skipped and named: Jira, the browser, the swarm's model and gh's login", async (t) => {
  const drydock = { probe: { browser: "/nowhere/chrome" }, swarm: { model: "scripted/absent" } };
  const pi = await shipSession(t, { files: {}, settings: { drydock } });
  rmSync(pi.data("jira.json"));
  delete process.env.GH_TOKEN;
  const summary = await pi.ship(`${KEY} discount codes`);
  assert.match(summary, /^Finished .*no pull request.*card: skipped, it needs .*look: skipped, it needs a browser/s);
  assert.match(summary, /review: skipped, it needs a model.*pr: skipped, gh has no login\n.*- ci: skipped/s);
});

test("with no remote, no tests and no probe it ends at a commit", async (t) => {
  const files = { "package.json": '\uFEFF{ "type": "module", "scripts": { "dev": "node server.js" } }\r\n' };
  const pi = await shipSession(t, { files, features: without("probe") });
  pi.git("remote", "remove", "origin");
  const summary = await pi.ship(KEY);
  assert.match(summary, /look: skipped, the probe feature is off.*test: skipped, no test command.*1 commit/s);
  assert.match(summary, /push: skipped, the repository has no remote/);
  assert.match(pi.screen.dialogs[0].title, /Checks +none were found.*git commit, on APP-7-discount-codes\nA yes/s);
});

test("a first word that may be a key in lower case is put to Jira", async (t) => {
  const pi = await shipSession(t, { features: ["ship", "ci", "jira"] });
  assert.match(await pi.ship("app-7: only the API"), /^Shipped APP-7: .*branch: APP-7-discount-codes/s);
  assert.match(await pi.ship("node-22 support"), /^Shipped node-22-support.*no card was read for NODE-22/s);
});

test("commits on master are found when the only remote is not origin and git has no HEAD for it", async (t) => {
  const pi = await shipSession(t, { features: ["ship", "ci"] });
  pi.git("branch", "-m", "master");
  pi.git("remote", "remove", "origin");
  pi.git("remote", "add", "hub", pi.origin);
  pi.git("push", "hub", "master");
  pi.write({ [FILE]: cart(false) });
  pi.git("commit", "-am", "Codes");
  assert.match(await pi.ship(), /^Shipped ship-.*1 commit\n.* to hub/s);
  assert.deepEqual([pi.github.pulls[0].base, pi.remote("rev-parse", "master")], ["master", pi.start]);
});

test("a review whose provider fails stops the journey with the cause", async (t) => {
  const pi = await shipSession(t, { jobs: { finder: () => ({ status: 400, text: "no credit" }) } });
  assert.match(await pi.ship(KEY), /at review. Review failed.*no credit/s);
});

test("/diff and /undo take a whole /ship as one run, and each stage leaves one line", async (t) => {
  const pi = await shipSession(t);
  const before = pi.read(FILE);
  assert.match(await pi.ship(KEY), /^Shipped.*marked ready/s);
  const lines = pi.session.sessionManager.getEntries().filter((it) => it.customType === "drydock:ship-stage");
  const stages = lines.map(({ data }) => data.line.split(/[ :]/)[1]);
  assert.deepEqual(stages, Object.keys(pi.saved().outcomes));
  const diff = await pi.command("/diff");
  assert.match(diff, /^"\/ship" changed [1-9].*Not covered.*commit on/s);
  assert.ok(diff.includes(`+++ ${FILE}`));
  assert.match(await pi.command("/undo --yes"), /^Undid "\/ship"/);
  assert.equal(pi.read(FILE), before);
  assert.match(await pi.command("/undo"), /all of the agent's changes are undone/);
});
