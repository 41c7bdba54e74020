import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { makeWorld, writeFiles } from "../../../test/support/world.ts";
import { spellingsOf } from "../../base/secrets/values.ts";
import { mayShowKnownValue } from "./may-be-known.mjs";

test("each spelling of a value from each source is suspected, and other text is not", async (t) => {
  const { cwd, home, write } = await makeWorld(t, { committed: { "src/a.js": "" } });
  const folders = { cwd: join(cwd, "src"), data: join(home, "data"), agent: join(home, "agent") };
  const variables = { A_PASSWORD: " lamp tiger river ", A_URL: "db://me:oak%20heron%20meadow@localhost" };
  Object.assign(process.env, variables);
  t.after(() => Object.keys(variables).map((name) => delete process.env[name]));
  write({
    "api/.env": 'PASSWORD="plum\\/otter\\/cloud"',
    ".env": Buffer.from("PASSWORD=fern badger stone", "utf16le"),
  });
  writeFiles(home, {
    "agent/auth.json": '{ "a": { "key": "moss falcon brook" } }',
    "data/drydock/probe-sessions/a/credentials.json": '{ "password": "reed walrus ember" }',
  });
  const values =
    "lamp tiger river,oak heron meadow,plum/otter/cloud,fern badger stone,moss falcon brook,reed walrus ember";
  for (const spelling of values.split(",").flatMap(spellingsOf))
    assert.ok(mayShowKnownValue(`Use x${spelling} now`, folders), spelling);
  assert.ok(!mayShowKnownValue("main\nsrc/a.js\n9c1f2ab Add the tiger to the river", folders));
});
