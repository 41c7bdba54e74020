import assert from "node:assert/strict";
import { existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { gateOf } from "../../lib/work/gate/gate.ts";
import { imagesIn, png } from "../../test/support/images.ts";
import { adf, jiraSession, jiraWorld } from "../../test/support/jira.ts";
import { printPi, terminalPi } from "../../test/support/pi.ts";
import { call, makeRepo, sampleGit } from "../../test/support/world.ts";

const sample = () => ({
  "APP-1": {
    summary: "Export as CSV",
    fields: { description: adf("Users want their rows."), customfield_1: adf("Header", "Quoting", "Dates") },
    attachments: [{ id: "1", filename: "a.png", mimeType: "image/png", bytes: png(4, 4) }],
  },
});
const branchOf = (root) => sampleGit(root, "branch", "--show-current").trim();
const rated = (criterion, rating, ...evidence) => ({ criterion, rating, evidence, note: "" });

for (const kind of ["cloud", "scoped", "dc"]) {
  test(`/jira auth saves only what the server accepts, and only then is the model told: ${kind}`, async (t) => {
    const pi = await jiraSession(t, { kind, signedIn: false });
    const { site, email = "", token } = pi.jira.login;
    const auth = (...answers) => {
      pi.screen.answer = () => answers.shift();
      return pi.command("/jira auth");
    };
    assert.match(await pi.command("/jira APP-1"), /not set up.*\/jira auth/);
    assert.match(await auth(site, email), /Cancelled/);
    assert.match(await auth(site, email, "wrong"), /Nothing was saved. Jira refused/);
    assert.equal(existsSync(pi.data("jira.json")), false);
    await pi.session.prompt("hello");
    assert.doesNotMatch(pi.requests[0].system + pi.requests[0].tools, /fetch any Jira|,jira/);
    assert.match(await auth(`${site}/browse/APP-1`, email, ` ${token} `), /Signed in to .* as Ada/);
    assert.equal(JSON.stringify(JSON.parse(readFileSync(pi.data("jira.json"), "utf8"))), JSON.stringify(pi.jira.login));
    assert.equal(statSync(pi.data("jira.json")).mode & 0o777, 0o600);
    await pi.session.prompt("hello");
    assert.ok(pi.requests[1].tools.includes("jira"));
    assert.ok(!JSON.stringify([pi.requests, pi.screen.notices]).includes(token));
  });
}

test("/jira KEY brings the card and its images in, with no turn", async (t) => {
  const pi = await jiraSession(t, { cards: sample() });
  assert.match(await pi.command("/jira app-1"), /Users want their rows/);
  assert.deepEqual([pi.requests.length, imagesIn(pi.session.messages.at(-1).content).length], [0, 1]);
  await pi.session.prompt("plan it");
  assert.match(pi.requests[0].first, /<jira_card>/);
  assert.match(pi.requests[0].system, /jira: fetch any Jira card that is mentioned/);
  assert.match(await pi.command("/jira nonsense"), /is no Jira key/);
  assert.match(await pi.command("/jira"), /\/jira verify \[KEY\]/);
});

test("/jira start branches in every repository of a workspace, and one that stops holds up no other", async (t) => {
  const pi = await jiraSession(t, { cards: sample(), committed: null });
  assert.match(await pi.command("/jira start APP-1"), /not a git repository/);
  const names = ["api", "apps/old", "apps/web", "node_modules/dep"];
  const roots = names.map((name) => makeRepo(join(pi.cwd, name), { "a.js": "" }));
  sampleGit(roots[0], "remote", "add", "origin", join(pi.home, "gone"));
  for (const branch of ["feature/app-1-rows", "APP-12-revert-app-1"]) sampleGit(roots[1], "branch", branch);
  pi.write({ "apps/web/a.js": "mine" });
  assert.match(await pi.command("/jira START app-1"), /api: stopped. The fetch failed/);
  assert.deepEqual(roots.map(branchOf), ["main", "feature/app-1-rows", "APP-1-export-as-csv", "main"]);
  assert.equal(pi.read("apps/web/a.js"), "mine");
  const [{ first, last }, ...more] = pi.requests;
  assert.deepEqual(more, []);
  assert.match(first, /Users want their rows/);
  assert.match(last, /api: stopped.*old: on the existing.*web: on the new branch.*requirements/s);
  assert.doesNotMatch(last, /Make the branch yourself/);
});

test("/jira start obeys the gate, and leaves git to the agent in a sandbox or an unvouched folder's programs", async (t) => {
  const start = async (options, prepare) => {
    const pi = await jiraSession(t, { cards: sample(), ...options });
    prepare?.(pi);
    await pi.command("/jira start APP-1");
    assert.equal(branchOf(pi.cwd), "main");
    return pi.requests.at(-1).last;
  };
  const rule = {
    name: "no",
    wants: ({ shell }) => shell !== undefined,
    judge: () => ({ outcome: "block", reason: "Not today." }),
  };
  assert.match(await start({}, (pi) => gateOf(pi.dock).addRule(rule)), /stopped.*Not today/);
  const byAgent = /yourself.*<repositories>.*git fetch.*--no-track -c APP-1-export-as-csv.*Lose no uncommitted/s;
  assert.match(await start({}, (pi) => pi.git("config", "filter.x.smudge", "cat")), byAgent);
  assert.match(
    await start({ features: ["jira", "sandbox"], settings: { drydock: { sandbox: "workspace" } } }),
    byAgent,
  );
});

test("another site's card is refused, however its URL is pasted", async (t) => {
  const pi = await jiraSession(t);
  for (const site of ["https://other.invalid", " other.invalid", "other.invalid:8443"]) {
    assert.match((await pi.ask("get", { key: `${site}/browse/APP-1` })).text, /That card is on other.invalid/);
  }
  assert.match(await pi.command(`/jira ${new URL(pi.jira.login.site).host}/browse/APP-1`), /Export as CSV/);
});

test("/jira verify takes the branch's card to a fresh read-only lane, and checks its evidence", async (t) => {
  const ratings = [
    rated("Dates", "missing"),
    rated("Header", "covered", { file: "./a.js", line: 1 }),
    rated("Quoting", "covered", { file: "a.js", line: 2 }, { file: "gone.js", line: 1 }),
  ];
  const pi = await jiraSession(t, { cards: sample() });
  await pi.session.prompt("my private plan");
  assert.match(await pi.command("/jira verify"), /No card .* main\. Name one/);
  pi.git("switch", "-c", "node-22/app-1-csv");
  pi.world.script = ({ turn }) => call("submit", { ratings: turn === 0 ? ratings.slice(1) : ratings });
  const report = await pi.command("/jira verify");
  assert.match(report, /1 covered, 1 partial, 1 missing\n\n1\. \*\*covered\*\*: Header\n +`a.js:1`\n2\. \*\*partial/);
  assert.match(report, /Cited but not found: a.js:2, gone.js:1\.\n3\. \*\*missing\*\*: Dates/);
  const lane = pi.requests.at(-1);
  assert.deepEqual(lane.tools.toSorted(), ["find", "grep", "ls", "read", "submit"]);
  assert.match(lane.first, /1\. Header\n2\. Quoting\n3\. Dates/);
  assert.doesNotMatch(JSON.stringify(lane.messages), /private plan/);
  pi.world.script = () => call("submit", { ratings: [ratings[1], ratings[1], ratings[0]] });
  assert.match(await pi.command("/jira verify"), /missing\*\*: Quoting\n +The lane gave it no rating/);
  pi.jira.cards["APP-2"] = { summary: "Prose only" };
  pi.world.script = () => call("submit", { ratings: [ratings[0]] });
  assert.match(await pi.command("/jira verify APP-2"), /missing\*\*: Dates.*states no acceptance criteria/s);
  pi.world.script = () => ({ status: 400, text: "model down" });
  assert.match(await pi.command("/jira verify APP-1"), /No criterion was rated.*model down/);
});

test("in print mode the card is printed, and an error fails the process", async (t) => {
  const world = await jiraWorld(t, { cards: sample() });
  const [found, absent] = await Promise.all([printPi(world, "/jira APP-1"), printPi(world, "/jira APP-9")]);
  assert.match(found.stdout, /^APP-1 \[To Do\] Export as CSV/);
  assert.deepEqual([found.code, absent.code], [0, 1]);
});

test("in a narrow terminal the token is never shown, and the card is", async (t) => {
  const world = await jiraWorld(t, { cards: sample(), signedIn: false });
  const { site, email, token } = world.jira.login;
  const pi = await terminalPi(world, { columns: 40 });
  pi.enter("/jira auth");
  await pi.sees(/Jira site/);
  pi.enter(site);
  await pi.sees(/Atlassian email/);
  pi.enter(email);
  await pi.sees(/API token/);
  pi.type(token);
  assert.doesNotMatch(await pi.sees(/•{23}/), /sample-token/);
  pi.press("Enter");
  await pi.sees(/Signed in/);
  pi.enter("/jira APP-1");
  assert.doesNotMatch(await pi.sees(/Users want their rows/), /jira_card/);
  world.script = ({ last }) =>
    /1 card/.test(last) ? "Found" : call("jira", { action: "search", jql: "project = APP" });
  pi.enter("look");
  assert.doesNotMatch(await pi.sees(/1 card.*Found/s), /jira_card/);
});
