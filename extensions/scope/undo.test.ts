// `/scope undo` loses no content.
import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import { readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { checkpointsOf } from "../../lib/work/checkpoints/checkpoints.ts";
import { storePath } from "../../lib/work/checkpoints/contents.ts";
import { openSession } from "../../test/support/session.ts";
import { until, writeFiles } from "../../test/support/world.ts";

const committed = { "src/a.js": "a\n", "lib/b.js": "b\n", ".gitignore": "data/\ndist/\n" };

async function scoped(t, { features = ["scope", "bash"], ...options } = {}) {
  const pi = await openSession(t, { committed, features, ...options });
  await pi.command("/scope src");
  pi.screen.answer = () => true;
  const user = (command) => execSync(command, { cwd: pi.cwd, encoding: "latin1", stdio: "pipe" });
  const list = "find . -name .git -prune -o -printf '%p %y %m %l\\n' -type f -exec cksum {} +";
  return Object.assign(pi, {
    user,
    disk: () => user(list).split("\n").sort(),
    undo: () => pi.command("/scope undo"),
    async run(command) {
      const result = await pi.tool("bash", { command });
      assert.equal(result.isError, false, result.text);
      return result.text;
    },
  });
}

test("what a command moved out of the scope is moved back", async (t) => {
  const changed = { "src/new.js": "mine\n", "src/data/x": "x", "src/pkg/y": "y", "data/z": "z", "dist/built": "built" };
  const pi = await scoped(t, { changed });
  const before = pi.disk();
  for (const commands of [
    ["mv src/new.js lib/"],
    ["mv src/new.js lib/b.js"],
    ["mv src/new.js lib/other.js; echo more >> lib/other.js"],
    ["mv src/new.js lib/; sed -i s/mine/changed/ lib/new.js"],
    ["cp src/new.js lib/other.js; rm src/new.js"],
    ["mv src/new.js lib/; echo stub > src/new.js"],
    ["mv src/new.js lib/", "echo more >> lib/new.js", "mv lib/new.js top.js"],
    ["mv src/new.js dist/"],
    ["mv src/pkg lib/"],
    ["mv src/data lib/"],
    ["mv data lib/seen"],
    ["mv dist lib/out"],
    [`mv src/new.js "$(printf 'lib/\\377')"; rm -r lib/b.js data`],
  ]) {
    for (const command of commands) assert.match(await pi.run(command), /Out of scope/, command);
    assert.match(await pi.undo(), /^Restored \d files?\.$/, `${commands}`);
    assert.deepEqual(pi.disk(), before, `${commands}`);
  }
});

test("work within the scope stays", async (t) => {
  const pi = await scoped(t, { changed: { "src/old.js": "old\n" } });
  await pi.run("rm src/old.js; echo 2 > src/a.js; echo new > lib/c.js");
  assert.equal(await pi.undo(), "Restored 1 file.");
  assert.deepEqual([pi.user("ls lib src"), pi.read("src/a.js")], ["lib:\nb.js\n\nsrc:\na.js\n", "2\n"]);
});

test("what may be the only copy is left, and named", async (t) => {
  const pi = await scoped(t, { changed: { "src/one": "1", "src/two": "2", "../download": "3" } });
  pi.user("truncate -s 17M src/big src/huge; mkdir -p src/data; cd src/data; seq 2001 | xargs touch; echo 4 > 1");
  await sleep(60);
  for (const [commands, meanwhile, left] of [
    [["mv src/big lib/"], "", /lib\/big \(no copy was kept\)/],
    [["tar czf lib/old.tgz src/huge; rm src/huge"], "", /lib\/old\.tgz \(it may be the only copy\)/],
    [["mv src/data lib/"], "", /lib\/data \(no copy was kept\)/],
    [["mv ../download lib/"], "", /lib\/download \(no copy was kept\)/],
    [["cp src/one lib/", "rm src/one"], "", /lib\/one \(it may be the only copy\)/],
    [["mv src/two lib/; echo 2 >> lib/two"], "echo other > src/two", /lib\/two \(it may be the only copy\)/],
  ]) {
    for (const command of commands) await pi.run(command);
    pi.user(meanwhile || "true");
    const before = pi.disk();
    assert.match(await pi.undo(), left);
    assert.deepEqual(pi.disk(), before, `${commands}`);
  }
});

test("the bytes on disk come back, and not git's view of them", async (t) => {
  const files = { skipped: "old\n", assumed: "old\n", notebook: "cell\noutput\n", crlf: "a\r\nb\r\n" };
  const pi = await scoped(t, { changed: { ...files, ".gitattributes": "notebook filter=strip\ncrlf text\n" } });
  pi.git("config", "filter.strip.clean", "grep -v output");
  await sleep(30);
  pi.git("add", "-A");
  pi.git("commit", "-qm", "more");
  pi.user("git update-index --skip-worktree skipped; git update-index --assume-unchanged assumed");
  pi.write({ skipped: "mine\n", assumed: "mine\n" });
  const before = pi.disk();
  const unmark = "git update-index --no-skip-worktree skipped; git update-index --no-assume-unchanged assumed";
  assert.doesNotMatch(await pi.run(unmark), /Out of scope/);
  assert.match(await pi.undo(), /Nothing to undo/);
  await pi.run("rm notebook crlf; git checkout -q .");
  assert.equal(await pi.undo(), "Restored 4 files.");
  assert.deepEqual(pi.disk(), before);
});

test("a save between two commands, or while the dialog is open, is kept", async (t) => {
  const pi = await scoped(t, { changed: { long: "1\n2\n3\n4\n5\n", short: "s\n" } });
  await pi.run("echo first > lib/b.js; sed -i s/1/one/ long; echo agent > short");
  pi.user("echo mine > lib/b.js; echo 6 >> long");
  await pi.run("echo second > lib/b.js");
  pi.screen.answer = () => pi.user("echo mine > short") === "";
  assert.equal(await pi.undo(), "Restored 2 files. Left alone: short (changed again since).");
  assert.deepEqual(["lib/b.js", "long", "short"].map(pi.read), ["mine\n", "1\n2\n3\n4\n5\n6\n", "mine\n"]);
});

test("a copy that has expired changes nothing", async (t) => {
  const pi = await scoped(t, { changed: { "src/new.js": "mine\n" } });
  await pi.run("mv src/new.js lib/; echo 2 >> lib/new.js");
  for (const name of readdirSync(storePath("contents"))) rmSync(join(storePath("contents"), name));
  assert.match(await pi.undo(), /Restored 0 files.*lib\/new\.js \(it may be.*src\/new\.js \(its copy has expired/);
  assert.equal(pi.read("lib/new.js"), "mine\n2\n");
});

test("a job reports neither another call's change nor the undo of it", async (t) => {
  const pi = await scoped(t, { features: ["scope", "bash", "undo"] });
  await pi.tool("bash", { command: "until [ -e ../go ]; do sleep 0.05; done; touch late", yield_time_ms: 1 });
  await pi.run("echo 2 > lib/b.js");
  await pi.undo();
  const seen = pi.requests.length;
  writeFiles(pi.cwd, { "../go": "" });
  assert.match((await until(() => pi.requests[seen])).last, /<files>\nlate \(created\)\n<\/files>/);
  const recorded = checkpointsOf(pi.dock).flatMap(({ changes }) => changes.map(({ path }) => path));
  assert.deepEqual(recorded, [join(pi.cwd, "lib/b.js"), join(pi.cwd, "late")]);
});

test("outside git, a folder past the bound of the first copy is still compared", async (t) => {
  const pi = await scoped(t, { committed: null, changed: committed, features: ["scope", "bash", "undo"] });
  pi.user("truncate -s 15M $(seq 18)");
  await pi.run("echo 2 > lib/b.js");
  await pi.undo();
  assert.equal(pi.read("lib/b.js"), "b\n");
});
