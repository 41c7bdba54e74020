import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { chmodSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { startShell } from "../../lib/work/process/shell.ts";
import { secretGuard } from "../../lib/work/secrets/guard.ts";
import { printPi } from "../../test/support/pi.ts";
import { githubToken } from "../../test/support/secrets.ts";
import { openSession } from "../../test/support/session.ts";
import { alive, call, makeWorld, pidIn, until } from "../../test/support/world.ts";

const open = (t, options) => openSession(t, { features: ["bash"], ...options });
const WAITS = "sleep 99 #";
const LEAVERS = {
  group: "timeout 50 sh -c 'echo $$ > group; exec sleep 50' &",
  session: "setsid nohup sh -c 'echo $$ > session; exec sleep 50' >/dev/null 2>&1 &",
  forked: "(setsid sh -c 'sleep 50 & echo $! > forked' >/dev/null 2>&1 &)",
  bare: "env -i setsid sh -c 'echo $$ > bare; exec sleep 50' &",
  logging: "env -i setsid sh -c 'echo $$ > logging; exec sleep 50' >log 2>&1 &",
  titled: `setsid perl -e '$0 = "a daemon"; system "echo $$ > titled"; sleep 50' >/dev/null 2>&1 &`,
};
const leaversIn = (cwd) => Promise.all(Object.keys(LEAVERS).map((name) => pidIn(join(cwd, name))));

/** Runs a command as a lane or a check does, in a pi whose user has these variables. */
async function run(pi, command, variables) {
  const chunks = [];
  const env = { ...process.env, ...variables };
  const shell = await startShell(pi.dock, command, { cwd: pi.cwd, env, onOutput: (chunk) => chunks.push(chunk) });
  return { code: await shell.exit, text: `${Buffer.concat(chunks)}` };
}

for (const mode of ["off", "workspace"]) {
  test(`both streams arrive in order and can be opened by name, with the sandbox ${mode}`, async (t) => {
    const pi = await open(t, { features: ["bash", "sandbox"], settings: { drydock: { sandbox: mode } } });
    const named = "echo a > /dev/stderr; echo b > /dev/stdout; echo c > /dev/fd/2; echo d | tee /dev/stderr";
    const { text } = await pi.tool("bash", { command: `for n in {1..200}; do echo o; echo e >&2; done; ${named}` });
    assert.equal(text, `${"o\ne\n".repeat(200)}a\nb\nc\nd\nd\n`);
  });
}

test("redrawn output counts once, for the model, the log and a lane", async (t) => {
  const pi = await open(t);
  const bar = String.raw`for n in {1..1500}; do printf '\r\033[32mfetching %s of 1500\033[0m' $n; done; echo`;
  assert.equal((await pi.tool("bash", { command: bar })).text, "fetching 1500 of 1500\n");
  assert.equal((await run(pi, bar)).text, "fetching 1500 of 1500\n");
  const { text, details } = await pi.tool("bash", { command: `seq 300000; ${bar}` });
  for (const it of [text, readFileSync(details.fullOutputPath, "utf8")]) {
    assert.match(it, /\n300000\nfetching 1500 of 1500\n?$/);
  }
});

test("a secret is masked when it is coloured in parts or partly overwritten", async (t) => {
  const pi = await open(t);
  const token = githubToken(1);
  pi.write({ out: `${token.slice(0, 9)}\x1b[1m${token.slice(9)}\n${token}\rDone\n` });
  assert.ok(
    !secretGuard(pi.dock)
      .mask((await run(pi, "cat out")).text)
      .includes(token.slice(-12)),
  );
});

test("git waits for no editor, keeps the messages that exist, and invents none", async (t) => {
  const pi = await open(t, { settings: { shellCommandPrefix: `export VISUAL='${WAITS}'` } });
  const git = (command) => run(pi, command, { EDITOR: WAITS, GIT_EDITOR: WAITS, GIT_SEQUENCE_EDITOR: WAITS });
  const message = () => pi.git("log", "-1", "--format=%B").trim();
  pi.git("config", "user.name", "Sample");
  pi.git("config", "user.email", "sample@example.com");
  pi.git("config", "core.editor", WAITS);
  pi.git("config", "commit.cleanup", "whitespace");
  await git(`git branch side; echo 1 > a.js; git commit -qam ours; git branch ours; git checkout -q side
    echo 2 > a.js; git commit -qam theirs; git rebase ours; echo 3 > a.js; git add a.js`);
  assert.deepEqual([(await git("git rebase --continue")).code, message()], [0, "theirs"]);
  assert.deepEqual([(await git("git commit --amend && git rebase -i HEAD~2")).code, message()], [0, "theirs"]);

  pi.write({ ".git/hooks/prepare-commit-msg": '#!/bin/sh\n[ -n "$2" ] || echo "[TICKET-1]" > "$1"\n' });
  chmodSync(join(pi.cwd, ".git/hooks/prepare-commit-msg"), 0o755);
  const bare = await git("git commit --allow-empty");
  assert.deepEqual([bare.code, /No editor opens here.*-m/.test(bare.text), message()], [1, true, "theirs"]);

  for (const [n, own] of ["GIT_EDITOR=@ git", "EDITOR=@ git", "git -c core.editor=@"].entries()) {
    await git(`${own.replace("@", `'echo own ${n} >'`)} commit --allow-empty`);
    assert.equal(message(), `own ${n}`);
  }
  await git("git -c sequence.editor='sed -i.old 2,3s/^pick/drop/' rebase -i HEAD~3");
  assert.equal(message(), "own 0");
  await git("git checkout -qb more; echo 4 > a.js; git commit -qam more; git checkout -q -; git merge --squash more");
  assert.equal((await git("git commit")).code, 0);
  assert.match(message(), /^Squashed commit/);
});

for (const mode of ["off", "workspace"]) {
  test(`a vim that reads keys from its stderr is ended, with the sandbox ${mode}`, async (t) => {
    const pi = await open(t, { features: ["bash", "sandbox"], settings: { drydock: { sandbox: mode } } });
    const vim = `perl -e '$0 = "vim"; vec($keys, 0, 1) = 1; select $keys, undef, undef, undef' <&2`;
    const command = `sleep 50 <&2 & ${vim}; echo "went on after $?"; kill $! && echo "the other lived"`;
    const { text } = await pi.tool("bash", { command, yield_time_ms: 30_000 });
    assert.match(text, /went on after 143\nthe other lived.*editor waited for keys, and was ended/s);
  });
}

test("a program's own editor is not opened either", async (t) => {
  const variables = { SYSTEMD_EDITOR: WAITS, npm_config_editor: WAITS };
  const { text } = await run(await open(t), "printenv SYSTEMD_EDITOR npm_config_editor", variables);
  assert.equal(text, "false\n");
});

test("an askpass program may answer but not wait, and there is no terminal to ask on", async (t) => {
  const pi = await open(t, { changed: { knows: "#!/bin/sh\necho known\n", asks: "#!/bin/sh\nexec sleep 99\n" } });
  const fill = (name) => {
    chmodSync(join(pi.cwd, name), 0o755);
    return run(pi, "echo url=https://a.test | git credential fill", { GIT_ASKPASS: join(pi.cwd, name) });
  };
  assert.match((await fill("knows")).text, /username=known/);
  assert.match((await fill("asks")).text, /no answer within 5 s.*prompts disabled/s);
  const asked = await run(pi, 'echo "[$GPG_TTY]"; read x 2>&- < /dev/tty', { GPG_TTY: "the terminal" });
  assert.deepEqual(asked, { code: 1, text: "[]\n" });
});

test("what left its group, session or parent ends with the conversation, and nothing else does", async (t) => {
  const pi = await open(t);
  const env = { PATH: process.env.PATH, PI_DRYDOCK_MARKS: "m0123456789abcdef-1." };
  const stranger = spawn("sleep", ["50"], { cwd: pi.cwd, env, detached: true, stdio: "ignore" });
  t.after(() => stranger.kill());
  for (const command of Object.values(LEAVERS)) await pi.tool("bash", { command });
  await pi.tool("bash", { command: "env -i timeout 50 sleep 50 >/dev/null 2>&1 & echo $! > quiet; sleep 0.1" });
  const pids = [...(await leaversIn(pi.cwd)), await pidIn(join(pi.cwd, "quiet"))];
  await pi.tool("bash", { command: "(setsid sleep 50 & echo $! > own); sleep 50", timeout: 0.3 });
  assert.deepEqual([alive(pi.read("own")), pids.filter(alive)], [false, pids]);
  await pi.close();
  assert.deepEqual([pids.filter(alive), alive(stranger.pid)], [[], true]);
});

test("they also end when pi is killed", async (t) => {
  const world = await makeWorld(t);
  const started = `for it in ${Object.keys(LEAVERS).join(" ")}; do until [ -s $it ]; do sleep 0.02; done; done`;
  const commands = [[...Object.values(LEAVERS), started].join("\n"), "kill -9 $PPID"];
  world.script = ({ turn }) => call("bash", { command: commands[turn] });
  assert.equal((await printPi(world, "go")).code, null);
  const pids = await leaversIn(world.cwd);
  await until(() => !pids.some(alive));
});
