import assert from "node:assert/strict";
import { chmodSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { FORMS, pick, startEditor } from "../test/support/acp.ts";
import { alive, call, makeWorld, pidIn, until } from "../test/support/world.ts";

test("the goal's steps are the plan", async (t) => {
  const world = await makeWorld(t);
  world.script = ({ turn }) =>
    turn === 0
      ? call("update_goal", {
          steps: [
            { text: "Read", done: true },
            { text: "Fix", done: false },
          ],
        })
      : { silent: true };
  const thread = await (await startEditor(world)).open();
  const working = thread.prompt("/goal make it work");
  const { entries } = await until(() => thread.updates("plan").find((it) => it.entries.length === 2));
  assert.deepEqual(
    entries.map(({ content, status }) => `${content} ${status}`),
    ["Read completed", "Fix in_progress"],
  );
  await thread.cancel();
  assert.equal((await working).stopReason, "cancelled");
  assert.match((await thread.prompt("/goal")).text, /paused/i);
  await thread.prompt("/goal clear");
  assert.deepEqual(thread.updates("plan").at(-1).entries, []);
});

test("a goal that waits for a job keeps its prompt open, until it ends, is cancelled or the user types", async (t) => {
  const world = await makeWorld(t);
  const thread = await (await startEditor(world)).open();
  const begin = async (name) => {
    const command = `echo $$ > ${name}.pid; until [ -e ${name} ]; do sleep 0.05; done`;
    const replies = [call("bash", { command, yield_time_ms: 250 }), `Waiting for ${name}.`];
    replies.push(call("update_goal", { status: "complete" }));
    world.script = () => replies.shift() ?? "Finished.";
    const turn = thread.prompt(`/goal build ${name}`);
    await until(() => thread.text().includes(`Waiting for ${name}.`));
    return { turn, pid: await pidIn(join(world.cwd, `${name}.pid`)) };
  };
  const first = await begin("one");
  world.write({ one: "" });
  assert.match((await first.turn).text, /Goal complete.*Finished\.\s+Receipt/s);

  const second = await begin("two");
  await thread.cancel();
  assert.equal((await second.turn).stopReason, "cancelled");
  await until(() => !alive(second.pid));
  assert.match((await thread.prompt("/goal")).text, /paused/);
  await thread.prompt("/goal clear");

  const third = await begin("three");
  assert.equal((await thread.prompt("/goal pause")).stopReason, "end_turn");
  assert.deepEqual([(await third.turn).stopReason, alive(third.pid)], ["end_turn", true]);
});

test("cancel ends a commit's hook, and nothing is committed", async (t) => {
  const world = await makeWorld(t, { changed: { "a.js": "two\n" }, script: () => "Count to two" });
  world.write({ ".git/hooks/pre-commit": "#!/bin/sh\necho $$ > .git/pid; exec sleep 600\n" });
  chmodSync(join(world.cwd, ".git/hooks/pre-commit"), 0o755);
  for (const key of ["name", "email"]) world.git("config", `user.${key}`, "sample");
  world.git("add", "a.js");
  const editor = await startEditor(world, { capabilities: FORMS });
  editor.fill = ({ requestedSchema: { properties } }) => ({
    action: "accept",
    content: { choice: "0", yes: true, text: properties.text?.default },
  });
  const thread = await editor.open();
  const turn = thread.prompt("/commit");
  const hook = await pidIn(join(world.cwd, ".git/pid"));
  await thread.cancel();
  assert.equal((await turn).stopReason, "cancelled");
  await until(() => !alive(hook));
  assert.equal(world.git("rev-list", "--count", "HEAD"), "1");
});

test("without forms a commit's message is shown, to take as it is or to leave", async (t) => {
  const world = await makeWorld(t, { changed: { "a.js": "two\n" }, script: () => "Count to two" });
  for (const key of ["name", "email"]) world.git("config", `user.${key}`, "sample");
  world.git("add", "a.js");
  const editor = await startEditor(world);
  const thread = await editor.open();
  for (const [answer, subject] of [
    [/Dismiss/, "Start"],
    [/Use as it is|Yes|Commit/, "Count to two"],
  ]) {
    editor.permit = pick(answer);
    await thread.prompt("/commit");
    assert.equal(world.git("log", "-1", "--format=%s"), subject);
  }
  assert.match(editor.asked[0].toolCall.content[0].content.text, /Count to two/);
});

test("a goal's receipt is shown within its turn", async (t) => {
  const world = await makeWorld(t, {
    script: ({ turn }) => (turn === 0 ? call("update_goal", { status: "complete" }) : "Done."),
  });
  const thread = await (await startEditor(world)).open();
  const { text, stopReason } = await thread.prompt("/goal tidy");
  assert.match(text, /Done\..*Receipt: goal complete\n- Files changed: none/s);
  assert.deepEqual([stopReason, thread.updates("session_info_update").at(-1).title], ["end_turn", "/goal tidy"]);
});
