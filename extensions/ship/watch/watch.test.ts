import assert from "node:assert/strict";
import { test } from "node:test";
import { printPi } from "../../../test/support/pi.ts";
import { githubToken } from "../../../test/support/secrets.ts";
import { BRANCH, cart, FILE, KEY } from "../../../test/support/ship.ts";
import { PULL, replies, watchSession, watchWorld, write } from "../../../test/support/ship-watch.ts";
import { call } from "../../../test/support/world.ts";

const thread = (by, body) => ({ comments: [{ by, body }] });
const ours = (world) => world.reviews.threads.map(({ comments }) => comments.filter(({ by }) => by === "me").length);
const THEIRS = "export function total(items) {\n  return items.length; // theirs\n}\n";
const BOTH = `// theirs\n${cart(false)}`;

test("a watch fixes, answers and hands over, and wakes for a later comment and a colleague's push", async (t) => {
  const world = await watchWorld(t, { gh: "debian" });
  const { reviews } = world;
  world.git("switch", "main");
  world.git("branch", "-D", "codes");
  reviews.rules.approval = true;
  reviews.threads.push(thread("ada", "Say why"), thread("ada", "Why 10%?"), thread("ada", "Drop it?"));
  reviews.threads.push(thread("eve", "STRANGER"), thread("lint[bot]", "UNLISTED"));
  reviews.reviews.push({ by: "ada", state: "CHANGES_REQUESTED", body: "Needs a comment" });
  const answers = [
    ["fixed", "Said, @ada."],
    ["answered", "The card says so."],
    ["user", "Your call."],
    ["fixed", "Added."],
  ];
  world.tasks.comments = [write(FILE, `// Why.\n${cart(false)}`), replies(...answers)];
  const pi = await watchSession(t, world);
  pi.write({ "mine.md": "private\n" });
  const usual = pi.screen.answer;
  pi.screen.answer = (dialog) => {
    if (/^Post 3/.test(dialog.title)) {
      assert.match(pi.session.messages.findLast((it) => it.customType === "ship-replies").content, /The card says so/);
      assert.deepEqual(ours(world), [0, 0, 0, 0, 0]);
    }
    return usual(dialog);
  };
  let [fix, requests] = [];
  pi.whenIdle = [
    () => {
      fix = world.remote("rev-parse", "codes");
      for (const it of reviews.threads.slice(2)) it.resolved = true;
      reviews.threads[1].comments.push({ by: "ada", body: "Which card?" });
      world.tasks.comments = [replies(["answered", "The seventh."])];
    },
    () => {
      requests = world.requests.length;
      world.land({ "theirs.md": "x\n" }, "codes");
    },
  ];
  assert.match(await pi.ship("watch 1"), /^codes was merged/);
  const [first, second, third] = pi.verdicts();
  assert.match(first, /^3 points open on codes.*ada on .*Your call.*eve on .*write access.*lint\[bot\] on/s);
  assert.match(second, /^Shipped codes.*Only a person can give: a new review by ada; resolving 2 answered threads/s);
  assert.match(third, /^Shipped codes.*test: .* passed/s);
  assert.equal(world.requests.length, requests);
  assert.deepEqual([ours(world), reviews.comments.length, world.pushes().length], [[1, 2, 0, 0, 0], 1, 3]);
  assert.ok(reviews.threads[0].comments[1].body.startsWith(`Fixed in ${fix}. Said, \`@ada\`.`));
  assert.doesNotMatch(JSON.stringify(world.requests), /STRANGER|UNLISTED/);
  assert.match(world.asked("finder")[0].first, /\+\/\/ Why\./);
  assert.equal(world.remote("diff", "--name-only", `${fix}~`, fix), FILE);
  assert.deepEqual([world.github.pulls[0].body, pi.git("rev-parse", "HEAD")], ["By hand.", world.pushes()[0]]);
});

test("the base is merged when GitHub demands it and not otherwise, and only a conflict calls the model", async (t) => {
  const world = await watchWorld(t);
  world.land({ "base.md": "BASE_ONLY\n" });
  world.reviews.unknownReads = 2;
  world.tasks.conflict = [call("read", { path: FILE }), write(FILE, BOTH)];
  const pi = await watchSession(t, world);
  const seen = [];
  const note = () => seen.push([world.pushes().length, world.requests.length]);
  pi.whenIdle = [
    () => Object.assign(world.reviews.rules, { upToDate: note() > 0 }),
    () => note() && world.land({ [FILE]: THEIRS, "more.md": "BASE_ONLY\n" }),
  ];
  assert.match(await pi.ship("watch"), /was merged/);
  assert.deepEqual(seen, [
    [1, 0],
    [2, 0],
  ]);
  assert.match(pi.verdicts()[2], /^Shipped.*conflicts resolved in src\/cart.js.*test: .* passed/s);
  assert.equal(`${world.remote("show", `codes:${FILE}`)}\n`, BOTH);
  const [last, before] = world.pushes();
  assert.equal(world.remote("log", "-1", "--format=%P", last), `${before} ${world.remote("rev-parse", "main")}`);
  assert.match(world.asked("finder")[0].first, /\/\/ theirs/);
  assert.doesNotMatch(world.asked("finder")[0].first, /BASE_ONLY/);
});

test("markers that stay, and a deleted file that nobody decides about, are never pushed", async (t) => {
  const world = await watchWorld(t);
  const pi = await watchSession(t, world);
  pi.write({ "AGENTS.md": "Ours.\n" });
  pi.git("commit", "-am", "Rules");
  pi.git("push", "origin", "codes");
  world.land({ [FILE]: THEIRS, "AGENTS.md": null });
  world.tasks.conflict = [call("bash", { command: `git add ${FILE}` })];
  assert.match(
    await pi.ship("watch"),
    /at merge. Conflicts with origin\/main remain after 2 repairs.*cart.js.*AGENTS/s,
  );
  assert.equal(world.pushes().length, 2);
  world.tasks.conflict = [write(FILE, BOTH), call("bash", { command: "git rm AGENTS.md" })];
  assert.match(await pi.ship("resume"), /was merged/);
  assert.doesNotMatch(world.remote("grep", "-c", "", "codes"), /AGENTS/);
  assert.equal(`${world.remote("show", `codes:${FILE}`)}\n`, BOTH);
});

test("a base that moves under uncommitted work is merged before the one push, and one dialog ends the journey", async (t) => {
  const world = await watchWorld(t, { open: false });
  world.tasks.conflict = [call("read", { path: FILE }), write(FILE, BOTH)];
  let moved = false;
  world.jobs.finder = () => {
    if (!moved) world.land({ [FILE]: THEIRS });
    moved = true;
  };
  const pi = await watchSession(t, world);
  const summary = await pi.ship(KEY);
  assert.match(summary, /^Shipped APP-7.*conflicts resolved.*marked ready, APP-7 has the link, APP-7 is in In Review/s);
  assert.doesNotMatch(summary, /Only a person/);
  assert.deepEqual([world.pushes(BRANCH).length, world.github.pulls[0].draft], [1, false]);
  assert.equal(`${world.remote("show", `${BRANCH}:${FILE}`)}\n`, BOTH);
  assert.equal(pi.screen.dialogs.length, 2);
  assert.equal(pi.screen.dialogs[1].body[0], "Mark it ready, link it on APP-7, and move APP-7 to In Review");
});

test("checks that wait for the draft get the offer, and are waited for after it", async (t) => {
  const world = await watchWorld(t);
  const { github } = world;
  github.pulls[0].draft = true;
  const workflow = "on: pull_request\njobs:\n  check:\n    if: github.event.pull_request.draft == false\n";
  world.land({ ".github/workflows/ci.yml": workflow }, "codes");
  const run = { name: "CI", commit: world.pushes()[0], branch: "codes", event: "pull_request" };
  github.runs.push({ ...run, id: 1, state: "skipped" });
  world.reviews.onReady = () => github.runs.push({ ...run, id: 2, state: "success" });
  const pi = await watchSession(t, world);
  await pi.ship("watch");
  assert.match(pi.screen.dialogs.at(-1).title, /Checks wait for the draft/);
  assert.match(pi.verdicts()[0], /^Shipped codes.*marked ready/s);
});

test("a reply is masked, a declined one is the user's, and rounds have a limit", async (t) => {
  const world = await watchWorld(t);
  const { threads } = world.reviews;
  const secret = githubToken("reply");
  threads.push(thread("ada", "Declined"));
  world.tasks.comments = () => {
    threads.push(thread("ada", "And this?"));
    return replies(["answered", `It uses ${secret}`]);
  };
  const pi = await watchSession(t, world);
  const usual = pi.screen.answer;
  let posts = 0;
  pi.screen.answer = (dialog) => (/^Post/.test(dialog.title) && posts++ === 0 ? "No" : usual(dialog));
  await pi.ship("watch");
  assert.match(pi.verdicts()[0], /^2 points open.*you declined.*limit of 5 rounds/s);
  assert.deepEqual(ours(world), [0, 1, 1, 1, 1, 0]);
  assert.match(threads[1].comments[1].body, /masked secret/);
  assert.ok(!JSON.stringify([threads, world.saved()]).includes(secret));
});

test("a watch refuses what is not the user's to watch, and sends none of their own work", async (t) => {
  const world = await watchWorld(t);
  const pi = await watchSession(t, world);
  assert.match(await pi.ship("watch 7"), /did not find/);
  assert.match(await pi.ship("watch https://github.com/x/y/pull/1"), /another repository/);
  world.reviews.author = "ada";
  assert.match(await pi.ship(`watch ${PULL}/files`), /somebody else's/);
  world.reviews.author = "me";
  pi.write({ [FILE]: BOTH });
  assert.match(await pi.ship("watch"), /uncommitted changes: src\/cart.js/);
  pi.git("commit", "-am", "Mine");
  assert.match(await pi.ship("watch"), /has commits that the pull request lacks/);
  world.github.pulls[0].state = "closed";
  assert.match(await pi.ship("watch #1"), /is closed/);
  assert.deepEqual([world.pushes().length, world.requests], [1, []]);
});

test("print mode makes one pass, and exits with 2 while a thread waits", async (t) => {
  const world = await watchWorld(t);
  world.reviews.threads.push(thread("ada", "Why?"));
  world.tasks.comments = [replies(["answered", "Because."])];
  const open = await printPi(world, "/ship watch");
  assert.deepEqual([open.code, ours(world)], [2, [0]]);
  assert.match(open.stdout, /^1 point open on codes.*its reply is written/s);
  const done = await printPi(world, "/ship watch --yes");
  assert.deepEqual([done.code, ours(world), world.given("comments").length], [0, [1], 1]);
});

test("a watch that was cut short does not send what the user has written since", async (t) => {
  const world = await watchWorld(t);
  world.reviews.threads.push(thread("ada", "Why?"));
  const pi = await watchSession(t, world);
  world.tasks.comments = () => pi.dock.service("ship").run.stop("You stopped it.");
  assert.match(await pi.ship("watch"), /^Stopped shipping codes at threads/);
  world.tasks.comments = [replies(["answered", "Because."])];
  pi.write({ "AGENTS.md": "Half done.\n", "notes.txt": "private\n" });
  assert.match(await pi.ship("watch"), /not pushed: AGENTS.md, notes.txt/);
  pi.git("stash", "--include-untracked");
  assert.match(await pi.ship("watch"), /was merged/);
  assert.deepEqual([world.pushes().length, ours(world)], [1, [1]]);
});

test("a watch takes in a push that comes as CI runs, and ends well at a merge that does", async (t) => {
  const world = await watchWorld(t);
  const { github } = world;
  const events = [
    () => world.land({ "theirs.md": "x\n" }, "codes"),
    () => {
      world.reviews.merged = true;
      github.pulls[0].state = "closed";
    },
  ];
  const usual = github.beforeAnswer;
  github.beforeAnswer = (request) => {
    const runs = github.runs.length;
    usual(request);
    if (github.runs.length > runs) events.shift()();
  };
  const pi = await watchSession(t, world);
  assert.match(await pi.ship("watch"), /^codes was merged/);
  assert.deepEqual([events, pi.verdicts(), pi.git("rev-parse", "HEAD")], [[], [], world.pushes()[0]]);
});

for (const cause of ["a comment", "a conflict", "red CI"])
  test(`a watch does not take along what the user writes as CI runs, when it must see to ${cause}`, async (t) => {
    const world = await watchWorld(t);
    const { github } = world;
    const pi = await watchSession(t, world);
    const usual = github.beforeAnswer;
    github.beforeAnswer = (request) => {
      const runs = github.runs.length;
      usual(request);
      if (runs > 0 || github.runs.length === 0) return;
      pi.write({ "notes.txt": "private\n" });
      if (cause === "a comment") world.reviews.threads.push(thread("ada", "Why?"));
      else if (cause === "a conflict") world.land({ [FILE]: THEIRS });
      else for (const it of [github.runs[0], ...github.runs[0].jobs]) it.state = "failure";
    };
    assert.match(await pi.ship("watch"), /^Stopped.*not pushed: notes.txt/);
    assert.deepEqual([world.pushes().length, world.requests], [1, []]);
  });
