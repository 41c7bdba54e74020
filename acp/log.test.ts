import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { githubToken, leakedIn } from "../test/support/secrets.ts";
import { makeWorld } from "../test/support/world.ts";
import { log, logGuards, logPath } from "./log.ts";

test("the log holds no secret of a thread's project, and no half of a token", async (t) => {
  const world = await makeWorld(t, { changed: { ".env": "SHOP_PASSWORD=blue-horse-77\n" } });
  logGuards.watch(world.cwd);
  log(`refused blue-horse-77 ${"a ".repeat(7980)}${githubToken(1)}`);
  const text = readFileSync(logPath(), "utf8");
  assert.match(text, /refused \[masked secret\] a/);
  assert.deepEqual(leakedIn(text, [githubToken(1)]), []);
});
