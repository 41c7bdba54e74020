import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { startEval } from "../test/support/eval.ts";
import { makeWorld, PACKAGE, until, writeFiles } from "../test/support/world.ts";

/** Stands in for a login that is slow to save. */
const PRELOAD = `
import { writeFileSync } from "node:fs";
import { findPiBundle } from ${JSON.stringify(join(PACKAGE, "lib/host/find-pi.mjs"))};
const { ModelRuntime } = await import(findPiBundle());
const { dispose } = ModelRuntime.prototype;
ModelRuntime.prototype.dispose = async function () {
  writeFileSync("disposing", "");
  await dispose.call(this);
  await new Promise((done) => setTimeout(done, 300));
  writeFileSync("disposed", "");
};
process.on("SIGUSR2", () => {
  throw new Error("crashed");
});
`;

const signal = (name) => (child) => child.kill(name);
const WAYS_OUT = {
  "its end": { code: 0 },
  "an unknown model": { code: 2, args: ["--model", "nope/x"] },
  "a folder that cannot be written": { code: 2, args: ["--out", "a.js"] },
  "a closed terminal": { code: 1, end: signal("SIGHUP") },
  "a crash": { code: 1, end: signal("SIGUSR2") },
  "a second Ctrl+C": {
    code: 1,
    async end(child, cwd) {
      child.kill("SIGINT");
      await until(() => existsSync(join(cwd, "disposing")));
      child.kill("SIGINT");
    },
  },
};

for (const [way, { code, args = [], end }] of Object.entries(WAYS_OUT)) {
  test(`the executable waits for logins to be saved after ${way}`, async (t) => {
    const world = await makeWorld(t, { script: () => (end ? { silent: true } : '{"decision":"allow"}') });
    const cases = JSON.stringify([{ command: "npm test", expect: "run", request: "Run the tests." }]);
    writeFiles(world.cwd, { "preload.mjs": PRELOAD, "cases.json": cases });
    world.env.NODE_OPTIONS = "--import ./preload.mjs";
    const { child, ended } = startEval(world, ["auto", "cases.json", ...args]);
    if (end) {
      await until(() => world.requests.length > 0, "the first request", 120_000);
      await end(child, world.cwd);
    }
    const result = await ended;
    assert.deepEqual([result.code, existsSync(join(world.cwd, "disposed"))], [code, true], result.stderr);
  });
}
