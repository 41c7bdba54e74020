// /ship from a card to green checks: the real pi, git, gh and Chromium against the stand-ins.
import assert from "node:assert/strict";
import { existsSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import which from "which";
import { runningServers } from "../lib/domain/dev/servers.ts";
import { showJourney } from "../scripts/demo/journey.ts";
import { printPi, rpcPi, terminalPi } from "./support/pi.ts";
import { BRANCH, CRITERIA, cart, FILE, KEY, shipWorld } from "./support/ship.ts";
import { makeWorld, until } from "./support/world.ts";

const LINK = "https://github.com/o/r/pull/1";

test("straight through in print mode, with the distribution's gh", async (t) => {
  const world = await shipWorld(t, { gh: "debian", files: {} });
  const { code, stdout, stderr } = await printPi(world, `/ship ${KEY} --yes`);
  assert.equal(code, 0, stdout + stderr);
  const stages = [...stderr.matchAll(/^ship: (\w+) \d/gm)].map(([, stage]) => stage).join(" ");
  assert.equal(stages, "card branch build look review merge test verify commit push pr threads ci mergeable comment");
  assert.match(
    stdout,
    /^Shipped APP-7: .*pull\/1.*0 browser errors on \/\?code=SAVE10.*1 round, 0 findings.*CI passed/s,
  );
  assert.doesNotMatch(stdout, /skipped/);

  const goal = world.asked("build")[0].last;
  assert.ok(goal.includes(`<steps>\n[ ] ${CRITERIA[0]}\n[ ] ${CRITERIA[1]}\n</steps>\n<check>\nnpm run test\n`), goal);
  assert.match(JSON.stringify(world.asked("pages")[0].messages), /code=SAVE10 \(status 200\): no errors/);
  assert.deepEqual(await runningServers(world.cwd), []);

  const [{ body, ...pull }, ...more] = world.github.pulls;
  assert.deepEqual(
    [pull.draft, pull.title, pull.head, pull.base, more],
    [true, "APP-7 Discount codes", BRANCH, "main", []],
  );
  assert.match(body, /covered\*\*: The code SAVE10.*`discount.test.js:5`.*unknown code.*`discount.test.js:6`/s);
  assert.match(body, /## Review\n\n1 round, 0 findings fixed, 0 left open.\n.*## Checks.*## Left open\n\nNothing/s);
  assert.equal(`${world.remote("show", `${BRANCH}:${FILE}`)}\n`, cart(false));
  assert.deepEqual([world.git("rev-parse", "main"), world.remote("rev-parse", "main")], [world.start, world.start]);
  assert.equal(world.git("status", "--porcelain"), "");
  assert.ok(JSON.stringify(world.jira.cards[KEY].comments).includes(LINK));
});

test("a review finding is fixed in a lane and red CI is mended, with two questions and a free wait", async (t) => {
  const world = await shipWorld(t, { flawed: true, files: {} });
  const questions = [];
  const answer = ({ title, options }) => {
    questions.push([title.split("\n")[0], world.branches().length, world.jiraWrites().length]);
    return { value: options[0] };
  };
  const pi = rpcPi(world, { answer });
  const requestsAtPolls = [];
  const { beforeAnswer } = world.github;
  world.github.beforeAnswer = (request) => {
    beforeAnswer(request);
    if (world.github.runs.length === 2) requestsAtPolls.push(world.requests.length);
  };
  pi.post(`/ship ${KEY}`);
  const ended = () => pi.events.find(({ message }) => message?.customType === "ship");
  const summary = (await until(ended, "the summary", 400_000)).message.content;
  assert.match(summary, /^Shipped APP-7: .*3 rounds, 1 finding fixed, 0 left open\n.*CI passed.*1 repair/s);
  assert.deepEqual(questions, [
    ["Ship APP-7 Discount codes?", 1, 0],
    ["Finish https://github.com/o/r/pull/1?", 2, 0],
  ]);
  assert.deepEqual(
    world.github.runs.map(({ state }) => state),
    ["failure", "success"],
  );
  assert.match(world.asked("ci")[0].last, /src\/cart.js:3: error: console.log is not allowed/);
  assert.ok(requestsAtPolls.length > 3);
  assert.deepEqual(new Set(requestsAtPolls), new Set([world.requests.length]));

  const [, second, third] = world.asked("finder").map(({ first }) => first);
  assert.match(third, /-.*console\.log/);
  assert.match(second, /^\d+ \+.*Math\.round/m);
  assert.doesNotMatch(second, /^\d+ \+.*test\("SAVE10"/m);
  assert.equal(`${world.remote("show", `${BRANCH}:${FILE}`)}\n`, cart(false));
  assert.equal(world.remote("log", "--format=%s", `main..${BRANCH}`), "Remove a debug line\nAdd discount codes");
  assert.equal(world.git("worktree", "list").split("\n").length, 1);
  assert.equal(world.github.pulls.length, 1);
  assert.match(world.github.pulls[0].body, /Fixed: `src\/cart.js:4` A discount/);
  assert.doesNotMatch(world.github.pulls[0].body, /after the last review/);

  const { tokens, cost } = (await pi.send({ type: "get_session_stats" })).data;
  assert.deepEqual([world.saved().spent.tokens, world.saved().spent.cost.toFixed(6)], [tokens.total, cost.toFixed(6)]);
});

test("with no UI it stops before the push and before the comment, each time with status 1, until --yes", async (t) => {
  const world = await shipWorld(t);
  const first = await printPi(world, `/ship ${KEY}`);
  assert.match(first.stdout, /Stopped shipping APP-7 at push.*\/ship resume --yes/);
  assert.deepEqual([first.code, world.branches(), world.github.requests], [1, ["main"], []]);

  world.github.faults.push({ match: /^POST .*pulls/, status: 422, body: { message: "Validation Failed" }, times: 1 });
  const second = await printPi(world, "/ship resume --yes");
  assert.deepEqual([second.code, world.branches()], [1, [BRANCH, "main"]]);
  assert.match(second.stdout, /at pr.*Validation Failed/);

  const third = await printPi(world, "/ship resume");
  assert.match(third.stdout, /at comment. Comment on APP-7\? Nobody can be asked/);
  assert.deepEqual([third.code, world.jiraWrites()], [1, []]);

  const last = await printPi(world, "/ship resume --yes");
  assert.deepEqual([last.code, world.github.pulls.length, world.jiraWrites().length], [0, 1, 1]);
  assert.equal(world.asked("build").length, 1);
});

test("in print mode an end with a point left open has status 2, and bad input status 1", async (t) => {
  const ratings = CRITERIA.map((criterion) => ({ criterion, rating: "missing", evidence: [], note: "Not found." }));
  const world = await shipWorld(t, { jobs: { rater: () => ({ calls: [["submit", { ratings }]] }) } });
  const bad = await printPi(world, "/ship --force");
  assert.deepEqual([bad.code, /cannot use --force/.test(bad.stderr)], [1, true]);
  const { code, stdout } = await printPi(world, `/ship ${KEY} --yes`);
  assert.deepEqual([code, /^2 points open/.test(stdout)], [2, true]);
  assert.match(world.github.pulls[0].body, /## Left open\n\n- Criterion missing: The code SAVE10/);
});

test("the demo's journey ends well without gh and a browser on PATH, and says what it skipped", async (t) => {
  const { home } = await makeWorld(t);
  const needed = "node npm git git-upload-pack git-receive-pack sh bash env ps cat cp mktemp mv rm sleep".split(" ");
  for (const name of needed) symlinkSync(which.sync(name), join(home, name));
  const lines = [];
  assert.equal(await showJourney(home, (line) => lines.push(line)), true, lines.join("\n"));
  // These two are found wherever PATH points.
  const hasBrowser = ["/opt/google/chrome/chrome", "/opt/microsoft/msedge/msedge"].some(existsSync);
  assert.match(lines.at(-1), /pr: skipped, the GitHub CLI, gh, is not installed.*ci: skipped.*comment: skipped/s);
  assert.equal(/look: skipped, it needs a browser/.test(lines.at(-1)), !hasBrowser);
});

test("at 80x24 the widget shows stage and spend, and Esc stops the model, the lanes and the wait", async (t) => {
  const hang = () => ({ silent: true });
  const world = await shipWorld(t, { jobs: { build: (step) => (step === 1 ? hang() : undefined), finder: hang } });
  const pi = await terminalPi(world);
  const stopAt = async (stage, shown) => {
    await pi.sees(shown);
    pi.press("Escape");
    await pi.waitFor((screen) => screen.includes(`It stopped at ${stage}.`) && !screen.includes("ship (esc stops it)"));
    assert.match(world.saved().stopped, /^(You stopped it|Its goal is paused)/);
    assert.doesNotMatch(pi.screen(), /\/goal resume/);
  };
  pi.enter(`/ship ${KEY}`);
  await pi.sees(/Ship APP-7.*Yes/s);
  pi.press("Enter");
  await stopAt("build", /ship \(esc stops it\) · build 3\/15 · \$0\.0[1-9] · [\d.]+k tokens/);
  world.jobs.build = undefined;
  pi.enter("/ship resume");
  await stopAt("review", /ship \(esc stops it\) · review 5\/15 · \$.*finder/s);
  world.jobs.finder = undefined;
  const { beforeAnswer } = world.github;
  world.github.beforeAnswer = undefined;
  pi.enter("/ship resume");
  await stopAt("ci", /ship \(esc stops it\) · ci 13\/15.*1 CI wait/s);
  world.github.beforeAnswer = beforeAnswer;
  pi.enter("/ship resume");
  await pi.sees(/Finish .*pull\/1.*Mark it ready, link it on APP-7/s);
  pi.press("Enter");
  await pi.sees(/comment: marked ready, APP-7 has the link/);
  assert.equal(world.github.pulls.length, 1);
});
