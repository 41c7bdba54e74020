// action.yml's steps, run as a runner would. What they install comes from the package registry.
import assert from "node:assert/strict";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { parse } from "yaml";
import { openPull } from "../../scripts/scripted/github-pull-refs.ts";
import { pullWorld } from "../../test/support/github.ts";
import { commandsIn, fromManual, runProgram, start } from "../../test/support/review-program.ts";
import { EDITED, finding, finds, SOURCE } from "../../test/support/swarm.ts";
import { makeWorld, OUTER_ENV, PACKAGE, sampleGit, writeFiles } from "../../test/support/world.ts";
import { argumentsFor, reasonToSkip } from "./event.mjs";
import { chooseNode } from "./install.mjs";

const ACTION = parse(readFileSync(join(PACKAGE, "action.yml"), "utf8"));
const OWN = { repo: { full_name: "o/r" } };
const pullEvent = (more) => ({ pull_request: { number: 1, user: { login: "ann" }, head: OWN, base: OWN, ...more } });

/** Where npm finds its registry and its cache on this machine. */
const FOR_NPM = {
  npm_config_userconfig: join(OUTER_ENV.HOME, ".npmrc"),
  npm_config_cache: join(OUTER_ENV.HOME, ".npm"),
  ...Object.fromEntries(
    Object.entries(OUTER_ENV).filter(([name]) =>
      /^(npm_config_(registry|cache|userconfig|cafile)|NODE_EXTRA_CA_CERTS)$/i.test(name),
    ),
  ),
};

async function runAction(world, { event, inputs = {}, workspace = world.cwd, actor = "ann" }) {
  const temp = mkdtempSync(join(world.home, "runner-"));
  const [GITHUB_EVENT_PATH, GITHUB_OUTPUT, GITHUB_STEP_SUMMARY] = ["event", "output", "summary"].map((it) =>
    join(temp, it),
  );
  writeFiles(temp, { event: JSON.stringify(event), output: "", summary: "" });
  const context = { "runner.temp": temp, "github.token": "stand-in" };
  const expand = (text) => text.replace(/\$\{\{ (\S+) \}\}/g, (_, name) => context[name] ?? "");
  for (const name of Object.keys(inputs)) assert.ok(name in ACTION.inputs, name);
  for (const [name, input] of Object.entries(ACTION.inputs))
    context[`inputs.${name}`] = inputs[name] ?? expand(input.default ?? "");
  const [step, ...others] = ACTION.runs.steps;
  assert.deepEqual([others, step.shell, step.run.includes("${{")], [[], "bash", false]);
  const env = {
    ...{ GITHUB_EVENT_PATH, GITHUB_OUTPUT, GITHUB_STEP_SUMMARY, RUNNER_TEMP: temp, GITHUB_ACTOR: actor, CI: "true" },
    ...{ GITHUB_ACTION_PATH: PACKAGE, GITHUB_WORKSPACE: workspace, GITHUB_REPOSITORY: "o/r", GH_TOKEN: undefined },
    ...FOR_NPM,
    ...Object.fromEntries(Object.entries(step.env).map(([name, value]) => [name, expand(value)])),
  };
  const shell = ["--noprofile", "--norc", "-eo", "pipefail", "-c", step.run];
  const ended = await start(world, "bash", shell, { env, cwd: expand(step["working-directory"]) });
  for (const [, name, value] of readFileSync(GITHUB_OUTPUT, "utf8").matchAll(/^(.+?)=(.*)$/gm))
    context[`steps.${step.id}.outputs.${name}`] = value;
  const outputs = Object.fromEntries(Object.entries(ACTION.outputs).map(([name, { value }]) => [name, expand(value)]));
  return { ...ended, outputs, temp, summary: readFileSync(GITHUB_STEP_SUMMARY, "utf8") };
}

test("from a merge commit at depth 1, the action installs the program elsewhere, reviews and posts", async (t) => {
  const script = finds(finding("overflow ##[error]x", { scenario: "::error::@team" }));
  const world = await pullWorld(t, { committed: SOURCE, script });
  const models = JSON.parse(readFileSync(join(world.agentDir, "models.json"), "utf8"));
  models.providers.scripted.apiKey = "$UNSET_KEY";
  writeFileSync(join(world.agentDir, "models.json"), JSON.stringify(models));
  world.git("switch", "-qc", "theirs");
  world.write({ ...EDITED, ".npmrc": "registry=offline:\n", "package.json": "not JSON", ".node-version": "4\n" });
  world.git("add", "--all");
  world.git("commit", "-qm", "Change");
  openPull(world.cwd, world.github, { title: "##[error]title" });
  world.git("switch", "-q", "main");
  world.git("merge", "-q", "--no-ff", "-m", "Merge", "theirs");
  world.git("push", "-q", "origin", "HEAD:refs/pull/1/merge");
  const workspace = join(world.home, "workspace");
  mkdirSync(workspace);
  const git = (...args) => sampleGit(workspace, ...args);
  git("init", "-q");
  git("remote", "add", "origin", world.origin);
  git("fetch", "-q", "--depth=1", "origin", "+refs/pull/1/merge:refs/remotes/pull/1/merge");
  git("checkout", "-q", "--detach", "pull/1/merge");

  const given = parse(fromManual("name: Review")).jobs.review.steps.at(-1).with;
  const inputs = { ...given, model: "scripted/model", "api-key": "the-teams-key" };
  const { code, stdout, stderr, outputs, summary } = await runAction(world, { event: pullEvent(), inputs, workspace });
  assert.deepEqual([code, outputs["exit-code"], outputs.skipped], [1, "1", "false"], stderr);
  assert.deepEqual(commandsIn(stdout + stderr), ["::error::A finding is at or above fail-on. See the job's summary."]);
  assert.match(summary, /^- \*\*high\*\* · overflow/m);
  const [{ results }] = JSON.parse(readFileSync(outputs["sarif-file"], "utf8")).runs;
  assert.equal(results[0].locations[0].physicalLocation.artifactLocation.uri, "src/a.js");
  assert.equal(world.requests[0].headers.authorization, "Bearer the-teams-key");
  assert.equal(git("status", "--porcelain"), "");
  assert.deepEqual([world.github.reviews.reviews.length, world.github.reviews.threads.length], [1, 1]);

  await t.test("the installed program fails without a key", async () => {
    const modules = join(dirname(outputs["json-file"]), "install/node_modules");
    assert.ok(!readdirSync(join(modules, "pi-drydock")).includes("test"));
    const keyless = await runProgram(world, ["#1"], {
      program: join(modules, ".bin/pi-drydock-review"),
      cwd: workspace,
    });
    assert.deepEqual([keyless.code, /key/.test(keyless.stderr)], [2, true], keyless.stderr);
  });
});

test("a fork's or Dependabot's pull request is said to be unreviewed, and a bad input fails the step", async (t) => {
  const world = await makeWorld(t);
  const skipped = [
    [{ event: pullEvent({ head: { repo: { full_name: "other/r" } } }) }, /fork/],
    [{ event: pullEvent({ head: { repo: null } }) }, /fork/],
    [{ event: pullEvent(), actor: "dependabot[bot]" }, /Dependabot/],
  ];
  for (const [run, why] of skipped) {
    const { code, stdout, summary, outputs, temp } = await runAction(world, run);
    assert.deepEqual([code, outputs.skipped, outputs["sarif-file"], readdirSync(temp).length], [0, "true", "", 3]);
    for (const said of [stdout, summary]) assert.match(said, why);
  }
  const bad = await runAction(world, { event: pullEvent(), inputs: { comment: "maybe" } });
  assert.deepEqual([bad.code, /Failed/.test(bad.summary), world.requests], [2, true, []]);
});

test("each event has its target, and only a pull request gets comments", () => {
  const env = { INPUT_COMMENT: "true" };
  const repository = { default_branch: "main" };
  assert.deepEqual(argumentsFor(pullEvent(), { ...env, INPUT_FAIL_ON: "low" }), [
    "--fail-on=low",
    "--comment",
    "--",
    "#1",
  ]);
  assert.deepEqual(argumentsFor({ before: "a1", after: "b2" }, env), ["--", "a1..b2"]);
  assert.deepEqual(argumentsFor({ before: "000", after: "b2", repository }, env), ["--", "origin/main...b2"]);
  const onMain = { ref: "refs/heads/main", before: "a1", after: "b2", forced: true, repository };
  assert.deepEqual(argumentsFor(onMain, env), ["--", "a1...b2"]);
  assert.deepEqual(argumentsFor({ ...onMain, ref: "refs/heads/x" }, env), ["--", "origin/main...b2"]);
  assert.match(reasonToSkip({ ...onMain, before: "000" }, env), /created the default branch/);
  assert.deepEqual(argumentsFor({ merge_group: { base_sha: "a1", head_sha: "b2" } }, env), ["--", "a1..b2"]);
  assert.deepEqual(argumentsFor({}, { ...env, INPUT_TARGET: "--help" }), ["--", "--help"]);
  assert.throws(() => argumentsFor({}, env), /Set the input target/);
});

test("an old Node gives way to one of the tool cache", async (t) => {
  const { home } = await makeWorld(t, { committed: null });
  const at = (version) => `node/${version}/${process.arch}/bin/node`;
  writeFiles(home, { [at("20.1.0")]: "" });
  assert.throws(() => chooseNode("20.1.0", home), /Add actions\/setup-node/);
  writeFiles(home, { [at("24.2.0")]: "" });
  assert.equal(chooseNode("20.1.0", home), join(home, at("24.2.0")));
});
