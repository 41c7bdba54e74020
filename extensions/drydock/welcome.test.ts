import assert from "node:assert/strict";
import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { terminalPi } from "../../test/support/pi.ts";
import { openSession } from "../../test/support/session.ts";
import { makeWorld, sampleGit, writeFiles } from "../../test/support/world.ts";
import { adviceFor, readSituation } from "./first-step.ts";
import { startWelcome } from "./welcome.ts";

const situationIn = (cwd) => readSituation(cwd, new AbortController().signal);

test("the advice fits the repository, and the review that it names runs", async (t) => {
  const pi = await openSession(t, { features: ["swarm"], script: () => '{"findings":[]}' });
  const follow = async (expected, command) => {
    const situation = await situationIn(pi.cwd);
    assert.deepEqual(situation, expected);
    if (!command) return;
    assert.equal(adviceFor(situation, pi.dock.features).next.split("`")[1], command);
    const before = pi.requests.length;
    const shown = await pi.command(command);
    assert.ok(pi.requests.length > before, shown);
  };
  await follow({ kind: "clean", commits: 1 });
  pi.write({ "a.js": "two\n", "new/b.js": "b\n", "new/c.js": "c\n" });
  await follow({ kind: "changed", files: 3 }, "/swarm review");
  pi.git("add", "--all");
  pi.git("commit", "-m", "Two");
  await follow({ kind: "clean", commits: 2 }, "/swarm review HEAD~1..HEAD");
  pi.git("switch", "--create", "work");
  pi.write({ "a.js": "three\n" });
  pi.git("commit", "-am", "Three");
  await follow({ kind: "ahead", commits: 1, base: "main" }, "/swarm review branch");
  pi.git("switch", "main");
  pi.git("merge", "--no-ff", "--no-commit", "work");
  await follow({ kind: "merging" });
  rmSync(join(pi.cwd, ".git"), { recursive: true });
  await follow({ kind: "no-repository" });
  sampleGit(pi.cwd, "init");
  await follow({ kind: "no-commit" });
  assert.doesNotMatch(adviceFor({ kind: "changed", files: 1 }, new Set()).next, /swarm/);
});

test("a first start runs no program that the folder's git configuration names", async (t) => {
  const committed = { "a.js": "one\n", ".gitattributes": "*.js filter=x\n" };
  const world = await makeWorld(t, { committed, changed: { "a.js": "two\n" } });
  world.git("config", "filter.x.clean", "touch ran; cat");
  assert.deepEqual(await situationIn(world.cwd), { kind: "unknown" });
  assert.ok(!existsSync(join(world.cwd, "ran")));
});

test("it is used up only by being shown, and is not shown where that cannot be noted", async (t) => {
  const pi = await openSession(t, { features: ["drydock", "swarm"] });
  const marker = pi.data("drydock", "welcomed");
  const start = async (mode, model, closing = new AbortController()) => {
    const [held, rows] = [[], []];
    const theme = { fg: (_colour, text) => text, bold: (text) => text };
    const ui = { setWidget: (_key, make) => rows.push(...make({}, theme).render(80)), onTerminalInput: () => () => {} };
    const dock = { features: pi.dock.features, closing: closing.signal, hold: (work) => held.push(work) };
    startWelcome(dock, { mode, ui, model, cwd: pi.cwd, modelRegistry: pi.dock.ctx.modelRegistry });
    await Promise.all(held);
    return rows;
  };
  for (const mode of ["rpc", "print", "json"]) assert.deepEqual(await start(mode), []);
  assert.deepEqual(await start("tui", undefined, { signal: AbortSignal.abort() }), []);
  assert.ok(!existsSync(marker));
  const rows = await start("tui");
  assert.equal(rows.length, 3);
  assert.match(rows[0], /sign in to a model with \/login/);
  assert.deepEqual(await start("tui"), []);
  rmSync(pi.data("drydock"), { recursive: true });
  writeFiles(pi.data(), { drydock: "not a folder" });
  assert.deepEqual(await start("tui"), []);
});

test("in the terminal the three lines come once, go with the first prompt, and reach no model", async (t) => {
  const world = await makeWorld(t, { changed: { "a.js": "two\n" }, script: () => "Answered." });
  const pi = await terminalPi(world, { welcome: true });
  await pi.sees(/installed\. You have uncommitted changes in 1 file\.\n Try \/swarm review .*\n \/drydock .*\n─/);
  pi.enter("hello");
  assert.doesNotMatch(await pi.sees(/Answered/), /is installed/);
  assert.doesNotMatch(JSON.stringify(world.requests), /is installed|\/drydock setup/);
  pi.enter("/reload");
  await pi.sees(/Reloaded/);
  pi.enter("/drydock");
  const shown = await pi.sees(/lists everything/);
  assert.match(shown, /pi-drydock \d.*attention.*Review.*Sessions/s);
  assert.doesNotMatch(shown, /is installed/);
});
