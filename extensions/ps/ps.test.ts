import assert from "node:assert/strict";
import { appendFileSync, existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { activityOf } from "../../lib/work/activity/activity.ts";
import { runPi, terminalPi, WITH_PACKAGE } from "../../test/support/pi.ts";
import { openSession } from "../../test/support/session.ts";
import { DIRTY } from "../../test/support/swarm.ts";
import { alive, call, makeWorld, PACKAGE, until } from "../../test/support/world.ts";

/** An extension with one job, and a server elsewhere that runs until its `stopped` file exists. */
function withEntries(world) {
  const path = join(world.home, "entries.ts");
  const at = (name) => JSON.stringify(join(world.home, name));
  const source = `
    import { existsSync, writeFileSync } from "node:fs";
    import { activityOf } from "${PACKAGE}/lib/work/activity/activity.ts";
    import { feature } from "${PACKAGE}/lib/app/feature.ts";
    const startedAt = Date.now();
    const elsewhere = async () => {
      if (existsSync(${at("broken")})) throw new Error("store unreadable");
      const stop = () => writeFileSync(${at("stopped")}, "");
      const web = { kind: "server", id: "web", source: "t", title: "web", detail: ":5173", startedAt, stop };
      return existsSync(${at("stopped")}) ? [] : [web];
    };
    export default feature({ name: "sample", summary: "", elsewhere }, ({ pi, dock }) => {
      pi.on("session_start", () => {
        const job = activityOf(dock).add({
          kind: "job", id: "job-1", source: "t", title: "npm test -- --reporter 日本語 ${"long ".repeat(20)}", detail: "",
          info: { Folder: "/somewhere" }, logs: { stdout: ${at("out")}, stderr: ${at("err")} },
          stop: () => activityOf(dock).remove(job),
        });
        if (!dock.ctx.hasUI) setTimeout(job.stop, 3000).unref();
      });
    });`;
  writeFileSync(path, source);
  return [...WITH_PACKAGE, "--extension", path];
}

for (const columns of [80, 40]) {
  test(`at ${columns} columns, in mid-turn, logs follow and page, x stops, and Esc leaves the turn alone`, async (t) => {
    const reply = Promise.withResolvers();
    const world = await makeWorld(t, { script: () => reply.promise });
    const pi = await terminalPi(world, { columns, args: withEntries(world) });
    const out = join(world.home, "out");
    writeFileSync(out, "");
    pi.enter("hello");
    await until(() => world.requests.length);
    pi.enter("/ps");
    await pi.sees(/→ job-1 npm test.*server web · \d+s · :5173/s);
    pi.press("Enter");
    await pi.sees(/\[Info\] stdout stderr.*Folder: \/somewhere/s);
    pi.press("Right");
    await pi.sees(/No output so far/);
    writeFileSync(out, Array.from({ length: 500 }, (_, n) => `row ${n}.\n`).join(""));
    appendFileSync(out, Buffer.concat([Buffer.from([0, 255, 27, 7]), Buffer.from(`${"日本\t".repeat(30)}\nnewest\n`)]));
    await pi.sees(/following.*newest/s);
    pi.press("PageUp");
    await pi.waitFor((screen) => /row 48\d\./.test(screen) && !screen.includes("newest"));
    pi.press("Home");
    await pi.sees(/row 0\./);
    pi.press("x", "End");
    await pi.sees(/· ended.*newest/s);
    pi.press("Escape");
    await pi.sees(/Finished\n → ✓ job-1.*ended/);
    pi.press("x", "Up");
    await pi.sees(/→ server web · \d+s/);
    assert.ok(!existsSync(join(world.home, "stopped")));
    writeFileSync(join(world.home, "broken"), "");
    await pi.sees(/→ server web · \d+s.*Could not list sample: store\s+unreadable/s);
    pi.press("x");
    await until(() => existsSync(join(world.home, "stopped")));
    pi.press("Escape");
    await pi.waitFor((screen) => !screen.includes("esc close"));
    reply.resolve("the turn went on");
    await pi.sees(/the turn went on/);
    pi.enter("/new");
    await pi.sees(/New session/i);
    assert.ok(alive(pi.pid));
  });
}

test("lanes sit under their run, x stops one lane, and Esc leaves the review running", async (t) => {
  const pi = await terminalPi(await makeWorld(t, { ...DIRTY, script: () => ({ silent: true }) }));
  pi.enter("/swarm review --effort deep");
  await pi.sees(/4 agents running/);
  pi.enter("/ps");
  assert.doesNotMatch(await pi.sees(/→ run swarm review.*\n {5}lane correctness/), /swarm review \(esc stops it\)/);
  pi.press("Down", "Enter");
  await pi.sees(/Part of: swarm review/);
  pi.press("Right");
  await pi.sees(/\[log\] following.*submit/s);
  pi.press("x");
  await pi.sees(/lane correctness · stopped/);
  pi.press("Escape");
  await pi.sees(/esc close/);
  pi.press("Escape");
  await pi.waitFor((screen) => !screen.includes("esc close") && screen.includes("swarm review (esc stops it)"));
  pi.enter("/ps");
  await pi.sees(/→ run swarm review · \d+s · reviewing 1\/8/);
});

test("in regular mode a question opens on top of /ps, which comes back after it", async (t) => {
  const reply = Promise.withResolvers();
  const script = ({ turn }) => (turn === 0 ? reply.promise : "noted");
  const world = await makeWorld(t, { script, settings: { tuiMode: "regular" } });
  const pi = await terminalPi(world, { columns: 40, args: withEntries(world) });
  pi.enter("hello");
  await until(() => world.requests.length);
  pi.enter("/ps");
  await pi.sees(/→ job-1/);
  pi.press("Enter");
  await pi.sees(/\[Info\]/);
  reply.resolve(call("ask_user", { question: "Go on?", options: ["Yes", "No"] }));
  await pi.sees(/→ \( \) 1\. Yes/);
  pi.press("Enter");
  await pi.sees(/noted.*\[Info\]/s);
  assert.match(world.requests[1].last, /Chose 1: Yes/);
});

test("print mode lists as text, and a feature that cannot be asked fails the command", async (t) => {
  const world = await makeWorld(t);
  const args = [...withEntries(world), "-p", "/ps"];
  assert.match((await runPi(world, args)).stdout, /^job-1 npm test.*\nserver web · \d+s · :5173\n$/);
  writeFileSync(join(world.home, "broken"), "");
  const { code, stderr } = await runPi(world, args);
  assert.deepEqual([code, stderr.trim()], [1, "Could not list sample: store unreadable"]);
});

test("plain dialogs open an entry, page its log, and report a stop that fails [quick]", async (t) => {
  const pi = await openSession(t, { features: ["ps"] });
  assert.equal(await pi.command("/ps"), "Nothing is running.");
  assert.match(await pi.command("/ps aux"), /does not know "aux".*Usage/s);
  pi.write({ out: Array.from({ length: 100 }, (_, n) => `row ${n}.\n`).join("") });
  let tries = 0;
  const stop = () => (tries++ ? activityOf(pi.dock).remove(job) : Promise.reject(new Error("EPERM")));
  const logs = { stdout: join(pi.cwd, "out") };
  const job = activityOf(pi.dock).add({ kind: "job", id: "job-1", source: "t", title: "make", detail: "", logs, stop });
  const steps = ["job-1", "Read stdout", "Earlier", "Start", "Back", "Stop", "Stop", "Back", "Close"];
  pi.screen.answer = ({ body }) => body.find(RegExp.prototype.test, new RegExp(steps.shift()));
  await pi.command("/ps");
  const titles = pi.screen.dialogs.map(({ title }) => title);
  assert.equal(titles[8], "Finished (nothing is running)");
  assert.deepEqual(
    titles.slice(2, 5).map((title) => title.split("\n")[1]),
    ["row 60.", "row 20.", "row 0."],
  );
  assert.match(titles[6], /Status: could not stop: EPERM/);
  assert.match(titles[7], /Status: ended/);
});

test("the end of the conversation closes an open dialog", async (t) => {
  const pi = await openSession(t, { features: ["ps"] });
  activityOf(pi.dock).add({ kind: "job", source: "t", title: "make", detail: "", stop() {} });
  pi.screen.answer = () => new Promise(() => {});
  const running = pi.command("/ps");
  const dialog = await until(() => pi.screen.dialogs[0]);
  await pi.close();
  await running;
  assert.ok(dialog.signal.aborted);
});
