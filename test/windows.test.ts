// The decisions for native Windows, in real sessions that are told that they run there. Paths stay this system's.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import fs, { existsSync } from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import path, { join } from "node:path";
import { test } from "node:test";
import { safeEnv } from "../acp/mcp-transport.ts";
import { fromWindowsShell, relativeWithSlashes } from "../lib/base/paths.ts";
import { windowsPathDoubt } from "../lib/host/windows.ts";
import { copyNewFile } from "../lib/work/files/stage.ts";
import { gateOf } from "../lib/work/gate/gate.ts";
import { toolsOf } from "../lib/work/gate/toolbox.ts";
import { repoRoot } from "../lib/work/git/repo.ts";
import { supervisedBash } from "../lib/work/process/bash.ts";
import { runForeground } from "../lib/work/process/foreground.ts";
import { supervisorOf } from "../lib/work/process/supervisor.ts";
import { openSession } from "./support/session.ts";
import { DIRTY, finding, finds } from "./support/swarm.ts";
import { alive, PACKAGE } from "./support/world.ts";

async function onWindows(t, { drydock, settings, ...options } = {}) {
  const { platform } = process;
  Object.defineProperty(process, "platform", { value: "win32" });
  t.after(() => Object.defineProperty(process, "platform", { value: platform }));
  const pi = await openSession(t, { settings: { shellPath: "/bin/bash", drydock, ...settings }, ...options });
  let calls = 0;
  pi.outcome = async (tool, input) => {
    const before = pi.screen.dialogs.length;
    const { allowed } = await gateOf(pi.dock).decide({ id: `${++calls}`, tool, input, cwd: pi.cwd });
    return pi.screen.dialogs.length > before ? "asks" : allowed ? "runs" : "blocked";
  };
  return pi;
}

test("features step aside to pi's tools, and /drydock says so", async (t) => {
  const pi = await onWindows(t);
  assert.deepEqual(
    ["bash", "edit", "dev", "ports"].filter((name) => toolsOf(pi.dock).own(name)),
    [],
  );
  const overview = await pi.command("/drydock");
  assert.match(overview, /On Windows.*bash: pi's own bash.*edit: pi's own edit.*undo: .*dev: .*ports: /s);
  assert.doesNotMatch(overview, /Features off/);
});

test("bash still runs while a guard is on, with pi's prefix, and git needs no hooks of ours", async (t) => {
  const drydock = { permissions: { deny: ["bash(git push *)"] } };
  const pi = await onWindows(t, { drydock, settings: { shellCommandPrefix: "WORD=set" } });
  await pi.command("/scope a.js");
  const { text } = await pi.tool("bash", { command: 'git tag v1 && echo "$WORD" && command -v git' });
  assert.match(text, /^set\n/);
  assert.doesNotMatch(text, /drydock-git/);
  assert.equal(await pi.outcome("bash", { command: "GIT.EXE push origin" }), "blocked");
  assert.equal(await pi.outcome("bash", { command: "git $VERB -am x" }), "asks");
});

test("our own commands and programs run, and stop", async (t) => {
  const pi = await onWindows(t, { ...DIRTY, script: finds(finding("it breaks")) });
  const { content } = await supervisedBash(pi.dock, pi.cwd).execute("1", { command: "echo 'a \"b\"'" });
  assert.equal(content[0].text, 'a "b"\n');
  const how = { cwd: pi.cwd, env: process.env, signal: t.signal };
  assert.deepEqual(await runForeground("git", ["branch", "--show-current"], how), { code: 0, output: "main\n" });
  const start = (program) => supervisorOf(pi.dock).start({ program, args: ["99"], cwd: pi.cwd, onOutput() {} });
  const running = await start("sleep");
  assert.ok(alive(running.pid));
  await running.stop();
  assert.deepEqual([await running.exit, alive(running.pid)], [143, false]);
  await assert.rejects(start("codex.CMD"), /batch file/);
  assert.match((await pi.tool("swarm", { action: "review" })).text, /it breaks/);
});

test("each guard asks about PowerShell, and about a path that it cannot judge", async (t) => {
  const guards = [
    [{ permissions: { deny: ["read(private)"] } }],
    [{ permissions: { mode: "auto" } }],
    [{ sandbox: "workspace" }],
    [{}, "/scope **"],
  ];
  for (const [drydock, command] of guards) {
    await t.test(command ?? JSON.stringify(drydock), async (t) => {
      const pi = await onWindows(t, { drydock });
      if (command) await pi.command(command);
      assert.equal(await pi.outcome("powershell", { command: "Get-ChildItem" }), "asks");
      assert.equal(await pi.outcome("write", { path: "b.js:hidden", content: "" }), "asks");
      assert.equal(await pi.outcome("write", { path: "b.js", content: "" }), "runs");
    });
  }
});

test("with no guard PowerShell runs, and a denied command is refused in it", async (t) => {
  const free = await onWindows(t);
  assert.equal(await free.outcome("powershell", { command: "git push" }), "runs");
  free.dock.settings.permissions.deny = ["bash(git push *)"];
  assert.equal(await free.outcome("powershell", { command: "cd src; git.exe push" }), "blocked");
});

test("with no bash a command asks, and files can still be written", async (t) => {
  const pi = await onWindows(t, { drydock: { permissions: { mode: "auto" } }, settings: { shellPath: undefined } });
  assert.equal(await pi.outcome("bash", { command: "ls" }), "asks");
  await pi.tool("write", { path: "b.js", content: "" });
  assert.ok(existsSync(join(pi.cwd, "b.js")));
});

test("paths are read as Windows and pi read them", () => {
  assert.deepEqual(["/c/a", "/mnt/d", "/cygdrive/e/a", "~\\a", "/code/a", "//c/a"].map(fromWindowsShell), [
    ...["C:/a", "D:/", "E:/a", "~/a"],
    ...["/code/a", "//c/a"],
  ]);
  const doubted = (paths, cwd = "C:\\app") => paths.filter((path) => windowsPathDoubt(path, cwd));
  const odd = String.raw`\\host\share\a \\?\C:\app\a \\.\pipe\a C:\app\.env::$DATA C:\app\.env. C:\app\.git.\config C:\app\NUL c:/app/com1.txt`;
  assert.deepEqual(doubted(odd.split(" ")), odd.split(" "));
  assert.deepEqual(doubted(["C:\\app\\console.js", "d:/other/.env", "C:\\Program Files\\a"]), []);
  assert.deepEqual(doubted(["\\\\HOST\\share\\app\\a"], "\\\\host\\share\\app"), []);
});

test("the editor's connection gets nothing that is printed, with no sh to hold it", () => {
  const script = `import { takeStdio } from "./bin/wire.mjs";
    void [process.stdin, process.stdout, process.stderr];
    Object.defineProperty(process, "platform", { value: "win32" });
    const { input, output, closed } = takeStdio();
    console.log("noise");
    input.pipe(output);
    await closed;`;
  const options = { cwd: PACKAGE, input: "message\n", encoding: "utf8" };
  const { stdout, stderr, status } = spawnSync(process.execPath, ["--input-type=module", "-e", script], options);
  assert.deepEqual([stdout, stderr, status], ["message\n", "noise\n", 0]);
});

/** Runs `work` with one function of a built-in module as Windows has it. */
async function withBuiltin(t, module, name, windows, work) {
  const { mock } = t.mock.method(module, name, windows);
  syncBuiltinESMExports();
  try {
    return await work();
  } finally {
    mock.restore();
    syncBuiltinESMExports();
  }
}

test("git's names have slashes, and its root has backslashes", async (t) => {
  const { cwd } = await onWindows(t, DIRTY);
  const name = () => relativeWithSlashes("C:/app", "C:\\app\\notes\\a.txt");
  assert.equal(await withBuiltin(t, path, "relative", path.win32.relative, name), "notes/a.txt");
  const root = await withBuiltin(t, path, "normalize", path.win32.normalize, () => repoRoot(cwd));
  assert.equal(root, cwd.replaceAll("/", "\\"));
});

test("the writer flushes a copy through a handle that can write, and keeps its mode", async (t) => {
  const { cwd } = await onWindows(t);
  const [source, copy] = [join(cwd, "source"), join(cwd, "copy")];
  fs.writeFileSync(source, "kept", { mode: 0o400 });
  const needsWriting = (file) => fs.ftruncateSync(file, fs.fstatSync(file).size);
  await withBuiltin(t, fs, "fsyncSync", needsWriting, () => copyNewFile(source, copy));
  assert.deepEqual([fs.readFileSync(copy, "utf8"), fs.statSync(copy).mode & 0o777], ["kept", 0o400]);
});

test("an editor's MCP server gets the system's variables, and no key", async (t) => {
  await onWindows(t, { env: { Path: "C:\\bin", APPDATA: "C:\\data", MODEL_KEY: "key" } });
  const { Path, APPDATA, MODEL_KEY } = safeEnv();
  assert.deepEqual([Path, APPDATA, MODEL_KEY], ["C:\\bin", "C:\\data", undefined]);
});
