import assert from "node:assert/strict";
import { test } from "node:test";
import { makeWorld, writeFiles } from "../../../test/support/world.ts";
import { settingsFiles } from "./files.ts";
import { readSettings } from "./read.ts";
import { defaultSettings } from "./schema.ts";

test("settings as people type them work like clean ones", async (t) => {
  const world = await makeWorld(t);
  const typed = { Drydock: { " Tools": " EAGER ", swarm: { maxverifiers: "8", copy: ".env", model: null } } };
  writeFiles(world.agentDir, { "settings.json": `\ufeff${JSON.stringify(typed, null, 2).replaceAll("\n", "\r\n")}` });
  const { settings, problems } = readSettings(settingsFiles(world.cwd, true));
  const swarm = { ...defaultSettings().swarm, maxVerifiers: 8, copy: [".env"] };
  assert.deepEqual([settings, problems], [{ ...defaultSettings(), tools: "eager", swarm }, []]);
});

test("a wrong entry is named with its file, and the rest holds", async (t) => {
  const drydock = { swram: {}, lanes: 3, swarm: { concurrency: 0, budget: 5 } };
  const world = await makeWorld(t, { settings: { drydock } });
  const { settings, problems } = readSettings(settingsFiles(world.cwd, true));
  assert.deepEqual([settings.swarm.concurrency, settings.swarm.budget, problems.length], [4, 5, 3]);
  assert.ok(problems.every((problem) => problem.startsWith(`${world.agentDir}/settings.json:1: drydock.`)));
  assert.match(
    problems.join("\n"),
    /swram is not a setting.*swarm.*lanes is 3.*concurrency is 0, but must be a whole number from 1/s,
  );
});

test("a project's settings count only if it is trusted, and never loosen safety", async (t) => {
  const changed = { ".pi/settings.json": JSON.stringify({ drydock: { swarm: { setup: "make", engine: "codex" } } }) };
  const { cwd } = await makeWorld(t, { changed });
  assert.equal(readSettings(settingsFiles(cwd, false)).settings.swarm.setup, "");
  const { settings, problems } = readSettings(settingsFiles(cwd, true));
  assert.deepEqual([settings.swarm.setup, settings.swarm.engine], ["make", "pi"]);
  assert.match(problems[0], /project\/\.pi\/settings\.json:1: drydock\.swarm\.engine is ignored here/);
});
