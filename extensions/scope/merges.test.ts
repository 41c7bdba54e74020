import assert from "node:assert/strict";
import { test } from "node:test";
import { openSession } from "../../test/support/session.ts";
import { writeFiles } from "../../test/support/world.ts";

const lines = (first, last) => `${first}\n2\n3\n4\n5\n6\n${last}\n`;

/** Both branches change `lib/both.js` without a conflict. `clash` is `other` with a conflict in `src/a.js`. */
async function open(t) {
  const committed = { "src/a.js": "a\n", "lib/b.js": "b\n", "lib/both.js": lines(1, 7) };
  const pi = await openSession(t, { features: ["scope", "bash"], committed, ui: false });
  t.mock.method(console, "error", () => {});
  writeFiles(pi.home, { ".gitconfig": "[user]\nname = S\nemail = s@example.com\n[core]\neditor = true\n" });
  const commit = (files, ...checkout) => {
    pi.git("checkout", "-q", ...checkout);
    pi.write(files);
    pi.git("add", "-A");
    pi.git("commit", "-qm", checkout.at(-1));
  };
  commit({ "lib/b.js": "other\n", "lib/both.js": lines("other", 7) }, "-b", "other");
  commit({ "src/a.js": "clash\n" }, "-b", "clash");
  commit({ "src/a.js": "main\n", "lib/mine.js": "", "lib/both.js": lines(1, "main") }, "main");
  pi.git("tag", "before");
  await pi.command("/scope src");
  const run = async (command) => (await pi.tool("bash", { command })).text;
  const stopped = async (command) => (await run(command)).match(/would contain:\n<files>\n(.*?)\n</s)?.[1];
  return Object.assign(pi, { run, stopped });
}

test("a merge or rebase passes with what the sides bring, and not with what is added by hand", async (t) => {
  const pi = await open(t);
  for (const [start, verb] of [
    ["merge", "merge"],
    ["pull --no-rebase .", "merge"],
    ["rebase", "rebase"],
    ["rebase --apply", "rebase"],
  ]) {
    assert.equal(await pi.stopped(`git ${start} other`), undefined, start);
    assert.equal(pi.git("show", "HEAD:lib/both.js"), lines("other", "main").trim(), start);
    pi.git("reset", "--hard", "before");
    const resolve = `git ${start} clash; echo both > src/a.js; echo x > lib/stray.js; git add -A`;
    assert.equal(await pi.stopped(`${resolve}; git ${verb} --continue`), "lib/stray.js (out of scope)", start);
    assert.equal(pi.git("log", "HEAD", "--format=%s", "--", "lib/stray.js"), "");
    assert.equal(await pi.stopped(`git rm -qf lib/stray.js; git ${verb} --continue`), undefined, start);
    assert.deepEqual([pi.git("show", "main:src/a.js"), pi.git("status", "--short")], ["both", ""], start);
    pi.git("reset", "--hard", "before");
  }
});

test("a cherry-pick, a revert and a mailed patch count in full", async (t) => {
  const pi = await open(t);
  for (const [command, verb] of [
    ["git cherry-pick other", "cherry-pick"],
    ["/usr/bin/git revert HEAD", "revert"],
    ["git format-patch -1 --stdout other | git am", "am"],
  ]) {
    assert.match(await pi.stopped(command), /lib\/both\.js \(out of scope\)/, command);
    assert.equal(pi.git("rev-parse", "HEAD"), pi.git("rev-parse", "before"));
    await pi.run(`git ${verb} --abort; git reset -q --hard`);
  }
});
