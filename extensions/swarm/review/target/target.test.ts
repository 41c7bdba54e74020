import assert from "node:assert/strict";
import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { complete } from "../../../../lib/base/usage/complete.ts";
import { openPull, pushToPull } from "../../../../scripts/scripted/github-pull-refs.ts";
import { pullWorld } from "../../../../test/support/github.ts";
import { githubToken } from "../../../../test/support/secrets.ts";
import { openSession } from "../../../../test/support/session.ts";
import { asked, EDITED, finding, finds, SOURCE } from "../../../../test/support/swarm.ts";
import { call, makeWorld, sampleGit, writeFiles } from "../../../../test/support/world.ts";
import { effectsOf } from "../../actions.ts";
import { moreWords, parseSwarm } from "../../arguments.ts";
import help from "../../help.json" with { type: "json" };
import { readTarget } from "./change.ts";
import { withTargetFromNotes } from "./in-notes.ts";
import { withLanePlace } from "./lane-place.ts";

function commit(cwd, files, message = "Work") {
  writeFiles(cwd, files);
  sampleGit(cwd, "add", "--all", "--force");
  sampleGit(cwd, "commit", "--quiet", "--allow-empty", "-m", message);
  return sampleGit(cwd, "rev-parse", "HEAD");
}

function onBranch(cwd, name, files) {
  sampleGit(cwd, "checkout", "--quiet", "-B", name);
  const head = commit(cwd, files);
  sampleGit(cwd, "checkout", "--quiet", "main");
  return head;
}

function cloneOf(cwd, name, ...options) {
  const path = join(dirname(cwd), name);
  sampleGit(cwd, "clone", "--quiet", ...options, `file://${cwd}`, path);
  return path;
}

/** All of a repository but its objects. */
function stateOf(cwd) {
  const files = readdirSync(cwd, { recursive: true, withFileTypes: true }).filter((it) => it.isFile());
  const paths = files.map((it) => join(it.parentPath, it.name)).filter((path) => !path.includes("/.git/objects/"));
  return paths.sort().map((path) => [path, readFileSync(path, "latin1")]);
}

const read = ({ dock }, name, more = {}) => readTarget(dock, name, more, { withholds: () => undefined });
const pathsIn = async (...args) => (await read(...args)).files.map(({ path }) => path).join(" ");
const ownScratch = () => readdirSync(tmpdir()).filter((name) => name.startsWith(`drydock-target-${process.pid}-`));

test("a word is a target by its spelling, or after `branch`", () => {
  const url = "https://github.com/o/r/pull/7/files?w=1#diff-1";
  for (const target of ["#12", url, "a..b", "v1.0...x/y", "main..", "...b", "HEAD~2", "abc1234", "origin/x", "x^"]) {
    assert.deepEqual(parseSwarm(`review ${target}`), { action: "review", target });
    assert.deepEqual(parseSwarm(`review --fresh ${target} --effort quick the cache --comment`), {
      ...{ action: "review", target, notes: "the cache" },
      ...{ fresh: true, effort: "quick", comment: true },
    });
  }
  for (const notes of ["../src", "src/../x", "...", "defaced", "1000000 rows", "see #12"])
    assert.deepEqual(parseSwarm(`review ${notes}`), { action: "review", notes });
  const cases = {
    "branch typo --fresh": { target: "typo", fresh: true },
    "branch b": { target: "b" },
    "branch theirs -- the cache": { target: "theirs", notes: "the cache" },
    "branch -- cache": { scope: "branch", notes: "cache" },
    "--scope branch cache": { scope: "branch", notes: "cache" },
    "-- #12 is the issue": { notes: "#12 is the issue" },
    "#12: the cache": { target: "#12", notes: "the cache" },
    "#1 --budget 1": { target: "#1", budget: 1 },
    "branch e --fresh": { target: "e", fresh: true },
    "--target x HEAD moves": { target: "x", notes: "HEAD moves" },
  };
  for (const [typed, wanted] of Object.entries(cases))
    assert.deepEqual(parseSwarm(`review ${typed}`), { action: "review", ...wanted }, typed);
});

test("ranges, commits and branches give their own files, and what does not resolve is an error", async (t) => {
  const world = await makeWorld(t);
  const { cwd: origin } = world;
  const first = sampleGit(origin, "rev-parse", "HEAD");
  onBranch(origin, "theirs", { "b.js": "b\n" });
  commit(origin, { "c.js": "c\n" });
  sampleGit(origin, "tag", "-a", "-m", "One", "v1");
  const cwd = cloneOf(origin, "clone");
  commit(origin, { "later.js": "on main\n" });
  onBranch(origin, "only/there", { "d.js": "d\n" });
  sampleGit(cwd, "merge", "--quiet", "--no-ff", "-m", "Merge", "origin/theirs");
  sampleGit(cwd, "branch", "merged");
  sampleGit(cwd, "reset", "--quiet", "--hard", "origin/main");
  writeFiles(cwd, { "a.js": "mine\n", "new.js": "mine\n" });
  const pi = await openSession(t, { world, cwd, features: [] });
  const before = stateOf(cwd);
  const wanted = {
    ...{ theirs: "b.js", "origin/theirs": "b.js", "only/there": "d.js", "origin/only/there": "d.js" },
    ...{ "main...theirs": "b.js", "main..theirs": "b.js c.js", "...theirs": "b.js", [`${first}..`]: "c.js" },
    ...{ v1: "c.js", "HEAD~1": "a.js", [first.slice(0, 8)]: "a.js", "merged^0": "b.js", main: "" },
  };
  for (const [name, paths] of Object.entries(wanted)) assert.equal(await pathsIn(pi, name), paths, name);
  assert.match((await read(pi, "main..theirs")).description, /what only main has counts as removed/);
  assert.equal(await pathsIn(pi, "merged", { base: "theirs" }), "c.js");
  for (const name of ["typo", "abc1234", "main..typo", "HEAD~9", "--output=x", "-p..main", "HEAD:a.js", "^main"])
    await assert.rejects(read(pi, name), /is no branch or commit/, name);
  await assert.rejects(read(pi, "a..b", { base: "main" }), /base of its own/);
  await assert.rejects(read(pi, "theirs", { scope: "uncommitted" }), /committed work in one repository/);

  const offered = async (typed) => complete(help.swarm, typed, await moreWords(cwd, typed))?.map(({ label }) => label);
  assert.deepEqual([await offered("review branch me"), await offered("review branch merged")], [["merged"], undefined]);

  const words = {
    theirs: ["theirs", undefined],
    "theirs mind the cache": ["theirs", "mind the cache"],
    "only/there -- the cache": ["only/there", "the cache"],
    "feature/typo": ["feature/typo", undefined],
    v1: ["v1", undefined],
    "-- theirs": [undefined, "theirs"],
    "main loop is slow": [undefined, "main loop is slow"],
    "and/or is mixed up": [undefined, "and/or is mixed up"],
    security: [undefined, "security"],
    "a.js": [undefined, "a.js"],
  };
  for (const [text, pair] of Object.entries(words)) {
    const { target, notes } = await withTargetFromNotes(pi.dock, parseSwarm(`review ${text}`), `review ${text}`);
    assert.deepEqual([target, notes], pair, text);
  }
  assert.deepEqual(stateOf(cwd), before);
});

test("a branch with an odd name is reviewed, and git's other spellings are not taken for notes", async (t) => {
  const pi = await openSession(t, { features: ["swarm"], script: finds() });
  pi.git("switch", "-qc", "#12-fix");
  pi.write({ "a.js": "theirs\n" });
  pi.git("commit", "-qam", "Theirs");
  for (const name of ["🔥hot", "@team/x", "(wip)"]) pi.git("branch", name);
  pi.git("switch", "-q", "main");
  pi.write({ "a.js": "mine\n" });
  for (const name of ["#12-fix", "🔥hot", "@team/x", "(wip)"])
    assert.ok((await pi.command(`/swarm review ${name}`)).includes(` · branch ${name} since`), name);
  assert.match(await pi.command("/swarm review #12-fix be strict"), /branch #12-fix .*Notes: be strict/s);
  for (const name of ["main^!", "https://example.test/o/r/commit/abc1234"])
    assert.match(await pi.command(`/swarm review ${name}`), /nothing was reviewed/);
  assert.match(await pi.command("/swarm review @src/a.js"), /uncommitted changes on main\. Notes: @src/);
});

test("lanes read the target's files, and no link, secret, denied file or file of the user's", async (t) => {
  const calls = [
    ["read", { path: "src/a.js" }, /const b = 20/],
    ["read", { path: "mine.js" }, /has no mine\.js/],
    ["read", { path: "link" }, /^A symbolic link to /],
    ["read", { path: "../outside.txt" }, /Only the files of the reviewed commit/],
    ["read", { path: ".env" }, /secret/],
    ["read", { path: "private/new.js" }, /den/i],
    ["read", { path: "moved.js" }, /withheld/],
    ["grep", { pattern: "need\\w+" }, /^lib\/new\.js:1: needle at 10:30: \n\n\[Matches in 3 withheld/],
    ["grep", { pattern: "b = 2", path: "src", glob: "*.js", context: 1 }, /^a\.js-1- .*\na\.js:2: const b = 20;\na/],
    ["grep", { pattern: "(" }, /parenthes/i],
    ["find", { pattern: "lib/*.js" }, /^lib\/new\.js$/],
    ["ls", {}, /^\.env\n.*\nlib\/\nlink\nmoved\.js\n/s],
  ];
  const results = [];
  const pi = await openSession(t, {
    committed: { ...SOURCE, "private/old.js": "needle HUSH\n", "user.js": "total(1);\n" },
    settings: { drydock: { permissions: { deny: ["read(private/**)"] } } },
    script(request) {
      if (request.turn > 0) results.push(request.last);
      const [tool, input] = calls[request.turn] ?? ["submit", { findings: [] }];
      return call(tool, input);
    },
  });
  const { cwd } = pi;
  writeFiles(dirname(cwd), { "outside.txt": "needle HUSH\n" });
  sampleGit(cwd, "checkout", "--quiet", "-b", "theirs");
  sampleGit(cwd, "mv", "private/old.js", "moved.js");
  symlinkSync(join(dirname(cwd), "outside.txt"), join(cwd, "link"));
  commit(cwd, {
    ...EDITED,
    ...{ ".env": "needle=HUSH\n", "private/new.js": "needle HUSH\n", ".gitignore": "lib\n", ".ignore": "*\n" },
    "lib/new.js": `needle at 10:30: \nexport function total() {}\nconst key = "${githubToken(1)}";\n`,
  });
  sampleGit(cwd, "checkout", "--quiet", "main");
  writeFiles(cwd, { "mine.js": "needle HUSH\n", "user.js": "total(HUSH);\n" });
  const before = stateOf(cwd);
  const report = await pi.command("/swarm review branch theirs");
  assert.match(report, /^## Review: no findings · branch theirs since it left main \(\w{8}\.\.\w{8}\)\n/);
  for (const [at, [tool, , wanted]] of calls.entries()) assert.match(results[at], wanted, `${at} ${tool}`);
  const sent = JSON.stringify(pi.requests);
  for (const secret of ["HUSH", githubToken(1)]) assert.ok(!sent.includes(secret), secret);
  assert.deepEqual(stateOf(cwd), before);
});

test("a target is read with the sandbox on, and from a folder below the root", async (t) => {
  const replies = [call("grep", { pattern: "b = 20" }), call("submit", { findings: [] })];
  const world = await makeWorld(t, {
    committed: { ...SOURCE, ".gitattributes": "*.png binary\n" },
    settings: { drydock: { sandbox: "workspace" } },
    script: ({ turn }) => replies[turn],
  });
  onBranch(world.cwd, "theirs", EDITED);
  const pi = await openSession(t, { world, cwd: join(world.cwd, "src") });
  assert.match(await pi.command("/swarm review theirs"), /Read: 2 changed lines/);
  assert.equal(pi.requests[1].last, "src/a.js:2: const b = 20;");
});

test("a change cannot hide its files or run a filter, also where it is checked out", async (t) => {
  const mark = "// @generated\n";
  const committed = { ".gitattributes": "made.js linguist-generated\n", "made.js": "1\n", "marked.js": `${mark}1\n` };
  const pi = await openSession(t, { features: [], committed: { ...committed, "a.js": "1\n" } });
  const { cwd } = pi;
  symlinkSync("/", join(cwd, "link"));
  commit(cwd, {
    ".gitattributes": "* binary linguist-generated export-ignore filter=x diff=x\n",
    ...{ "a.js": `${mark}2\n`, "b.js": "word\n", "made.js": "2\n", "marked.js": `${mark}2\n`, ".env": "A=b\n" },
  });
  for (const key of ["filter.x.smudge", "filter.x.clean", "diff.x.textconv"])
    sampleGit(cwd, "config", key, `touch ${cwd}/ran; cat`);
  const left = join(tmpdir(), "drydock-target-1-gone-x");
  mkdirSync(left, { recursive: true });
  const change = await read(pi, "HEAD");
  const omitted = change.files.filter((it) => it.omitted).map(({ path }) => path);
  assert.deepEqual(omitted, [".env", "made.js", "marked.js"]);
  assert.equal((await change.tree.grep(["-e", "word"], [], {})).stdout, "b.js\u00001\u0000word\n");
  const failing = withLanePlace(change, { gated: false }, undefined, async ({ cwd: folder }) => {
    assert.deepEqual(readdirSync(folder), [".gitattributes", "a.js", "b.js", "link", "made.js", "marked.js"]);
    assert.equal(readFileSync(join(folder, "link"), "utf8"), "/");
    throw new Error("The lane failed.");
  });
  await assert.rejects(failing, /The lane failed/);
  assert.deepEqual([ownScratch(), existsSync(left), existsSync(join(cwd, "ran"))], [[], false, false]);
});

test("a pull request is remembered across pushes and spellings, apart from the user's own reviews", async (t) => {
  let script = finds(finding("overflow of totals"));
  const world = await pullWorld(t, { committed: SOURCE, script: (request) => script(request) });
  const theirs = cloneOf(world.origin, "theirs");
  commit(theirs, EDITED);
  sampleGit(theirs, "remote", "set-url", "origin", world.origin);
  const pull = openPull(theirs, world.github, { head: "eve:fix" });
  const pi = await openSession(t, { world });
  writeFiles(pi.cwd, { "src/a.js": "const a = 1;\nconst mine = 2;\n" });
  const before = stateOf(pi.cwd);
  assert.match(
    await pi.command("/swarm review #1"),
    /^## Review: 1 confirmed · pull request o\/r#1 .*> 2 \| const b = 20/s,
  );
  assert.doesNotMatch(await pi.command("/swarm review"), /still open|fixed|pull request/);
  commit(theirs, { "src/b.js": "more\n" });
  pushToPull(theirs, pull);
  assert.match(await pi.command("/swarm review https://github.com/o/r/pull/1/files#top"), /still open/);
  await pi.command("/swarm dismiss 1");
  assert.doesNotMatch(await pi.command("/swarm dismissed"), /lapsed/);
  await pi.command("/swarm undismiss 1");
  script = finds();
  commit(theirs, { "src/a.js": "const a = 1;\nconst b = 3;\nconst c = 3;\n" });
  pushToPull(theirs, pull);
  assert.match(await pi.command("/swarm review #1"), /^## Review: no findings, 1 fixed/);
  assert.equal(asked(pi, "main").length, 0);
  assert.deepEqual(stateOf(pi.cwd), before);
  const effects = (more) => effectsOf({ action: "review", target: "#1", ...more }, pi.cwd);
  assert.deepEqual([(await effects()).changes, (await effects({ comment: true })).changes], [undefined, "service"]);
});

test("a shallow checkout is deepened only to the merge base, or the error gives the command", async (t) => {
  const world = await makeWorld(t);
  const { cwd: origin } = world;
  const pad = (length) => Array.from({ length }, () => sampleGit(origin, "commit", "-q", "--allow-empty", "-m", "x"));
  pad(25);
  const fork = commit(origin, { "fork.js": "1\n" });
  sampleGit(origin, "checkout", "--quiet", "-b", "theirs");
  commit(origin, { "b.js": "1\n" });
  pad(2);
  const head = commit(origin, { "c.js": "1\n" });
  sampleGit(origin, "checkout", "--quiet", "main");
  const main = commit(origin, { "main.js": "1\n" });
  sampleGit(origin, "checkout", "--quiet", "--detach");
  sampleGit(origin, "merge", "--quiet", "--no-ff", "-m", "Merge", "theirs");
  sampleGit(origin, "update-ref", "refs/pull/1/merge", "HEAD");
  sampleGit(origin, "checkout", "--quiet", "main");
  const checkOut = (name) => {
    const cwd = join(dirname(origin), name);
    sampleGit(origin, "init", "--quiet", cwd);
    sampleGit(cwd, "remote", "add", "origin", `file://${origin}`);
    sampleGit(cwd, "fetch", "--quiet", "--depth=1", "origin", "+refs/pull/1/merge:refs/remotes/pull/1/merge");
    sampleGit(cwd, "checkout", "--quiet", "--detach", "pull/1/merge");
    return cwd;
  };
  const pi = await openSession(t, { world, features: [] });
  const bases = { theirs: fork, [`${main}...${head}`]: fork, HEAD: main, "HEAD~2..HEAD": fork };
  for (const [at, [name, base]] of Object.entries(bases).entries()) {
    const cwd = checkOut(`ci-${at}`);
    const refs = sampleGit(cwd, "for-each-ref");
    assert.equal((await read(pi, name, { repos: [cwd] })).target.base, base, name);
    assert.ok(Number(sampleGit(cwd, "rev-list", "--count", "HEAD")) < 20, name);
    assert.equal(sampleGit(cwd, "for-each-ref"), refs);
  }
  const cut = checkOut("cut");
  sampleGit(cut, "remote", "set-url", "origin", join(cut, "gone"));
  await assert.rejects(read(pi, "HEAD", { repos: [cut] }), /too shallow.*`git fetch --unshallow origin`/s);
});
