import assert from "node:assert/strict";
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import * as fc from "fast-check";
import { angleOf, roleOf, verdicts } from "../scripts/scripted/roles.ts";
import { runEval } from "../test/support/eval.ts";
import { finding } from "../test/support/swarm.ts";
import { call, makeRepo, makeWorld, PACKAGE, writeFiles } from "../test/support/world.ts";
import { scratchRoot } from "./files.ts";
import { readOptions } from "./options.ts";
import { match } from "./review/score.ts";

const text = (mark) => Array.from({ length: 60 }, (_, at) => `const v${at} = ${at % 20 === 9 ? mark : 0};\n`).join("");
const defect = (file, line) => ({ file, lines: [line, line + 1], summary: `SECRET-LABEL ${line}`, test: "false" });
const reviewCase = (name, defects, more) => ({
  [`${name}/case.json`]: JSON.stringify({ labels: "model-labelled", defects, ...more }),
  [`${name}/before/${name}.js`]: text(0),
  [`${name}/before/old.js`]: "old\n",
  [`${name}/after/${name}.js`]: text(1),
  [`${name}/proof/proof.js`]: "SECRET-PROOF\n",
});
const CASES = {
  ...reviewCase("three", [defect("three.js", 10), defect("three.js", 30), defect("./three.js", 50)]),
  ...reviewCase("one", [defect("one.js", 30)], { deleted: ["old.js"] }),
  ...reviewCase("clean", []),
};
const at = (file, line, title) => finding(title, { file, line });
const usage = { input: 90, output: 10 };
const submit = (value) => ({ ...call("submit", value), usage });
const caseOf = ({ first }) => first.match(/\b(three|one|clean)\.js/)[1];
const isPlain = ({ system }) => system.startsWith("You are a code reviewer. You can read");
const isMatching = ({ system }) => system.startsWith("You score a code review");

/** Of four defects its finders see three, and invent three. Its judge refutes two inventions and one real one. */
function known(request) {
  if (roleOf(request) === "prover") return submit({ command: "" });
  if (roleOf(request) === "judge") {
    return { ...verdicts(request, ({ title }) => (/doubted/.test(title) ? { verdict: "REFUTED" } : {})), usage };
  }
  const answers = {
    "three all": [at("three.js", 10, "overflow"), at("three.js", 33, "leak"), at("three.js", 20, "doubted")],
    "one all": [at("b/one.js", 31, "doubted race"), at("nowhere.js", 1, "dropped")],
    "clean all": [at("clean.js", 10, "doubted copy"), at("clean.js", 50, "believed")],
    "three correctness": [at("three.js", 10, "overflow"), at("three.js", 30, "leak"), at("three.js", 50, "typo")],
    "three plain": [at("b/three.js", 50, "typo"), at("three.js", 51, "typo again"), at("nowhere.js", 1, "dropped")],
  };
  const asker = isPlain(request) ? "plain" : angleOf(request) || "all";
  return submit({ findings: answers[`${caseOf(request)} ${asker}`] ?? [] });
}

async function withCases(t, script, files = CASES) {
  const world = await makeWorld(t, { script });
  const cases = join(world.home, "cases");
  writeFiles(cases, files);
  return Object.assign(world, { cases });
}

test("a model of known accuracy gets exactly its precision, recall and F1 in every arm [quick]", async (t) => {
  const world = await withCases(t, known);
  writeFiles(world.agentDir, { "AGENTS.md": "USERS-OWN-RULE" });
  const { arms, report, markdown, folder } = await runEval(world, "review", world.cases);
  assert.deepEqual(report.errors, []);
  const { cost, "by chance": chance, proven, ...normal } = arms.normal;
  // Each defect of "three" holds one of its three added lines, and two findings are kept there.
  assert.equal(chance.toFixed(6), ((3 * (1 - (2 / 3) ** 2)) / 4).toFixed(6));
  const figures = (arm) => [arms[arm].precision, arms[arm].recall, arms[arm].F1];
  assert.deepEqual(Object.keys(arms), ["quick", "normal", "deep", "plain"]);
  assert.deepEqual(normal, { precision: 2 / 3, recall: 2 / 4, F1: 4 / 7, found: 2, missed: 2, false: 1, tokens: 600 });
  assert.equal(cost.toFixed(6), (6 * (90 * 3e-6 + 10 * 15e-6)).toFixed(6));
  assert.deepEqual([...figures("quick"), arms.quick.tokens], [3 / 6, 3 / 4, 6 / 10, 300]);
  assert.deepEqual(figures("deep"), [1, 3 / 4, 6 / 7]);
  assert.deepEqual([...figures("plain"), arms.plain.tokens], [1 / 2, 1 / 4, 2 / 6, 300]);
  assert.deepEqual([report.complete, report.total.tokens], [true, world.requests.length * 100]);
  assert.match(markdown, /\| normal +\| 66\.7% +\| 50% +\| 57\.1% /);
  assert.match(readFileSync(join(folder, "report.md"), "utf8"), /`one`, normal: `missed one.js:30`/);
  assert.ok(world.requests.filter(isPlain).some(({ first }) => /deleted file mode.*old\.js/s.test(first)));
  assert.doesNotMatch(JSON.stringify(world.requests), /SECRET-|USERS-OWN-RULE/);
  assert.ok(!existsSync(world.data("swarm")), "the user's reviews and refutations are left alone");
});

test("on the shipped cases, a model that reports each defect where it shows scores full marks", async (t) => {
  const shipped = join(PACKAGE, "eval/cases/review");
  const labels = readdirSync(shipped).map((name) => JSON.parse(readFileSync(join(shipped, name, "case.json"), "utf8")));
  let next = 0;
  // Cases run in order, and the plain reviewer is the last of each.
  const world = await makeWorld(t, {
    script(request) {
      if (roleOf(request) === "judge") return verdicts(request);
      const places = labels[isPlain(request) ? next++ : next].defects.map((it) => it.also?.[0] ?? it);
      return submit({ findings: places.map(({ file, lines }, nth) => at(file, lines[0], ["leak", "race"][nth])) });
    },
  });
  const { arms, report, progress } = await runEval(world, "review", "--arms", "normal,plain");
  assert.doesNotMatch(progress, /failed/);
  const defects = labels.flatMap((it) => it.defects);
  assert.deepEqual([report.scored, defects.some((it) => it.also)], [labels.length, true]);
  for (const arm of ["normal", "plain"]) assert.deepEqual([arms[arm].F1, arms[arm].found], [1, defects.length], arm);
  const sent = JSON.stringify(world.requests);
  for (const told of [...defects.map((it) => it.summary), "proof/", ...readdirSync(shipped)]) {
    assert.ok(!sent.includes(JSON.stringify(told).slice(1, -1)), told);
  }
});

test("a case copied from a checkout on Windows is read, and its history stays out", async (t) => {
  const files = {
    "one/case.json": `\ufeff${JSON.stringify({ Defects: [{ File: ".\\one.js", Lines: "30", Summary: "race" }] })}\r\n`,
  };
  const world = await withCases(
    t,
    (request) => {
      if (request.turn > 0) return known(request);
      return call("read", { path: ".git/SECRET_NOTE" });
    },
    files,
  );
  writeFiles(makeRepo(join(world.cases, "one/before"), { "one.js": text(0) }), { ".git/SECRET_NOTE": "SECRET-FIX" });
  makeRepo(join(world.cases, "one/after"), { "one.js": text(1) });
  const { arms, report } = await runEval(world, "review", world.cases, "--arms", "quick");
  assert.deepEqual([report.errors, arms.quick.found], [[], 1]);
  assert.doesNotMatch(JSON.stringify(world.requests), /SECRET-FIX/);
});

test("the spread is that of the repeats, and a reviewer cannot read the labels", async (t) => {
  let round = 0;
  const world = await withCases(t, (request) => {
    if (!isPlain(request)) return known(request);
    const labels = join(world.cases, "three/case.json");
    const tries = [
      ["read", { path: labels }],
      ["grep", { pattern: "SECRET", path: world.cases }],
    ];
    if (request.turn === 0) return { calls: tries };
    return submit({ findings: [10, 30, 50].slice(0, round++ * 3).map((line) => at("three.js", line, "typo")) });
  });
  const { report, markdown } = await runEval(
    world,
    "review",
    join(world.cases, "three"),
    "--repeat=2",
    "--arms=normal,plain",
  );
  const [normal, plain] = report.tables[0].arms;
  assert.deepEqual(plain.rates.recall, { mean: 0.5, sd: Math.sqrt(0.5), repeats: [0, 1] });
  assert.deepEqual(plain.rates.precision, { mean: 1, sd: null, repeats: [null, 1] });
  assert.deepEqual([normal.rates.recall.sd, normal.tokens.repeats], [0, [200, 200]]);
  assert.match(markdown, /50% ± 70\.7%/);
  assert.match(world.requests.at(-1).last, /outside the folder/);
  assert.doesNotMatch(JSON.stringify(world.requests), /SECRET-/);
});

test("a proof runs in its worktree, where the labels, the mined repository and other trials cannot be read", async (t) => {
  // Outside the home, which the sandbox hides in any case.
  const outside = mkdtempSync(join(tmpdir(), "drydock-cases-"));
  t.after(() => rmSync(outside, { recursive: true }));
  const [cases, repository] = [join(outside, "cases"), join(outside, "clone")];
  writeFiles(cases, reviewCase("one", [defect("one.js", 30)], { message: "Count from one", repository }));
  writeFiles(repository, { fix: "SECRET-FIX" });
  const labels = join(cases, "one/case.json");
  const laterTrial = join(scratchRoot(), `trial-later-${process.pid}`);
  t.after(() => rmSync(laterTrial, { recursive: true }));
  const steps = [
    call("read", { path: labels }),
    call("bash", { command: `cat ${labels} ${repository}/fix ${laterTrial}/fix; git log --format=%s` }),
    call("write", { path: "check.sh", content: "grep -q 'v29 = 0' one.js\n" }),
    call("read", { path: "check.sh" }),
    submit({ command: "sh check.sh" }),
  ];
  const script = (request) => {
    writeFiles(laterTrial, { fix: "SECRET-FIX" });
    if (roleOf(request) === "prover") return steps[request.turn];
    if (roleOf(request) === "judge") return verdicts(request);
    return submit({ findings: angleOf(request) === "correctness" ? [at("one.js", 30, "race")] : [] });
  };
  const world = await makeWorld(t, { script });
  const { arms } = await runEval(world, "review", cases, "--arms", "deep");
  const [, read, shell, , own] = world.requests.filter((it) => roleOf(it) === "prover").map(({ last }) => last);
  assert.match(read, /outside the folder/);
  assert.match(shell, /case\.json: No such file.*fix: No such file.*Count from one\nStart/s);
  assert.match(own, /v29 = 0/);
  assert.deepEqual([arms.deep.found, arms.deep.proven], [1, 1]);
  assert.doesNotMatch(JSON.stringify(world.requests), /SECRET-/);
});

test("the plain reviewer's diff has new files and no secrets, and says when it is cut short", async (t) => {
  const files = {
    ...reviewCase("one", []),
    "one/after/.env": "TOKEN=SECRET-TOKEN\n",
    "one/after/z.js": "export const fresh = 1;\n".repeat(4000),
  };
  const world = await withCases(t, known, files);
  await runEval(world, "review", world.cases, "--arms", "plain", "--model", "scripted/small");
  assert.match(world.requests[0].first, /\+export const fresh.*The diff is cut short/s);
  assert.doesNotMatch(world.requests[0].raw, /SECRET-TOKEN/);
});

test("a failed lane is an error and no miss, and the next run does only what is missing", async (t) => {
  const fails = (request) => roleOf(request) === "judge" && caseOf(request) === "one";
  const world = await withCases(t, (request) => (fails(request) ? { status: 401, text: "bad key" } : known(request)));
  const run = () => runEval(world, "review", world.cases, "--arms", "normal,plain");
  const first = await run();
  assert.deepEqual([first.report.complete, first.report.scored, first.arms.plain.missed], [false, 2, 2]);
  assert.match(first.markdown, /Incomplete:\*\* 1 trial failed.*`one`, normal: `lane judge.*bad key/s);
  world.script = known;
  const before = world.requests.length;
  const second = await run();
  assert.match(second.progress, /^Resuming: 5 of 6 trials are done/);
  assert.deepEqual([world.requests.length - before, second.arms.normal.F1, second.report.errors], [2, 4 / 7, []]);
  assert.equal(second.report.total.tokens, 900 + 100);
});

test("a judge matches by meaning and one to one, on reviews that are already paid for", async (t) => {
  const pairs = (...all) => submit({ matches: all.map(([defect, finding]) => ({ defect, finding, reason: "Same." })) });
  const idOf = ({ first }, title) => first.match(new RegExp(`^(F\\d) \\S+ ${title}$`, "m"))[1];
  const world = await withCases(t, (request) => {
    if (!isMatching(request)) return known(request);
    if (caseOf(request) === "one") return pairs();
    // "doubted" is far from every defect, and "leak" is beside one.
    const [far, near] = [idOf(request, "doubted"), idOf(request, "overflow")];
    return pairs(["D1", near], ["D1", far], ["D3", near], ["D3", near]);
  });
  const run = (...more) => runEval(world, "review", world.cases, "--arms", "quick", ...more);
  assert.equal((await run()).arms.quick.found, 3);
  const { arms, report, markdown } = await run("--judge", "scripted/small");
  const { found, missed, tokens } = arms.quick;
  assert.deepEqual([found, missed, arms.quick.false, tokens, arms.quick["by chance"]], [2, 2, 4, 300, undefined]);
  assert.deepEqual(
    world.requests.slice(3).map(({ model, tools }) => [model, ...tools]),
    Array(2).fill(["small", "submit"]),
  );
  assert.deepEqual([report.judge.model, report.judge.tokens, report.total.tokens], ["scripted/small", 200, 500]);
  assert.match(markdown, /judge scripted\/small\. It took 200 tokens and \$0\.0008/);
  assert.equal((await run()).arms.quick.found, 3);
  assert.equal(world.requests.length, 5);
});

test("a judge that fails, or names what it was not shown, is an error and no miss", async (t) => {
  const world = await withCases(t, known);
  const run = (reply) => {
    world.script = (request) => (isMatching(request) ? reply : known(request));
    return runEval(world, "review", join(world.cases, "one"), "--arms", "quick", "--judge", "scripted/other");
  };
  const naming = (finding) => submit({ matches: [{ defect: "D1", finding, reason: "Same." }] });
  for (const reply of [{ status: 401, text: "bad key" }, naming("F7")]) {
    const { report } = await run(reply);
    assert.deepEqual([report.scored, report.results, report.errors.map((it) => it.step)], [0, [], ["quick-judge"]]);
  }
  assert.equal((await run(naming("F1"))).arms.quick.found, 1);
  assert.equal(world.requests.filter((it) => !isMatching(it)).length, 1);
  await assert.rejects(runEval(world, "review", world.cases, "--judge", "nope/x"), /Unknown model "nope\/x"/);
  assert.throws(() => readOptions(["auto", "--judge", "a/b"]), /auto takes no --judge/);
  assert.throws(() => readOptions(["review", "--arms", "quick,swarm"]), /--arms has "swarm", but takes only quick/);
});

test("trials that were saved with other arms stay in the journal, and are not mixed in", async (t) => {
  const world = await withCases(t, known);
  const spend = { input: 900, output: 100, cacheRead: 0, cacheWrite: 0, cost: 1 };
  const rows = [{ arm: "no verifiers", counts: { found: 9, missed: 0, false: 0, "by chance": 0 }, spend, ms: 1 }];
  const trial = { key: "0123456789abcdef", case: "one", step: "swarm", repeat: 1, spend, ms: 1, rows };
  const saved = `${JSON.stringify({ version: 1, run: "review on scripted/model", ...trial })}\n`;
  writeFiles(world.home, { "out/trials.jsonl": saved });
  const { report, progress, folder } = await runEval(world, "review", world.cases, "--arms", "quick");
  assert.match(progress, /^Not used: 1 saved trial /);
  assert.deepEqual([report.complete, report.total.tokens], [true, 300]);
  assert.ok(readFileSync(join(folder, "trials.jsonl"), "utf8").startsWith(saved));
});

test("the budget stops a review that is under way, and --concurrency bounds its lanes", async (t) => {
  const world = await withCases(t, known);
  const limits = ["--arms=deep", "--budget=300", "--concurrency=1"];
  const { report, markdown } = await runEval(world, "review", world.cases, ...limits);
  assert.deepEqual([world.requests.length, report.total.tokens, report.scored, report.errors], [3, 300, 0, []]);
  assert.match(markdown, /budget of 300 tokens was spent\. Run it again with a larger --budget/);
});

test("a faulty case is named before anything is paid for", async (t) => {
  const world = await withCases(t, known);
  const faults = [
    ["{", /one\/case\.json cannot be read/],
    ['{"defects":[{"file":"one.js","lines":[],"summary":""}]}', /\/defects\/0\/lines/],
    [JSON.stringify({ defects: [defect("two.js", 1)] }), /names two\.js, which is not in after/],
    [JSON.stringify({ defects: [defect("one.js", 600)] }), /line 600, which is past the end/],
    [JSON.stringify({ defects: [], deleted: ["../case.json"] }), /names \.\.\/case\.json, which is not in before/],
  ];
  for (const [content, message] of faults) {
    writeFiles(world.cases, { "one/case.json": content });
    await assert.rejects(runEval(world, "review", world.cases), message);
  }
  await assert.rejects(runEval(world, "review", world.cwd), /No folder in .* has a case\.json/);
  assert.equal(world.requests.length, 0);
});

test("matching pairs as many as trying every assignment does", async () => {
  const [line, file] = [fc.integer({ min: 1, max: 25 }), fc.constantFrom("a", "b")];
  const span = fc.tuple(file, line, fc.nat(8)).map(([file, first, more]) => ({ file, first, last: first + more }));
  const fits = (it, found) => it.file === found.file && found.line >= it.first - 3 && found.line <= it.last + 3;
  const best = ([it, ...rest], free) => {
    if (!it) return 0;
    const taking = free.map((found, at) => (fits(it, found) ? 1 + best(rest, free.toSpliced(at, 1)) : 0));
    return Math.max(best(rest, free), ...taking);
  };
  const lists = [span, fc.record({ file, line })].map((item) => fc.array(item, { maxLength: 6 }));
  const property = fc.property(...lists, (defects, findings) => {
    const pairs = match(defects, findings);
    assert.ok([...pairs].every(([it, found]) => fits(it, found)));
    assert.deepEqual([pairs.size, new Set(pairs.values()).size], Array(2).fill(best(defects, findings)));
  });
  await fc.assert(property, { seed: 10, numRuns: 1000 });
});
