import assert from "node:assert/strict";
import { test } from "node:test";
import * as fc from "fast-check";
import { commandsIn } from "../test/support/review-program.ts";
import { finding } from "../test/support/swarm.ts";
import { readOptions } from "./options.ts";
import { render } from "./output.ts";
import { exitCodeOf, whyUnfinished } from "./result.ts";
import { summaryOf } from "./summary.ts";

const judged = (more) => finding("overflow", { verdict: "CONFIRMED", angles: [], ...more });
function resultWith(findings, more = {}) {
  const report = { state: "finished", effort: "normal", lanes: [], parts: [], omitted: [], findings, ...more };
  return { report, text: "## Review\n\nText", error: whyUnfinished(report) };
}

test("the exit code follows the findings that stand, and what was left undone", () => {
  const failed = (role) => ({ lanes: [{ role, status: "failed", cause: "down" }] });
  const cutShort = { lanes: [{ role: "reviewer", status: "done", cause: "the token budget was spent" }] };
  const unverified = { verdict: "UNVERIFIED" };
  const rows = [
    [{ severity: "critical" }, {}, undefined, 0],
    [{ severity: "critical" }, {}, "high", 1],
    [{}, {}, "high", 1],
    [{}, {}, "critical", 0],
    [{ verdict: "PLAUSIBLE" }, {}, "low", 1],
    [{ verdict: "REFUTED" }, {}, "low", 0],
    [unverified, {}, "high", 1],
    [unverified, failed("verifier"), "high", 2],
    [unverified, { effort: "quick", ...failed("reviewer") }, "high", 1],
    [{}, failed("reviewer"), "high", 1],
    [{}, failed("reviewer"), undefined, 2],
    [{}, cutShort, "critical", 2],
    [{}, { parts: [{ read: false }] }, undefined, 2],
    [{}, failed("prover"), undefined, 0],
  ];
  for (const row of rows)
    assert.equal(exitCodeOf(resultWith([judged(row[0])], row[1]), row[2]), row[3], JSON.stringify(row));
});

test("options are read in any spelling, and an empty or unknown one is refused", () => {
  const args = [
    "#12",
    "--format=SARIF",
    "--fail-on",
    "None",
    "--comment",
    "--effort",
    "Deep",
    "--prove",
    "--budget=1.5M",
  ];
  assert.deepEqual(readOptions(args), {
    ...{ format: "sarif", failOn: undefined, out: undefined },
    request: { action: "review", target: "#12", comment: true, prove: true, effort: "deep", budget: 1_500_000 },
  });
  assert.deepEqual([readOptions(["-h"]), readOptions(["--version"])], ["help", "version"]);
  for (const bad of [
    [""],
    ["a", "b"],
    ["--model="],
    ["--budget", "0"],
    ["--format"],
    ["--fromat=json"],
    ["--prove=no"],
  ])
    assert.throws(() => readOptions(bad), /See pi-drydock-review --help/, `${bad}`);
});

test("SARIF has encoded paths from the root, lines from 1, a rule for each result, and no refuted finding", () => {
  const findings = [
    judged({ file: "a b/c:é#%.js", line: 0, angles: ["reuse"], severity: "low", scenario: "[a](https://example.com)" }),
    judged({ verdict: "REFUTED" }),
  ];
  const [{ results, tool }] = JSON.parse(render(resultWith(findings), "sarif")).runs;
  const location = { artifactLocation: { uri: "a%20b/c%3A%C3%A9%23%25.js" }, region: { startLine: 1 } };
  assert.deepEqual(
    results.map(({ level, locations }) => [level, locations]),
    [["note", [{ physicalLocation: location }]]],
  );
  assert.ok(results[0].message.text.includes("[a\\](https"));
  const rule = tool.driver.rules.find(({ id }) => id === results[0].ruleId);
  assert.ok(rule.shortDescription.text && rule.fullDescription.text && rule.help.text);
});

test("no text is a workflow command in any format, and JSON keeps it as it was", async () => {
  const unit = fc.constantFrom("#", "##", "[", ":", "::", "\n", "\r", " ", "\u00a0", "\x1b[0m", "\0", "\\", "a");
  const holds = (text) => {
    const result = { ...resultWith([judged({ title: text, scenario: text, file: text })]), text, error: text };
    for (const format of ["text", "json", "sarif"]) assert.deepEqual(commandsIn(render(result, format)), []);
    assert.equal(JSON.parse(render(result, "json")).findings[0].title, text);
  };
  await fc.assert(fc.property(fc.string({ unit, maxLength: 12 }), holds), { seed: 1, numRuns: 1000 });
});

test("the summary is inert, and fits in 1 MiB", () => {
  const live = judged({ title: "@team ![x](http://example.com/x) <img>", scenario: "é".repeat(5000) });
  const summary = summaryOf({ ...resultWith(Array(2000).fill(live)), text: `Review\n${"`".repeat(2 << 20)}` });
  assert.ok(Buffer.byteLength(summary) < 1 << 20);
  assert.doesNotMatch(summary, / @team|<img|\]\(http/);
  assert.match(summary, /was cut/);
});
