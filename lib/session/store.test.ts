import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { readFileSync, readlinkSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";
import { Type } from "typebox";
import { makeWorld } from "../../test/support/world.ts";
import { dataPath } from "../host/data-path.ts";
import { readStore, updateStore } from "./store.ts";

async function counter(t, content) {
  const path = join((await makeWorld(t)).home, "store.json");
  if (content !== undefined) writeFileSync(path, content);
  return { path, version: 1, schema: Type.Object({ n: Type.Integer() }), empty: () => ({ n: 0 }) };
}

test("a store is private and versioned, keeps unknown keys, and reads a BOM and CRLF", async (t) => {
  const store = await counter(t, '\ufeff{\r\n "n": 1,\r\n "later": [2] }\r\n');
  await updateStore(store, (data) => data.n++);
  assert.deepEqual(JSON.parse(readFileSync(store.path, "utf8")), { version: 1, n: 2, later: [2] });
  assert.equal(statSync(store.path).mode & 0o777, 0o600);
});

for (const [content, expected] of [
  ["{ broken", /store\.json cannot be read: .*JSON.*left as it is/],
  ['{"n":"x"}', /cannot be read: \/n /],
  ['{"version":2,"n":1}', /format 2.*Update pi-drydock/],
]) {
  test(`${content} is named and never overwritten`, async (t) => {
    const store = await counter(t, content);
    await assert.rejects(
      updateStore(store, (data) => data.n++),
      expected,
    );
    assert.equal(readFileSync(store.path, "utf8"), content);
  });
}

test("a store in another encoding is refused by name and never overwritten", async (t) => {
  const text = '{"n":1,"name":"café"}';
  const plain = Buffer.from('{"n":1}', "utf16le");
  for (const bytes of [Buffer.from(`\ufeff${text}`, "utf16le"), plain, Buffer.from(text, "latin1")]) {
    const store = await counter(t, bytes);
    await assert.rejects(
      updateStore(store, (data) => data.n++),
      /store\.json is not UTF-8 text\. Save it as UTF-8/,
    );
    assert.deepEqual(readFileSync(store.path), bytes);
  }
});

test("two processes that write at once lose nothing", async (t) => {
  const store = await counter(t);
  const code = `const { updateStore } = await import(process.argv[1]);
    const store = { path: process.argv[2], version: 1, schema: {}, empty: () => ({ n: 0 }) };
    for (let i = 0; i < 30; i++) await updateStore(store, (data) => data.n++);`;
  const args = ["--input-type=module", "-e", code, join(import.meta.dirname, "store.ts"), store.path];
  await Promise.all([1, 2].map(() => promisify(execFile)(process.execPath, args)));
  assert.equal((await readStore(store)).n, 60);
});

test("DATA is ~/.pi, or the agent folder when that was moved", async (t) => {
  const { home } = await makeWorld(t);
  assert.equal(dataPath("x"), join(home, ".pi", "x"));
  process.env.PI_CODING_AGENT_DIR = join(home, "moved");
  assert.equal(dataPath("x"), join(home, "moved", "x"));
});

test("a store that is a symbolic link stays one", async (t) => {
  const target = await counter(t, '{"n":1}');
  const store = { ...target, path: `${target.path}.link` };
  symlinkSync(target.path, store.path);
  await updateStore(store, (data) => data.n++);
  assert.deepEqual([readlinkSync(store.path), (await readStore(target)).n], [target.path, 2]);
});
