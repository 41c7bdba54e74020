import assert from "node:assert/strict";
import { test } from "node:test";
import { printPi, rpcPi } from "../../../test/support/pi.ts";
import { BRANCH, cart, FILE, KEY } from "../../../test/support/ship.ts";
import { replies, watchSession, watchWorld, write } from "../../../test/support/ship-watch.ts";
import { call, until } from "../../../test/support/world.ts";

const mutations = ({ github }) => github.requests.flatMap(({ body }) => body.match(/"mutation (\w+)/)?.[1] ?? []);

/** Ends each run at the first save that it has not met before: the step is done, and nothing of it is stored. */
async function dieAtEachSave(pi, stages) {
  await pi.command("/ship status");
  const met = new Map();
  let current = null;
  const set = (run) => {
    current = run;
    if (!run) return;
    const save = run.save.bind(run);
    let dead = false;
    run.save = async (changes = {}) => {
      if (dead) return;
      const { stage } = run.journey;
      const step = JSON.stringify([stage, changes.stage, changes.pushed, changes.watch, changes.repairs]);
      if (!stages.includes(stage) || met.has(step) || "stopped" in changes) return save(changes);
      met.set(step, stage);
      dead = true;
      throw new Error("Killed.");
    };
  };
  Object.defineProperty(pi.dock.service("ship"), "run", { get: () => current ?? undefined, set });
  return met;
}

test("killed before each save of the later stages, nothing is pushed, posted or moved twice", async (t) => {
  const world = await watchWorld(t, { open: false });
  const { reviews, github } = world;
  const both = `// theirs\n${cart(false)}`;
  reviews.threads.push({ comments: [{ by: "ada", body: "Say why" }] });
  reviews.reviews.push({ by: "ada", state: "CHANGES_REQUESTED", body: "Why 10%?" });
  world.tasks.conflict = [call("read", { path: FILE }), write(FILE, both)];
  world.tasks.comments = [write("why.md", "Why.\n"), replies(["fixed", "Said."], ["answered", "The card."])];
  const usual = github.beforeAnswer;
  github.beforeAnswer = (request) => {
    if (request.method === "POST" && request.url.pathname.endsWith("/pulls")) world.land({ [FILE]: "// theirs\n" });
    usual(request);
  };
  const pi = await watchSession(t, world);
  const stages = ["merge", "push", "threads", "mergeable", "comment", "watch"];
  const met = await dieAtEachSave(pi, stages);
  const goOn = async (words) => {
    for (let kills = -1; kills < met.size; words = "resume") {
      kills = met.size;
      await pi.ship(words);
    }
  };
  await goOn(KEY);
  assert.match(await pi.command("/ship status"), /^Shipped APP-7/);
  await pi.ship("watch");
  await goOn("resume");
  assert.equal(world.saved().watch.ended, "merged");
  assert.deepEqual(new Set(met.values()), new Set(stages));
  assert.deepEqual(mutations(world), ["Reply", "Comment", "Ready"]);
  assert.deepEqual([world.pushes(BRANCH).length, world.jiraWrites().length], [3, 2]);
  assert.equal(world.remote("rev-list", "--count", `main..${BRANCH}`), "3");
  assert.equal(`${world.remote("show", `${BRANCH}:${FILE}`)}\n`, both);
});

test("a pi that gets SIGKILL as its reply lands posts no second one", async (t) => {
  const world = await watchWorld(t);
  const { reviews, github } = world;
  reviews.threads.push({ comments: [{ by: "ada", body: "Why?" }] });
  world.tasks.comments = [replies(["answered", "Because."])];
  const usual = github.beforeAnswer;
  github.beforeAnswer = (request) => {
    if (request.body.includes("mutation"))
      github.faults.push({ match: /graphql/, times: 1, lands: true, end: "silent" });
    usual(request);
  };
  const pi = rpcPi(world);
  pi.post("/ship watch 1 --yes");
  await until(() => mutations(world).length, "the reply", 200_000);
  await pi.kill("SIGKILL");
  assert.deepEqual([world.saved().stage, world.saved().watch.replied], ["threads", undefined]);
  const { code, stdout } = await printPi(world, "/ship watch --yes");
  assert.deepEqual([code, mutations(world), world.given("comments").length], [0, ["Reply"], 1], stdout);
});
