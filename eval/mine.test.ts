import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync, rmSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { runEval, startEval } from "../test/support/eval.ts";
import { call, makeWorld, sampleGit, writeFiles } from "../test/support/world.ts";
import { digestOfFiles, filesIn } from "./files.ts";
import { referencesIn } from "./mine/messages.ts";
import { mine } from "./mine/mine.ts";
import { readOptions } from "./options.ts";
import { readCases } from "./review/cases.ts";
import { checkOut } from "./review/checkout.ts";

const LINES = Array.from({ length: 30 }, (_, at) => `export const value${at + 1} = compute(${at + 1});`);
const BUG = "export const limit = items.length + 1;";
const FIXED = "export const limit = items.length;";

async function withHistory(t, script) {
  const committed = { "src/a.js": `${LINES.join("\n")}\n`, "README.md": "Hello\n" };
  const world = await makeWorld(t, { script, committed });
  const commit = (message, files = {}) => {
    world.write(files);
    world.git("add", "--all", "--force");
    world.git("commit", "--quiet", "-m", message);
    return world.git("rev-parse", "HEAD");
  };
  const edit = (message, from, to, more) =>
    commit(message, { "src/a.js": world.read("src/a.js").replace(from, to), ...more });
  const out = join(world.home, "cases");
  const run = async (source = world.cwd, ...args) => {
    const options = readOptions(["mine", source, "--out", out, ...args]);
    const mined = await mine(options, new AbortController().signal, { write() {} });
    const labels = mined.cases.map(({ name }) => JSON.parse(readFileSync(join(out, name, "case.json"), "utf8")));
    return { ...mined, labels, reasons: [...mined.passedOver.keys()].join("; ") };
  };
  const addBug = (message = "Add a limit", more = {}) => edit(message, LINES[9], `${LINES[9]}\n${BUG}`, more);
  return Object.assign(world, { commit, edit, addBug, out, run });
}

const placesOf = ({ labels }) =>
  labels.flatMap(({ commit, defects }) => defects.map(({ link, file, lines }) => [commit, link, file, ...lines]));

test("a mined case has its commit's lines and message, and its reviewers see nothing later", async (t) => {
  const found = { file: "src/a.js", line: 11, severity: "high", title: "Off by one", scenario: "One too many." };
  const script = ({ turn }) =>
    turn === 0 ? call("grep", { pattern: "LATER|limit" }) : call("submit", { findings: [found] });
  const world = await withHistory(t, script);
  const bug = world.addBug("Add a limit\n\n# THE-INTENT");
  world.edit("Add a LATER header", /^/, "// LATER\n".repeat(20));
  world.git("mv", "src/a.js", "src/LATER.js");
  world.commit("Move it LATER");
  const mended = { "src/LATER.js": world.read("src/LATER.js").replace(BUG, FIXED), "test/a.test.js": "LATER\n" };
  const fix = world.commit(`Count LATER right\n\nFixes: ${bug.slice(0, 12)} ("Add a limit")`, mended);
  const before = digestOfFiles(world.cwd);
  const { code, stdout } = await startEval(world, ["mine", ".", "--out", world.out]).ended;
  assert.deepEqual([code, digestOfFiles(world.cwd), world.requests.length], [0, before, 0]);
  assert.match(stdout, /^1 case from 5 commits: 1 named by a fix, 0 blamed\./);
  const mined = await world.run();
  assert.deepEqual(placesOf(mined), [[bug, "named", "src/a.js", 11, 11]]);
  assert.deepEqual(readdirSync(world.out), [mined.cases[0].name]);
  assert.match(mined.labels[0].labels, /named by a later fix, unverified/);
  const { arms } = await runEval(world, "review", world.out, "--arms", "quick,plain");
  assert.deepEqual([arms.quick.F1, arms.plain.F1, world.requests.length], [1, 1, 4]);
  for (const { first, system, last, turn } of world.requests) {
    assert.match(first, /# THE-INTENT/);
    assert.doesNotMatch(first + system + last, new RegExp(`LATER|${fix.slice(0, 7)}|${bug.slice(0, 7)}|length;`));
    if (turn > 0) assert.match(last, /items\.length \+ 1/);
  }
});

test("the ways to name a commit are read, and an issue's number is none", () => {
  const messages = {
    'Fixes: 1234abc ("x")': ["1234abc"],
    "a regression from #12, and one introduced\nin commit ABCDEF0": ["#12", "abcdef0"],
    "Caused by https://example.com/o/r/pull/7": ["#7"],
    "Broken by https://example.com/o/r/commit/1234abc.": ["1234abc"],
    "This reverts commit 1234abc.": ["1234abc"],
    "Fixes #12. See 1234abc. Add a regression test for #13": [],
  };
  for (const [message, names] of Object.entries(messages)) assert.deepEqual(referencesIn({ message }), names, message);
});

test("a squashed or merged pull request is found by its number, and a removal is placed where it was", async (t) => {
  const world = await withHistory(t);
  const squashed = world.edit("Drop a value (#7)", `${LINES[19]}\n`, "");
  world.git("switch", "--quiet", "--create", "side");
  world.addBug();
  world.git("switch", "--quiet", "main");
  world.git("merge", "--quiet", "--no-ff", "-m", "Merge pull request #71 from a/side", "side");
  const merge = world.git("rev-parse", "HEAD");
  world.edit("Mend a regression from #71", BUG, FIXED);
  world.edit("Revert the drop\n\nReverts #7", LINES[20], `${LINES[19]}\n${LINES[20]}`);
  assert.deepEqual(placesOf(await world.run()), [
    [merge, "named", "src/a.js", 11, 11],
    [squashed, "named", "src/a.js", 20, 20],
  ]);
});

test("blame looks through white space, and two bugs of one commit make one case", async (t) => {
  const world = await withHistory(t);
  const bug = world.addBug("Add two things", { "src/b.js": "open();\nuse(file);\nclose();\n" });
  world.edit("Indent", BUG, `  ${BUG}`);
  world.edit("fix: one too many", BUG, FIXED);
  world.commit("Fix a crash with no file", { "src/b.js": "open();\nif (!file) return;\nuse(file);\nclose();\n" });
  const mined = await world.run();
  assert.deepEqual(placesOf(mined), [
    [bug, "blamed", "src/b.js", 1, 2],
    [bug, "blamed", "src/a.js", 11, 11],
  ]);
  assert.match(mined.labels[0].labels, /blamed by a later fix, unverified/);
});

test("what is no bug, or has no fit commit, gives no case", async (t) => {
  const world = await withHistory(t);
  world.addBug("Add a limit", { "test/a.js": "check(1);\n", "docs/a.js": "show(1);\n", "src/c.js": "// One\nf();\n" });
  world.commit("Fix the checks", { "test/a.js": "check(2);\n", "docs/a.js": "show(2);\n", "README.md": "Hi\n" });
  world.commit("Fix the remark", { "src/c.js": "// Two\n  f();\n" });
  world.edit("Fix a typo", "limit", "limits");
  world.edit("Fix the first value", "compute(1)", "compute(0)");
  world.edit("Tidy", LINES[4], LINES[4].replace(";", ""));
  world.edit("Fix the fifth value", "compute(5)", "compute(50)");
  world.commit("Import it all", { "src/big.js": "run();\n".repeat(2001) });
  world.commit("Fix the import", { "src/big.js": `walk();\n${"run();\n".repeat(2000)}` });
  const { cases, reasons } = await world.run();
  assert.deepEqual([cases, readdirSync(world.out)], [[], []]);
  assert.match(reasons, /too large; .*formatted the lines; .*first commit of the clone; changed no source code/);
  const { code, stdout } = await startEval(world, ["mine", ".", "--out", world.out]).ended;
  assert.deepEqual([code, stdout.split(".")[0]], [1, "No case was found in 10 commits"]);
});

test("a case is its commit's tree, whatever the files' kinds, less large files that it did not change", async (t) => {
  const world = await withHistory(t);
  symlinkSync("nowhere", join(world.cwd, "link"));
  world.commit("Add files", {
    ".gitignore": "*.cfg\n",
    ".gitattributes": "*.cfg export-ignore\n",
    "kept.cfg": "a\n",
    "large.bin": Buffer.alloc(600_000),
    "was-folder/a": "a\n",
    "was-file": "a\n",
  });
  for (const name of ["link", "was-folder", "was-file"]) rmSync(join(world.cwd, name), { recursive: true });
  const more = { link: "a\n", "was-folder": "b\n", "was-file/é b": Buffer.from([0, 255, 10]), "new.cfg": "b\n" };
  const bug = world.addBug("Add a limit", more);
  world.edit("Fix the limit", BUG, FIXED);
  assert.equal((await world.run()).labels[0].leftOut, 1);
  const repo = join(world.home, "laid-out");
  await checkOut(readCases(world.out)[0], repo);
  assert.equal(sampleGit(repo, "ls-tree", "-r", "HEAD"), world.git("ls-tree", "-r", bug).replace(/.*large\.bin\n/, ""));
});

test("bare and shallow clones work, limits hold, and what is in the folder stays", async (t) => {
  const world = await withHistory(t);
  const first = world.addBug();
  world.edit(`Mend the limit\n\nFixes: ${first}`, BUG, FIXED);
  const second = world.edit("Double the last", "compute(30)", "compute(30) * 2");
  world.edit("Fix the last", "* 2", "* 3");
  const clone = (name, ...flags) => {
    sampleGit(world.home, "clone", "--quiet", ...flags, `file://${world.cwd}`, name);
    return join(world.home, name);
  };
  const commitsOf = async (...args) => {
    rmSync(world.out, { recursive: true, force: true });
    return (await world.run(...args)).labels.map(({ commit }) => commit);
  };
  const bare = clone("bare", "--bare");
  assert.deepEqual(await commitsOf(clone("shallow", "--depth=4")), [second]);
  assert.deepEqual(await commitsOf(bare, "--cases", "1"), [first]);
  assert.deepEqual(await commitsOf(bare, "--commits", "1"), [second]);
  assert.deepEqual(await commitsOf(bare), [first, second]);
  const readmes = filesIn(world.out).filter((path) => path.endsWith("README.md"));
  assert.deepEqual([readmes.length, new Set(readmes.map((path) => statSync(path).ino)).size], [2, 1]);
  writeFiles(world.out, { [`${readdirSync(world.out)[0]}/case.json`]: "{}", "notes.txt": "mine" });
  const edited = digestOfFiles(world.out);
  const again = await world.run(bare);
  assert.deepEqual([again.cases.map(({ kept }) => kept), digestOfFiles(world.out)], [[true, true], edited]);

  world.git("config", "uploadpack.allowFilter", "true");
  const partial = clone("partial", "--bare", "--filter=blob:none");
  const unfetched = digestOfFiles(partial);
  assert.deepEqual([(await world.run(partial)).reasons, digestOfFiles(partial)], ["could not be read", unfetched]);
});

test("wrong arguments and folders are named", async (t) => {
  const world = await withHistory(t);
  assert.throws(() => readOptions(["mine", "."]), /mine REPO --out DIR/);
  assert.throws(() => readOptions(["mine", ".", "--out", "x", "--model", "a/b"]), /mine takes no --model/);
  assert.throws(() => readOptions(["mine", ".", "--out", "x", "--cases", "0"]), /--cases is "0"/);
  await assert.rejects(world.run(join(world.home, "absent")), /does not exist/);
  await assert.rejects(world.run(world.agentDir), /is not a git repository/);
  sampleGit(world.home, "init", "--quiet", "empty");
  await assert.rejects(world.run(join(world.home, "empty")), /has no commits/);
  await assert.rejects(world.run(world.cwd, "--out", join(world.cwd, ".git/cases")), /inside the repository's git/);
  await assert.rejects(world.run(world.cwd, "--out", join(world.cwd, "README.md")), /cannot be saved in/);
  assert.ok(!existsSync(world.out));
});
