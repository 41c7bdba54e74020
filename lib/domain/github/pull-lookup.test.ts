import assert from "node:assert/strict";
import { test } from "node:test";
import { openPull } from "../../../scripts/scripted/github-pull-refs.ts";
import { sampleGit } from "../../../scripts/scripted/home.ts";
import { pullWorld } from "../../../test/support/github.ts";
import { openSession } from "../../../test/support/session.ts";
import { findPull } from "./pull-lookup.ts";

test("a pull request is found by its number or page, and only on the repository's host", async (t) => {
  const world = await pullWorld(t);
  const { dock, cwd } = await openSession(t, { world, features: [] });
  sampleGit(cwd, "commit", "--allow-empty", "-m", "Theirs");
  openPull(cwd, world.github);
  openPull(cwd, world.github, { head: "eve:fix" });
  const [own, fork] = [
    await findPull(dock, cwd, "#1"),
    await findPull(dock, cwd, "https://github.com/o/r/pull/2/files"),
  ];
  assert.deepEqual([own.isFork, fork.isFork, fork.address.url], [false, true, "https://github.com/o/r/pull/2"]);
  assert.deepEqual(fork.head, { branch: "fix", commit: sampleGit(world.origin, "rev-parse", "refs/pull/2/head") });
  assert.deepEqual(fork.base, { branch: "main", commit: world.commit });
  await assert.rejects(findPull(dock, cwd, "#3"), { fault: "not-found", message: /no pull request #3/ });
  await assert.rejects(findPull(dock, cwd, "https://github.com/x/y/pull/1"), /no pull request x\/y#1/);
  await assert.rejects(findPull(dock, cwd, "https://other.invalid/o/r/pull/1"), /No remote .* other\.invalid/);
});
