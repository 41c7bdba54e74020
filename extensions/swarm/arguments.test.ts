import assert from "node:assert/strict";
import { test } from "node:test";
import { usageText } from "../../lib/base/usage/usage.ts";
import { parseSwarm } from "./arguments.ts";
import help from "./help.json" with { type: "json" };

test("options stand before or after the notes, and the rest is notes", () => {
  const cases = {
    " Review ": { action: "review" },
    "review branch": { action: "review", scope: "branch" },
    "review branches look wrong": { action: "review", notes: "branches look wrong" },
    "review --base=dev see --budget 5000 x": {
      action: "review",
      base: "dev",
      notes: "see --budget 5000 x",
    },
    "review check the --base flag works --budget 5000": {
      action: "review",
      notes: "check the --base flag works",
      budget: 5000,
    },
    "review --budget 400k": { action: "review", budget: 400_000 },
    "review --budget=1.5M": { action: "review", budget: 1_500_000 },
    "review the cache --budget 20,000": { action: "review", notes: "the cache", budget: 20_000 },
    "review branch names are validated": { action: "review", notes: "branch names are validated" },
    "review branch watch the cache": { action: "review", scope: "branch", notes: "watch the cache" },
    "dismiss 1 3 not a bug": { action: "dismiss", findings: [1, 3], reason: "not a bug" },
    "dismiss 1 3rd party": { action: "dismiss", findings: [1], reason: "3rd party" },
    'review repos="my api,web" --angles Reuse,altitude': {
      action: "review",
      repos: ["my api", "web"],
      angles: ["reuse", "altitude"],
    },
    "review x=1 is suspect": { action: "review", notes: "x=1 is suspect" },
    "review check that budget=100 is enforced": { action: "review", notes: "check that budget=100 is enforced" },
    "review model=null crashes": { action: "review", notes: "model=null crashes" },
    "review does --fresh work, and is --budget ever used": {
      action: "review",
      notes: "does --fresh work, and is --budget ever used",
    },
    'review is "--base x" read': { action: "review", notes: 'is "--base x" read' },
    "review -- --budget 5 is low": { action: "review", notes: "--budget 5 is low" },
    "review --prove branch the cache --effort Deep --fresh": {
      action: "review",
      prove: true,
      scope: "branch",
      notes: "the cache",
      effort: "deep",
      fresh: true,
    },
    "fix 1 and #3, 5-6": { action: "fix", findings: [1, 3, 5, 6] },
    "fix 3 flaky tests": { action: "fix", notes: "3 flaky tests" },
    "prove 1 3": { action: "prove", findings: [1, 3] },
    "dismiss 2: 3 retries are meant": { action: "dismiss", findings: [2], reason: "3 retries are meant" },
    "dismiss 2, 3": { action: "dismiss", findings: [2, 3], reason: "" },
    dismiss: { action: "dismissed" },
    "merge a, b": { action: "merge", lanes: ["a", "b"] },
    "clean --force a": { action: "clean", force: true, lanes: ["a"] },
  };
  for (const [typed, request] of Object.entries(cases)) assert.deepEqual(parseSwarm(typed), request);
});

test("wrong words are named with what would do", () => {
  assert.throws(() => parseSwarm("reveiw"), /does not know "reveiw".*\/swarm review/s);
  assert.throws(() => parseSwarm("kill everything"), /does not know/);
  assert.throws(() => parseSwarm("review --budget lots"), /"lots" is no budget in tokens/);
  assert.throws(() => parseSwarm("review --budget $5"), /"\$5" is no budget in tokens.*500k/);
  assert.throws(() => parseSwarm("review --angles style"), /"correctness" or/);
  assert.throws(() => parseSwarm("review --bse main"), /--bse is no option/);
});

test("the review's help says what is reviewed by default, with --base and with --repos", () => {
  const text = usageText(help.swarm, "review");
  for (const row of [/review \[NOTES\] .*not committed/, /--base .*whole branch/, /--repos .*as one change/])
    assert.match(text, row);
});
