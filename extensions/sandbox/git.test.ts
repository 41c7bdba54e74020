// git in the sandbox: repositories that lie elsewhere, and commands that would write a protected file.
import assert from "node:assert/strict";
import { existsSync, readlinkSync, renameSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { tryGit } from "../../lib/work/git/git.ts";
import { openSession } from "../../test/support/session.ts";
import { makeWorld, sampleGit, writeFiles } from "../../test/support/world.ts";

const CONFIG = "[user]\nname = S\nemail = s@example.com\n[alias]\nco = checkout -q\ngo = !git switch\n";
const PROMPT = ".pi/prompts/x.md";

async function open(t, world, mode, cwd) {
  writeFiles(world.home, { ".gitconfig": CONFIG });
  const pi = await openSession(t, { world, cwd, features: ["sandbox", "bash"] });
  await pi.command(`/sandbox ${mode}`);
  return Object.assign(pi, { sh: async (command) => (await pi.tool("bash", { command })).text });
}

const LAYOUTS = {
  "a link": ({ cwd }, store) => {
    renameSync(join(cwd, ".git"), store);
    symlinkSync("../store", join(cwd, ".git"));
  },
  "a separate folder": ({ git }, store) => git("init", "-q", `--separate-git-dir=${store}`),
};

for (const [name, arrange] of Object.entries(LAYOUTS)) {
  test(`with .git as ${name}, git works, and its hooks, config and place are protected`, async (t) => {
    const world = await makeWorld(t);
    const store = join(world.home, "store");
    arrange(world, store);
    const pi = await open(t, world, "workspace");
    for (const mode of ["workspace", "strict"]) {
      await pi.command(`/sandbox ${mode}`);
      await pi.sh(`git switch -c ${mode} && echo ${mode} > a.js && git commit -am ${mode}`);
      assert.equal(pi.git("log", "-1", "--format=%s %D"), `${mode} HEAD -> ${mode}`);
      for (const command of ["git config a.b c", "touch ~/store/hooks/pre-commit", "touch ~/store/config"]) {
        assert.match(await pi.sh(command), /exited with code.*sandbox/s, command);
      }
    }
    await pi.sh("rm .git && git init -q");
    assert.equal(pi.git("rev-parse", "--absolute-git-dir"), store);
    if (name === "a link") assert.equal(readlinkSync(join(pi.cwd, ".git")), "../store");
  });
}

test("a submodule can commit, from above and from within, and its hooks and config are protected", async (t) => {
  const world = await makeWorld(t);
  world.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", world.cwd, "libs/sub");
  const sub = join(world.cwd, "libs/sub");
  for (const [n, cwd] of [world.cwd, sub].entries()) {
    const pi = await open(t, world, "strict", cwd);
    await pi.sh(`cd ${sub} && git switch -c b${n} && git commit --allow-empty -m c${n}`);
    assert.equal(sampleGit(sub, "log", "-1", "--format=%s %D"), `c${n} HEAD -> b${n}`);
    for (const command of ["git config a.b c", "touch $(git rev-parse --git-path hooks)/pre-commit"]) {
      assert.match(await pi.sh(`cd ${sub} && ${command}`), /exited with code.*sandbox/s, command);
    }
  }
});

test("a command cannot adopt another checkout's separate git folder, and can make a repository", async (t) => {
  const world = await makeWorld(t);
  world.git("init", "-q", "--separate-git-dir=../store");
  writeFiles(world.home, { "other/a": "" });
  const pi = await open(t, world, "workspace", join(world.home, "other"));
  await pi.sh("echo gitdir: ../store > .git");
  await pi.sh("touch ../store/x; git init -q");
  assert.deepEqual(
    [existsSync(join(world.home, "store/x")), existsSync(join(world.home, "other/.git/HEAD"))],
    [false, true],
  );
});

/** `other` changes the prompt and a.js, and `plain` only b.js. main has a commit of its own. */
async function branches(t) {
  const world = await makeWorld(t, { committed: { "a.js": "one\n", [PROMPT]: "one\n" } });
  const commit = (files, ...checkout) => {
    world.git("checkout", "-q", ...checkout);
    writeFiles(world.cwd, files);
    world.git("add", "-A");
    world.git("commit", "-qm", checkout.join(" "));
  };
  commit({ "a.js": "two\n", [PROMPT]: "two\n" }, "-b", "other");
  commit({ "b.js": "" }, "-b", "plain", "main");
  commit({ "c.js": "" }, "main");
  world.git("remote", "add", "origin", world.cwd);
  world.git("update-ref", "refs/remotes/origin/far", "other");
  const pi = await open(t, world, "strict");
  const state = () => [pi.git("status", "--short", "--branch"), pi.git("show-ref", "--heads"), pi.git("stash", "list")];
  const refuses = async (command) => {
    const before = state();
    assert.match(await pi.sh(command), /was not run.*\.pi\/prompts\/x\.md.*Ask the user.*code 1/s, command);
    assert.deepEqual(state(), before, command);
  };
  return Object.assign(pi, { refuses });
}

test("a git command that would write a protected file changes nothing, and says what to do", async (t) => {
  const pi = await branches(t);
  for (const command of [
    ...["switch other", "switch -qc new other", "switch far", "co other", "-C .pi checkout other -- .."],
    ...["merge -m text other", "rebase other", "pull --no-rebase . other", "pull --rebase . other"],
    ...["reset --hard other", "cherry-pick other", "restore -s other ."],
  ]) {
    await pi.refuses(`git ${command}`);
  }
  const own = await tryGit(pi.cwd, ["switch", "other"], { writes: [pi.cwd] });
  assert.deepEqual([own.code, pi.read("a.js")], [1, "one\n"]);
  pi.write({ "a.js": "mine\n", [PROMPT]: "mine\n" });
  for (const command of ["git stash", "git reset --hard", "git checkout ."]) await pi.refuses(command);
  pi.git("stash");
  await pi.refuses("git stash pop");
  assert.match(await pi.sh("git go other"), /could not write \.pi\/prompts\/x\.md.*git restore.*code 1/s);
  assert.equal(pi.read(PROMPT), "one\n");
  assert.match(await pi.sh("command -p git reset --hard"), /git left those files as they were/);
});

test("git commands that leave protected files alone run, also beside the user's change to one", async (t) => {
  const pi = await branches(t);
  pi.write({ [PROMPT]: "mine\n" });
  const commands = ["switch plain", "switch -", "merge --no-edit plain", "checkout other -- a.js", "stash push a.js"];
  assert.doesNotMatch(await pi.sh(commands.map((it) => `git ${it}`).join(" && ")), /exited with code/);
  assert.deepEqual([pi.git("status", "--short").trim(), pi.read("b.js")], [`M ${PROMPT}`, ""]);
});

test("the empty .pi that the sandbox reserves does not stop a stash of untracked files", async (t) => {
  const pi = await open(t, await makeWorld(t, { changed: { "a.js": "two\n", new: "" } }), "workspace");
  assert.doesNotMatch(await pi.sh("git stash -u && git clean -fd && git clean -fdX"), /exited with code/);
  assert.deepEqual([pi.git("status", "--short"), sampleGit(pi.cwd, "ls-tree", "--name-only", "stash^3")], ["", "new"]);
});
