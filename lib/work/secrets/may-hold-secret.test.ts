import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { makeWorld, writeFiles } from "../../../test/support/world.ts";
import { spellingsOf } from "../../base/secrets/values.ts";
import { SecretGuard } from "./guard.ts";
import { mayHoldSecret } from "./may-hold-secret.mjs";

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
    assert.ok(mayHoldSecret(`Use x${spelling} now`, folders), spelling);
  assert.ok(!mayHoldSecret("main\nsrc/a.js\n9c1f2ab Add the tiger to the river", folders));
});

test("what the guard finds by shape or place is suspected, and an everyday status is not", async (t) => {
  const { cwd, home } = await makeWorld(t);
  const folders = { cwd, data: home, agent: home };
  const random = "q7Zt4LmXw9Rb2KcVy8Hn3PdGs6Jf5TaEu1Wx";
  const tokens = [`ghp_${random}`, `sk-${random.replace(/.{9}/g, "$&-")}`, `AKIA${random.slice(0, 16).toUpperCase()}`];
  const commands = ["curl -u ada:", "mysql -p", "sshpass -p ", "redis-cli -a ", "run --password ", "ftp://ada:"];
  const names = ["DB_PASS", "db.pwd", "API_KEY", "SECRET_KEY_BASE", "password_prod", "?sig", "?sessionid", "AUTH"];
  const texts = [
    ...tokens.flatMap((token) => [`Use ${token}`, `fix/${token}`, `notes/${token}.txt`]),
    ...commands.map((command) => `Run ${command}moonbeam@db.acme.io`.replace(/(?<!ftp.*)@.*/, "")),
    ...names.flatMap((name) => ["=", ": ", " = "].map((joint) => `${name}${joint}${random.slice(0, 14)}`)),
    `Send Bearer ${random.slice(0, 18)}`,
  ];
  const guard = new SecretGuard([]);
  const found = texts.filter((text) => guard.find(text).length > 0);
  assert.ok(found.length > 30, `${found.length}`);
  assert.deepEqual(
    found.filter((text) => !mayHoldSecret(text, folders)),
    [],
  );
  const status =
    "fix/APP-12-login\nsrc/auth/session.ts\nsrc/components/AccountSettingsDialog.tsx\n9c1f2ab Bump zod to v3.23.8";
  assert.ok(!mayHoldSecret(status, folders));
});
