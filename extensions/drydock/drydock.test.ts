import assert from "node:assert/strict";
import { test } from "node:test";
import { visibleWidth } from "@earendil-works/pi-tui";
import { Type } from "typebox";
import { refusal } from "../../scripts/scripted/github.ts";
import { githubWorld } from "../../test/support/github.ts";
import { openSession } from "../../test/support/session.ts";
import { writeFiles } from "../../test/support/world.ts";
import { gatherFacts } from "./facts.ts";
import { commandsOf, jobsOf } from "./jobs.ts";
import { listing, screen } from "./overview.ts";

const paint = { fg: (_colour, text) => `\x1b[33m${text}\x1b[39m`, bold: (text) => text };
const attentionIn = async ({ dock }) => (await gatherFacts(dock)).attention.flatMap(({ items }) => items);

test("/drydock leads with needs, settings errors and lost names, then the jobs, and calls no model [quick]", async (t) => {
  const stranger = (api) => {
    api.registerTool({ name: "swarm", label: "", description: "theirs", parameters: Type.Object({}), execute() {} });
  };
  const settings = { drydock: { colour: 1, swarm: { model: "gone/model-x" } } };
  const pi = await openSession(t, { settings, before: [stranger] });
  assert.equal(pi.screen.notices.length, 1);
  assert.match(pi.screen.notices[0].text, /drydock\.colour is not a setting.*\n.*The tool swarm is taken by/);
  const shown = await pi.command("/drydock");
  assert.match(shown, /^pi-drydock \d+\.\d+\.\d+ on pi \d+\.\d+.*Data: ~\/\.pi\n/);
  assert.match(shown, /^.*\nNeeds attention:\n +swarm needs a model\. Unknown model "gone\/model-x"/);
  assert.match(shown, /settings\.json:1: drydock\.colour.*Names taken.*The tool swarm.*\nReview /s);
  assert.match(shown, /\nReview +\/swarm.*\nShip +\/.*\nStay safe +\/.*\nRun things +\/.*\nSessions +\//s);
  assert.match(shown, /Optional, not set up:\n( .*\n)* +jira needs/);
  for (const name of pi.dock.features.keys()) assert.match(shown, new RegExp(`^  ${name} `, "m"));
  assert.equal(await pi.command("/drydock features"), shown);
  assert.match(await pi.command("/drydock setpu"), /\/drydock setup/);
  assert.equal(pi.requests.length, 0);
});

test("every feature states a job, and every command that /drydock names exists", async (t) => {
  const pi = await openSession(t);
  pi.dock.features.delete("test");
  const jobs = jobsOf(pi.dock);
  assert.deepEqual(
    jobs.map(({ title }) => title),
    ["Review", "Ship", "Stay safe", "Run things", "Sessions"],
  );
  const known = pi.dock.pi.getCommands().map(({ name }) => `/${name}`);
  const named = jobs.flatMap((job) => [job.example.command.split(" ")[0], ...commandsOf(job)]);
  assert.deepEqual(
    named.filter((command) => !known.includes(command)),
    [],
  );
});

test("/drydock names the features that are off, and gives no example of one", async (t) => {
  const pi = await openSession(t, { features: ["drydock", "crunch"] });
  const shown = await pi.command("/drydock");
  assert.match(shown, /Nothing needs attention.*Review +\/crunch on.*Features off .*swarm/s);
  assert.doesNotMatch(shown, /\/swarm|Stay safe/);
});

test("the screen fits the terminal and starts with what needs attention, however much that is", async (t) => {
  const facts = await gatherFacts((await openSession(t)).dock);
  for (const problems of [0, 1, 3, 6, 40]) {
    const items = Array.from({ length: problems }, (_, at) => `problem${at} \x1b[2J${"漢字 word ".repeat(9)}`);
    const some = { ...facts, attention: [{ heading: "Errors", items }] };
    for (const [width, height] of [
      [38, 13],
      [78, 17],
      [118, 33],
    ]) {
      const rows = screen(some, { paint, width, height });
      const all = listing(some, { paint, width, height });
      assert.ok(rows.length <= height, rows.join("\n"));
      assert.ok([...rows, ...all].every((row) => visibleWidth(row) <= width && !row.includes("\x1b[2J")));
      assert.match(rows.slice(0, 4).join("\n"), problems ? /problem0/ : /Nothing/);
      assert.match(rows.join(" "), /\/drydock.*features/);
      if (width > 70 && problems <= 3) assert.match(rows.join("\n"), /Review.*Ship.*Stay safe.*Run things.*Sessions/s);
      if (problems) assert.ok(all.join("\n").includes(`problem${problems - 1} `));
    }
  }
});

for (const gh of ["current", "debian"]) {
  test(`${gh} gh: only a login that GitHub refuses is called expired`, async (t) => {
    const pi = await openSession(t, { world: await githubWorld(t, { gh }), features: ["drydock", "ci"] });
    const answering = (...reply) => pi.github.faults.splice(0, 1, { match: /^GET \/user/, ...refusal(...reply) });
    answering(401, "Bad credentials");
    assert.match(await pi.command("/drydock"), /^.*\nNeeds attention:\n.*has expired.*Renew GH_TOKEN.*gh auth login/);
    answering(403, "Resource not accessible by integration");
    assert.deepEqual(await attentionIn(pi), []);
    pi.github.faults.splice(0, 1, { match: /^GET \/user/, status: 200, body: { login: "me" } });
    assert.deepEqual(await attentionIn(pi), []);
    answering(503, "Unavailable");
    const shown = await pi.command("/drydock");
    assert.match(shown, /Not checked:\n +ci could not be checked: GitHub did not answer/);
    assert.doesNotMatch(shown, /expired|Needs attention|stand-in/);
    delete process.env.GH_TOKEN;
    assert.match((await attentionIn(pi))[0], /needs a GitHub login/);
    pi.git("remote", "remove", "origin");
    assert.deepEqual(await attentionIn(pi), []);
  });
}

test("what was never set up is no alarm, and what was set up wrongly is", async (t) => {
  const pi = await openSession(t, { features: ["drydock", "jira", "probe"] });
  assert.deepEqual(await attentionIn(pi), []);
  writeFiles(pi.data(), { "jira.json": '{ "site": "jira.invalid" }' });
  pi.dock.settings.probe.browser = "~/none";
  assert.match((await attentionIn(pi)).join("\n"), /^probe needs a browser.*\njira needs a Jira login/);
});

test("needs with one remedy share a line, and missing search programs take one short one", async (t) => {
  const pi = await openSession(t, { features: ["drydock", "swarm"] });
  pi.dock.features.get("drydock").needs = async () => ["a", "b"].map((what) => ({ what, fix: "Get it." }));
  const { PATH } = process.env;
  process.env.PATH = pi.home;
  const items = await attentionIn(pi).finally(() => Object.assign(process.env, { PATH }));
  assert.ok(items.includes("drydock needs a and b. Get it."));
  assert.ok(items.includes("swarm needs ripgrep and fd, or reviewers cannot search. Install them."), items.join("\n"));
});
