import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import { rmSync } from "node:fs";
import { relative } from "node:path";
import { test } from "node:test";
import { openSession } from "../../../test/support/session.ts";
import { checkpointsOf } from "./checkpoints.ts";
import { contentPath, sha256Of } from "./contents.ts";
import { restore } from "./restore.ts";
import { planPermitted } from "./restore-permit.ts";

const committed = { "a.txt": "1\n2\n3\n4\n5\n", "src/b.txt": "b\n", ".gitignore": ".env\ndata/\n" };
const LISTING = `find . -name .git -prune -o -printf '%p %y %m %l\\n' -type f -exec cksum {} \\; | sort`;

async function open(t, options = {}) {
  const pi = await openSession(t, { committed, features: ["undo", "bash"], ...options });
  const user = (command) => execSync(command, { cwd: pi.cwd, encoding: "latin1" });
  const recorded = () => checkpointsOf(pi.dock).flatMap((it) => [...it.changes, ...it.uncovered]);
  async function back(changes = recorded(), meanwhile = () => {}) {
    const shown = await planPermitted(pi.dock, "undo", { changes });
    meanwhile();
    let written = [];
    const record = (given) => {
      written = given;
    };
    const { accounts } = await restore({ changes, shown, root: pi.cwd, cwd: pi.cwd, label: "undo", record });
    const outcomes = Object.fromEntries(accounts.map((it) => [relative(pi.cwd, it.path), it.why ?? it.outcome]));
    return { outcomes, written };
  }
  const agent = async (command) => assert.equal((await pi.tool("bash", { command })).isError, false);
  return { pi, user, agent, back, recorded, listing: () => user(LISTING) };
}

test("bytes, modes, links, moves and folders go back, and forward again", async (t) => {
  const { user, agent, back, listing } = await open(t);
  user("mkdir empty gone private; chmod 750 gone; printf 'x\\r\\n\\377' > mine; chmod 600 mine");
  const before = listing();
  await agent("rm a.txt; mkdir -p a.txt/in new/empty; echo x > a.txt/in/x; mv src lib; ln -s lib src; rmdir gone");
  await agent(`echo y >> mine; chmod 755 mine; chmod 700 private; echo z > empty/"$(printf ':\\377')"`);
  const after = listing();
  const { outcomes, written } = await back();
  assert.equal(listing(), before);
  assert.deepEqual([...new Set(Object.values(outcomes))], ["restored"]);
  await back(written);
  assert.equal(listing(), after);
});

test("a later change is kept: merged where that is clean, and left alone where not", async (t) => {
  const { user, agent, back, recorded } = await open(t);
  await agent("sed -i s/1/one/ a.txt; echo agent > src/b.txt; mkdir new; echo n > new/n; echo o > new/o");
  user("echo user > src/b.txt; echo more >> new/n; chmod 600 a.txt");
  const { outcomes, written } = await back(recorded(), () => user("printf '\\377\\r\\n' >> a.txt"));
  assert.deepEqual(outcomes, {
    "a.txt": "merged",
    new: "in-the-way",
    "new/n": "changed-since",
    "new/o": "restored",
    "src/b.txt": "changed-since",
  });
  assert.equal(user("cat a.txt src/b.txt new/*; stat -c %a a.txt"), "1\n2\n3\n4\n5\n\xff\r\nuser\nn\nmore\n600\n");
  await back(written);
  assert.equal(user("cat a.txt new/o"), "one\n2\n3\n4\n5\n\xff\r\no\n");
});

test("a save between two runs is kept", async (t) => {
  const { user, agent, back } = await open(t);
  await agent("sed -i s/1/one/ a.txt");
  user("sed -i s/3/user/ a.txt");
  await agent("sed -i s/5/five/ a.txt");
  assert.deepEqual((await back()).outcomes, { "a.txt": "merged" });
  assert.equal(user("cat a.txt"), "1\n2\nuser\n4\n5\n");
});

test("the only copy of a file is never deleted", async (t) => {
  const { user, agent, back, listing } = await open(t);
  user("mkdir data; echo d > data/d; truncate -s 17M big huge.log; echo m > mine");
  await agent("mv big big2; gzip huge.log; mv mine moved; mv a.txt c.txt; mv src/b.txt b.txt");
  user("echo other > mine; rmdir src; echo file > src");
  rmSync(contentPath(sha256Of(Buffer.from(committed["a.txt"]))));
  const before = listing();
  const { outcomes } = await back();
  assert.deepEqual(outcomes, {
    "a.txt": "expired",
    "b.txt": "only-copy",
    "c.txt": "only-copy",
    "huge.log.gz": "only-copy",
    mine: "changed-since",
    moved: "only-copy",
    "src/b.txt": "in-the-way",
  });
  assert.equal(listing(), before);
});

test("a file outside the project goes back too, and nothing is written through a link", async (t) => {
  const { pi, user, agent, back } = await open(t);
  await pi.tool("write", { path: "../outside/x.txt", content: "x" });
  await agent("rm src/b.txt");
  user("rmdir src; mkdir ../elsewhere; ln -s ../elsewhere src");
  assert.deepEqual((await back()).outcomes, {
    "../outside": "restored",
    "../outside/x.txt": "restored",
    "src/b.txt": "in-the-way",
  });
  assert.equal(user("ls ../elsewhere; test ! -e ../outside"), "");
});

test("a denied path is left and the others go back, whatever the scope, Crunch and the permission mode", async (t) => {
  const settings = { drydock: { permissions: { deny: ["edit(src/**)"] } } };
  const features = ["undo", "bash", "permissions", "scope", "crunch"];
  const { pi, user, agent, back } = await open(t, { settings, features });
  await agent("for f in a.txt s?c/b.txt; do echo new > $f; done");
  for (const line of ["/scope docs", "/crunch on", "/permissions ask"]) await pi.command(line);
  assert.deepEqual((await back()).outcomes, { "a.txt": "restored", "src/b.txt": "not-allowed" });
  assert.equal(user("cat a.txt src/b.txt"), `${committed["a.txt"]}new\n`);
  await assert.rejects(back(), /Refused: undo.*edit\(src/s);
  assert.deepEqual(pi.screen.dialogs, []);
});
