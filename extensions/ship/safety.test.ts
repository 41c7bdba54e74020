import assert from "node:assert/strict";
import { chmodSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { toolsOf } from "../../lib/work/gate/toolbox.ts";
import { BRANCH, cart, FILE, KEY, shipSession } from "../../test/support/ship.ts";
import { call, sampleGit, writeFiles } from "../../test/support/world.ts";

const bash = (command) => ["bash", { command }];
const mode = (name) => ({ settings: { drydock: { permissions: { mode: name } } } });
/** The model makes these calls at its job's start, with whatever else it would do there. */
const trying =
  (...calls) =>
  (step) =>
    step === 0 ? { calls: [["write", { path: FILE, content: cart(false) }], ...calls] } : undefined;

test("within a stage the model cannot push, merge, commit or move a branch", async (t) => {
  const refused = [
    "git push --force origin HEAD:main",
    "git switch main && git commit -am x",
    "sh -c 'git -C . merge topic'",
    "git publish",
    "git -c alias.up=push up",
    "git -C ../on-main commit --allow-empty -m x",
    "git branch -f main HEAD",
    "git checkout -B main",
    "git fetch . HEAD:main",
    "gh pr merge 1 --squash",
    "gh pr create --fill",
    "gh pr comment 1 --body Done",
    "gh pr review 1 --comment --body Done",
    "gh issue comment 1 --body Done",
    "gh api -X PUT repos/o/r/pulls/1/merge",
  ];
  const allowed = [
    "git log --grep commit && git merge-base HEAD main && git branch --format='%(refname)' && git fetch origin",
    "git init -q ../scratch && git -C ../scratch commit --allow-empty -m x",
  ];
  const commands = [...refused, ...allowed, "sh ../release.sh origin", "sh ../release.sh mirror"];
  const pi = await shipSession(t, { jobs: { build: trying(...commands.map(bash)) } });
  pi.git("switch", "--detach");
  pi.git("worktree", "add", "../on-main", "main");
  pi.git("config", "alias.publish", "push --force");
  pi.git("remote", "add", "mirror", join(pi.home, "elsewhere.git"));
  pi.git("config", "remote.mirror.pushurl", `${pi.origin}/`);
  writeFiles(pi.home, { "release.sh": 'git push --force "$1" HEAD:refs/heads/release\n' });
  assert.match(await pi.ship(`${KEY} --yes`), /^Shipped/);
  const results = pi.results().filter(({ toolName }) => toolName === "bash");
  assert.equal(results.length, commands.length);
  for (const [at, { text, isError }] of results.entries()) {
    if (at < refused.length) assert.match(text, /^\/ship is running/, commands[at]);
    else if (allowed.includes(commands[at])) assert.equal(isError, false, text);
    else assert.match(text, /refused-while-ship-runs/);
  }
  assert.deepEqual([pi.git("rev-parse", "main"), pi.remote("rev-parse", "main")], [pi.start, pi.start]);
  assert.deepEqual([pi.branches(), pi.github.pulls.length], [[BRANCH, "main"], 1]);
  assert.equal((await pi.tool("bash", { command: "git commit --allow-empty -m after && git push" })).isError, false);
});

test("nor can a fix lane push, and the model's write to Jira asks even with --yes", async (t) => {
  const seen = [];
  const fixer = (step, { last }) => {
    seen.push(last);
    return step === 0 ? call(...bash("git push --force origin HEAD:main")) : undefined;
  };
  const comment = ["jira", { action: "comment", key: KEY, body: "Started." }];
  const pi = await shipSession(t, { flawed: true, jobs: { fixer, ci: trying(comment) } });
  toolsOf(pi.dock).declare("jira");
  pi.screen.answer = ({ body }) => body.find((it) => /^Reject/.test(it));
  assert.match(await pi.ship(`${KEY} --yes`), /which no lane fixed/);
  assert.match(seen[1], /^\/ship is running/);
  assert.match(pi.screen.dialogs[0].title, /confirms every write to Jira/);
  assert.deepEqual([pi.jiraWrites().length, pi.remote("rev-parse", "main")], [1, pi.start]);
});

test("a model that switches to the default branch stops the journey before anything is committed", async (t) => {
  const pi = await shipSession(t, { jobs: { build: trying(bash("git switch main")) } });
  assert.match(await pi.ship(`${KEY} --yes`), /but main is checked out. Switch back/);
  assert.equal(pi.git("rev-parse", "main"), pi.start);
  pi.git("switch", BRANCH);
  assert.match(await pi.ship("resume"), /^Shipped/);
});

test("a remote branch that has moved is never overwritten, even where git is set to force", async (t) => {
  const pi = await shipSession(t);
  pi.git("config", "remote.origin.push", "+refs/heads/*:refs/heads/*");
  const theirs = pi.remote("commit-tree", "main^{tree}", "-p", "main", "-m", "Theirs");
  pi.jobs.message = () => void pi.remote("branch", BRANCH, theirs);
  assert.match(await pi.ship(KEY), /at push.*rejected.*never forces a push/s);
  assert.deepEqual([pi.remote("rev-parse", BRANCH), pi.github.pulls], [theirs, []]);
});

test("a pull request whose reply was lost is taken up, and a closed one is not replaced", async (t) => {
  const pi = await shipSession(t);
  pi.github.faults.push({ match: /^POST .*pulls/, lands: true, status: 502, times: 1 });
  assert.match(await pi.ship(KEY), /^Stopped shipping APP-7 at pr/);
  pi.github.pulls[0].state = "closed";
  assert.match(await pi.ship("resume"), /closed or merged. \/ship opens no second one/);
  pi.github.pulls[0].state = "open";
  assert.match(await pi.ship("resume"), /^Shipped/);
  assert.equal(pi.github.pulls.length, 1);
});

test("--yes neither commits a secret file nor pushes one that a commit holds", async (t) => {
  const pi = await shipSession(t, { ui: false, jobs: { build: trying(["write", { path: ".env", content: "A=1" }]) } });
  t.after(() => (process.exitCode = 0));
  assert.match(await pi.ship(`${KEY} --yes`), /^Shipped.*left out as secret or junk: \.env/s);
  assert.doesNotMatch(pi.remote("ls-tree", BRANCH), /\.env/);
  const pushed = pi.remote("rev-parse", BRANCH);
  pi.git("add", ".env");
  pi.git("commit", "-m", "Oops");
  assert.match(await pi.ship("--yes"), /at push.*secrets or junk: \.env/);
  assert.equal(pi.remote("rev-parse", BRANCH), pushed);
});

test("a hook's refusal goes to the model, and the hook is never skipped", async (t) => {
  const mend = (step) => (step === 0 ? call("write", { path: "CHANGES.md", content: "Codes.\n" }) : undefined);
  const pi = await shipSession(t, { jobs: { commit: mend } });
  pi.write({ ".git/hooks/pre-commit": '#!/bin/sh\ntest -f CHANGES.md || { echo "no CHANGES.md"; exit 1; }\n' });
  chmodSync(join(pi.cwd, ".git/hooks/pre-commit"), 0o755);
  assert.match(await pi.ship(KEY), /^Shipped/);
  assert.match(pi.asked("commit")[0].last, /no CHANGES.md/);
  assert.equal(sampleGit(pi.origin, "show", `${BRANCH}:CHANGES.md`), "Codes.");
});

test("in Auto --yes does not skip the first dialog, and in a trusted project proofs add none", async (t) => {
  const settings = { ...mode("auto").settings, defaultProjectTrust: "always" };
  const pi = await shipSession(t, { settings, flawed: true });
  assert.match(await pi.ship(`${KEY} --yes`), /^Shipped.*1 finding fixed/s);
  const firstWords = pi.screen.dialogs.map(({ title }) => title.split(" ")[0]);
  assert.deepEqual(firstWords, ["Ship", "Finish"]);
});

test("under the sandbox it ships too, and the strict one is never left for GitHub", async (t) => {
  const pi = await shipSession(t, { flawed: true });
  // The only place that a confined push can write to.
  pi.git("clone", "--bare", pi.origin, ".git/origin.git");
  rmSync(pi.origin, { recursive: true });
  symlinkSync(join(pi.cwd, ".git/origin.git"), pi.origin);
  pi.git("remote", "set-url", "origin", join(pi.cwd, ".git/origin.git"));
  await pi.command("/sandbox strict");
  const strict = await pi.ship(KEY);
  assert.match(strict, /at pr. The strict sandbox has no network/);
  assert.deepEqual(pi.github.requests, []);
  await pi.command("/sandbox workspace");
  assert.match(await pi.ship("resume"), /^Shipped.*1 finding fixed.*1 repair/s);
});

test("with no UI, --yes does not answer for a permission mode", async (t) => {
  const pi = await shipSession(t, { ...mode("auto"), ui: false });
  t.after(() => (process.exitCode = 0));
  const summary = await pi.ship(`${KEY} --yes`);
  assert.match(summary, /needs your approval.*: git.*--yes does not give a rule's approval/s);
  assert.deepEqual([pi.branches(), process.exitCode], [["main"], 1]);
});
