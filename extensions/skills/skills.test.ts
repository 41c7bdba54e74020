import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { addSkills, editProviders, putStore, skillsIn, stored, storeText } from "../../test/support/repos.ts";
import { openSession } from "../../test/support/session.ts";
import { call, makeRepo, makeWorld } from "../../test/support/world.ts";

const open = (t, world, options) => openSession(t, { world, features: ["skills"], ...options });
const disable = (world, disabled) => putStore(world, "repo-skills", { repos: { [world.cwd]: { disabled } } });
const saved = (world) => stored(world, "repo-skills").repos[world.cwd]?.disabled;

async function withSkills(t) {
  const world = await makeWorld(t);
  addSkills(world, ["alpha", "beta", "gamma"]);
  return world;
}

async function offered(pi) {
  await pi.session.prompt("hi");
  return skillsIn(pi.requests.at(-1));
}

function choose(pi, ...picks) {
  pi.screen.answer = ({ body }) => {
    const pick = picks.shift();
    return pick && body.find((option) => option.includes(pick));
  };
  return pi.command("/skills");
}

test("a disabled skill is in no request of a run, and /skill:name still runs it [quick]", async (t) => {
  const world = await withSkills(t);
  const pi = await open(t, world);
  assert.match(await choose(pi, "beta", "Save"), /^Skills in ~\/project: 2 of 3 on, ~\d+ tokens\.$/);
  assert.deepEqual(saved(world), ["beta"]);
  world.script = ({ turn }) => (turn === 0 ? call("read", { path: "a.js" }) : "ok");
  await pi.session.prompt("hi");
  assert.deepEqual(world.requests.map(skillsIn), [
    ["alpha", "gamma"],
    ["alpha", "gamma"],
  ]);
  await pi.session.prompt("/skill:beta now");
  assert.match(world.requests.at(-1).last, /Steps of beta/);
  assert.match(await pi.command("/skills-list"), /\* ~\/project: beta$/);
  assert.match(await pi.command("/skills-reset beta"), /takes no arguments/);
  assert.match(await pi.command("/skills-reset"), /on again/);
  assert.deepEqual(await offered(pi), ["alpha", "beta", "gamma"]);
});

test("a skill turned off in mid-conversation is gone too where the model is sent earlier prompts", async (t) => {
  const world = await withSkills(t);
  editProviders(world, ({ scripted }) => Object.assign(scripted, { compat: { supportsMidConvoSystemMessages: true } }));
  const pi = await open(t, world);
  assert.deepEqual(await offered(pi), ["alpha", "beta", "gamma"]);
  disable(world, ["beta"]);
  assert.deepEqual(await offered(pi), ["alpha", "gamma"]);
  disable(world, "ALL");
  assert.deepEqual(await offered(pi), []);
  assert.ok(world.requests.at(-1).tools.includes("read"));
  disable(world, []);
  assert.ok((await offered(pi)).includes("beta"));
});

test("it is also gone from a prompt that an earlier extension replaced", async (t) => {
  const world = await withSkills(t);
  disable(world, ["beta"]);
  const appender = (pi) =>
    pi.on("before_agent_start", ({ systemPrompt }) => ({ systemPrompt: `${systemPrompt}\nArr` }));
  assert.deepEqual(await offered(await open(t, world, { before: [appender] })), ["alpha", "gamma"]);
  assert.match(world.requests[0].system, /Arr/);
});

test("ALL covers later skills and worktrees, but not another repository in the same process", async (t) => {
  const world = await withSkills(t);
  await choose(await open(t, world), "all off", "Save");
  assert.equal(saved(world), "ALL");
  addSkills(world, ["delta"]);
  world.git("worktree", "add", "--quiet", join(world.home, "tree"));
  const tree = await open(t, world, { cwd: join(world.home, "tree") });
  const elsewhere = await open(t, world, { cwd: makeRepo(join(world.home, "else"), {}) });
  assert.deepEqual(await offered(tree), []);
  assert.equal((await offered(elsewhere)).length, 4);
  await choose(tree, "beta", "Save");
  assert.deepEqual(saved(world), ["alpha", "delta", "gamma"]);
  await choose(tree, "all on", "Save");
  assert.equal(saved(world), undefined);
});

test("the cost shown is what the request loses, cancelling saves nothing, and absent skills stay off", async (t) => {
  const world = await withSkills(t);
  addSkills(world, ["manual"], "disable-model-invocation: true\n");
  const pi = await open(t, world);
  await choose(pi, "alpha");
  assert.ok(!existsSync(world.data("repo-skills")));
  const shown = pi.screen.dialogs[0].body.join("\n");
  assert.match(shown, /\[x\] manual \(manual only\)/);
  await offered(pi);
  disable(world, ["elsewhere"]);
  await choose(pi, "alpha", "Save");
  assert.deepEqual(saved(world), ["alpha", "elsewhere"]);
  await offered(pi);
  const [before, after] = world.requests.map(({ system }) => system.length);
  assert.ok(shown.includes(`[x] alpha (~${Math.ceil((before - after) / 4)} tokens)`), shown);
});

test("hand-written forms work, and a store that breaks is named once, kept, and brings no skill back", async (t) => {
  const world = await withSkills(t);
  const pi = await open(t, world);
  for (const [disabled, left] of [
    [" all", []],
    [[" Beta ", "GAMMA"], ["alpha"]],
    [
      ["alpha", ""],
      ["beta", "gamma"],
    ],
  ]) {
    disable(world, disabled);
    assert.deepEqual(await offered(pi), left);
  }
  disable(world, "ALL.");
  for (const _ of [1, 2]) assert.deepEqual(await offered(pi), ["beta", "gamma"]);
  assert.equal(pi.screen.notices.length, 1);
  assert.match(pi.screen.notices[0].text, /"disabled" must be a list/);
  putStore(world, "repo-skills", "{");
  for (const command of ["/skills", "/skills-list", "/skills-reset"]) {
    assert.match(await pi.command(command), /cannot be read/);
  }
  assert.equal(storeText(world, "repo-skills"), "{");
});

test("with no skills there is no checklist", async (t) => {
  const pi = await open(t, await makeWorld(t));
  assert.match(await pi.command("/skills"), /No skills are loaded/);
  assert.deepEqual(pi.screen.dialogs, []);
});
