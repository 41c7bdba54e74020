import assert from "node:assert/strict";
import { once } from "node:events";
import { existsSync, mkdtempSync, rmSync, symlinkSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { createBashToolDefinition } from "@earendil-works/pi-coding-agent";
import { sandboxOf } from "../../lib/work/sandbox/state.ts";
import { printPi, terminalPi, WITH_PACKAGE } from "../../test/support/pi.ts";
import { sleeper, withoutSandbox } from "../../test/support/sandbox.ts";
import { openSession } from "../../test/support/session.ts";
import { alive, call, makeWorld, sampleGit, until, writeFiles } from "../../test/support/world.ts";

const COMMIT = "git add -A && git -c user.name=A -c user.email=a@x commit -qm mine";

async function open(t, mode, options) {
  const features = ["sandbox", "bash", "edit"];
  const pi = await openSession(t, { features, settings: { drydock: { sandbox: mode } }, ...options });
  pi.sh = async (command, more) => (await pi.tool("bash", { command, ...more })).text;
  pi.has = (...parts) => existsSync(join(pi.home, ...parts));
  return pi;
}

function scratch(t) {
  const folder = mkdtempSync(join(tmpdir(), "drydock-scratch-"));
  t.after(() => rmSync(folder, { recursive: true }));
  return folder;
}

async function serve(t, ...address) {
  const server = createServer((_request, response) => response.end("reached"));
  await once(server.listen(...address), "listening");
  t.after(() => server.close().closeAllConnections());
  return server.address();
}

const request = (to) =>
  `node -e 'require("http").get(${JSON.stringify(to)}, (r) => r.pipe(process.stdout)).on("error", (e) => console.log(e.code))'`;

const WRITES = {
  bash: (path) => ["bash", { command: `echo x > ${path}` }],
  write: (path) => ["write", { path, content: "x" }],
  "a script's bash": (path) => ["codemode", { code: `await tools.bash({ command: "echo x > ${path}" })` }],
  "a script's write": (path) => ["codemode", { code: `await tools.write({ path: "${path}", content: "x" })` }],
};

for (const [mode, inProject] of Object.entries({ workspace: true, "read-only": false, strict: true })) {
  for (const features of [["sandbox", "bash"], ["sandbox"]]) {
    test(`${mode} holds on every route, and says why (features: ${features})`, async (t) => {
      const pi = await open(t, mode, { features });
      const temporary = scratch(t);
      symlinkSync(pi.home, join(pi.cwd, "door"));
      for (const [n, [route, callOf]] of Object.entries(WRITES).entries()) {
        const paths = [`in${n}`, `${temporary}/${n}`, `../out${n}`, `door/out${n}`];
        const results = await pi.callTools(...paths.map(callOf));
        const found = [pi.has("project", `in${n}`), existsSync(paths[1]), pi.has(`out${n}`)];
        assert.deepEqual(found, [inProject, true, false], route);
        assert.doesNotMatch(results[1].text, /sandbox/, route);
        for (const { text } of results.slice(2)) assert.match(text, RegExp(`The ${mode} sandbox.*ask the user`), route);
      }
    });
  }
}

test("strict hides home from commands and file tools, but not the project, toolchains or a job's log [quick]", async (t) => {
  const pi = await open(t, "strict");
  writeFiles(pi.home, { secret: "hush", "dots/git": "[user]\nname = Dot", ".cargo/credentials.toml": "hush" });
  writeFiles(pi.home, { ".cargo/bin/tool": "tool" });
  symlinkSync("dots/git", join(pi.home, ".gitconfig"));
  symlinkSync(pi.home, join(pi.cwd, ".pi"));
  assert.equal(await pi.sh("cat a.js ~/.cargo/bin/tool; git config user.name"), "one\ntoolDot\n");
  const hidden = await pi.sh("cat ~/secret ~/.cargo/cred* .pi/secret ~/.pi/agent/models.json");
  assert.match(hidden, /home folder is hidden/);
  assert.doesNotMatch(hidden, /hush|apiKey/);
  const reads = await pi.callTools(
    ...["~/secret", ".pi/secret"].map((path) => ["read", { path }]),
    ["ls", { path: "~" }],
    ["grep", { pattern: "hush", path: "../.." }],
    ["find", { pattern: "secret", path: "../.." }],
  );
  for (const { text } of reads) assert.match(text, /sandbox hides that path/);
  const log = (await pi.tool("bash", { command: "seq 100000" })).details.fullOutputPath;
  assert.match((await pi.tool("read", { path: log, limit: 1 })).text, /^1\n/);
});

test("only strict has no network, and no mode reaches the terminal multiplexer", async (t) => {
  const socketPath = await serve(t, join(scratch(t), "socket"));
  const pi = await open(t, "workspace", { env: { TMUX: `${socketPath},1,0` } });
  const { port } = await serve(t, 0, "127.0.0.1");
  assert.equal(await pi.sh(request({ host: "127.0.0.1", port })), "reached");
  assert.match(await pi.sh(request({ socketPath })), /^E[A-Z]+\n/);
  await pi.command("/sandbox strict");
  assert.match(await pi.sh(request({ host: "127.0.0.1", port })), /ECONNREFUSED.*no network/s);
  await pi.command("/sandbox off");
  assert.equal(await pi.sh(request({ socketPath })), "reached");
});

test("git commits work, but what pi or git would later run cannot be written", async (t) => {
  const pi = await open(t, "off", { changed: { "tools/hooks/pre-push": "" } });
  pi.git("config", "core.hooksPath", "tools/hooks");
  await pi.command("/sandbox workspace");
  await pi.sh(`echo two > a.js && ${COMMIT}`);
  assert.deepEqual([pi.git("log", "-1", "--format=%s"), pi.git("status", "--short")], ["mine", ""]);
  const config = pi.read(".git/config");
  for (const path of [".pi/settings.json", ".git/hooks/pre-commit", "tools/hooks/pre-commit"]) {
    assert.match(await pi.sh(`echo x > ${path}`), /workspace sandbox/);
    assert.match((await pi.tool("write", { path, content: "x" })).text, /does not allow writing/);
    assert.equal(pi.has("project", path), false);
  }
  for (const command of ["git config a.b c", "mv .git moved", "mv tools moved", "rmdir .pi"]) {
    assert.match(await pi.sh(command), /exited with code.*workspace sandbox/s, command);
  }
  await pi.sh("echo elsewhere > .git/commondir");
  assert.deepEqual([pi.read(".git/config"), pi.has("project/.git/commondir")], [config, false]);
});

test("a linked worktree can commit from a subfolder, and cannot touch the main checkout", async (t) => {
  const world = await makeWorld(t, { committed: { "src/a": "" }, settings: { drydock: { sandbox: "strict" } } });
  const linked = join(world.home, "linked");
  world.git("worktree", "add", "-q", linked);
  const pi = await open(t, "strict", { world, cwd: join(linked, "src") });
  await pi.sh(`echo x > ../top && ${COMMIT}`);
  assert.equal(sampleGit(linked, "show", "--format=", "--name-only"), "top");
  const inMain = ["src/a", ".git/config", ".git/hooks/x", ".git/worktrees/linked/commondir"];
  for (const path of ["../.git", ...inMain.map((it) => join(world.cwd, it))]) {
    assert.match(await pi.sh(`echo x >> ${path}`), /exited with code.*strict sandbox/s, path);
  }
});

test("a .git file that leads to someone else's repository does not make it writable", async (t) => {
  const world = await makeWorld(t, { settings: { drydock: { sandbox: "workspace" } } });
  writeFiles(world.home, { "other/.git": `gitdir: ${world.cwd}/.git\n` });
  const pi = await open(t, "workspace", { world, cwd: join(world.home, "other") });
  assert.match(await pi.sh(`touch ${world.cwd}/.git/x`), /workspace sandbox/);
  assert.equal(pi.has("project/.git/x"), false);
});

test("a further hidden folder is hidden in workspace too, and cannot be moved into view", async (t) => {
  const pi = await open(t, "workspace", { changed: { "eval/answers/key": "hush" } });
  sandboxOf(pi.dock).hidden.push(join(pi.cwd, "eval/answers"));
  assert.doesNotMatch(await pi.sh("mv eval moved; cat */answers/key"), /hush/);
  assert.match((await pi.tool("read", { path: "eval/answers/key" })).text, /hides that path/);
  assert.equal(pi.read("eval/answers/key"), "hush");
});

test("npm has a cache that it can write", async (t) => {
  const pi = await open(t, "workspace", { committed: { "package.json": '{"name":"p","version":"1.0.0"}' } });
  assert.equal(await pi.sh("npm pack --offline --silent --no-update-notifier"), "p-1.0.0.tgz\n");
});

test("a job is confined, and Esc or a timeout ends its whole tree, also what ignores TERM or left its session", async (t) => {
  const pi = await open(t, "workspace");
  await pi.sh("until [ -e go ]; do sleep 0.05; done; touch ~/out", { yield_time_ms: 250 });
  pi.write({ go: "" });
  await until(() => /Background job.*workspace sandbox/s.test(pi.requests.at(-1).last));
  await pi.session.waitForIdle();
  const away = sleeper();
  const stubborn = `trap '' TERM; (setsid ${away.command} &); sleep 300`;
  const running = pi.sh(stubborn, { yield_time_ms: 30_000 });
  const pid = await away.pid();
  await pi.session.abort();
  assert.match(await running, /aborted/);
  assert.deepEqual([alive(pid), pi.has("out")], [false, false]);
  assert.match(await pi.sh(stubborn, { timeout: 0.5 }), /timed out/);
  assert.equal(away.find(), undefined);
});

test("what a command leaves in the background lives on, until the conversation ends", async (t) => {
  const pi = await open(t, "workspace");
  const left = sleeper();
  assert.match(await pi.sh(`${left.command} & exit 7`), /exited with code 7$/);
  const pid = await left.pid();
  await pi.close();
  assert.equal(alive(pid), false);
});

test("/sandbox shows and sets the mode, names a wrong one, and the mode survives resume", async (t) => {
  const pi = await open(t, "off");
  assert.match(await pi.command("/sandbox"), /^Sandbox off/);
  assert.match(await pi.command("/sandbox loose"), /"loose" is not a sandbox mode.*off\|workspace/);
  assert.match(await pi.command("/sandbox  ReadOnly "), /read-only: writes only to temporary folders/);
  const resumed = await open(t, "off", { world: pi.world, sessionManager: pi.session.sessionManager });
  assert.deepEqual(resumed.screen.statuses, ["sandbox read-only"]);
  assert.match(await resumed.sh("touch x"), /read-only sandbox/);
  await resumed.command("/sandbox off");
  await resumed.sh("touch ~/x");
  assert.deepEqual([resumed.screen.statuses.at(-1), pi.has("x")], [undefined, true]);
});

test("where it cannot be enforced it says so at start and in the footer, and file tools are still held", async (t) => {
  const world = await makeWorld(t, { settings: { drydock: { sandbox: "workspace" } } });
  const theirs = (pi) => pi.registerTool(createBashToolDefinition(world.cwd));
  const other = await open(t, "workspace", { world, before: [theirs] });
  withoutSandbox(world);
  const pi = await open(t, "workspace", { world });
  assert.match(other.screen.notices[0].text, /not enforced.*bash tool comes from/);
  assert.match(pi.screen.notices[0].text, /not enforced.*no namespaces/);
  for (const { screen } of [pi, other]) assert.deepEqual(screen.statuses, ["sandbox workspace (not enforced)"]);
  assert.equal(await pi.sh("echo ran"), "ran\n");
  assert.match((await pi.tool("write", { path: "~/x", content: "" })).text, /does not allow writing/);
});

test("--sandbox wins over the setting, and a misspelt one runs nothing", async (t) => {
  const script = ({ turn, last }) => (turn === 0 ? call("bash", { command: "touch x" }) : last);
  const world = await makeWorld(t, { script, settings: { drydock: { sandbox: "workspace" } } });
  assert.match((await printPi(world, "--sandbox", "read-only", "go")).stdout, /read-only sandbox/);
  const wrong = await printPi(world, "--sandbox", "strcit", "go");
  assert.match(wrong.stderr, /"strcit" is not a sandbox mode/);
  assert.deepEqual([wrong.code, existsSync(join(world.cwd, "x"))], [1, false]);
});

test("the terminal shows the mode in its footer, and a reload keeps what /sandbox chose", async (t) => {
  const pi = await terminalPi(await makeWorld(t), { args: [...WITH_PACKAGE, "--sandbox", "strict"], columns: 40 });
  await pi.sees(/^sandbox strict$/m);
  pi.enter("/sandbox workspace");
  await pi.sees(/^sandbox workspace$/m);
  pi.enter("/reload");
  await pi.sees(/Reloaded.*^sandbox workspace$/ms);
});
