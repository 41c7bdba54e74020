// Dev servers, fix lanes and their set-up command.

import assert from "node:assert/strict";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { test } from "node:test";
import { gateOf } from "../../lib/work/gate/gate.ts";
import { devSession, get, SERVE, urlIn } from "../../test/support/dev.ts";
import { sleeper } from "../../test/support/sandbox.ts";
import { openSession } from "../../test/support/session.ts";
import { asked, fixers, fixItems, write } from "../../test/support/swarm.ts";
import { alive, call, makeWorld, until, writeFiles } from "../../test/support/world.ts";

const bash = (command) => call("bash", { command });
const dev = (t, sandbox) => devSession(t, { features: ["dev", "sandbox"], settings: { drydock: { sandbox } } });
const laneSaw = (pi) =>
  asked(pi, "fixer")
    .map(({ last }) => last)
    .slice(1);

test("a dev server is confined, is found at its port, and stops whole", async (t) => {
  const pi = await dev(t, "workspace");
  const child = sleeper();
  const url = urlIn(await pi.dev("start", { command: `touch ~/out in; ${child.command} & ${SERVE}` }));
  assert.match(await get(url), /^\d+$/);
  assert.deepEqual([existsSync(join(pi.home, "out")), pi.read("in")], [false, ""]);
  assert.match((await pi.dev("logs")).text, /workspace sandbox/);
  const pid = await child.pid();
  assert.equal((await pi.dev("stop")).text, "Stopped dev.");
  assert.equal(alive(pid), false);
  assert.match((await pi.dev("start", { command: "touch ~/out" })).text, /workspace sandbox/);
});

test("under strict a dev server is reached at its address, also after pi has gone, until it ends", async (t) => {
  const pi = await dev(t, "strict");
  const url = urlIn(await pi.dev("start", { command: `${SERVE} &` }));
  await pi.close();
  assert.match(await get(url), /^\d+$/);
  const next = await devSession(t, { world: pi.world, features: ["dev", "sandbox"] });
  assert.equal((await next.dev("stop")).text, "Stopped dev.");
  await assert.rejects(get(url));
  assert.match((await next.dev("start", { command: "true" })).text, /exited with code 0/);
});

test("under strict a dev server whose port is taken outside is announced at another", async (t) => {
  const pi = await dev(t, "strict");
  const taken = createServer((_request, response) => response.end("another's"));
  await once(taken.listen(0, "127.0.0.1"), "listening");
  t.after(() => taken.close());
  assert.match(await get(urlIn(await pi.dev("start", { command: `${SERVE} ${taken.address().port}` }))), /^\d+$/);
});

test("a dev server takes the gate's environment and not its limit", async (t) => {
  const pi = await dev(t, "off");
  const terms = { env: { WORD: "given" }, limit: { seconds: 0.001, bytes: 1, why: "" } };
  gateOf(pi.dock).addRule({ name: "a", judge: () => ({ outcome: "run", decided: () => terms }) });
  assert.match(await get(urlIn(await pi.dev("start", { command: `echo $WORD > word; ${SERVE}` }))), /^\d+$/);
  assert.equal(pi.read("word"), "given\n");
});

test("with the feature off, a fix lane writes only to its worktree, reads git, and leaves nothing running", async (t) => {
  const left = sleeper();
  let pid = 0;
  const steps = [
    bash("echo two > a.js; git status --short; git diff --stat; git log --format=%s"),
    bash("touch ~/out ../out ../../project/out; echo x > .git; git add ."),
    bash(`${left.command} &`),
    async () => {
      pid = await left.pid();
      return bash("true");
    },
  ];
  const pi = await openSession(t, { features: ["swarm"], script: fixers({ A: steps }) });
  assert.match((await pi.tool("swarm", fixItems("A"))).text, /a: done · 1 file/);
  const [read, refused] = laneSaw(pi);
  assert.match(read, /^ M a\.js\n.*1 file changed.*Start\n$/s);
  assert.equal(refused.match(/Read-only file system/g).length, 5);
  assert.match(refused, /workspace sandbox.*say so in your answer/);
  await until(() => pid && !alive(pid));
  assert.match(await pi.command("/swarm merge"), /Merged 1 of 1/);
  assert.match(await pi.command("/swarm clean"), /Removed 1 worktree/);
});

test("a lane takes the conversation's stricter mode, also from a linked worktree", async (t) => {
  const steps = [bash("cat ~/secret; git log --format=%s"), call("read", { path: "~/secret" }), write("new", "x")];
  const world = await makeWorld(t, { script: fixers({ A: steps, B: [bash("touch x"), write("y", "")] }) });
  writeFiles(world.home, { secret: "hush" });
  world.git("worktree", "add", "-q", "../linked");
  const pi = await openSession(t, { world, features: ["swarm", "sandbox"], cwd: join(world.home, "linked") });
  await pi.command("/sandbox strict");
  assert.match((await pi.tool("swarm", fixItems("A"))).text, /a: done · 1 file/);
  assert.match(laneSaw(pi).join("|"), /No such file.*Start.*home folder is hidden.*\|The strict sandbox hides/s);
  await pi.command("/sandbox read-only");
  assert.match((await pi.tool("swarm", fixItems("B"))).text, /b: done · no changes/);
  assert.match((await pi.tool("swarm", { action: "merge" })).text, /read-only sandbox does not allow writing/);
});

test("the set-up command is confined, and passes the gate with its terms", async (t) => {
  const settings = { drydock: { swarm: { setup: "echo $WORD > word; touch ~/out" } } };
  const pi = await openSession(t, { features: ["swarm"], settings, script: fixers({}) });
  const judge = ({ shell, lane }) =>
    lane?.label === "b" && shell
      ? { outcome: "block", reason: `No ${shell.command}.` }
      : { outcome: "run", decided: () => ({ env: { WORD: "given" } }) };
  gateOf(pi.dock).addRule({ name: "a", judge });
  const { text } = await pi.tool("swarm", fixItems("A", "B"));
  assert.match(text, /a: failed.*exited with code 1.*workspace sandbox.*b: failed.*setup was not run: No echo/s);
  assert.equal(readFileSync(`${pi.cwd}-swarm/a/word`, "utf8"), "given\n");
  assert.deepEqual([existsSync(`${pi.cwd}-swarm/b/word`), existsSync(join(pi.home, "out"))], [false, false]);
});
