// One journey, whose pi gets SIGKILL inside every stage, and right after each write has landed.
import assert from "node:assert/strict";
import { appendFileSync, chmodSync, existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { STAGES } from "../extensions/ship/journey.ts";
import { runningServers } from "../lib/domain/dev/servers.ts";
import { stopServer } from "../lib/domain/dev/stop.ts";
import { printPi, rpcPi, WITH_PACKAGE } from "./support/pi.ts";
import { BRANCH, cart, FILE, KEY, shipWorld } from "./support/ship.ts";
import { until, writeFiles } from "./support/world.ts";

/** Each sets a trap, and gives a way to see that pi is caught in it. */
function traps(world) {
  const { home, github, jira } = world;
  const script =
    '#!/bin/sh\nmv "$HOME/set-$1" "$HOME/hit" 2>/dev/null && while [ -e "$HOME/hit" ]; do sleep 0.1; done\ntrue';
  const programs = {
    trap: script,
    "project/.git/hooks/post-commit": '#!/bin/sh\n"$HOME/trap" commit',
    "origin.git/hooks/post-receive": '#!/bin/sh\n"$HOME/trap" push',
  };
  writeFiles(home, programs);
  for (const path of Object.keys(programs)) chmodSync(join(home, path), 0o755);
  appendFileSync(join(home, ".gitconfig"), '[remote "origin"]\n\tuploadpack = ~/trap fetch && git-upload-pack\n');
  const fault = (server, it) => () => {
    const own = { ...it, times: 1 };
    server.faults.push(own);
    return () => own.times === 0;
  };
  return {
    program: (name) => () => {
      writeFiles(home, { [`set-${name}`]: "" });
      return () => existsSync(join(home, "hit"));
    },
    model: (job, at) => () => {
      let caught = false;
      world.jobs[job] = (step) => {
        caught ||= step === at;
        return step === at ? { silent: true } : undefined;
      };
      return () => caught;
    },
    jira: (on) => fault(jira, { on, landed: true, silent: true }),
    github: (match) => fault(github, { match, lands: true, end: "silent" }),
  };
}

for (const [where, flags, gh] of [
  ["the same conversation", ["--continue"], "current"],
  ["a new conversation", [], "debian"],
]) {
  test(`killed at every stage and resumed in ${where}, it opens one pull request and comments once`, async (t) => {
    const scripts = { test: "~/trap test && node --test", dev: "node server.js" };
    const files = { "package.json": JSON.stringify({ type: "module", scripts }) };
    const world = await shipWorld(t, { gh, flawed: true, files });
    world.cleanup(async () => Promise.all((await runningServers(world.cwd)).map(stopServer)));
    const trap = traps(world);
    const kills = [
      ["card", trap.jira(/GET .*\/issue\//)],
      ["branch", trap.program("fetch")],
      ["build", trap.model("build", 1)],
      ["look", trap.model("pages", 0)],
      ["review", trap.model("judge", 0)],
      ["review", trap.model("fixer", 1)],
      ["merge", trap.program("fetch")],
      ["test", trap.program("test")],
      ["verify", trap.model("rater", 0)],
      ["commit", trap.model("message", 0)],
      ["commit", trap.program("commit")],
      ["push", trap.program("push")],
      ["pr", trap.github(/^POST .*\/pulls/)],
      ["threads", trap.github(/graphql/)],
      ["ci", trap.github(/actions\/runs/)],
      ["ci", trap.model("ci", 1)],
      ["pr", trap.github(/^PATCH .*\/pulls/)],
      ["comment", trap.jira(/POST .*\/comment/)],
    ];
    // extensions/ship/watch/killed.test.ts has the rest.
    const stages = STAGES.filter((it) => it !== "mergeable" && it !== "watch");
    assert.deepEqual([...new Set(kills.map(([stage]) => stage))], stages);
    let last = null;
    for (const [stage, set] of kills) {
      const isCaught = set();
      const pi = rpcPi(world, { args: [...WITH_PACKAGE, ...flags] });
      if (last) assert.match(await pi.prompt("/ship status"), new RegExp(`at ${last}\\. pi ended while it ran`));
      pi.post(`/ship ${last ? "resume" : KEY} --yes`);
      const ended = () => pi.events.find((it) => it.message?.customType === "ship" || it.notifyType === "error");
      await until(() => isCaught() || ended(), stage, 200_000);
      assert.equal(JSON.stringify(ended()), undefined);
      await pi.kill("SIGKILL");
      assert.equal(world.saved().stage, stage);
      rmSync(join(world.home, "hit"), { force: true });
      [world.jobs, last] = [{}, stage];
    }
    const { code, stdout, stderr } = await printPi(world, ...flags, "/ship resume --yes");
    assert.equal(code, 0, stdout + stderr);
    assert.match(
      stdout,
      /^Shipped APP-7: .*1 finding fixed, 0 left open; unmerged work stays in 1 lane.*CI passed.*1 repair/s,
    );
    assert.doesNotMatch(world.github.pulls[0].body, /swarm status/);
    assert.equal(
      world.github.requests.filter(({ method, url }) => `${method} ${url.pathname}`.match(/^POST .*pulls/)).length,
      1,
    );
    assert.deepEqual([world.github.pulls.length, world.jira.cards[KEY].comments.length], [1, 1]);
    assert.doesNotMatch(stdout, /skipped|not ours/);
    assert.equal(world.remote("log", "--format=%s", `main..${BRANCH}`), "Remove a debug line\nAdd discount codes");
    assert.equal(`${world.remote("show", `${BRANCH}:${FILE}`)}\n`, cart(false));
    assert.deepEqual([world.branches(), world.remote("rev-parse", "main")], [[BRANCH, "main"], world.start]);
    assert.deepEqual(await runningServers(world.cwd), []);
  });
}
