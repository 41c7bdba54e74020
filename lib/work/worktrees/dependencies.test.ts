import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, renameSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { withoutSandbox } from "../../../test/support/sandbox.ts";
import { openSession } from "../../../test/support/session.ts";
import { callFrom, openFlow } from "../../../test/support/workflow.ts";
import { makeRepo, sampleGit, writeFiles } from "../../../test/support/world.ts";
import { openRepo } from "../git/repo.ts";
import { addWorktree, prepareWorktree, startingPoint } from "./create.ts";
import { finishWorktree } from "./finish.ts";
import { runLaneCommand } from "./lane-command.ts";
import { reasonToKeep, removeWorktree } from "./remove.ts";
import { withTemporaryWorktree } from "./temporary.ts";

const signal = new AbortController().signal;
const open = (t, more) => openSession(t, { features: [], ...more });
const sh = (cwd, command) => execFileSync("sh", ["-ec", command], { cwd, encoding: "utf8", stdio: "pipe" });
const fingerprint = (folder) => sh(folder, "find . | sort; find . -type f -exec cksum {} + | sort");

function link(pi, path, target) {
  mkdirSync(dirname(join(pi.cwd, path)), { recursive: true });
  symlinkSync(target, join(pi.cwd, path));
}

async function run(pi, cwd, command) {
  const { code, output } = await runLaneCommand(pi.dock, { command, cwd, label: "lane", signal });
  assert.equal(code, 0, output);
  return output;
}

async function openLane(pi) {
  const worktree = await addWorktree(await startingPoint(await openRepo(pi.cwd)), "lane");
  const logged = [];
  await prepareWorktree(worktree, { dock: pi.dock, signal, progress() {}, log: (text) => logged.push(text) });
  return {
    path: worktree.path,
    logged,
    run: (command) => run(pi, worktree.path, command),
    finish: () => finishWorktree(pi.dock, worktree, { gated: true, written: [], signal }),
  };
}

const WORKSPACE = {
  ".gitignore": "node_modules/\n",
  "package.json": JSON.stringify({ name: "top", workspaces: ["packages/*"], scripts: { test: "say" } }),
  "packages/lib/package.json": JSON.stringify({ name: "lib", version: "1.0.0", bin: { say: "say.js" } }),
  "packages/lib/index.js": "module.exports = 'user';\n",
  "packages/lib/say.js": "#!/usr/bin/env node\nconsole.log(require('lib'), require('dep'), require('inner'));\n",
};
const NPM = "--offline --no-audit --no-fund --no-update-notifier";
const EDIT_LIB = "echo \"module.exports = 'lane';\" > packages/lib/index.js";

async function openWorkspace(t, more) {
  const pi = await open(t, { committed: WORKSPACE, ...more });
  sh(pi.cwd, `npm install ${NPM}`);
  pi.write({
    "node_modules/dep/index.js": "module.exports = 'dep';\n",
    "node_modules/.cache/big": "cached",
    "packages/lib/node_modules/inner/index.js": "module.exports = 'inner';\n",
  });
  return pi;
}

test("an npm workspace runs the lane's files, and with no sandbox the user's copy still stays as it was", async (t) => {
  const pi = await openWorkspace(t);
  withoutSandbox(pi);
  const before = fingerprint(join(pi.cwd, "node_modules"));
  const lane = await openLane(pi);
  assert.equal(existsSync(join(lane.path, "node_modules/.cache")), false);
  await lane.run(`${EDIT_LIB}; echo "module.exports = 'patched';" >> node_modules/dep/index.js`);
  assert.equal(await lane.run(`npm test --silent ${NPM}`), "lane patched inner\n");
  await lane.run(`ln -s ${pi.cwd}/node_modules node_modules/door; chmod a-w node_modules/dep; : > .gitignore`);
  const state = await lane.finish();
  assert.deepEqual(state.changes.files, [".gitignore", "packages/lib/index.js"]);
  await removeWorktree(state);
  assert.deepEqual([existsSync(lane.path), fingerprint(join(pi.cwd, "node_modules"))], [false, before]);
});

test("`npm ci` as the set-up, and `copy` naming node_modules, leave an empty lane", async (t) => {
  const settings = { drydock: { swarm: { copy: ["node_modules", "packages"], setup: `npm ci ${NPM}` } } };
  const lane = await openLane(await openWorkspace(t, { settings }));
  assert.equal(await lane.run("node -p 'require.resolve(\"lib\")'"), `${lane.path}/packages/lib/index.js\n`);
  assert.equal(await reasonToKeep(await lane.finish()), undefined);
});

test("a copy that fails says why, and leaves no half of itself", { skip: process.platform !== "linux" }, async (t) => {
  const pi = await open(t, { committed: WORKSPACE, changed: { "node_modules/a.js": "" } });
  mkdirSync(join(pi.home, "bin"));
  writeFileSync(join(pi.home, "bin/cp"), "#!/bin/sh\necho 'cp: No space left on device' >&2; exit 1", { mode: 0o755 });
  process.env.PATH = `${pi.home}/bin:${process.env.PATH}`;
  await assert.rejects(openLane(pi), /Could not copy the dependencies.*No space left/);
  assert.equal(existsSync(`${pi.cwd}-swarm/lane/node_modules`), false);
});

test("links and shims as pnpm and yarn write them lead to the lane's files", async (t) => {
  const pi = await open(t, { committed: WORKSPACE });
  const store = "node_modules/.pnpm/dep@1/node_modules";
  pi.write({ [`${store}/dep/index.js`]: "module.exports = require('lib');\n" });
  writeFiles(pi.home, { "outside/index.js": "module.exports = 'outside';\n" });
  symlinkSync(pi.cwd, join(pi.home, "alias"));
  link(pi, `${store}/lib`, "../../../../packages/lib");
  link(pi, "node_modules/dep", ".pnpm/dep@1/node_modules/dep");
  link(pi, "node_modules/absolute", join(pi.cwd, "packages/lib"));
  link(pi, "node_modules/aliased", join(pi.home, "alias/packages/lib"));
  link(pi, "node_modules/around", "../../project/packages/lib");
  link(pi, "node_modules/outside", "../../outside");
  link(pi, "node_modules/.bin/dangling", "../absent");
  const shim = `#!/bin/sh\nNODE_PATH="${pi.cwd}/${store}" node -p "require('lib')"\n`;
  writeFileSync(join(pi.cwd, "node_modules/.bin/shim"), shim, { mode: 0o555 });
  const lane = await openLane(pi);
  const names = JSON.stringify(["dep", "absolute", "aliased", "around", "outside"]);
  const output = await lane.run(`${EDIT_LIB}; node -p '${names}.map(require).join()'; node_modules/.bin/shim`);
  assert.equal(output, "lane,lane,lane,lane,outside\nlane\n");
});

for (const linked of [false, true]) {
  test(`an active virtual environment and its editable installs are the lane's (a link: ${linked})`, async (t) => {
    const committed = { ".gitignore": "/py\n__pycache__/\n", "src/one.py": "who = 'user'\n", "flat/two.py": "" };
    const pi = await open(t, { committed });
    const venv = linked ? join(pi.home, "venvs/py") : join(pi.cwd, "py");
    sh(pi.cwd, `python3 -m venv --without-pip ${venv}`);
    if (linked) link(pi, "py", venv);
    writeFiles(join(venv, "lib", readdirSync(join(venv, "lib"))[0], "site-packages"), {
      "__editable__.one.pth": `${pi.cwd}/src\n`,
      "__editable__.two.pth": "import __editable___two_finder\n",
      "__editable___two_finder.py": `import sys\nsys.path.append('${pi.cwd}/flat')\n`,
    });
    const tool = `#!${venv}/bin/python\nimport sys, one, two\nprint(one.who, two.__file__, sys.prefix)\n`;
    writeFileSync(join(venv, "bin/tool"), tool, { mode: 0o755 });
    assert.match(sh(pi.cwd, "py/bin/tool"), /^user /);
    process.env.PATH = `${pi.cwd}/py/bin:${process.env.PATH}`;
    const lane = await openLane(pi);
    const output = await lane.run("echo \"who = 'lane'\" > src/one.py; tool; . py/bin/activate; echo $VIRTUAL_ENV");
    assert.equal(output, `lane ${lane.path}/flat/two.py ${lane.path}/py\n${lane.path}/py\n`);
  });
}

test("only dependencies are copied, and never over or through what the commit holds", async (t) => {
  const ignore = "vendor/*\n!vendor/kept\n.yarn/cache\n.pnp.cjs\nnode_modules\ndist\n";
  const pi = await open(t, { committed: { ".gitignore": ignore, "vendor/kept": "tracked" } });
  mkdirSync(join(pi.home, "elsewhere"));
  link(pi, "app", join(pi.home, "elsewhere"));
  pi.git("add", "app");
  pi.git("commit", "-qm", "Link");
  renameSync(join(pi.cwd, "app"), join(pi.home, "old-link"));
  const copied = ["vendor/bundle/a.rb", ".yarn/cache/a.zip", ".pnp.cjs", "only/node_modules/a.js"];
  const left = ["dist/a.js", "vendor/.env", "app/node_modules/a.js"];
  pi.write(Object.fromEntries([...copied, ...left, "app/index.js"].map((path) => [path, "x"])));
  await withTemporaryWorktree(pi.dock, { repo: pi.cwd, commit: "HEAD", label: "proof", signal }, async (path) => {
    const present = [...copied, ...left].filter((it) => existsSync(join(path, it)));
    assert.deepEqual(present, copied);
  });
});

test("submodules come from the user's copies, which stay as they were, and an edit in one is named", async (t) => {
  const pi = await open(t);
  const add = (to, from, name) => {
    sampleGit(to, "-c", "protocol.file.allow=always", "submodule", "add", "--quiet", from, name);
    sampleGit(to, "commit", "-qm", "Add");
  };
  const inner = makeRepo(join(pi.home, "origins/inner"), { "i.txt": "inner\n" });
  const outer = makeRepo(join(pi.home, "origins/outer"), { "o.txt": "outer\n", ".gitignore": "node_modules\n" });
  add(outer, inner, "inner");
  add(pi.cwd, outer, "libs/outer");
  add(pi.cwd, inner, "unused");
  pi.git("-c", "protocol.file.allow=always", "submodule", "update", "--init", "--recursive");
  pi.git("submodule", "deinit", "unused");
  renameSync(join(pi.home, "origins"), join(pi.home, "gone"));
  pi.write({ "libs/outer/node_modules/d.txt": "dep\n" });
  const userState = () => [fingerprint(join(pi.cwd, ".git/modules")), pi.read(".git/config")];
  const before = userState();

  const lane = await openLane(pi);
  assert.equal(await lane.run("cd libs/outer; cat o.txt inner/i.txt node_modules/d.txt"), "outer\ninner\ndep\n");
  assert.match(lane.logged.join("\n"), /submodule unused is empty/);
  assert.equal(await reasonToKeep(await lane.finish()), undefined);
  await lane.run("echo edited > libs/outer/inner/i.txt");
  const state = await lane.finish();
  assert.deepEqual([state.changes.files, state.worktree.unseen], [[], ["libs/outer/inner/i.txt"]]);
  await removeWorktree(state);
  assert.deepEqual(userState(), before);
});

test("a workflow's lane runs the project, and its worktree goes unless it wrote something", async (t) => {
  const flow = await openFlow(t, callFrom, { committed: { ".gitignore": "node_modules/\nout/\n" } });
  flow.write({ "node_modules/dep.js": "console.log('dep ran');\n", "only/node_modules/a.js": "" });
  const { result } = await flow.run(`
    const lane = (label, command) => () => agent(JSON.stringify(["bash", { command }]), { label, isolation: "worktree" });
    return parallel([lane("test", "node -r dep -e 0; touch node_modules/.cache"), lane("build", "mkdir out; : > out/x")])`);
  assert.match(JSON.stringify(result[0]), /dep ran/);
  assert.deepEqual(readdirSync(`${flow.cwd}-swarm`), ["build"]);
});
