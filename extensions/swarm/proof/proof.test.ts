import assert from "node:assert/strict";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { withoutSandbox } from "../../../test/support/sandbox.ts";
import { openSession } from "../../../test/support/session.ts";
import { asked, finding, finds, reviewers, savedReport, write } from "../../../test/support/swarm.ts";
import { call, makeWorld, roleOf, writeFiles } from "../../../test/support/world.ts";

const sum = (start) => `exports.sum = (all) => all.slice(${start}).reduce((a, b) => a + b, 0);\n`;
const PROJECT = {
  committed: { "src/a.js": sum(0), ".gitignore": "node_modules/\n" },
  changed: {
    "src/a.js": sum(1),
    "src/new.js": "exports.half = (n) => n / 3;\n",
    "node_modules/same/index.js": "module.exports = require('assert').equal;",
  },
};
const check = (module, got, wanted) => `require("same")(require("../src/${module}.js").${got}, ${wanted});\n`;
const proving = (content, ...more) => [
  write("proof/p.js", content),
  ...more,
  call("submit", { command: "node proof/p.js" }),
];
const GOOD = proving(check("a", "sum([1, 2])", 3));

/** `proofs` and `fixes` map a finding's title to its lane's replies. */
function scriptOf(proofs, fixes = {}) {
  const review = finds(...Object.keys(proofs).map((title, at) => finding(title, { line: 1 + 10 * at })));
  return (request) => {
    const steps = { prover: proofs, fixer: fixes }[roleOf(request)];
    return steps
      ? (steps[request.first.split("\n")[1]][request.turn] ?? call("submit", { status: "done", summary: "Fixed." }))
      : review(request);
  };
}

const traces = (pi) => [
  pi.git("status", "--porcelain", "--ignored"),
  pi.git("worktree", "list"),
  pi.git("for-each-ref"),
  readdirSync(pi.home),
];

test("code runs each proof on the change and on the base, and nothing is left behind", async (t) => {
  const proofs = {
    "always fails": proving("process.exit(1);"),
    "too new": proving(check("new", "half(6)", 3)),
    real: GOOD,
    "brings its own defect": proving(check("a", "sum([0, 2])", 2), write("src/a.js", "exports.sum = () => 0;")),
    "does not load": proving(`require("../src/new.js"); require("absent");`),
    sixth: GOOD,
  };
  const pi = await openSession(t, { ...PROJECT, script: scriptOf(proofs) });
  const before = traces(pi);
  const { text, details } = await pi.tool("swarm", { action: "review", prove: true });
  assert.deepEqual(traces(pi), before);
  assert.deepEqual(
    savedReport(pi, details.runId).findings.map(({ title, proven, proof, verdict }) => [
      title,
      proven,
      proof?.result,
      verdict,
    ]),
    [
      ["real", true, "proven", "CONFIRMED"],
      ["too new", false, "reproduced", "CONFIRMED"],
      ["always fails", false, "failed", "CONFIRMED"],
      ["brings its own defect", false, "failed", "CONFIRMED"],
      ["does not load", false, "failed", "CONFIRMED"],
      ["sixth", undefined, undefined, "CONFIRMED"],
    ],
  );
  assert.deepEqual([details.complete, details.findings.map(({ proven }) => proven).lastIndexOf(true)], [true, 0]);
  assert.match(text, /Proven: .*\n```\n\$ node proof\/p\.js\n.*2 == 3.*Reproduced, not proven/s);
  const requests = pi.requests.length;
  await pi.command("/swarm review --prove");
  assert.equal(pi.requests.length, requests);
});

test("a proof passes the gate, and cannot write outside its copy", async (t) => {
  const settings = { drydock: { permissions: { deny: ["bash(node *)"] } } };
  const pi = await openSession(t, { ...PROJECT, settings });
  pi.world.script = scriptOf({ denied: GOOD, escapes: [call("submit", { command: `touch ${pi.cwd}/out` })] });
  const report = await pi.command("/swarm review --prove");
  assert.match(report, /2 confirmed\n.*No proof, which refutes nothing: it was not run/s);
  assert.equal(existsSync(join(pi.cwd, "out")), false);
});

for (const [fix, expected] of [
  [[write("src/a.js", sum(0))], /The proof of finding 1 now passes/],
  [[write("src/a.js", sum(2)), write("proof/p.js", "")], /The proof of finding 1 still fails: .*0 == 3/],
]) {
  test(`/swarm prove and /swarm fix take numbers, and code says: ${expected.source}`, async (t) => {
    const tries = call("bash", { command: "node proof/p.js" });
    const pi = await openSession(t, {
      ...PROJECT,
      script: scriptOf({ real: GOOD, other: [] }, { real: [tries, ...fix] }),
    });
    await pi.command("/swarm review");
    assert.match(await pi.command("/swarm prove 1"), /1 of 1 finding proven.*\$ node proof/s);
    assert.match(await pi.command("/swarm review"), /2 confirmed \(1 proven\)/);
    const fixed = await pi.command("/swarm fix 1");
    assert.match(fixed, expected);
    assert.match(fixed, /real: done · 1 file/);
    assert.match(asked(pi, "fixer")[0].first, /<proof>\n\$ node proof\/p\.js/);
    assert.match(asked(pi, "fixer")[1].last, /2 == 3/);
    assert.match(await pi.command("/swarm diff real"), /^-exports.*slice\(1\)/m);
    assert.equal(asked(pi, "main").length, 0);
  });
}

test("after an edit a proof is no longer claimed, and is run again with no lane", async (t) => {
  const pi = await openSession(t, { ...PROJECT, script: scriptOf({ real: GOOD }) });
  const proven = async (prove) => (await pi.tool("swarm", { action: "review", prove })).details.findings[0].proven;
  assert.equal(await proven(true), true);
  pi.write({ "src/new.js": "// edited\n" });
  assert.deepEqual([await proven(false), await proven(true)], [false, true]);
  assert.equal(asked(pi, "prover").length, GOOD.length);
});

test("a stored proof decides what is fixed, before a finder's silence or a judge's verdict", async (t) => {
  const pi = await openSession(t, { ...PROJECT, script: scriptOf({ real: GOOD }) });
  const after = async (files, script, request) => {
    pi.write(files);
    pi.world.script = script;
    const { details } = await pi.tool("swarm", { action: "review", ...request });
    const { findings, fixed } = savedReport(pi, details.runId);
    return [...findings, ...fixed].map(({ status, proof }) => `${status}: ${proof.result}`).join();
  };
  const refuting = reviewers({ correctness: [finding("real", { line: 1 })] }, { real: "REFUTED" });
  await pi.command("/swarm review --prove");
  assert.equal(await after({ "src/a.js": `// note\n${sum(1)}` }, finds(), { prove: true }), "still open: proven");
  assert.equal(await after({ "src/new.js": "1;\n" }, refuting, { prove: true }), "still open: proven");
  assert.equal(await after({ "README.md": "x\n" }, refuting), "still open: outdated");
  assert.equal(await after({ "src/a.js": sum(1) }, finds(), { effort: "quick" }), "still open: outdated");
  assert.equal(await after({ "src/a.js": sum("+0") }, finds()), "still open: outdated");
  assert.equal(await after({}, finds(), { prove: true }), "fixed: now passes");
  assert.equal(asked(pi, "prover").length, GOOD.length);
});

test("a proof that is run on other files is kept, and says that it now passes", async (t) => {
  const pi = await openSession(t, { ...PROJECT, script: scriptOf({ real: GOOD }) });
  await pi.command("/swarm review --prove");
  for (const [code, result, isError] of [
    [sum(0), "now passes", false],
    ["exports.total = 1;\n", "failed", true],
  ]) {
    pi.write({ "src/a.js": code });
    const answer = await pi.tool("swarm", { action: "prove", findings: [1] });
    assert.deepEqual(
      [savedReport(pi, answer.details.runId).findings[0].proof.result, !!answer.isError],
      [result, isError],
    );
    pi.write({ "src/a.js": sum(1) });
    assert.equal((await pi.tool("swarm", { action: "review", prove: true })).details.findings[0].proven, true);
  }
  assert.deepEqual([asked(pi, "finder").length, asked(pi, "prover").length], [1, GOOD.length]);
});

test("a finding whose proof has passed is offered again once its fix is reverted", async (t) => {
  const pi = await openSession(t, { ...PROJECT, script: scriptOf({ real: GOOD }) });
  await pi.command("/swarm review --prove");
  pi.write({ "src/a.js": sum(0) });
  await pi.command("/swarm prove 1");
  const rows = [];
  pi.screen.answer = ({ body }) => void rows.push(body[0]);
  await pi.command("/swarm");
  pi.write(PROJECT.changed);
  await pi.command("/swarm");
  assert.deepEqual(rows, ["1. [fixed] real", "1. [high] real"]);
});

test("a proof's own slip or its edit to tracked code shows nothing, and a crash in new code does", async (t) => {
  const breaks = 'exports.n = require("../a.js").sum([1]);';
  const readsConf = check("spec/conf", "n", 1);
  const proofs = {
    crash: proving('require("../src/new.js").half(6);'),
    slip: proving('const { half } = require("../src/new.js"); assert.ok(half);'),
    "edits by tool": proving(readsConf, write("src/spec/conf.js", breaks)),
    "edits by command": proving(`require("fs").writeFileSync("src/spec/conf.js", '${breaks}');\n${readsConf}`),
  };
  const pi = await openSession(t, {
    committed: { ...PROJECT.committed, "src/spec/conf.js": "exports.n = 1;\n" },
    changed: { ...PROJECT.changed, "src/new.js": "exports.half = (n) => n / two;\n" },
    script: (request) =>
      roleOf(request) === "finder"
        ? finds(...Object.keys(proofs).map((title) => finding(title, { file: "src/new.js", line: 1 })))(request)
        : scriptOf(proofs)(request),
  });
  const { details } = await pi.tool("swarm", { action: "review", prove: true });
  assert.deepEqual(
    savedReport(pi, details.runId).findings.map(({ proof }) => proof.result),
    ["reproduced", "failed", "failed", "failed"],
  );
});

test("where the sandbox cannot start, only the user's own setting lets proofs run, and the result says so", async (t) => {
  const settings = { drydock: { lanes: { withoutSandbox: true } } };
  const review = async (world) => {
    withoutSandbox(world);
    const pi = await openSession(t, { world, trusted: true });
    return (await pi.tool("swarm", { action: "review", prove: true })).text;
  };
  const script = scriptOf({ real: GOOD });
  const inProject = await makeWorld(t, { ...PROJECT, script });
  writeFiles(inProject.cwd, { ".pi/settings.json": JSON.stringify(settings) });
  assert.match(await review(inProject), /No proof was tried.*drydock\.lanes\.withoutSandbox/);
  const text = await review(await makeWorld(t, { ...PROJECT, script, settings }));
  assert.match(text, /\(1 proven\)/);
  assert.match(text, /proofs and their lanes ran without the sandbox/);
});
