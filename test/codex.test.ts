import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { gateOf } from "../lib/work/gate/gate.ts";
import { processes } from "../lib/work/process/tree.mjs";
import { standInForCodex } from "./support/codex.ts";
import { rpcPi } from "./support/pi.ts";
import { openSession } from "./support/session.ts";
import { DIRTY, finding, fixItems } from "./support/swarm.ts";
import { alive, makeWorld, until } from "./support/world.ts";

const CODEX = { ...DIRTY, settings: { drydock: { swarm: { engine: "codex" } } } };
const one = { action: "review", angles: ["correctness"] };

test("codex reviews in its read-only sandbox, and its usage is in pi's total", async (t) => {
  const pi = await openSession(t, CODEX);
  const requests = await standInForCodex(pi, ({ text, ranCommand }) => {
    const { scenario, ...place } = finding("overflow");
    if (text.includes("Your task: judge"))
      return { groups: [{ ids: ["C1"], verdict: "CONFIRMED", reason: "traced", ...place }] };
    return ranCommand ? { findings: [finding("overflow")] } : { cmd: "cat src/a.js; touch made" };
  });
  const report = await pi.command("/swarm review --angles correctness");
  assert.match(report, /Review: 1 confirmed.*330 tokens · cost not reported/s);
  assert.match(requests[1].text, /const c = 3;.*Read-only file system|Read-only file system.*const c = 3;/);
  assert.equal(requests[0].body.text.format.schema.properties.findings.items.additionalProperties, false);
  assert.deepEqual([existsSync(join(pi.cwd, "made")), pi.requests.length], [false, 0]);
  assert.equal(pi.session.getSessionStats().tokens.total, 330);
});

test("codex fixes in its worktree, and a diff that the gate refuses is not merged", async (t) => {
  const pi = await openSession(t, CODEX);
  await standInForCodex(pi, ({ text, ranCommand }) => {
    if (ranCommand) return { status: "done", summary: "Wrote it." };
    return { cmd: `echo x > ${text.includes("<task>\\nGood") ? "good" : "guarded"}.txt` };
  });
  const guarded = ({ writes }) => writes.some((path) => path.endsWith("guarded.txt"));
  gateOf(pi.dock).addRule({
    name: "guard",
    judge: (facts) => (guarded(facts) ? { outcome: "block", reason: "Guarded." } : undefined),
  });
  assert.match(
    (await pi.tool("swarm", fixItems("Good", "Bad"))).text,
    /bad: done.*refused by the gate: guarded\.txt: Guarded/,
  );
  assert.match(await pi.command("/swarm merge good bad"), /Merged 1 of 2/);
  assert.deepEqual([pi.read("good.txt"), existsSync(join(pi.cwd, "guarded.txt"))], ["x\n", false]);
});

test("an answer that is not the schema's is asked for once more, and a refusal is named", async (t) => {
  const pi = await openSession(t, CODEX);
  let reply = "Looks fine.";
  const requests = await standInForCodex(pi, () => reply);
  assert.match((await pi.tool("swarm", one)).text, /correctness failed: it ended twice.*not JSON/);
  assert.equal(requests.length, 2);
  reply = { status: 429 };
  assert.match((await pi.tool("swarm", one)).text, /correctness failed: codex exited with code 1: .*429/);
});

test("without codex the error and /drydock both give the fix", async (t) => {
  const pi = await openSession(t, { ...CODEX, env: { PATH: "/usr/bin:/bin" } });
  assert.match(await pi.command("/swarm review"), /needs the codex program.*npm install -g @openai\/codex/);
  assert.match(await pi.command("/drydock"), /needs the codex program/);
});

test("kill spares a live pi's lanes, and ends those of a crashed one", async (t) => {
  const world = await makeWorld(t, CODEX);
  const requests = await standInForCodex(world, () => ({ silent: true }));
  const first = rpcPi(world);
  first.post("/swarm review --angles reuse");
  await until(() => requests.length === 1 && existsSync(world.data("drydock", "processes.json")));
  const lane = JSON.parse(readFileSync(world.data("drydock", "processes.json"), "utf8")).processes[0].process;
  const lifeline = processes().find(({ parent, pid }) => parent === first.pid && pid !== lane.pid);
  const second = await openSession(t, { world });
  assert.match(await second.command("/swarm kill"), /No lanes of this conversation or of a crashed pi/);
  assert.ok(alive(lane.pid));

  // With the lifeline gone too, as after an out-of-memory kill, nothing else would end the lane.
  process.kill(first.pid, "SIGSTOP");
  process.kill(lifeline.pid, "SIGKILL");
  await first.kill();
  assert.match(await second.command("/swarm kill"), /Ended 1 lane left by a crashed pi: reuse/);
  assert.ok(!processes().some(({ session }) => session === lane.pid));
});
