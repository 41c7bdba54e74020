import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { makeWorld, sampleGit, writeFiles } from "../../../test/support/world.ts";
import { startBranch } from "./branch.ts";

const FILES = { "a.js": "a", "b.js": "b", "c.js": "c", ".gitignore": ".env\n" };

/** A project whose remote moves on without it. */
async function cloned(t) {
  const world = await makeWorld(t, { committed: FILES });
  const remote = join(world.home, "remote");
  world.git("clone", world.cwd, remote);
  world.git("remote", "add", "--track", "main", "--fetch", "origin", remote);
  const theirs = (...args) => sampleGit(remote, ...args).trim();
  const ours = (...args) => world.git(...args).trim();
  const push = (files) => {
    writeFiles(remote, files);
    theirs("add", "--force", "--all");
    theirs("commit", "-m", "Theirs");
    return theirs("rev-parse", "HEAD");
  };
  const work = () => [ours("status", "--porcelain", "--ignored"), ours("diff"), ours("diff", "--cached")];
  const all = () => [...work(), ours("branch", "--verbose"), ours("stash", "list")];
  /** It must fail, and change nothing. */
  async function refuses(pattern, name = "work", options = {}) {
    const before = all();
    await assert.rejects(startBranch(world.cwd, name, options), pattern);
    assert.deepEqual(all(), before);
  }
  return Object.assign(world, { theirs, ours, push, work, refuses });
}

test("the branch starts at the remote's present default, with staged, changed and new files as they were", async (t) => {
  const w = await cloned(t);
  w.theirs("switch", "-c", "next");
  const tip = w.push({ "c.js": "theirs" });
  w.git("commit", "--allow-empty", "-m", "Local");
  w.write({ "a.js": "staged" });
  w.git("add", "a.js");
  w.write({ "a.js": "and more", "b.js": "changed", "src/new.js": "new", ".env": "mine" });
  const before = w.work();
  const { root, ...started } = await startBranch(join(w.cwd, "src"), "fix/it");
  assert.deepEqual(started, { branch: "fix/it", how: "created", base: "origin/next", remote: "origin", leftBehind: 1 });
  assert.deepEqual([w.ours("rev-parse", "fix/it", "HEAD"), w.work()], [`${tip}\n${tip}`, before]);
  assert.throws(() => w.git("config", "branch.fix/it.merge"), "a push must not go to the default branch");
});

for (const [kind, file] of Object.entries({ changed: "a.js", untracked: "new.js", ignored: ".env" })) {
  test(`a file that the default branch would overwrite stops it: ${kind}`, async (t) => {
    const w = await cloned(t);
    w.push({ [file]: "theirs" });
    w.write({ [file]: "mine" });
    await w.refuses(new RegExp(`nothing was changed: ${file}\\. Commit`));
    assert.equal(w.read(file), "mine");
  });
}

test("a failed fetch makes no branch from the stale copy, and with no remote the local default serves", async (t) => {
  const w = await cloned(t);
  w.git("switch", "-c", "side");
  w.git("commit", "--allow-empty", "-m", "Side");
  w.git("remote", "set-url", "origin", join(w.home, "gone"));
  await w.refuses(/fetch failed, so no branch was made/);
  w.git("remote", "remove", "origin");
  const { base, remote } = await startBranch(w.cwd, "work");
  assert.deepEqual([base, remote, w.ours("rev-parse", "HEAD")], ["main", undefined, w.ours("rev-parse", "main")]);
});

test("a detached HEAD is left only when a branch holds its commits", async (t) => {
  const w = await cloned(t);
  w.git("switch", "--detach");
  w.git("commit", "--allow-empty", "-m", "Loose");
  await w.refuses(/detached, with 1 commit on no branch/);
  w.git("branch", "kept");
  assert.equal((await startBranch(w.cwd, "work")).leftBehind, 1);
});

test("a branch that exists is taken up and never reset, here or on the remote", async (t) => {
  const w = await cloned(t);
  const options = { isSame: (branch) => branch.startsWith("app-1") };
  w.theirs("switch", "-c", "app-1-rows");
  const tip = w.push({ "c.js": "theirs" });
  w.theirs("switch", "main");
  assert.equal((await startBranch(w.cwd, "work", options)).branch, "app-1-rows");
  assert.deepEqual([w.ours("rev-parse", "HEAD"), w.ours("config", "branch.app-1-rows.remote")], [tip, "origin"]);
  w.git("commit", "--allow-empty", "-m", "Mine");
  w.git("switch", "main");
  for (let n = 0; n < 2; n++) assert.equal((await startBranch(w.cwd, "work", options)).how, "resumed");
  assert.equal(w.ours("log", "-1", "--format=%s"), "Mine");
  w.git("switch", "main");
  w.git("branch", "app-1-again");
  await w.refuses(/Several branches.*app-1-again, app-1-rows/, "work", options);
});

test("a bad name, a cancel and a merge in progress change nothing", async (t) => {
  const w = await cloned(t);
  for (const name of ["", "-f", "a b", "@{-1}", "HEAD"]) await w.refuses(/no valid branch name/, name);
  await w.refuses(/enough/, "work", { signal: AbortSignal.abort(new Error("enough")) });
  w.push({ "c.js": "theirs" });
  w.git("pull", "--no-rebase", "--no-ff", "--no-commit", "origin", "main");
  await w.refuses(/merge is in progress/);
});
