import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { writeFiles } from "../../test/support/world.ts";
import { parseShip } from "./arguments.ts";
import { allOf, defaultCheck } from "./checks.ts";
import { stepsIn } from "./plan.ts";

test("the default checks are the tests, and those of CI's commands that only check and can run here", async (t) => {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "checks-")));
  t.after(() => rmSync(root, { recursive: true }));
  const scripts = {
    test: "t",
    lint: "eslint .",
    "lint:fix": "x",
    "lint:css": "stylelint --fix",
    types: "tsc --noEmit",
  };
  const never = [
    ...["ci", "run build", "run deploy", "run lint:fix", "run lint:css", "run lint:absent"].map((it) => `npm ${it}`),
    ...["npx eslint .", "npx tsc", "npm run lint -- $FILES", "npm run lint | tee log", "make install-lint"],
    "cd web && npm run lint -- --web",
  ];
  const steps = [
    ...never.map((run) => ({ run })),
    { run: "npm ci && npm run lint\nnpm run types\nnpx tsc --noEmit -p test" },
    { run: "npm run lint -- --soft", "continue-on-error": true },
    { run: "npm run typecheck", "working-directory": "web" },
    { run: "npm run lint", "working-directory": ".." },
  ];
  const workflow = (on, steps) => JSON.stringify({ on, jobs: { one: { steps }, two: { steps } } });
  writeFiles(root, {
    "package.json": JSON.stringify({ scripts: { ...scripts, build: "tsc", deploy: "eslint . && publish" } }),
    "web/package.json": JSON.stringify({ scripts: { typecheck: "x" } }),
    "node_modules/.bin/tsc": "",
    ".github/workflows/ci.yml": workflow({ pull_request: null }, steps),
    ".github/workflows/night.yml": workflow("schedule", [{ run: "npm run lint -- --all" }]),
    ".github/workflows/broken.yaml": "on: [",
  });
  assert.equal(
    await defaultCheck(root, root),
    `npm run test && npm run lint && npm run types && npx tsc --noEmit -p test && ( cd ${root}/web && npm run typecheck )`,
  );
});

test("repeated checks pass only if each does", () => {
  const run = (...checks) => execSync(allOf(checks), { cwd: tmpdir(), encoding: "utf8" });
  assert.throws(() => run("false", "true; true"));
  assert.throws(() => run("false", "false || true"));
  assert.throws(() => run("true # a note", "false"));
  assert.equal(run("cd /", "pwd").trim(), realpathSync(tmpdir()));
});

test("issues, --plan and --budget are read from the command", () => {
  assert.deepEqual(parseShip("--plan #12: only the API --budget 1.5m"), {
    ...{ action: "start", key: "#12", description: "only the API" },
    ...{ yes: false, plan: true, budget: 1_500_000 },
  });
  assert.equal(parseShip("#12b is a colour").key, undefined);
  assert.throws(() => parseShip("--plan"), /needs work to plan/);
  assert.throws(() => parseShip("#12 --budget much"), /is no budget/);
  const { costBudget, timeLimitMs, check } = parseShip("#12 --budget $5 --time 30m --check “make test”");
  assert.deepEqual([costBudget, timeLimitMs, check], [5, 1_800_000, "make test"]);
  for (const typed of ["--check npm run test Fix it", "Fix it --check cargo test", "resume --check npm run test --yes"])
    assert.throws(() => parseShip(typed), /in quotes/);
  assert.ok(parseShip("say why --check npm test fails here").description);
  assert.throws(() => parseShip("#12 --plna"), /cannot use --plna/);
  assert.throws(() => parseShip("https://github.com/o/r/pull/3"), /\/ship watch/);
});

test("a plan is the answer's longest numbered list, with what is nested in it", () => {
  const answer = "Plan:\n1. One\n   - a\n   1. b\n\n2) Two\n```\n3. code\n```\n**3. Three**\n\nQuestions:\n1. Why?";
  assert.deepEqual(stepsIn(answer), ["One - a 1. b", "Two", "Three"]);
  assert.deepEqual(stepsIn("No idea."), []);
});
