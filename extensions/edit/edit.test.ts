import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { createEditToolDefinition } from "@earendil-works/pi-coding-agent";
import { toolsOf } from "../../lib/work/gate/toolbox.ts";
import { terminalPi, WITH_PACKAGE } from "../../test/support/pi.ts";
import { openSession } from "../../test/support/session.ts";
import { makeWorld, PACKAGE } from "../../test/support/world.ts";
import { runEdit } from "./run.ts";

// Model-labelled.
const CASES = JSON.parse(fs.readFileSync(join(PACKAGE, "test/cases/edit.json"), "utf8"));
const open = (t, options = {}) => openSession(t, { features: ["edit"], committed: null, ...options });
const change = (path, oldText = "one", newText = "two") => ({ path, edits: [{ oldText, newText }] });

test("every case gives its bytes [quick]", async (t) => {
  const pi = await open(t);
  for (const { name, before_b64 } of CASES) fs.writeFileSync(join(pi.cwd, name), before_b64, "base64");
  const results = await pi.callTools(
    ...CASES.map(({ name, kind, args }) => [
      "edit",
      { [kind === "alias-file_path" ? "file_path" : "path"]: name, ...args },
    ]),
  );
  for (const [at, { name, expect, after_b64, says = "" }] of CASES.entries()) {
    await t.test(name, () => {
      assert.equal(results[at].isError ? "refused" : "applied", expect, results[at].text);
      assert.equal(fs.readFileSync(join(pi.cwd, name), "latin1"), atob(after_b64));
      assert.ok(results[at].text.includes(says), results[at].text);
    });
  }
});

test("mode and links survive, and several calls through them all land", async (t) => {
  const pi = await open(t, { changed: { real: "one 1 i\n" } });
  const at = (name) => join(pi.cwd, name);
  fs.chmodSync(at("real"), 0o4751);
  fs.symlinkSync("real", at("soft"));
  fs.linkSync(at("real"), at("hard"));
  await pi.callTools(
    ["edit", change("./soft")],
    ["edit", change("real", "1", "2")],
    ["edit", { edits: [{ file_path: "soft", old_string: " i", new_string: "" }] }],
  );
  assert.equal(pi.read("hard"), "two 2\n");
  assert.ok(fs.lstatSync(at("soft")).isSymbolicLink());
  assert.equal(fs.statSync(at("real")).mode & 0o7777, 0o4751);
});

test("what cannot be edited is refused by name", async (t) => {
  const pi = await open(t, { changed: { huge: "", "folder/a": "" } });
  execFileSync("mkfifo", [join(pi.cwd, "fifo")]);
  fs.truncateSync(join(pi.cwd, "huge"), 129 * 2 ** 20);
  for (const [name, why] of Object.entries({ fifo: "pipe", huge: "128 MB", folder: "a folder", gone: "not exist" })) {
    assert.match((await pi.tool("edit", change(name))).text, new RegExp(`^${name} was not changed.*${why}`));
  }
});

test("an abort leaves the file as it was", async (t) => {
  const world = await makeWorld(t, { committed: null });
  await assert.rejects(runEdit(change("a.js"), world.cwd, AbortSignal.abort()), /aborted/);
  assert.equal(world.read("a.js"), "one\n");
});

test("two pis that edit different lines of one file lose no edit", async (t) => {
  const lines = (word) => ["a", "b"].flatMap((who) => Array.from({ length: 150 }, (_, n) => `${word} ${who}${n};\n`));
  const world = await makeWorld(t, { committed: null, changed: { shared: lines("old").join("") } });
  const script = `import { runEdit } from ${JSON.stringify(join(import.meta.dirname, "run.ts"))};
    process.stdin.once("data", async () => {
      for (let n = 0; n < 150; n++) {
        const line = process.argv[1] + n + ";";
        await runEdit({ path: "shared", edits: [{ oldText: "old " + line, newText: "edited " + line }] }, process.cwd());
      }
      process.exit();
    });
    console.log("ready");`;
  const options = { cwd: world.cwd, stdio: ["pipe", "pipe", "inherit"] };
  const pis = ["a", "b"].map((who) => spawn(process.execPath, ["--input-type=module", "-e", script, who], options));
  await Promise.all(pis.map((pi) => once(pi.stdout, "data")));
  for (const pi of pis) pi.stdin.write("go");
  await Promise.all(pis.map((pi) => once(pi, "exit")));
  assert.equal(world.read("shared"), lines("edited").join(""));
});

test("the model reads no more than for pi's tool", async (t) => {
  const size = (tool) =>
    JSON.stringify([tool.description, tool.parameters, tool.promptSnippet, tool.promptGuidelines]).length;
  const { definition } = toolsOf((await open(t)).dock).own("edit");
  assert.ok(size(definition) <= size(createEditToolDefinition(".")));
  assert.match(definition.description, /in order/);
});

test("PI_EDIT_SAFE_DISABLE=1 leaves pi's tool in place", async (t) => {
  const pi = await open(t, { env: { PI_EDIT_SAFE_DISABLE: "1" } });
  assert.match((await pi.tool("edit", change("a.js"))).text, /^Successfully replaced/);
});

test("the terminal shows the true diff before, after and on resuming, and none for a call that failed", async (t) => {
  const hold = `export default (pi) => pi.on("tool_call", async (event, ctx) =>
    (await ctx.ui.confirm("Allow " + event.input.path, "")) ? undefined : { block: true, reason: "Declined" });`;
  const world = await makeWorld(t, {
    committed: null,
    changed: { "a.js": "call(old);\n", "b.js": "one\x1b[2J\n", "hold.ts": hold },
  });
  const ordered = {
    file_path: "a.js",
    edits: [...change("", "old", "fresh").edits, ...change("", "call(fresh)", "await it").edits],
  };
  const replies = [{ calls: [["edit", ordered]] }, { calls: [["edit", change("b.js")]] }];
  world.script = () => replies.shift() ?? "finished";
  const pi = await terminalPi(world, { args: [...WITH_PACKAGE, "--extension", "./hold.ts"], rows: 40 });
  pi.enter("go");
  await pi.sees(/\+1 await it;[\s\S]*Allow a\.js/);
  assert.equal(world.read("a.js"), "call(old);\n");
  pi.press("Enter");
  await pi.sees(/\+1 two[\s\S]*Allow b\.js/);
  pi.press("Escape");
  const live = await pi.sees(/finished/);
  const resumed = await terminalPi(world, { args: [...WITH_PACKAGE, "--continue"], columns: 40, rows: 40 });
  for (const screen of [live, await resumed.sees(/finished/)]) {
    assert.match(screen, /edit a\.js\s+-1 call\(old\);\s+\+1 await it;\s+edit b\.js\s+Declined/);
  }
});

test("a read-only file is refused", async (t) => {
  const folder = fs.mkdtempSync("/tmp/drydock-edit-");
  t.after(() => fs.rmSync(folder, { recursive: true }));
  fs.chmodSync(folder, 0o755);
  fs.writeFileSync(join(folder, "a"), "one", { mode: 0o444 });
  // Root may write to anything, so the child gives that up.
  const script = `import { readEditable } from ${JSON.stringify(join(PACKAGE, "lib/domain/edit/file.ts"))};
    if (process.getuid() === 0) process.setuid(65534);
    await readEditable(process.argv[1]).catch((e) => console.log(e.message));`;
  const words = ["--input-type=module", "-e", script, join(folder, "a")];
  assert.match(execFileSync(process.execPath, words, { encoding: "utf8" }), /read-only/);
});

test("the calls after an edit in one message see its result", async (t) => {
  const pi = await open(t);
  const results = await pi.callTools(
    ["edit", change("a.js")],
    ["read", { path: "a.js" }],
    ["write", { path: "a.js", content: "three\n" }],
  );
  assert.deepEqual([results[0].isError, results[1].text, pi.read("a.js")], [false, "two\n", "three\n"]);
});
