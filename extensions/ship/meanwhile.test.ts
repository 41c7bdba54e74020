// What users and models do while a journey runs.
import assert from "node:assert/strict";
import { test } from "node:test";
import { terminalPi } from "../../test/support/pi.ts";
import { BRANCH, cart, FILE, KEY, shipSession, shipWorld } from "../../test/support/ship.ts";
import { call, until } from "../../test/support/world.ts";

const write = (content) => (step) => (step === 0 ? call("write", { path: FILE, content }) : "Done.");

test("an edit after the tests is tested before the commit, and one after the commit is named", async (t) => {
  const pi = await shipSession(t, { jobs: { test: write(`// Mended.\n${cart(false)}`) } });
  pi.jobs.rater = () => void (pi.asked("rater").length === 1 && pi.write({ [FILE]: "broken(" }));
  const { beforeAnswer } = pi.github;
  pi.github.beforeAnswer = (request) => {
    pi.write({ "late.md": "x" });
    beforeAnswer(request);
  };
  assert.match(await pi.ship(KEY), /^Shipped.*1 commit; changed since, and not shipped: late.md\n/s);
  assert.match(pi.remote("show", `${BRANCH}:${FILE}`), /^\/\/ Mended/);
});

test("an edit while the tests run does not count as tested", async (t) => {
  const pi = await shipSession(t, { features: ["ship"], jobs: { build: write(cart(false)) } });
  const check = `node --test && echo 'broken(' > ${FILE}`;
  assert.match(await pi.ship(`codes --check "${check}"`), /at test. The tests still fail/);
  assert.equal(pi.git("rev-parse", "HEAD"), pi.start);
});

test("a file that keeps changing stops the journey, unless it is junk", async (t) => {
  const pi = await shipSession(t, { features: ["ship", "ci"] });
  let [path, times] = ["feed.md", 0];
  pi.jobs.rater = () => void pi.write({ [path]: `${++times}` });
  assert.match(await pi.ship("--yes codes --check true"), /at commit. Files keep changing after the tests: feed.md/);
  assert.equal(times, 4);
  path = "__pycache__/a.pyc";
  assert.match(await pi.ship("resume --yes"), /^Shipped/);
});

test("a model that claims success with no change is sent back, and a resume builds again", async (t) => {
  const claim = (step) => (step < 2 ? call("update_goal", { status: "complete" }) : "All done.");
  const pi = await shipSession(t, { jobs: { build: claim } });
  assert.match(await pi.ship(KEY), /at build. Nothing differs from origin\/main after 1 repair/);
  assert.match(pi.asked("build")[1].last, /^No file differs.*SAVE10/s);
  pi.world.jobs = {};
  assert.match(await pi.ship("resume"), /^Shipped/);
});

test("a test that a repair deletes is named in the summary", async (t) => {
  const script = [call("update_goal", { status: "complete", steps: [] }), call("bash", { command: "rm old.test.js" })];
  const files = { "package.json": '{ "type": "module" }', "old.test.js": 'test("old", () => {});\n' };
  const finder = () => void pi.dock.service("ship").run.stop("Enough.");
  const pi = await shipSession(t, { files, jobs: { build: () => script.shift() ?? "Done.", finder } });
  assert.match(await pi.ship(`${KEY} --yes --check true`), /Look at these:\n- Deleted `old.test.js`/);
});

test("what the build skipped or left open reaches the summary, and the title has no text of the card", async (t) => {
  const steps = [
    call("write", {
      path: "new.test.js",
      content: 'import { test } from "node:test";\ntest.skip("later", () => {});\n',
    }),
    call("update_goal", { status: "complete" }),
    call("update_goal", { status: "complete" }),
  ];
  const finder = () => void pi.dock.service("ship").run.stop("Enough.");
  const pi = await shipSession(t, { jobs: { build: (step) => steps[step], finder } });
  assert.match(await pi.ship(`${KEY} --yes`), /Look at these:\n- Skipped tests in `new.test.js`.*\n- Open step: /);
  assert.equal(pi.results().filter(({ isError }) => isError).length, 1);
  assert.equal(pi.session.sessionName, `/ship ${KEY}`);
});

test("/compact in a repair does not stop the journey", async (t) => {
  const settings = { compaction: { keepRecentTokens: 50 } };
  const pi = await shipSession(t, { flawed: true, settings, jobs: { ci: () => ({ silent: true }) } });
  const ended = pi.ship(KEY);
  await until(() => pi.asked("ci").length, "the repair", 240_000);
  const usual = pi.world.script;
  pi.world.script = (request) => (/summarization/.test(request.system) ? "A summary." : usual(request));
  pi.world.jobs = {};
  await pi.session.compact();
  assert.match(await ended, /^Shipped.*took 1 repair/s);
});

test("at 80x24 the first dialog is whole, the widget says what comes next, and /reload and /new say that they stop it", async (t) => {
  const world = await shipWorld(t, { jobs: { finder: () => ({ silent: true }) } });
  const pi = await terminalPi(world);
  pi.enter(`/ship ${KEY}`);
  await pi.sees(/✓ card: APP-7.*Ship APP-7.*Fetch.*A yes covers.*Yes\n +No/s);
  pi.press("Enter");
  await until(() => world.asked("finder").length, "the review", 240_000);
  await pi.sees(/✓ build: .*Now: reviewing the change · next: /s);
  pi.enter("/reload");
  await pi.waitFor((screen) => /Reloaded/.test(screen) && /\/ship is stopped at review/.test(screen));
  pi.enter("/ship resume");
  await pi.sees(/Now: reviewing/);
  pi.enter("/new");
  await pi.sees(/That stopped \/ship at review. Go on with \/ship resume/);
  pi.enter(`/resume-title /ship ${KEY}`);
  await pi.sees(/✓ build: /);
});
