import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { activityOf } from "../../../../lib/work/activity/activity.ts";
import { openPull } from "../../../../scripts/scripted/github-pull-refs.ts";
import { pullWorld } from "../../../../test/support/github.ts";
import { openSession } from "../../../../test/support/session.ts";
import { EDITED, finds, SOURCE } from "../../../../test/support/swarm.ts";
import { alive, pidIn, sampleGit, writeFiles } from "../../../../test/support/world.ts";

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
