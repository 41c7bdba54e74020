import assert from "node:assert/strict";
import { execFile, spawnSync } from "node:child_process";
import { globSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";
import { printPi, rpcPi, runPi, WITH_PACKAGE } from "./support/pi.ts";
import { sleeper } from "./support/sandbox.ts";
import { ENTRIES } from "./support/session.ts";
import { shopWorld } from "./support/shop.ts";
import { DIRTY, finding, fixers, fixItems, reviewers, write } from "./support/swarm.ts";
import { USES, userOf } from "./support/uses.ts";
import { alive, angleOf, call, makeWorld, PACKAGE, roleOf, until, writeFiles } from "./support/world.ts";

const FINDS = { ...DIRTY, script: reviewers({ correctness: [finding("overflow")] }) };

test("pi -p prints the report on stdout, and fails when nothing could be reviewed", async (t) => {
  const world = await makeWorld(t, FINDS);
  const good = await printPi(world, "/swarm review");
  assert.deepEqual([good.code, good.stderr], [0, ""]);
  assert.match(good.stdout, /^## Review: 1 confirmed/);
  const unknown = await printPi(world, "/swarm review --model x/y");
  assert.deepEqual([unknown.code, unknown.stdout, /Unknown model/.test(unknown.stderr)], [1, "", true]);
  world.script = () => ({ status: 400 });
  const failed = await printPi(world, "/swarm review --fresh");
  assert.deepEqual([failed.code, /Review failed/.test(failed.stdout)], [1, true]);
});

test("pi -p fails when every fix lane does, whoever chose the items", async (t) => {
  const world = await makeWorld(t, FINDS);
  await printPi(world, "/swarm review");
  const main = ({ turn }) => (turn === 0 ? call("swarm", fixItems("One")) : "It failed.");
  world.script = (request) => (roleOf(request) === "main" ? main(request) : { status: 400 });
  for (const words of ["fix", "fix 1", "prove 1"])
    assert.equal((await printPi(world, `/swarm ${words}`)).code, 1, words);
  world.script = (request) => (roleOf(request) === "main" ? main(request) : fixers({})(request));
  assert.equal((await printPi(world, "/swarm fix")).code, 0);
});

test("JSON mode keeps stdout to JSON, with the report in it", async (t) => {
  const { stdout } = await printPi(await makeWorld(t, FINDS), "--mode", "json", "/swarm review");
  const events = stdout.trim().split("\n").map(JSON.parse);
  assert.match(events.find(({ type }) => type === "message_end").message.content, /1 confirmed/);
});

test("--tools +swarm declares the tool, and a plain list keeps it out", async (t) => {
  const world = await makeWorld(t);
  await printPi(world, "--tools", "+swarm", "hi");
  await printPi(world, "--tools", "read", "hi");
  assert.ok(world.requests[0].tools.includes("swarm"));
  assert.deepEqual([world.requests[1].tools, /swarm/.test(world.requests[1].system)], [["read"], false]);
});

test("each feature starts alone, and an idle turn writes nothing to DATA", async (t) => {
  const world = await makeWorld(t);
  for (const entry of ENTRIES) {
    assert.deepEqual(await runPi(world, ["-e", join(PACKAGE, entry), "-p", "hi"]), {
      stdout: "ok\n",
      stderr: "",
      code: 0,
    });
  }
  assert.deepEqual(globSync("*", { cwd: world.data() }), ["agent"]);
});

/** These need a start or a journey of their own, which their tests give them. */
const APART = ["trust", "max-turns", "ship"];

for (const entry of ENTRIES) {
  const name = basename(dirname(entry));
  if (APART.includes(name)) continue;
  test(`${name} is of use with all other features off`, async (t) => {
    const pi = userOf(await shopWorld(t), ["--extension", join(PACKAGE, entry)]);
    await USES[name](pi);
    assert.deepEqual(pi.complaints(), []);
  });
}

test("/drydock names a command that another package also has", async (t) => {
  const world = await makeWorld(t);
  writeFiles(world.home, { "theirs.ts": 'export default (pi) => pi.registerCommand("swarm", { handler() {} });' });
  const { stdout } = await runPi(world, ["-e", "../theirs.ts", ...WITH_PACKAGE, "-p", "/drydock"]);
  assert.match(stdout, /The command \/swarm is also in .*theirs\.ts\. Ours is \/swarm:2\./);
});

test("a new session in mid-run stops the lanes, and the next review works", async (t) => {
  const world = await makeWorld(t, { ...DIRTY, script: () => ({ silent: true }) });
  const pi = rpcPi(world);
  pi.post("/swarm review --effort deep");
  await until(() => world.requests.length === 4);
  await pi.send({ type: "new_session" });
  world.script = FINDS.script;
  assert.match(await pi.prompt("/swarm review"), /1 confirmed/);
  assert.deepEqual(
    pi.events.filter(({ type }) => type === "extension_error"),
    [],
  );
  assert.equal(world.requests.length, 4 + 2);
});

test("pi killed in a review leaves what was found, and status says so", async (t) => {
  const script = (request) => (angleOf(request) === "correctness" ? FINDS.script(request) : { silent: true });
  const world = await makeWorld(t, { ...DIRTY, script });
  const pi = rpcPi(world);
  pi.post("/swarm review --effort deep");
  const saved = () => globSync(world.data("swarm", "*", "report.md")).map((path) => readFileSync(path, "utf8"));
  await until(() => /overflow/.test(saved()));
  await pi.kill();
  assert.match(saved()[0], /Partial review.*had not ended/s);
  assert.match((await printPi(world, "/swarm status")).stdout, /last review was interrupted.*report\.md/);
});

test("pi killed in a fix takes the lane's processes with it, and a later pi merges the work", async (t) => {
  const away = sleeper();
  const stubborn = call("bash", { command: `trap '' TERM; setsid ${away.command} & sleep 300` });
  const lanes = fixers({ Slow: [write("kept.txt", "x"), stubborn] });
  const script = (request) => (roleOf(request) === "main" ? call("swarm", fixItems("Slow")) : lanes(request));
  const world = await makeWorld(t, { script });
  const pi = rpcPi(world);
  pi.post("/swarm fix");
  const pid = await away.pid();
  await pi.kill();
  await until(() => !alive(pid));
  const { stdout } = await printPi(world, "/swarm status", "/swarm merge slow");
  assert.match(stdout, /slow: interrupted · 1 file.*Merged 1 of 1/s);
  assert.equal(world.read("kept.txt"), "x");
});

test("npm start with no terminal runs the demo, which is labelled and ends with passing tests", async (t) => {
  const { env } = await makeWorld(t);
  const { stdout } = await promisify(execFile)("npm", ["start", "--silent", "--no-update-notifier"], {
    cwd: PACKAGE,
    env,
  });
  assert.match(stdout, /no terminal.*scripted model.*tests fail.*2 confirmed, 1 refuted.*Merged 2 of 2.*tests pass/s);
  assert.match(
    stdout,
    /still scripted.*Shipped APP-7.*1 finding fixed.*1 repair.*## Acceptance criteria.*No stage was skipped/s,
  );
});

test("with an old Node and no micromamba, set-up says what to install", async (t) => {
  const { home } = await makeWorld(t);
  for (const path of ["scripts/setup.mjs", "lib/host/requirements.mjs", "package.json"]) {
    writeFiles(home, { [path]: readFileSync(join(PACKAGE, path)) });
  }
  mkdirSync(join(home, "bin"));
  for (const name of ["git", "node"])
    writeFileSync(join(home, "bin", name), "#!/bin/sh\necho v20.0.0", { mode: 0o755 });
  const options = { env: { PATH: join(home, "bin") }, encoding: "utf8" };
  const { status, stderr } = spawnSync(process.execPath, [join(home, "scripts/setup.mjs")], options);
  assert.deepEqual([status, /Install Node 22\.19\.0 or newer.*or install micromamba/.test(stderr)], [1, true]);
});
