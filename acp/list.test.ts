import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import {
  appendFileSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  symlinkSync,
  utimesSync,
} from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { SessionManager } from "@earendil-works/pi-coding-agent";
import { startEditor } from "../test/support/acp.ts";
import { runPi } from "../test/support/pi.ts";
import { makeWorld, PACKAGE, writeFiles } from "../test/support/world.ts";
import { listThreads } from "./list.ts";
import { findSaved, forgetEmptyThread, MAX_REMEMBERED, rememberEmptyThread, sessionDirOf } from "./saved.ts";

const titles = ({ sessions }) => sessions.map(({ title }) => title);

/** A session as pi itself saves it. */
function save(cwd, content, folder = undefined, id = undefined) {
  const manager = SessionManager.create(cwd, folder, { id });
  manager.appendMessage({ role: "user", content, timestamp: 1 });
  manager.appendMessage({ role: "assistant", content: [{ type: "text", text: "é".repeat(200_000) }], timestamp: 2 });
  return { manager, id: manager.getSessionId(), file: manager.getSessionFile() };
}

function saveOld(cwd, title, second) {
  const [id, time] = [randomUUID(), new Date(1.7e12 + second * 1000)];
  const lines = [
    { type: "session", version: 3, id, timestamp: time, cwd },
    { type: "message", timestamp: time, message: { role: "user", content: title } },
  ];
  const name = `${title}_${id}.jsonl`;
  writeFiles(sessionDirOf(cwd), { [name]: `\ufeff${lines.map((line) => `${JSON.stringify(line)}\r\n`).join("")}` });
  utimesSync(join(sessionDirOf(cwd), name), time, time);
  return join(sessionDirOf(cwd), name);
}

test("pages give each thread once, newest first, over a restart and while threads change", async (t) => {
  const { cwd, home } = await makeWorld(t, { committed: null });
  const names = Array.from({ length: 101 }, (_, n) => String(900 - n));
  // Threes share a time, across the end of a page too.
  const files = names.map((name, n) => saveOld(n % 2 ? cwd : home, name, -Math.floor(n / 3)));
  const first = await listThreads({});
  assert.deepEqual(titles(first), names.slice(0, 50));

  for (const n of [3, 49, 70]) {
    appendFileSync(files[n], `${JSON.stringify({ type: "custom", timestamp: new Date(Date.now() + 5) })}\n`);
  }
  for (const n of [10, 60]) rmSync(files[n]);
  const code = `import { listThreads } from "./acp/list.ts";
    console.log(JSON.stringify(await listThreads({ cursor: process.argv[1] })));`;
  const args = ["--input-type=module", "-e", code, first.nextCursor];
  const second = JSON.parse(execFileSync(process.execPath, args, { cwd: PACKAGE, encoding: "utf8" }));
  assert.deepEqual(titles(second), names.slice(50).toSpliced(10, 1));
  assert.equal(second.nextCursor, undefined);
  assert.deepEqual(
    titles(await listThreads({}))
      .slice(0, 3)
      .sort(),
    [names[70], names[49], names[3]],
  );

  const cursor = first.nextCursor;
  for (const bad of [{ cursor: "" }, { cursor: "50" }, { cursor: `x${cursor}` }, { cursor, cwd }, { cwd: "here" }]) {
    await assert.rejects(listThreads(bad), { code: -32602 });
  }
});

test("a running agent's list follows what pi adds and continues in a terminal", async (t) => {
  const world = await makeWorld(t);
  const oldest = save(world.cwd, "oldest").file;
  utimesSync(oldest, 1, 1);
  saveOld(world.cwd, "old", 0);
  const editor = await startEditor(world);
  const listed = async () => titles(await editor.request("session/list", {}));
  assert.deepEqual(await listed(), ["old", "oldest"]);
  await runPi(world, ["-p", "added"]);
  assert.deepEqual(await listed(), ["added", "old", "oldest"]);
  await runPi(world, ["--session", oldest, "-p", "go on"]);
  assert.deepEqual(await listed(), ["oldest", "added", "old"]);
});

test("a title is the latest name or the first prompt, and only the folder's sessions are listed", async (t) => {
  const { home } = await makeWorld(t, { committed: null });
  assert.deepEqual(await listThreads({}), { sessions: [] });
  const cwd = join(home, "a-b");
  mkdirSync(cwd);
  symlinkSync(cwd, join(home, "link"));
  const { manager, file } = save(cwd, [{ type: "text", text: " Fix\nthe \x1b[1mbug" }]);
  save(join(home, "a", "b"), "pi keeps this in the same folder");
  writeFiles(sessionDirOf(cwd), { "empty.jsonl": "", "other.jsonl": "{}\n", "folder.jsonl/x": "" });
  assert.deepEqual(titles(await listThreads({ cwd })), ["Fix the bug"]);
  manager.appendSessionInfo("One");
  manager.appendSessionInfo("Two");
  appendFileSync(file, '{"type":"session_info","na');
  assert.deepEqual(titles(await listThreads({ cwd: join(home, "link") })), ["Two"]);
});

test("the environment, then the project's settings, then the user's say where threads are", async (t) => {
  const { cwd, home, write } = await makeWorld(t, { committed: null, settings: { sessionDir: "~/all" } });
  assert.equal(sessionDirOf(cwd), join(home, "all"));
  const shared = save(home, "shared", sessionDirOf(home));
  assert.deepEqual(await findSaved(shared.id), { file: shared.file, cwd: home });

  write({ ".pi/settings.json": '{"sessionDir":"kept"}' });
  const { id, file } = save(cwd, "local", join(cwd, "kept"));
  assert.deepEqual(await findSaved(id, cwd), { file, cwd });
  assert.deepEqual(titles(await listThreads({ cwd })), ["local"]);
  assert.deepEqual(await findSaved(id), { file, cwd });
  assert.deepEqual(titles(await listThreads({})).sort(), ["local", "shared"]);
  process.env.PI_CODING_AGENT_SESSION_DIR = "~/env";
  assert.equal(sessionDirOf(cwd), join(home, "env"));
});

test("an untyped thread is found without a file, until it has one or is forgotten", async (t) => {
  const { cwd, data } = await makeWorld(t, { committed: null });
  const untyped = Array.from({ length: MAX_REMEMBERED }, (_, n) => ({ id: `old${n}`, cwd }));
  writeFiles(data("acp"), { "threads.json": JSON.stringify({ untyped, folders: [] }) });
  const id = randomUUID();
  await Promise.all([rememberEmptyThread(id, cwd), rememberEmptyThread("other", cwd)]);
  const found = await Promise.all([id, "other", "old1", "old2"].map((it) => findSaved(it)));
  assert.deepEqual(found, [{ cwd }, { cwd }, undefined, { cwd }]);
  assert.ok(!existsSync(sessionDirOf(cwd)));
  await forgetEmptyThread("other");
  assert.equal(await findSaved("other"), undefined);

  const { file } = save(cwd, "typed", undefined, id);
  assert.deepEqual(await findSaved(id), { file, cwd });
  const renamed = join(sessionDirOf(cwd), "mine.jsonl");
  renameSync(file, renamed);
  assert.deepEqual(await findSaved(id), { file: renamed, cwd });
});

test("a damaged index hides no thread, and is kept when a new one is written", async (t) => {
  const { cwd, data } = await makeWorld(t, { committed: null });
  const { id, file } = save(cwd, "whole");
  for (const damage of ['{"untyped":[{"id', "\0\0\0", '{"folders":3}']) {
    writeFiles(data("acp"), { "threads.json": damage });
    assert.deepEqual(await findSaved(id), { file, cwd });
    assert.deepEqual(titles(await listThreads({})), ["whole"]);
    await rememberEmptyThread("blank", cwd);
    assert.deepEqual(await findSaved("blank"), { cwd });
    assert.ok(readdirSync(data("acp")).some((name) => readFileSync(data("acp", name), "utf8") === damage));
  }
  writeFiles(data("acp"), { "threads.json": '{"version":2}' });
  await assert.rejects(rememberEmptyThread("blank", cwd));
  assert.equal(readFileSync(data("acp", "threads.json"), "utf8"), '{"version":2}');
});
