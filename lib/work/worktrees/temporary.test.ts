import assert from "node:assert/strict";
import { existsSync, mkdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { sleeper, withoutSandbox } from "../../../test/support/sandbox.ts";
import { openSession } from "../../../test/support/session.ts";
import { gateOf } from "../gate/gate.ts";
import { runLaneCommand } from "./lane-command.ts";
import { withTemporaryWorktree } from "./temporary.ts";

const signal = new AbortController().signal;
const open = (t, more = {}) => openSession(t, { features: [], ...more });
const throwaway = (pi, use, more = {}) =>
  withTemporaryWorktree(pi.dock, { repo: pi.cwd, commit: "HEAD", label: "proof", signal, ...more }, use);
const run = (pi, cwd, command, more = {}) => runLaneCommand(pi.dock, { command, cwd, label: "proof", signal, ...more });
const noted = (pi) => pi.git("worktree", "list", "--porcelain").match(/(?<=^worktree ).*/gm);

test("a throwaway is private, detached, set up, and leaves nothing when its use throws", async (t) => {
  const settings = { drydock: { swarm: { copy: [".env"], setup: "cat .env a.js > made" } } };
  const committed = { "a.js": "one\n", ".gitignore": ".env\n" };
  const pi = await open(t, { settings, committed, changed: { ".env": "key\n", "a.js": "two\n" } });
  const use = async (path) => {
    assert.equal(statSync(path).mode & 0o777, 0o700);
    assert.equal(readFileSync(join(path, "made"), "utf8"), "key\none\n");
    assert.equal(pi.git("branch", "--format=%(refname:short)"), "main");
    throw new Error("its use failed");
  };
  await assert.rejects(throwaway(pi, use), /its use failed/);
  await assert.rejects(throwaway(pi, use, { commit: "absent" }), /absent/);
  assert.deepEqual(noted(pi), [pi.cwd]);
  assert.deepEqual([`${pi.cwd}-swarm`, pi.data("swarm", "worktrees.json")].filter(existsSync), []);
});

test("a command in one throwaway writes neither to the checkout nor to another", async (t) => {
  const pi = await open(t);
  await throwaway(pi, (first) =>
    throwaway(pi, async (second) => {
      const { output } = await run(pi, second, `for it in ${first} ${pi.cwd} .; do echo x > $it/a.js; done`);
      const contents = [first, pi.cwd, second].map((it) => readFileSync(join(it, "a.js"), "utf8"));
      assert.deepEqual(contents, ["one\n", "one\n", "x\n"]);
      assert.match(output, /Read-only file system.*sandbox may be the cause/s);
    }),
  );
});

test("what a killed pi left is swept, and the user's own missing worktree stays noted", async (t) => {
  const pi = await open(t);
  const left = (id) => join(`${pi.cwd}-swarm`, `throwaway_${process.pid}_00000000_${id}`);
  const own = join(pi.home, "on-another-disk");
  for (const path of [left("aaaaaa"), left("bbbbbb"), own]) pi.git("worktree", "add", "--detach", path);
  pi.git("worktree", "lock", left("aaaaaa"));
  for (const path of [left("bbbbbb"), own]) rmSync(path, { recursive: true });
  mkdirSync(left("cccccc"));
  const paths = await Promise.all([1, 2, 3].map(() => throwaway(pi, async (path) => path)));
  assert.equal(new Set(paths).size, 3);
  assert.deepEqual([noted(pi), existsSync(`${pi.cwd}-swarm`)], [[pi.cwd, own], false]);
});

for (const sandbox of [true, false]) {
  test(`a command is bounded in time and output, and leaves no process (sandbox: ${sandbox})`, async (t) => {
    const pi = await open(t);
    if (!sandbox) withoutSandbox(pi);
    await throwaway(pi, async (path) => {
      const sleep = sleeper();
      const long = await run(pi, path, `${sleep.command} & seq 100000; exit 3`);
      assert.deepEqual([long.code, long.stopped, sleep.find()], [3, undefined, undefined]);
      assert.match(long.output, /^1\n2\n.*characters left out.*\n100000\n$/s);
      assert.ok(long.output.length < 65_000);

      const slow = await run(pi, path, sleep.command, { seconds: 1 });
      assert.deepEqual([slow.code, slow.stopped, sleep.find()], [null, "was stopped after 1 second", undefined]);

      const stop = new AbortController();
      const options = { signal: stop.signal, onOutput: () => stop.abort() };
      assert.equal((await run(pi, path, `echo go; ${sleep.command}`, options)).stopped, "was stopped");
      assert.equal((await run(pi, path, "true", options)).ran, false);
    });
  });
}

test("a command that the gate refuses does not run", async (t) => {
  const pi = await open(t);
  gateOf(pi.dock).addRule({ name: "test", judge: () => ({ outcome: "block", reason: "Not today." }) });
  await throwaway(pi, async (path) => {
    assert.match((await run(pi, path, "touch made")).reason, /Not today/);
    assert.equal(existsSync(join(path, "made")), false);
  });
});
