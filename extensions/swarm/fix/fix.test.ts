import assert from "node:assert/strict";
import { chmodSync, existsSync, mkdirSync, readFileSync, rmSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { sleeper, withoutSandbox } from "../../../test/support/sandbox.ts";
import { openSession } from "../../../test/support/session.ts";
import { asked, fixers, fixItems, write } from "../../../test/support/swarm.ts";
import { alive, call, pidIn, sampleGit, until, writeFiles } from "../../../test/support/world.ts";

const TEN = Array.from({ length: 10 }, (_, n) => `line ${n}\n`).join("");
const replace = (oldText, newText, path = "f.txt") => call("edit", { path, edits: [{ oldText, newText }] });
const bash = (command) => call("bash", { command });
const lane = (pi, slug, ...parts) => join(`${pi.cwd}-swarm`, slug, ...parts);
const open = (t, steps, more = {}) => openSession(t, { committed: { "f.txt": TEN }, script: fixers(steps), ...more });

test("lanes start from the present files, and the user's index and files stay untouched until merge [quick]", async (t) => {
  const steps = { "Fix the café": [replace("line 5", "five")], Two: [replace("draft", "final", "né w.txt")] };
  const pi = await open(t, steps, { folder: "my projét" });
  pi.write({ "f.txt": TEN.replace("line 0", "staged") });
  pi.git("add", "f.txt");
  const dirty = TEN.replace("line 0", "staged").replace("line 9", "unstaged");
  pi.write({ "f.txt": dirty, "né w.txt": "draft\n" });
  const userState = () => [
    readFileSync(join(pi.cwd, ".git/index")),
    pi.git("rev-parse", "HEAD"),
    pi.git("stash", "list"),
  ];
  const before = userState();

  const { text } = await pi.tool("swarm", fixItems("Fix the café", "Two"));
  assert.match(text, /fix-the-cafe: done · 1 file, \+1 -1 \(`f\.txt`\)\n {2}Fixed\./);
  assert.doesNotMatch(text, /Warning/);
  assert.equal(sampleGit(lane(pi, "two"), "branch", "--show-current"), "swarm/two");
  assert.equal(readFileSync(lane(pi, "fix-the-cafe", "f.txt"), "utf8"), dirty.replace("line 5", "five"));
  assert.deepEqual([pi.read("f.txt"), pi.read("né w.txt")], [dirty, "draft\n"]);

  pi.write({ "f.txt": dirty.replace("line 2", "typed later") });
  assert.match(await pi.command("/swarm merge"), /Merged 2 of 2 lanes/);
  assert.equal(pi.read("f.txt"), dirty.replace("line 2", "typed later").replace("line 5", "five"));
  assert.equal(pi.read("né w.txt"), "final\n");
  assert.deepEqual(userState(), before);
  assert.match(await pi.command("/swarm merge"), /Nothing to merge: every lane is merged/);

  assert.match(await pi.command("/swarm clean"), /Removed 2 worktrees/);
  assert.deepEqual([existsSync(`${pi.cwd}-swarm`), pi.git("branch", "--list", "swarm/*")], [false, ""]);
});

test("/swarm fix declares the tool and has the model choose, with the user's notes", async (t) => {
  const pi = await open(t, {});
  await pi.command("/swarm fix only the second");
  assert.ok(pi.requests[0].tools.includes("swarm"));
  assert.match(pi.requests[0].last, /action "fix".*only the second/s);
});

test("a lane is told only of its worktree, and cannot edit or write outside it", async (t) => {
  const pi = await open(t, {}, { committed: { "f.txt": TEN, "AGENTS.md": "Use tabs." } });
  symlinkSync(pi.cwd, join(pi.cwd, "door"));
  symlinkSync(join(pi.home, "absent"), join(pi.cwd, "dangling"));
  const paths = [join(pi.cwd, "x"), "../x", "~/x", "@a/../../x", `file://${pi.cwd}/x`, "door/x", "dangling", ".git"];
  const calls = [...paths.map((path) => write(path, "x")), replace("line 1", "x", "door/f.txt")].flatMap(
    (it) => it.calls,
  );
  pi.world.script = fixers({ Roam: [{ calls }] });
  const { text } = await pi.tool("swarm", { action: "fix", items: [{ title: "Roam", task: `See ${pi.cwd}/f.txt.` }] });

  const [first, second] = asked(pi, "fixer");
  assert.ok(first.first.includes(lane(pi, "roam", "f.txt")) && first.system.includes("Use tabs."));
  assert.ok(!`${first.system}${first.first}`.replaceAll(lane(pi, "roam"), "").includes(pi.cwd));
  for (const result of second.messages.slice(-calls.length)) assert.match(result.text, /outside your working files/);
  assert.match(text, /roam: done · no changes/);
  assert.deepEqual([pi.read("f.txt"), existsSync(join(pi.home, "absent"))], [TEN, false]);
});

test("the result warns when the main checkout changed during the run", async (t) => {
  const pi = await open(t, { Stray: [bash("echo x > ../../project/stray.txt")] });
  withoutSandbox(pi);
  assert.match(
    (await pi.tool("swarm", fixItems("Stray"))).text,
    /lanes ran without the sandbox.*Warning: the main checkout changed.*stray\.txt/s,
  );
});

test("with no sandbox, a lane's commit is undone, its change kept, and what it left running is ended", async (t) => {
  const commit = "echo new > g.txt && git add . && git -c user.name=L -c user.email=l@x commit -qm mine";
  const pi = await open(t, { Eager: [bash(commit), bash("sleep 300 & echo $! > ~/pid")] });
  withoutSandbox(pi);
  assert.match((await pi.tool("swarm", fixItems("Eager"))).text, /1 file, \+1 -0 \(`g\.txt`\)/);
  assert.equal(pi.git("rev-parse", "swarm/eager"), pi.git("rev-parse", "HEAD"));
  const pid = await pidIn(join(pi.home, "pid"));
  await until(() => !alive(pid));
});

test("a conflicting lane is left out whole and named, and clean keeps it", async (t) => {
  const pi = await open(t, { A: [replace("line 5", "a")], B: [write("b.txt", "b"), replace("line 5", "b")], C: [] });
  await pi.tool("swarm", fixItems("A", "B", "C"));
  assert.match(await pi.command("/swarm merge"), /Merged 1 of 3.*a: merged.*b: conflict .*`f\.txt`.*c: empty/s);
  assert.deepEqual([pi.read("f.txt"), existsSync(join(pi.cwd, "b.txt"))], [TEN.replace("line 5", "a"), false]);
  assert.match(await pi.command("/swarm clean"), /Removed 2 worktrees: a, c\.\nKept b: its changes are not merged/);

  writeFiles(lane(pi, "b"), { "f.txt": TEN });
  assert.match(await pi.command("/swarm merge swarm/B"), /Merged 1 of 1/);
  assert.equal(pi.read("b.txt"), "b");
});

test("merge carries deletions, renames, modes, links, binaries and CRLF", async (t) => {
  const change =
    "rm gone; mv f.txt moved.txt; chmod +x run.sh; ln -s run.sh link; printf '\\0\\377' > bin; rm dir; mkdir dir; echo in > dir/x";
  const committed = { "f.txt": TEN, gone: "x", "run.sh": "x", "dos.txt": "a\r\nb\r\n", dir: "was a file" };
  const pi = await open(t, { All: [bash(change), replace("b", "c", "dos.txt")] }, { committed });
  await pi.tool("swarm", fixItems("All"));
  pi.write({ "f.txt": TEN.replace("line 1", "mine") });
  assert.match(await pi.command("/swarm merge"), /Merged 1 of 1/);
  assert.deepEqual(["moved.txt", "link", "dos.txt", "dir/x"].map(pi.read), [
    TEN.replace("line 1", "mine"),
    "x",
    "a\r\nc\r\n",
    "in\n",
  ]);
  assert.deepEqual([...readFileSync(join(pi.cwd, "bin"))], [0, 255]);
  assert.deepEqual([existsSync(join(pi.cwd, "gone")), statSync(join(pi.cwd, "run.sh")).mode & 0o100], [false, 0o100]);
});

test("merge never overwrites an ignored file", async (t) => {
  const steps = { Unignore: [write(".gitignore", ""), write("local.cfg", "lane's")] };
  const pi = await open(t, steps, { committed: { ".gitignore": "local.cfg\n" }, changed: { "local.cfg": "mine" } });
  await pi.tool("swarm", fixItems("Unignore"));
  assert.match(await pi.command("/swarm merge"), /conflict .*`local\.cfg`/);
  assert.equal(pi.read("local.cfg"), "mine");
});

test("a blocked or failed lane is merged only by name, and an unknown name merges nothing", async (t) => {
  const blocked = call("submit", { status: "blocked", summary: "Unclear." });
  const pi = await open(t, {
    Half: [write("h", "h"), blocked],
    Broken: [write("b", "b"), { status: 400, text: "nope" }],
  });
  assert.match((await pi.tool("swarm", fixItems("Half", "Broken"))).text, /half: blocked.*broken: failed.*nope/s);
  assert.match(await pi.command("/swarm merge"), /Merged 0 of 2.*\/swarm merge half/s);
  assert.match(await pi.command("/swarm merge half typo"), /No lane is named "typo".*Lanes: half, broken/);
  assert.equal(existsSync(join(pi.cwd, "h")), false);
  await pi.command("/swarm merge half");
  assert.equal(pi.read("h"), "h");
});

test("clean force needs the user's confirmation, from the model too", async (t) => {
  const pi = await open(t, { Work: [write("w", "w")] });
  await pi.tool("swarm", fixItems("Work"));
  const headless = await openSession(t, { world: pi.world, ui: false });
  assert.match((await headless.tool("swarm", { action: "clean", force: true })).text, /Kept work.*no screen/s);
  assert.match((await pi.tool("swarm", { action: "clean", force: true })).text, /Kept work.*was not given/s);
  assert.match(pi.screen.dialogs[0].title, /work: done · 1 file/);
  assert.match(pi.screen.dialogs[0].body[0], /^No/);
  assert.ok(existsSync(lane(pi, "work", "w")));
  pi.screen.answer = ({ body }) => body.at(-1);
  assert.match(await pi.command("/swarm clean force"), /Removed 1 worktree/);
  assert.equal(existsSync(lane(pi, "work")), false);
});

test("clean keeps what was edited after the merge, and a branch with commits whose folder is gone", async (t) => {
  const pi = await open(t, { A: [write("a", "a")], B: [write("b", "b")], C: [] });
  await pi.tool("swarm", fixItems("A", "B", "C"));
  await pi.command("/swarm merge a");
  writeFiles(lane(pi, "a"), { later: "x" });
  sampleGit(lane(pi, "b"), "add", ".");
  sampleGit(lane(pi, "b"), "commit", "-qm", "the user's own");
  for (const slug of ["b", "c"]) rmSync(lane(pi, slug), { recursive: true });
  assert.match(await pi.command("/swarm clean"), /Removed 1 worktree: c\.\nKept a: .*\nKept b: its branch has commits/);
});

test("a slug that is taken gets a number, and nothing that was there is touched", async (t) => {
  const pi = await open(t, {});
  pi.git("branch", "swarm/same");
  mkdirSync(lane(pi, "same-2"), { recursive: true });
  const { text, details } = await pi.tool("swarm", fixItems("Same", "same!", "../修正"));
  assert.deepEqual(
    details.lanes.map(({ slug }) => slug),
    ["same-3", "same-4", "lane"],
  );
  assert.match(text, /same is taken, so its lane is same-3/);
  await pi.command("/swarm clean");
  assert.deepEqual(
    [pi.git("branch", "--list", "swarm/*").trim(), existsSync(lane(pi, "same-2"))],
    ["swarm/same", true],
  );
});

test("settings copy ignored files in and run a set-up command, whose changes are not the lane's", async (t) => {
  const settings = { drydock: { swarm: { copy: [".env", "conf/*.local"], setup: "cat .env conf/* > made.txt" } } };
  const files = { committed: { ".gitignore": ".env\n*.local\n" }, changed: { ".env": "A\n", "conf/x.local": "B\n" } };
  const pi = await open(t, { Use: [write("own", "x")] }, { ...files, settings });
  const { details } = await pi.tool("swarm", fixItems("Use"));
  assert.equal(readFileSync(lane(pi, "use", "made.txt"), "utf8"), "A\nB\n");
  assert.deepEqual(details.lanes[0].files, ["own"]);
  await pi.command("/swarm merge");
  assert.deepEqual([pi.read("own"), existsSync(join(pi.cwd, "made.txt"))], ["x", false]);
});

test("a failing set-up command fails the lane with its output, before any request", async (t) => {
  const pi = await open(t, {}, { settings: { drydock: { swarm: { setup: "echo no network >&2; exit 3" } } } });
  const { text, isError } = await pi.tool("swarm", fixItems("X"));
  assert.match(text, /x: failed.*setup exited with code 3: no network/s);
  assert.deepEqual([isError, asked(pi, "fixer").length], [true, 0]);
});

test("Esc ends a lane's command and keeps its files; a running lane is neither merged nor cleaned", async (t) => {
  const slow = sleeper();
  const pi = await open(t, { Slow: [write("kept", "x"), bash(slow.command)] });
  const running = pi.tool("swarm", fixItems("Slow"));
  const pid = await slow.pid();
  const other = await openSession(t, { world: pi.world });
  assert.match(await other.command("/swarm merge slow"), /still running/);
  assert.match(await other.command("/swarm clean force"), /Kept slow: it is still running/);
  await pi.session.abort();
  assert.match((await running).text, /slow: stopped · 1 file/);
  assert.equal(alive(pid), false);
  assert.match(await other.command("/swarm status"), /- slow: stopped · 1 file/);
});

test("fix and merge work on a detached HEAD, and run none of the repository's hooks", async (t) => {
  const pi = await open(t, { A: [write("a", "a")] });
  pi.git("checkout", "-q", "--detach");
  pi.git("config", "commit.gpgSign", "true");
  symlinkSync("/bin/false", join(pi.cwd, ".git/hooks/post-checkout"));
  assert.match((await pi.tool("swarm", fixItems("A"))).text, /a: done.*HEAD is detached/s);
  assert.match(await pi.command("/swarm merge"), /Merged 1 of 1/);
});

test("merge writes files outside a sparse checkout, and keeps CRLF and permissions", async (t) => {
  const committed = { "in/f.txt": "a\nb\n", "out/y": "old", ".gitattributes": "* text=auto\n" };
  const pi = await open(
    t,
    { A: [write("out/y", "new"), write("test/x", "x"), replace("b", "c", "in/f.txt")] },
    { committed },
  );
  pi.git("sparse-checkout", "set", "in");
  pi.write({ "in/f.txt": "a\r\nb\r\n" });
  chmodSync(join(pi.cwd, "in/f.txt"), 0o600);
  await pi.tool("swarm", fixItems("A"));
  assert.match(await pi.command("/swarm merge"), /Merged 1 of 1/);
  assert.deepEqual(["out/y", "test/x", "in/f.txt"].map(pi.read), ["new", "x", "a\r\nc\r\n"]);
  assert.equal(statSync(join(pi.cwd, "in/f.txt")).mode & 0o777, 0o600);
});

test("a merge that cannot finish changes nothing: a failing filter, or edits that git is told to overlook", async (t) => {
  const committed = { "a.txt": "a", "z.bin": "z", ".gitattributes": "*.bin filter=x\n" };
  const pi = await open(t, { A: [write("a.txt", "lane"), write("z.bin", "lane")] }, { committed });
  await pi.tool("swarm", fixItems("A"));
  for (const setting of ["clean cat", "smudge false", "required true"])
    pi.git("config", ...`filter.x.${setting}`.split(" "));
  assert.match(await pi.command("/swarm merge"), /Merged 0 of 1.*filter/s);
  assert.deepEqual(["a.txt", "z.bin"].map(pi.read), ["a", "z"]);
  pi.git("config", "filter.x.smudge", "cat");
  pi.git("update-index", "--skip-worktree", "a.txt");
  pi.write({ "a.txt": "local" });
  assert.match(await pi.command("/swarm merge"), /conflict .*`a\.txt`/);
  assert.equal(pi.read("a.txt"), "local");
});

test("what a lane wrote to an ignored path is named, and clean keeps it", async (t) => {
  const pi = await open(t, { A: [write("build/plan.js", "x")] }, { committed: { ".gitignore": "build/\n" } });
  assert.match((await pi.tool("swarm", fixItems("A"))).text, /git does not see `build\/plan\.js`/);
  assert.match(await pi.command("/swarm clean"), /Kept a: it holds files that git does not see/);
});

test("a second merge takes only what changed in the lane since the first", async (t) => {
  const pi = await open(t, { A: [replace("line 5", "five"), write("extra", "x")] });
  await pi.tool("swarm", fixItems("A"));
  await pi.command("/swarm merge");
  writeFiles(lane(pi, "a"), { "f.txt": TEN.replace("line 5", "FIVE") });
  rmSync(lane(pi, "a", "extra"));
  assert.match(await pi.command("/swarm merge"), /Merged 1 of 1/);
  assert.deepEqual([pi.read("f.txt"), existsSync(join(pi.cwd, "extra"))], [TEN.replace("line 5", "FIVE"), false]);
});

test("a broken worktree or one from another branch does not hold up the rest, and can be cleaned by name", async (t) => {
  const pi = await open(t, { Old: [write("o", "o")], Broken: [write("b", "b")], New: [write("n", "n")] });
  await pi.tool("swarm", fixItems("Old", "Broken"));
  rmSync(join(pi.cwd, ".git/worktrees/broken"), { recursive: true });
  pi.git("checkout", "-qb", "release");
  await pi.tool("swarm", fixItems("New"));
  assert.match(
    await pi.command("/swarm merge"),
    /Merged 1 of 3.*old: left out · it started on main.*broken: left out · unreadable/s,
  );
  pi.screen.answer = ({ body }) => body.at(-1);
  assert.equal(await pi.command("/swarm clean force broken"), "Removed 1 worktree: broken.");
  assert.ok(existsSync(lane(pi, "old", "o")));
});

test("a fix whose lanes all gave up is an error", async (t) => {
  const ending = (status) => [call("submit", { status, summary: "Unclear." })];
  const pi = await openSession(t, {
    script: fixers({ A: ending("blocked"), B: ending("partial"), C: [write("c", "c")] }),
  });
  assert.equal((await pi.tool("swarm", fixItems("A", "B"))).isError, true);
  assert.ok(!(await pi.tool("swarm", fixItems("A", "C"))).isError);
});
