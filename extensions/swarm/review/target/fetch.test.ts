import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { activityOf } from "../../../../lib/work/activity/activity.ts";
import { openPull } from "../../../../scripts/scripted/github-pull-refs.ts";
import { pullWorld } from "../../../../test/support/github.ts";
import { openSession } from "../../../../test/support/session.ts";
import { EDITED, finds, SOURCE } from "../../../../test/support/swarm.ts";
import { alive, makeWorld, pidIn, sampleGit, writeFiles } from "../../../../test/support/world.ts";

/** A pull request whose commit only the origin has. */
async function withRemotePull(t) {
  const world = await pullWorld(t, { committed: SOURCE, script: finds() });
  const theirs = join(world.home, "theirs");
  sampleGit(world.home, "clone", "-q", world.origin, theirs);
  writeFiles(theirs, EDITED);
  sampleGit(theirs, "commit", "-qam", "Theirs");
  openPull(theirs, world.github, { head: "eve:fix" });
  return world;
}

test("Esc stops the fetch of a typed review", async (t) => {
  const world = await withRemotePull(t);
  const pidFile = join(world.home, "pid");
  writeFiles(world.home, {
    "stall.sh": `echo $$ > ${pidFile}; exec sleep 60`,
    ".gitconfig": `[uploadpack]\npackObjectsHook = sh ${world.home}/stall.sh\n`,
  });
  const pi = await openSession(t, { world });
  const answer = pi.command("/swarm review #1");
  const server = await pidIn(pidFile);
  world.cleanup(() => alive(server) && process.kill(server));
  activityOf(pi.dock).interrupt();
  assert.match(await answer, /stopped before it began/);
  assert.deepEqual([activityOf(pi.dock).list(), world.requests], [[], []]);
});

test("a pull request comes from whichever remote has it, if none is named as its repository", async (t) => {
  const world = await withRemotePull(t);
  sampleGit(world.home, "init", "-q", "--bare", "fork.git");
  world.git("remote", "rename", "origin", "upstream");
  world.git("remote", "add", "origin", join(world.home, "fork.git"));
  const pi = await openSession(t, { world });
  assert.match(await pi.command("/swarm review #1"), /^## Review: no findings · pull request o\/r#1/);
});

test("a blobless clone gets the target's files in one fetch", async (t) => {
  const world = await makeWorld(t, { committed: { "src/a.js": "export function total(n) {}\n" }, script: finds() });
  const [cwd, log] = [join(world.home, "blobless"), join(world.home, "fetches")];
  world.git("config", "uploadpack.allowFilter", "true");
  sampleGit(world.home, "clone", "-q", "--filter=blob:none", `file://${world.cwd}`, cwd);
  world.write(Object.fromEntries(Array.from({ length: 12 }, (_, at) => [`use${at}.js`, `total(${at});\n`])));
  world.git("add", "--all");
  world.git("commit", "-qm", "Others' work");
  world.git("switch", "-qc", "theirs");
  world.write({ "src/a.js": "export function total() {}\n" });
  world.git("commit", "-qam", "Theirs");
  world.git("switch", "-q", "main");
  writeFiles(world.home, {
    "count.sh": `echo >> ${log}; exec "$@"`,
    ".gitconfig": `[uploadpack]\npackObjectsHook = sh ${world.home}/count.sh\n`,
  });
  const pi = await openSession(t, { world, cwd });
  assert.match(await pi.command("/swarm review branch theirs"), /^## Review: no findings/);
  assert.match(world.requests[0].first, /use\d+\.js/);
  // The commits, and then their files.
  assert.equal(readFileSync(log, "utf8").length, 2);
});
