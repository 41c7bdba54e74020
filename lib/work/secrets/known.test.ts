import assert from "node:assert/strict";
import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import { test } from "node:test";
import { generated } from "../../../test/support/secrets.ts";
import { makeWorld, writeFiles } from "../../../test/support/world.ts";
import { GuardSource } from "./guard.ts";

for (const [clock, stamp, later] of [
  ["milliseconds", 1e12 + 4, 3],
  ["two seconds", 1e12, 1900],
]) {
  test(`a .env that is made or changed within one tick of ${clock} is known`, async (t) => {
    const { cwd } = await makeWorld(t);
    const { statSync } = fs;
    t.mock.method(Date, "now", () => stamp + later);
    t.mock.method(fs, "statSync", (...args) => {
      const stats = statSync(...args);
      return stats && Object.assign(stats, { mtimeMs: stamp, ctimeMs: stamp }, stats.isDirectory() && { size: 4096 });
    });
    syncBuiltinESMExports();
    try {
      const source = new GuardSource().watch(cwd);
      source.current();
      for (const secret of [generated(1, 24), generated(2, 24)]) {
        writeFiles(cwd, { ".env": `API_TOKEN=${secret}\n` });
        assert.equal(source.current().findKnown(secret).length, 1);
      }
      assert.equal(source.current(), source.current());
    } finally {
      t.mock.restoreAll();
      syncBuiltinESMExports();
    }
  });
}
