import assert from "node:assert/strict";
import { existsSync, readlinkSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { terminalPi } from "../../test/support/pi.ts";
import { openSession } from "../../test/support/session.ts";
import { call, makeRepo, makeWorld } from "../../test/support/world.ts";
import { scopeOfGlobs, scopeTest } from "./scope.ts";

const committed = { "src/a.js": "a\n", "lib/b.js": "b\n", "lib/c.js": "c\n", ".gitignore": ".env\ndata/\ndist/\n" };
const blocked = async (pi, ...paths) =>
  (await pi.callTools(...paths.map((path) => ["write", { path, content: "x" }]))).map(({ isError }) => isError);
const named = ({ text }) =>
  text
    .match(/Out of scope.*?<files>\n(.*?)\n<\/files>/s)?.[1]
    .split("\n")
    .sort() ?? [];

async function scoped(t, options) {
  const pi = await openSession(t, { committed, ...options });
  await pi.command("/scope src");
  pi.screen.answer = () => true;
  return Object.assign(pi, { run: async (command) => named(await pi.tool("bash", { command })) });
}

test("globs mean what they do in a shell, and a folder brings its files [quick]", async (t) => {
  const { cwd } = await makeWorld(t, { committed: { ...committed, "app/[id]/page.js": "" } });
  for (const [globs, inside, outside] of [
    [["./src/"], "src/.x/y", "src2/a"],
    [["src/*"], "src/a", "src/x/a"],
    [["*.md"], "a.md", "src/a.md"],
    [["**"], ".a/b", "../other"],
    [["{src,lib}"], "lib/x/y", "app/x"],
    [["src/**/*.{js,ts}"], "src/a.ts", "src/a.css"],
    [["app/[id]"], "app/[id]/new.js", "app/i/page.js"],
    [["app/[id]/**"], "app/[id]/new.js", "app/x/page.js"],
    [["src", "!src/gen"], "src/a", "src/gen/a"],
    [["!lib"], "a", "lib/b.js"],
    [[`${cwd}/lib/*.js`, "../notes"], "../notes/a", "lib/a.ts"],
  ]) {
    const has = scopeTest(scopeOfGlobs(globs, cwd), cwd);
    assert.deepEqual([has(join(cwd, inside)), has(join(cwd, outside))], [true, false], `${globs}`);
  }
});

test("dots, links and letter case give no way round", async (t) => {
  const pi = await scoped(t);
  for (const [target, name] of [
    ["../lib", "up"],
    ["../gone", "dangling"],
    ["../.git", "meta"],
  ])
    symlinkSync(target, join(pi.cwd, "src", name));
  const outside = ["src/../x", "src/up/b.js", "src/dangling", "LIB/b.js", "@lib/b.js", "~/x"];
  assert.deepEqual(await blocked(pi, ...outside, "lib/../src/ok"), [...outside.map(() => true), false]);
  await pi.command("/scope OFF ");
  const always = ["src/meta/config", ".GIT/x", "a/Node_Modules/x", ".pnpm-store/x"];
  assert.deepEqual(await blocked(pi, ...always, ".github/x"), [...always.map(() => true), false]);
});

test("a word of the command with more after it is not taken for globs", async (t) => {
  const pi = await scoped(t);
  for (const typed of ["undo --yes", "Undo 2", "off now", "branch main"]) {
    assert.match(await pi.command(`/scope ${typed}`), /takes nothing after it/);
  }
  assert.deepEqual(await blocked(pi, "src/x", "lib/x"), [false, true]);
});

test("a project that lies in a node_modules can be edited", async (t) => {
  assert.deepEqual(await blocked(await openSession(t, { folder: "node_modules/pkg" }), "a.js"), [false]);
});

test("/scope branch takes committed and dirty files, and survives resume", async (t) => {
  const pi = await openSession(t, { committed });
  assert.match(await pi.command("/scope branch"), /changed no file/);
  pi.git("checkout", "-qb", "topic");
  pi.write({ "lib/b.js": "2" });
  pi.git("commit", "-qam", "b");
  pi.write({ "new [1].js": "", "x.log": "" });
  assert.match(await pi.command("/scope branch"), /2 files \(lib\/b\.js, new \[1\]\.js\)/);
  await pi.close();
  const resumed = await openSession(t, { world: pi.world, sessionManager: pi.session.sessionManager });
  assert.deepEqual(resumed.screen.statuses, ["scope: only this branch's 2 files"]);
  assert.deepEqual(await blocked(resumed, "lib/b.js", "new [1].js", "lib/c.js"), [false, false, true]);
  assert.match(await resumed.command("/scope off"), /No scope/);
  assert.equal(resumed.screen.statuses.at(-1), undefined);
});

test("only the command's changes are named, and undo gives back the user's own", async (t) => {
  const pi = await scoped(t, { changed: { "lib/b.js": "mine\n", note: "n", idle: "i", ".env": "k", "data/d": "d" } });
  symlinkSync("note", join(pi.cwd, "link"));
  const before = pi.git("status", "--short");
  assert.deepEqual(await pi.run("touch lib/* note; mkdir dist; touch dist/x src/new; rm src/new"), []);
  assert.deepEqual(
    await pi.run(
      "git checkout lib/b.js; rm lib/c.js data/d; chmod +x note; ln -sf idle link; echo > .env; touch 'a b'",
    ),
    [
      ".env (changed)",
      "a b (created)",
      "data/d (deleted)",
      "lib/b.js (changed)",
      "lib/c.js (deleted)",
      "link (changed)",
      "note (changed)",
    ],
  );
  assert.deepEqual(await pi.run("echo again > lib/b.js"), ["lib/b.js (changed)"]);
  pi.screen.answer = () => false;
  assert.equal(await pi.command("/scope undo"), "Nothing was restored.");
  assert.equal(pi.read("lib/b.js"), "again\n");
  pi.screen.answer = () => true;
  assert.equal(await pi.command("/scope undo"), "Restored 7 files.");
  assert.deepEqual(["lib/b.js", "lib/c.js", ".env", "data/d"].map(pi.read), ["mine\n", "c\n", "k", "d"]);
  assert.deepEqual([statSync(join(pi.cwd, "note")).mode & 0o100, readlinkSync(join(pi.cwd, "link"))], [0, "note"]);
  assert.equal(pi.git("status", "--short"), before);
});

test("undo spares what the user has changed since, and what was only ignored before", async (t) => {
  const pi = await scoped(t, { changed: { "dist/x": "x", ".env": "k" } });
  assert.deepEqual(await pi.run("rm .gitignore; echo > lib/b.js"), [".gitignore (deleted)", "lib/b.js (changed)"]);
  pi.write({ "lib/b.js": "mine" });
  assert.match(await pi.command("/scope undo"), /Restored 1 file\. Left alone: lib\/b\.js \(changed again since\)/);
  assert.deepEqual(["lib/b.js", "dist/x", ".env"].map(pi.read), ["mine", "x", "k"]);
});

test("a moved HEAD hides no change and invents none", async (t) => {
  const pi = await scoped(t);
  pi.write({ "lib/b.js": "2", "lib/d.js": "d" });
  pi.git("add", "-A");
  pi.git("commit", "-qm", "two");
  pi.git("tag", "two");
  assert.deepEqual(await pi.run("git reset -q HEAD~; git rm -q --cached lib/c.js"), []);
  assert.deepEqual(await pi.run("git reset -q two"), []);
  assert.deepEqual(await pi.run("git reset --hard HEAD~"), ["lib/b.js (changed)", "lib/d.js (deleted)"]);
  await pi.command("/scope undo");
  assert.deepEqual(["lib/b.js", "lib/d.js"].map(pi.read), ["2", "d"]);
});

test("in a submodule only the files outside the scope are named", async (t) => {
  const pi = await scoped(t);
  makeRepo(join(pi.cwd, "sub"), { "in/a": "a", b: "b" });
  pi.git("add", "sub");
  pi.git("commit", "-qm", "sub");
  await pi.command("/scope sub/in");
  assert.deepEqual(await pi.run("echo > sub/in/a; echo > sub/b"), ["sub/b (changed)"]);
  await pi.command("/scope undo");
  assert.deepEqual(["sub/in/a", "sub/b"].map(pi.read), ["\n", "b"]);
});

test("outside git the folder is compared too", async (t) => {
  const pi = await scoped(t, { committed: null, changed: committed });
  assert.deepEqual(await pi.run("mv lib/b.js src/; touch x"), ["lib/b.js (deleted)", "x (created)"]);
  await pi.command("/scope undo");
  assert.deepEqual([pi.read("lib/b.js"), existsSync(join(pi.cwd, "x"))], ["b\n", false]);
  assert.match(await pi.command("/scope branch"), /not a git repository/);
});

for (const columns of [80, 40]) {
  test(`the terminal shows the scope, the commit's dialog and undo at ${columns} columns`, async (t) => {
    const command = "echo x > lib/b.js; git -c user.name=S -c user.email=s@example.com commit -am no";
    const world = await makeWorld(t, {
      committed,
      script: ({ turn }) => (turn ? "All done." : call("bash", { command })),
    });
    const pi = await terminalPi(world, { columns });
    pi.enter("/scope src/**");
    await pi.sees(/scope: only src\/\*\*/);
    pi.enter("go");
    await pi.sees(/Allow this commit\?/);
    pi.press("Down", "Enter");
    await pi.sees(/All done/);
    pi.enter("/scope undo");
    await pi.sees(/lib\/b\.js \(restore\)/);
    pi.press("Up", "Enter");
    await pi.sees(/Restored 1 file/);
    assert.deepEqual([world.read("lib/b.js"), world.git("rev-list", "--count", "HEAD")], ["b\n", "1"]);
  });
}
