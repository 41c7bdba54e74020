import assert from "node:assert/strict";
import { test } from "node:test";
import { openSession } from "../../../../test/support/session.ts";
import { asked, finding, finds, fixers, reviewers } from "../../../../test/support/swarm.ts";
import { call, candidatesOf, roleOf, writeFiles } from "../../../../test/support/world.ts";

const source = (length, word, edits = {}) =>
  Array.from({ length }, (_, n) => `${edits[n + 1] ?? `${word}${n + 1}();`}\n`).join("");
const CHANGE = { changed: { "src/a.js": source(60, "a") } };
const [FIRST, SECOND] = [finding("overflow of totals", { line: 10 }), finding("race between writers", { line: 40 })];
const review = (pi, more) => pi.tool("swarm", { action: "review", ...more });
const marks = ({ details }) => details.findings.map(({ title, status, line }) => `${title}: ${status} at ${line}`);
const lanes = (pi) => pi.requests.map(roleOf).filter((role) => role !== "main");

test("the same review of an unchanged change makes no request, in another pi too", async (t) => {
  const pi = await openSession(t, { ...CHANGE, script: finds(FIRST) });
  const first = await pi.command("/swarm review");
  const other = await openSession(t, { world: pi.world });
  assert.ok((await other.command("/swarm review")).startsWith(first));
  assert.equal(pi.requests.length, 2);
  for (const words of ["--fresh", "other notes", "--model scripted/other"]) await pi.command(`/swarm review ${words}`);
  pi.write({ "AGENTS.md": "A new rule.", ".git/info/exclude": "AGENTS.md" });
  await pi.command("/swarm review --model scripted/other");
  assert.equal(asked(pi, "finder").length, 5);
});

test("after an edit each finding is new, still open or fixed", async (t) => {
  const pi = await openSession(t, { ...CHANGE, script: finds(FIRST, SECOND) });
  assert.deepEqual(marks(await review(pi)), [
    "overflow of totals: undefined at 10",
    "race between writers: undefined at 40",
  ]);
  pi.write({ "src/a.js": source(60, "a", { 10: "guard();\nmended();" }) });
  pi.world.script = finds({ ...SECOND, line: 41 }, finding("lost error", { line: 20 }));
  const second = await review(pi);
  assert.match(asked(pi, "finder")[1].first, /<earlier>.*overflow of totals.*near line 41: race/s);
  assert.deepEqual(marks(second), ["race between writers: still open at 41", "lost error: new at 20"]);
  assert.match(second.text, /1 fixed.*still open.* · new.*- Fixed: overflow of totals/s);
});

test("a finder's silence does not fix a finding whose code is untouched: the judge decides", async (t) => {
  const pi = await openSession(t, { ...CHANGE, script: finds(FIRST, SECOND) });
  await review(pi);
  pi.write({ "src/a.js": `// new\n${source(60, "a")}` });
  pi.world.script = reviewers({}, { race: "REFUTED" });
  const second = await review(pi);
  assert.deepEqual(marks(second), ["overflow of totals: still open at 11"]);
  assert.match(second.text, /- Fixed: race/);
});

test("only the parts that changed, or that were not finished, are read again", async (t) => {
  const changed = Object.fromEntries(["x", "y", "z"].map((name) => [`${name}/f.js`, source(1500, name)]));
  const partOf = ({ first }) => first.match(/^=== (\w)/m)[1];
  let broken = "z";
  const script = (request) => {
    if (roleOf(request) !== "finder") return reviewers()(request);
    const name = partOf(request);
    return name === broken ? { status: 400 } : call("submit", { findings: [finding(`in ${name}`, { file: "f.js" })] });
  };
  const pi = await openSession(t, { changed, script });
  assert.match((await review(pi)).text, /Not read to the end: `z\/f\.js`/);
  broken = "";
  pi.write({ "y/f.js": source(1500, "y", { 900: "edited();" }) });
  pi.requests.length = 0;
  const second = await review(pi);
  assert.deepEqual(asked(pi, "finder").map(partOf).sort(), ["y", "z"]);
  assert.deepEqual(
    asked(pi, "judge")
      .flatMap(candidatesOf)
      .map(({ title }) => title),
    ["in y", "in z", "in x"],
  );
  assert.deepEqual(marks(second).sort(), ["in x: still open at 2", "in y: still open at 2", "in z: new at 2"]);
  assert.equal(second.details.complete, true);
});

test("after a judge has failed, the next review only judges", async (t) => {
  const script = finds(FIRST);
  const pi = await openSession(t, {
    ...CHANGE,
    script: (request) => (roleOf(request) === "judge" ? { status: 400 } : script(request)),
  });
  await review(pi);
  pi.world.script = script;
  assert.equal((await review(pi)).details.findings[0].verdict, "CONFIRMED");
  assert.deepEqual(lanes(pi), ["finder", "judge", "judge"]);
});

test("a dismissal holds while its code stays, and can be listed and taken back", async (t) => {
  const pi = await openSession(t, { ...CHANGE, script: finds(FIRST, SECOND) });
  await review(pi);
  await pi.command("/swarm dismiss 1 totals are capped upstream");
  assert.match(await pi.command("/swarm fix 1"), /Finding 1 is dismissed/);
  assert.deepEqual(
    (await review(pi)).details.findings.map(({ number }) => number),
    [2],
  );
  assert.equal(lanes(pi).length, 2);

  pi.write({ "src/a.js": `// moved\n${source(60, "a")}` });
  pi.world.script = finds({ ...FIRST, line: 11 }, finding("unrelated null", { line: 11 }));
  const moved = await review(pi, { fresh: true });
  assert.match(asked(pi, "finder")[1].first, /<dismissed>\nsrc\/a\.js:11 overflow of totals\n.*capped upstream/);
  assert.deepEqual(
    moved.details.findings.map(({ title }) => title),
    ["unrelated null"],
  );
  assert.match(
    await pi.command("/swarm dismissed"),
    /^D1 src\/a\.js:11 overflow of totals: totals are capped upstream\n/,
  );

  pi.write({ "src/a.js": `// moved\n${source(60, "a", { 10: "other();" })}` });
  assert.equal((await review(pi, { fresh: true })).details.findings.length, 2);
  assert.match(await pi.command("/swarm dismissed"), /lapsed/);
  assert.match(await pi.command("/swarm undismiss D7"), /"D7" is not dismissed/);
  await pi.command("/swarm undismiss d1");
  assert.match(await pi.command("/swarm dismiss"), /Nothing is dismissed/);
});

test("taking a dismissal back has the finders look again, since they were told to keep quiet", async (t) => {
  const pi = await openSession(t, { ...CHANGE, script: finds(FIRST) });
  await review(pi);
  await pi.command("/swarm dismiss 1");
  pi.world.script = finds();
  await review(pi, { fresh: true });
  await pi.command("/swarm undismiss D1");
  pi.world.script = finds(FIRST);
  assert.equal((await review(pi)).details.findings.length, 1);
});

test("a bare /swarm picks findings to dismiss, bring back and fix", async (t) => {
  const pi = await openSession(t, { ...CHANGE, script: finds(FIRST, SECOND) });
  assert.match(await pi.command("/swarm"), /^Usage:.*\/swarm review/s);
  await review(pi);
  const picking = (...picks) => {
    pi.screen.answer = ({ kind, body }) => {
      const next = picks.shift();
      return kind === "input" ? next : body.find((label) => next && label.includes(next));
    };
    return pi.command("/swarm");
  };
  assert.match(await picking("race", "Back", "overflow", "Dismiss", "meant"), /Dismissed 1: overflow/);
  assert.match(await picking("Take a dismissal back", "overflow"), /Taken back: D1 .*: meant/);
  pi.world.script = fixers({ [SECOND.title]: [call("write", { path: "b.js", content: "lock\n" })] });
  assert.match(await picking("race", "Fix"), /race-between-writers: done/);
  assert.match(await picking("See or merge", "Show race"), /```diff\n.*\+lock/s);
  assert.equal(await picking(), "");
  assert.match(await picking("race", "Show its fix"), /\+lock/);
  assert.match(await picking("race", "Merge its fix"), /^Merged 1 of 1/);
  await pi.command("/swarm clean");
  const offers = [];
  pi.screen.answer = ({ body }) => (offers.push(body) === 1 ? body.find((label) => label.includes("race")) : undefined);
  await pi.command("/swarm");
  assert.match(offers[0].join(), /\[fix merged\] race/);
  assert.deepEqual(
    offers.flat().filter((label) => label.startsWith("Fix")),
    [],
  );
});

test("a finding's fix is merged only while its merge is not undone, also after a clean or a restart", async (t) => {
  const pi = await openSession(t, { ...CHANGE, script: finds(SECOND), features: ["swarm", "undo"] });
  await review(pi);
  pi.world.script = fixers({ [SECOND.title]: [call("write", { path: "b.js", content: "lock\n" })] });
  assert.match(await pi.command("/swarm fix 1"), /^Fix: 1 lane, 1 done\nA lane is .*\n {2}Finding 1: race between/s);
  const offered = async (session = pi) => {
    const rows = [];
    session.screen.answer = ({ body }) => void rows.push(...body);
    await session.command("/swarm");
    return rows.map((row) => /\[(.*)\]/.exec(row)?.[1] ?? row);
  };
  assert.match(await pi.command("/swarm merge"), /\n\/undo takes this back\. \/swarm clean removes .*-swarm`/);
  await pi.command("/swarm merge race-between-writers");
  assert.deepEqual(await offered(), ["fix merged"]);
  await pi.command("/undo --yes");
  const open = [SECOND.severity, "See or merge 1 fix"];
  assert.deepEqual([await offered(), await offered(await openSession(t, { world: pi.world }))], [open, open]);
  assert.match((await review(pi)).text, /1 confirmed.*Nothing has changed/s);
  await pi.command("/redo --yes");
  await pi.command("/swarm clean");
  assert.deepEqual(await offered(), ["fix merged"]);
  await pi.command("/undo --yes");
  assert.deepEqual(await offered(), [SECOND.severity]);
  await pi.command("/swarm fix 1");
  await pi.command("/swarm merge");
  assert.deepEqual(await offered(), ["fix merged"]);
});

test("a report of format 1 with no numbers keeps the numbers that it was shown with", async (t) => {
  const pi = await openSession(t, { ...CHANGE, script: fixers({}) });
  const old = (found, verdict) => ({
    ...found,
    quote: "",
    angles: ["correctness"],
    duplicates: [],
    verdict,
    reason: "Traced.",
  });
  const spend = { input: 1, output: 1, cacheRead: 0, cacheWrite: 0, cost: 0 };
  const report = {
    ...{
      version: 1,
      runId: "20260101-000000-review-ab12",
      state: "finished",
      owner: { pid: 1, start: "0" },
      repos: [pi.cwd],
    },
    ...{ change: "uncommitted changes on main", files: 1, model: "a/b", dropped: [], omitted: [], skippedAngles: [] },
    ...{ warnings: [], lanes: [{ label: "reuse", role: "reviewer", status: "done", spend, ms: 1 }], spend, ms: 1 },
    findings: [old(FIRST, "PLAUSIBLE"), old(SECOND, "CONFIRMED")],
  };
  writeFiles(pi.data("swarm", report.runId), { "report.json": JSON.stringify(report) });
  assert.match(await pi.command("/swarm status"), /Last review: .*ab12/);
  assert.match(await pi.command("/swarm fix 1"), /race-between-writers: done/);
  assert.match(await pi.command("/swarm dismiss 2"), /Dismissed 2: overflow/);
  assert.match(await pi.command("/swarm fix 9"), /has no finding 9.*It has 1\./);
});

test("an edit to prose fixes nothing, and a refutation of what is reported again is shown as one", async (t) => {
  const pi = await openSession(t, { ...CHANGE, script: finds(FIRST) });
  await review(pi);
  pi.write({ "README.md": "one\n" });
  pi.world.script = finds();
  assert.deepEqual(marks(await review(pi, { effort: "quick" })), ["overflow of totals: still open at 10"]);
  pi.write({ "other.js": "two\n" });
  pi.world.script = reviewers({ correctness: [FIRST] }, { overflow: "REFUTED" });
  const { text } = await review(pi);
  assert.match(text, /- Refuted: \[high\] overflow/);
  assert.doesNotMatch(text, /fixed/i);
});

test("the judge is asked whether an edit in one part has fixed a finding in another", async (t) => {
  const changed = { "x/f.js": source(1500, "x"), "y/f.js": source(1500, "y") };
  const inX = finds(finding("helper is absent", { file: "x/f.js" }));
  const script = (request) => (/^=== y/m.test(request.first) ? finds() : inX)(request);
  const pi = await openSession(t, { changed, script });
  await review(pi);
  pi.write({ "y/f.js": source(1500, "y", { 900: "function helper() {}" }) });
  pi.world.script = reviewers({}, { helper: "REFUTED" });
  const second = await review(pi);
  assert.deepEqual(marks(second), []);
  assert.match(second.text, /- Fixed: helper is absent/);
  assert.match(asked(pi, "judge")[1].first, /function helper/);
});

test("a dismissal covers neither a finding that stood beside it nor a more severe one", async (t) => {
  const twin = (line, severity) => finding("Missing null check", { line, severity });
  const pi = await openSession(t, {
    ...CHANGE,
    script: finds(twin(28, "critical"), twin(2, "medium"), twin(12, "low")),
  });
  const open = async (more) => (await review(pi, more)).details.findings.map(({ line }) => line);
  await review(pi);
  await pi.command("/swarm dismiss 2");
  assert.deepEqual(await open(), [28, 12]);
  pi.write({ "src/a.js": source(60, "a", { 7: "one();\ntwo();" }) });
  pi.world.script = finds(twin(29, "critical"), twin(2, "medium"), twin(13, "low"));
  assert.deepEqual(await open({ fresh: true }), [29, 13]);
  pi.world.script = finds(twin(2, "high"));
  assert.deepEqual(await open({ fresh: true }), [2]);
});

test("the line decides between files of one name, and a finding that fits none stays named", async (t) => {
  const changed = { "a/index.js": source(3, "a"), "b/index.js": source(50, "b") };
  const at = (line) => finding(`crash${line}`, { file: "index.js", line, severity: "critical" });
  const pi = await openSession(t, { changed, script: finds(at(40), at(2)) });
  const { details } = await review(pi);
  assert.deepEqual(
    details.findings.map(({ file, line }) => [file, line]),
    [["b/index.js", 40]],
  );
  pi.world.script = finds(at(2));
  for (const more of [{ fresh: true }, { prove: true }]) {
    const { text } = await review(pi, more);
    assert.match(text, /\[critical\] crash2/);
    assert.doesNotMatch(text, /no findings/);
  }
});
