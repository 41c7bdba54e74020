import assert from "node:assert/strict";
import { readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { SessionManager } from "@earendil-works/pi-coding-agent";
import * as fc from "fast-check";
import { storePath } from "../../lib/work/checkpoints/contents.ts";
import { asOneRun } from "../../lib/work/checkpoints/one-run.ts";
import { printPi } from "../../test/support/pi.ts";
import { committed, LINES, undoing } from "../../test/support/undo.ts";
import { makeWorld, until } from "../../test/support/world.ts";

test("/undo lists, asks, takes a run back and tells the model, and /redo brings it back [quick]", async (t) => {
  const pi = await undoing(t);
  assert.match(await pi.command("/undo"), /^Nothing to undo: the agent has not changed a file/);
  const before = pi.listing();
  await pi.agent("sed -i s/1/one/ a.txt; mv src lib; mkdir new; echo n > new/n; rm .gitignore");
  const after = pi.listing();

  const agree = pi.screen.answer;
  pi.screen.answer = () => false;
  assert.equal(await pi.command("/undo"), "No file was changed.");
  assert.equal(pi.listing(), after);
  const files = "Files:\n  recreate .gitignore\n  restore  a.txt\n  remove   new/n\n  move     lib/b.txt → src/b.txt";
  assert.equal(pi.asked(), `Undo "go"?\n${files}`);

  pi.screen.answer = agree;
  const requests = pi.requests.length;
  assert.equal(await pi.command("/undo"), `Undid "go". /redo takes this back.\n${files}`);
  assert.deepEqual([pi.listing(), pi.requests.length], [before, requests]);
  assert.match((await pi.told()).join(), /^The user undid.*restore {2}a\.txt/);
  assert.match(await pi.command("/undo"), /^Nothing to undo: all of the agent's/);

  assert.match(await pi.command("/redo"), /^Redid "go"/);
  assert.equal(pi.listing(), after);
  assert.match((await pi.told())[1], /^The user brought back.*remove {3}\.gitignore/);
  assert.match(await pi.command("/redo"), /^Nothing to redo/);
});

test("undos and redos go run by run, or several at once", async (t) => {
  const pi = await undoing(t);
  const states = [pi.listing()];
  for (const command of ["echo x >> a.txt", "mv a.txt c.txt", "echo y >> c.txt; chmod +x c.txt"]) {
    await pi.agent(command);
    await pi.agent("cat src/b.txt");
    states.push(pi.listing());
  }
  const steps = { "/undo": 2, "/undo 2": 0, "/redo": 2, "/undo 1": 1, "/redo all": 3, "/undo 99": 0, "/redo 1": 3 };
  for (const [command, state] of Object.entries(steps)) {
    await pi.command(command);
    assert.equal(pi.listing(), states[state], command);
  }
  for (const bad of ["/undo 0", "/undo -1", "/undo 1 2", "/undo 1.5", "/redo x", "/diff 1 --yes"]) {
    assert.match(await pi.command(bad), /takes a number from 1 up/);
  }
  assert.equal(pi.listing(), states[3]);
});

test("CRLF, a clean filter's text, modes and links come back exactly, and git's data is untouched", async (t) => {
  const pi = await undoing(t);
  pi.user(`git config filter.strip.clean "grep -v OUT"; printf '*.nb filter=strip\\n*.crlf text\\n' > .gitattributes
    printf 'cell\\nOUT 1\\n' > n.nb; printf 'a\\r\\nb\\r\\n' > w.crlf; printf '\\0\\377' > bin; chmod 751 bin; ln -s bin link
    git add -A 2>&1 && git commit -qm more && echo staged >> a.txt && git add a.txt`);
  const git = () => pi.user("find .git -type f -exec cksum {} + | sort");
  const [before, gitBefore] = [pi.listing(), git()];
  await pi.agent("echo x > n.nb; rm w.crlf link; ln -s a.txt link; chmod 600 bin; echo y >> bin");
  const after = pi.listing();
  await pi.command("/undo");
  assert.equal(pi.listing(), before);
  await pi.command("/redo");
  assert.deepEqual([pi.listing(), git()], [after, gitBefore]);
});

test("outside git too, the user's later saves are merged, or left and named, even one made during the question", async (t) => {
  const pi = await undoing(t, { committed: null, changed: committed });
  await pi.agent("sed -i s/1/one/ a.txt; echo agent > src/b.txt; echo n > new");
  pi.user("sed -i s/9/mine/ a.txt; echo mine > src/b.txt");
  pi.screen.answer = () => pi.user("echo mine >> new") === "";
  const report = await pi.command("/undo");
  assert.match(pi.asked(), /merge +a\.txt.*remove +new\nLeft alone:\n {2}src\/b\.txt \(changed since/s);
  assert.match(report, /Left alone:\n {2}new \(changed since.*\n {2}src\/b\.txt/);
  assert.equal(pi.user("cat a.txt src/b.txt new"), `${LINES.replace("9", "mine")}mine\nn\nmine\n`);
});

test("what is not covered is named before the user agrees, and stays; a file tool's ignored file is covered", async (t) => {
  const pi = await undoing(t);
  pi.user("echo KEY=1 > .env; mkdir data; echo d > data/d; truncate -s 17M big");
  pi.user("git init -q --bare ../remote; git remote add origin ../remote");
  await pi.callTools(
    ["edit", { path: ".env", edits: [{ oldText: "1", newText: "2" }] }],
    ["bash", { command: "rm data/d; echo x >> big; echo x > a.txt; git commit -qam Shorten; git push -q origin HEAD" }],
  );
  await pi.command("/undo");
  const [covered, uncovered] = pi.asked().split("Not covered");
  assert.match(covered, /restore +\.env\n +restore +a\.txt/);
  assert.match(
    uncovered,
    /commit on main: Shorten.*push to origin\/main.*data\/d \(deleted; ignored\).*big \(changed; over 16 MB/s,
  );
  assert.equal(pi.user("cat .env a.txt; ls data; git log -1 --format=%s"), `KEY=1\n${LINES}Shorten\n`);
});

test("a run with nothing to take back says why, and no earlier run goes in its place", async (t) => {
  const pi = await undoing(t);
  await pi.agent("echo x > a.txt");
  await pi.agent("mkdir data; echo d > data/d");
  assert.match(await pi.command("/undo"), /^Nothing to undo for "go"\.\nNot covered.*data\/.*\/undo 2 goes further/s);
  rmSync(storePath("contents"), { recursive: true });
  assert.match(await pi.command("/undo 2"), /a\.txt \(its copy has expired\)/);
  assert.deepEqual([pi.screen.dialogs, pi.read("a.txt")], [[], "x\n"]);
});

test("in the home folder and past the bound, the file tools are covered and /undo says that commands are not", async (t) => {
  const world = await makeWorld(t, { committed: null });
  for (const [cwd, why] of [
    [world.home, /in the home folder, only edit and write/],
    [world.cwd, /too big to copy, so only edit and write/],
  ]) {
    const pi = await undoing(t, { world, cwd });
    if (cwd === world.cwd) pi.user("for n in $(seq 20); do truncate -s 15M big$n; done");
    await pi.callTools(["write", { path: "tool.txt", content: "x" }], ["bash", { command: "echo x > shell.txt" }]);
    await pi.command("/undo");
    assert.match(pi.asked(), why);
    assert.equal(pi.user("ls *.txt"), "shell.txt\n");
  }
});

test("a long list is cut in the question, with every part named, and can be shown whole", async (t) => {
  const pi = await undoing(t);
  await pi.agent("touch $(seq -f 'f%03g' 250); echo 1 > .env");
  const answers = ["Show all of it", ...Array(4).fill("Next page"), "Back", "Yes"];
  pi.screen.answer = () => answers.shift();
  await pi.command("/undo");
  assert.match(pi.asked(), /f199\n… NOT SHOWN: 53 lines\nFiles: 250 entries\nNot covered.*: 1 entry$/);
  assert.match(pi.screen.dialogs[5].title, /f250.*\.env/s);
  assert.equal(pi.user("ls"), "a.txt\nsrc\n");
});

test("what changed while a job ran may be the user's, so it goes back only on a yes of its own", async (t) => {
  const pi = await undoing(t);
  const job = "until [ -e ../go ]; do sleep 0.05; done; echo job > made";
  await pi.callTools(["bash", { command: "sed -i s/1/one/ a.txt" }], ["bash", { command: job, yield_time_ms: 250 }]);
  pi.screen.answer = () => false;
  await pi.command("/undo");
  assert.match(pi.asked(), /Still running.*until/s);
  pi.user("sed -i s/9/mine/ a.txt; touch ../go");
  await until(() => pi.requests.length === 3 && pi.dock.ctx.isIdle());
  pi.screen.answer = ({ kind }) => kind === "confirm" || "Yes";
  await pi.command("/undo");
  assert.match(pi.asked(), /may be your own work:\n {2}a\.txt\n {2}made/);
  assert.equal(pi.user("cat a.txt made"), `${LINES.replace("9", "mine")}job\n`);
  await pi.command("/redo");
  pi.screen.answer = ({ body }) => body[1];
  await pi.command("/undo");
  assert.equal(pi.user("cat a.txt; ls"), `${LINES}a.txt\nsrc\n`);
});

test("while the agent works, /undo changes nothing and /diff answers", async (t) => {
  const pi = await undoing(t);
  await pi.agent("echo x > a.txt");
  const working = pi.agent("touch ../started; until [ -e ../go ]; do sleep 0.05; done");
  await until(() => readdirSync(pi.home).includes("started"));
  assert.match(await pi.command("/undo"), /^The agent is at work/);
  assert.match(await pi.command("/diff"), /\+x/);
  pi.user("touch ../go");
  await working;
  assert.deepEqual([pi.screen.dialogs, pi.read("a.txt")], [[], "x\n"]);
});

test("a deny pattern leaves its files, a read-only sandbox refuses all, and a merge works in the sandbox", async (t) => {
  const settings = { drydock: { permissions: { deny: ["edit(src/**)"] } } };
  const pi = await undoing(t, { settings, features: ["undo", "bash", "permissions", "sandbox"] });
  await pi.agent("sed -i s/1/one/ a.txt; sed -i s/b/x/ s?c/b.txt");
  pi.user("echo mine >> a.txt");
  await pi.command("/sandbox read-only");
  assert.match(await pi.command("/undo"), /^Refused: undo\n.*read-only/);
  assert.deepEqual(pi.screen.dialogs, []);
  await pi.command("/sandbox workspace");
  await pi.command("/undo");
  assert.match(pi.asked(), /Left alone:\n {2}src\/b\.txt \(a deny pattern/);
  assert.equal(pi.user("cat a.txt src/b.txt"), `${LINES}mine\nx\n`);
});

test("after a restart with no UI, /undo lists and fails until it has --yes, and /redo works after another", async (t) => {
  const world = await makeWorld(t, { committed });
  const sessionManager = SessionManager.create(world.cwd, join(world.home, "sessions"));
  const pi = await undoing(t, { world, sessionManager });
  await pi.agent("echo x > a.txt");
  await pi.close();
  const file = sessionManager.getSessionFile();
  const { stderr, stdout, code } = await printPi(world, "--session", file, "/diff", "/undo");
  assert.match(stdout, /^-9\n\+x$/m);
  assert.match(stderr, /Add --yes.*restore +a\.txt/s);
  assert.deepEqual([code, world.read("a.txt")], [1, "x\n"]);
  assert.match((await printPi(world, "--session", file, "/undo --yes")).stdout, /^Undid/);
  assert.equal(world.read("a.txt"), LINES);
  const later = await undoing(t, { world, sessionManager: SessionManager.open(file) });
  assert.equal((await later.told()).length, 1);
  await later.command("/redo");
  assert.equal(world.read("a.txt"), "x\n");
});

test("any runs of commands go back one by one, and forward again, to the byte", async (t) => {
  const pi = await undoing(t);
  const path = fc.constantFrom("a.txt", "src", "src/b.txt", "x", "x/y", "x/y/z", "'é 1'");
  const forms = ["echo $RANDOM >> A", "rm -r A", "mv A B", "cp -R A B", "mkdir -p A", "ln -s A B", "chmod 750 A"];
  const step = fc
    .tuple(fc.constantFrom(...forms), path, path)
    .map(([form, a, b]) => form.replace(/ A\b/, ` ${a}`).replace(/ B$/, ` ${b}`));
  const run = fc.array(step, { minLength: 1, maxLength: 5 }).map((steps) => `${steps.join("; ")}; echo . >> log`);
  const property = fc.asyncProperty(fc.array(run, { minLength: 1, maxLength: 3 }), async (runs) => {
    const states = [pi.listing()];
    for (const command of runs) {
      await pi.agent(command);
      states.push(pi.listing());
    }
    for (const state of states.slice(0, -1).toReversed()) {
      const report = await pi.command("/undo");
      assert.equal(pi.listing(), state, report);
    }
    const report = await pi.command(`/redo ${runs.length}`);
    assert.equal(pi.listing(), states.at(-1), report);
  });
  await fc.assert(property, { seed: 15, numRuns: 8, endOnFailure: true });
});

test("a prompt during a command that counts as one run is a run of its own, and an empty /diff points further", async (t) => {
  const pi = await undoing(t);
  await asOneRun(pi.dock, "/long", () => pi.agent("echo x > a.txt"));
  assert.match(await pi.command("/diff"), /^"go" changed 1 file/);
  await pi.agent("git commit -qam Shorten");
  assert.match(await pi.command("/diff"), /changed 0 files.*commit on main.*\/diff 2 goes further/s);
});
