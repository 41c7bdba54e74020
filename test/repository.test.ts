// The per-repository model and skills in the real pi.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { printPi, rpcPi, terminalPi, WITH_PACKAGE } from "./support/pi.ts";
import { addSkills, putStore, skillsIn, stored } from "./support/repos.ts";
import { makeRepo, makeWorld } from "./support/world.ts";

test("two pi processes that write at once over RPC lose nothing", async (t) => {
  const world = await makeWorld(t);
  addSkills(world, ["alpha"]);
  const folders = [world.cwd, makeRepo(join(world.home, "second"), {})];
  const answer = ({ title, options }) => ({
    value: title.includes("1 of 1") ? "Turn all off" : options.find((it) => /^(Save|low|scripted\/other)$/.test(it)),
  });
  const both = folders.map((cwd) => rpcPi({ ...world, cwd }, { answer }));
  const all = (command) => Promise.all(both.map((pi) => pi.prompt(command)));
  const keys = (folder) => Object.keys(stored(world, folder).repos).sort();
  await all("/skills-list");
  for (let round = 0; round < 8; round++) {
    for (const [folder, set, unset] of [
      ["repo-model", "/repo-model", "/repo-model-unset"],
      ["repo-skills", "/skills", "/skills-reset"],
    ]) {
      await all(unset);
      if (round > 0) assert.deepEqual(keys(folder), []);
      await all(set);
      assert.deepEqual(keys(folder), folders);
    }
  }
  const [pi] = both;
  assert.match(await pi.prompt("/repo-model-list"), /\* ~\/project: scripted\/other:low\n- ~\/second: /);
  assert.match(await pi.prompt("/skills-list"), /\* ~\/project: all\n- ~\/second: all/);
  await pi.send({ type: "set_model", provider: "scripted", modelId: "small" });
  await pi.send({ type: "new_session" });
  await pi.prompt("hi");
  assert.deepEqual([world.requests[0].model, skillsIn(world.requests[0])], ["other", []]);
});

test("--model and --thinking win over the repository's choice", async (t) => {
  const world = await makeWorld(t);
  const entry = { provider: "scripted", model: "other", thinkingLevel: "high" };
  putStore(world, "repo-model", { repos: { [world.cwd]: entry } });
  await printPi(world, "--model", "scripted/small", "hi");
  assert.equal(world.requests[0].model, "small");
  const { data } = await rpcPi(world, { args: [...WITH_PACKAGE, "--thinking", "low"] }).send({ type: "get_state" });
  assert.deepEqual([data.model.id, data.thinkingLevel], ["other", "low"]);
});

test("the checklist's keys and the model picker work in a narrow terminal", async (t) => {
  const world = await makeWorld(t);
  const many = Array.from({ length: 30 }, (_, index) => `skill-${index + 10}`);
  addSkills(world, ["a-skill-with-a-name-that-is-wider-than-the-screen", ...many]);
  const pi = await terminalPi(world, { columns: 40 });
  const step = (keys, shown) => {
    pi.press(...keys);
    return pi.sees(shown);
  };
  pi.enter("/skills");
  await pi.sees(/31 of 31 on[\s\S]*→ \[x\] a-skill.*… +~\d+ tokens/);
  await step(["a"], /all off, later ones too/);
  await step(["n", "k"], /31 of 31 on[\s\S]*→ \[x\] skill-39/);
  await step(["Down", "j", "j", "Up", "Space"], /→ \[ \] skill-10/);
  await step(["Enter"], /Skills in ~\/project: 30 of 31/);
  pi.enter("/skills");
  await pi.sees(/esc cancel/);
  await step(["a"], /all off, later/);
  pi.press("Escape");
  await pi.waitFor((screen) => !screen.includes("esc cancel"));
  assert.deepEqual(stored(world, "repo-skills").repos[world.cwd].disabled, ["skill-10"]);
  pi.enter("/repo-model");
  await pi.sees(/Model for this repository[\s\S]*small/);
  pi.type("other");
  await step(["Enter"], /Thinking level/);
  await step(["Up", "Down", "Down", "Down", "Enter"], /now uses scripted\/other:low/);
});
