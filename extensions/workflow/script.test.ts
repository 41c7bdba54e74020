import assert from "node:assert/strict";
import { test } from "node:test";
import { collectGarbage } from "./garbage.ts";
import { LIMITS, runScript } from "./script.ts";

async function run(script, limits = {}, more = {}) {
  const heard = [];
  const host = {
    start: { args: undefined, total: null, laneTools: [] },
    seed: 1,
    signal: new AbortController().signal,
    agent: async (value) => ({ value, spent: 0 }),
    onLog: (...said) => heard.push(said),
    ...more,
  };
  return { ...(await runScript(script, host, { ...LIMITS, ...limits })), heard };
}

test("a script has nothing of Node, and may reuse the globals' names", async () => {
  const { value } = await run(`const log = 1, text = 2;
    return [typeof process, typeof require, typeof fetch, typeof setTimeout, await import("fs").catch(() => "undefined")]`);
  assert.deepEqual(value, Array(5).fill("undefined"));
});

test("errors give the script's line", async () => {
  for (const [script, cause] of [
    ["1;\r\n2;\r\nnope();", /ReferenceError.*\n {2}at line 3: nope\(\);$/],
    ["1;\nconst = 2;\n3", /SyntaxError.*\n {2}at line 2/],
    ["if (1) {\n2", /SyntaxError.*\n {2}at line 2/],
    ["\nparallel([agent('x')])", /list of functions.*\n {2}at line 2/],
    ["const f = () => f() + 1;\nf()", /stack.*\n {2}at line 1/],
    ["log(1); await new Promise(() => {})", /never settle/],
  ]) {
    assert.match((await run(script)).cause, cause);
  }
});

test("each limit ends a script that catches errors", async () => {
  for (const script of ["for (;;) {}", "await agent('x'); for (;;) await null", "for (;;) try { log(1) } catch {}"]) {
    assert.match((await run(script, { computeMs: 200 })).cause, /without waiting for a lane/);
  }
  assert.match((await run("for (;;) try { await agent('x') } catch {}")).cause, /more than 1,000 lanes/);
  assert.match((await run("for (;;) agent('x'.repeat(999))", { chars: 5000 })).cause, /prompts passed 5,000/);
  for (const item of ["'x'.repeat(1e5) + all.length", "{}"]) {
    assert.match((await run(`const all = []; for (;;) all.push(${item})`, { memoryMb: 8 })).cause, /8 MB of memory/);
  }
});

test("a full log drops the rest, says so, and lets the script finish", async () => {
  const { value, heard } = await run("for (let n = 0; n < 50; n++) console.log('x'.repeat(1e5)); return 1");
  assert.deepEqual([value, heard.length], [1, 11]);
  assert.match(heard.at(-1)[1], /reached its limit/);
});

test("this thread goes on during an endless loop, and can end it", async () => {
  const stop = new AbortController();
  const { status } = await run("log(1); for (;;) {}", {}, { signal: stop.signal, onLog: () => stop.abort() });
  assert.equal(status, "stopped");
});

test("garbage can be collected on demand, with no start-up flag", async () => {
  const dropped = new WeakRef({});
  await new Promise(setImmediate);
  await collectGarbage();
  assert.equal(dropped.deref(), undefined);
});
