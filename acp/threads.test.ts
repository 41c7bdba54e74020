import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { globSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { startEditor } from "../test/support/acp.ts";
import { printPi } from "../test/support/pi.ts";
import { DIRTY, finding, reviewers } from "../test/support/swarm.ts";
import { alive, call, makeRepo, makeWorld, PACKAGE, pidIn, until, writeFiles } from "../test/support/world.ts";

const APPROVING = { drydock: { permissions: { mode: "always-approve" } } };
const PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==";
const sessionFiles = (world) => globSync("sessions/**/*.jsonl", { cwd: world.agentDir });
const inTurn =
  (...replies) =>
  () =>
    replies.shift() ?? "done";

test("a thread streams, goes on in the terminal, and loads with its history in its own folder", async (t) => {
  const edit = call("edit", { path: "a.js", edits: [{ oldText: "one", newText: "two" }] });
  const world = await makeWorld(t, {
    settings: APPROVING,
    script: inTurn({ ...edit, thinking: "Hm.", text: "On it." }),
  });
  const editor = await startEditor(world);
  const thread = await editor.open();
  assert.deepEqual(await thread.prompt("change it"), { stopReason: "end_turn", text: "On it.done" });
  const path = join(world.cwd, "a.js");
  const diff = { type: "diff", path, oldText: "one\n", newText: "two\n" };
  assert.equal(thread.updates("agent_thought_chunk")[0].content.text, "Hm.");
  assert.partialDeepStrictEqual(thread.updates("tool_call"), [
    { kind: "edit", title: "edit a.js", locations: [{ path }] },
  ]);
  assert.partialDeepStrictEqual(thread.updates("tool_call_update"), [{ status: "completed", content: [diff] }]);
  const usage = thread.updates("usage_update").at(-1);
  assert.ok(usage.used > 0 && usage.size === 200_000 && usage.cost.amount > 0);
  const answered = editor.wire.findIndex(({ result }) => result?.sessionId);
  assert.ok(answered < editor.wire.findIndex(({ method }) => method), "no update precedes the thread's id");
  await editor.request("session/close", { sessionId: thread.sessionId });
  await assert.rejects(thread.prompt("more"), { code: -32002 });

  assert.equal((await printPi(world, "--continue", "from the terminal")).code, 0);
  const again = await startEditor(world);
  const loaded = await again.load(thread.sessionId, { cwd: world.home });
  assert.deepEqual(
    loaded.updates("user_message_chunk").map(({ content }) => content.text),
    ["change it", "from the terminal"],
  );
  assert.partialDeepStrictEqual(loaded.updates("tool_call_update"), [{ status: "completed", content: [diff] }]);
  world.script = inTurn(call("bash", { command: "pwd" }));
  await loaded.prompt("where?");
  assert.ok(world.requests.at(-1).last.includes(world.cwd));
  const resumed = await editor.load(thread.sessionId, { method: "session/resume" });
  assert.deepEqual(resumed.updates("user_message_chunk"), []);
  assert.partialDeepStrictEqual((await editor.request("session/list", {})).sessions, [
    { sessionId: thread.sessionId, title: "change it" },
  ]);
  await editor.request("session/close", { sessionId: thread.sessionId });
  rmSync(world.cwd, { recursive: true });
  await assert.rejects(editor.load(thread.sessionId), /folder .* is gone/);
});

test("threads run at once and share nothing; an untyped one leaves no file and reopens [quick]", async (t) => {
  const both = Promise.withResolvers();
  const world = await makeWorld(t, { settings: APPROVING });
  world.script = async ({ turn, last }) => {
    if (world.requests.length === 2) both.resolve();
    await both.promise;
    return turn === 0 ? call("bash", { command: "pwd" }) : last;
  };
  const counter = `let n = 0; export default (pi) => pi.registerCommand("count", { handler: async (_, ctx) => ctx.ui.notify("n=" + ++n) });`;
  writeFiles(world.agentDir, { "extensions/count.ts": counter });
  const other = makeRepo(join(world.home, "other"), {});
  const editor = await startEditor(world);
  const sessionId = randomUUID();
  const [a, untyped, b] = await Promise.all([
    editor.open(),
    editor.open({ _meta: { sessionId } }),
    editor.open({ cwd: other }),
  ]);
  assert.equal(untyped.sessionId, sessionId);
  const c = await editor.open({ cwd: other });
  assert.deepEqual([(await b.prompt("/count")).text, (await c.prompt("/count")).text], ["n=1", "n=1"]);
  assert.deepEqual(sessionFiles(world), []);
  await b.set("model", "scripted/other");
  const [first, second] = await Promise.all([a.prompt("a"), b.prompt("b")]);
  assert.ok(first.text.includes(world.cwd) && second.text.includes(other));
  assert.deepEqual(new Set(world.requests.map((it) => `${it.first} ${it.model}`)), new Set(["a model", "b other"]));
  for (const bad of [
    { _meta: { sessionId } },
    { _meta: { sessionId: "../x" } },
    { cwd: "here" },
    { cwd: join(other, "no") },
  ]) {
    await assert.rejects(editor.open(bad), { code: -32602 });
  }
  await editor.stop();
  assert.equal(sessionFiles(world).length, 2);
  const again = await startEditor(world);
  await assert.rejects(again.open({ _meta: { sessionId: a.sessionId } }), /in use/);
  await assert.rejects(again.load(randomUUID()), { code: -32002 });
  assert.ok((await (await again.load(sessionId, { cwd: other })).prompt("now")).text.includes(world.cwd));
});

test("prompts carry images and files, and stop reasons are true", async (t) => {
  const world = await makeWorld(t, { settings: APPROVING });
  const models = JSON.parse(readFileSync(join(world.agentDir, "models.json"), "utf8"));
  models.providers.scripted.models[0].input = ["text", "image"];
  writeFiles(world.agentDir, { "models.json": JSON.stringify(models) });
  const thread = await (await startEditor(world, { args: ["--max-turns", "2"] })).open();
  const uri = pathToFileURL(join(world.cwd, "my file.js")).href;
  await thread.prompt([
    { type: "text", text: "Compare" },
    { type: "resource_link", name: "my file.js", uri },
    { type: "resource", resource: { uri: `${uri}#L2`, text: "unsaved </attachment>" } },
    { type: "image", mimeType: "image/png", data: PIXEL },
  ]);
  assert.ok(world.requests[0].last.startsWith(`Compare ${world.cwd}/my file.js ${world.cwd}/my file.js#L2`));
  assert.match(world.requests[0].first, /<attachment>\nunsaved <\\\/attachment>\n<\/attachment>/);
  assert.match(readFileSync(join(world.agentDir, sessionFiles(world)[0]), "utf8"), /"type":"image"/);
  await assert.rejects(thread.prompt(" "), /empty/);
  await assert.rejects(thread.prompt([{ type: "audio", mimeType: "audio/wav", data: "" }]), /cannot hold audio/);

  const reasonFor = async (reply, text = "go") => {
    world.script = () => reply;
    return (await thread.prompt(text)).stopReason;
  };
  assert.equal(await reasonFor({ text: "cut", finish: "length", usage: { input: 10, output: 16_384 } }), "max_tokens");
  assert.equal(await reasonFor(call("read", { path: "a.js" })), "max_turn_requests");
  assert.equal(await reasonFor({ text: "no", finish: "content_filter" }, "refuse this"), "refusal");
  await assert.rejects(reasonFor({ status: 400, text: "bad day" }), {
    code: -32603,
    message: /model call failed.*bad day/,
  });
  assert.equal(await reasonFor("fine"), "end_turn");
  assert.ok(!world.requests.at(-1).messages.some(({ text }) => text === "refuse this"));
});

test("output is live, cancel ends this prompt's commands, and a later result is shown once and kept", async (t) => {
  const world = await makeWorld(t, { settings: APPROVING });
  const thread = await (await startEditor(world)).open();
  const job = (command) => call("bash", { command, yield_time_ms: 250 });
  const waiting = (name) => job(`until [ -e ${name} ]; do sleep 0.05; done; echo ${name}-$((1+1))`);
  world.script = inTurn(waiting("early"));
  await thread.prompt("start");
  assert.match((await thread.prompt("/ps")).text, /job-\w+ until/);

  world.script = inTurn(
    job("echo $$ > job; exec sleep 600"),
    call("bash", { command: "echo $$ > pid; echo live; exec sleep 600" }),
  );
  const running = thread.prompt("run");
  const pids = [await pidIn(join(world.cwd, "job")), await pidIn(join(world.cwd, "pid"))];
  await until(() =>
    thread.updates("tool_call_update").some((it) => !it.status && /live/.test(it.content[0].content.text)),
  );
  const asked = world.requests.length;
  await thread.cancel();
  assert.equal((await running).stopReason, "cancelled");
  await until(() => !pids.some(alive));
  assert.equal(world.requests.length, asked);

  world.script = () => "I saw it";
  world.write({ early: "" });
  await until(() => thread.text().includes("I saw it"));
  assert.equal(world.requests.length, asked + 1);
  assert.match(world.requests.at(-1).last, /early-2/);
  assert.equal(thread.text().match(/early-2/g).length, 1);

  world.script = inTurn(waiting("late"), call("bash", { command: "touch late; sleep 1" }));
  await thread.prompt("again");
  await until(() => /late-2/.test(thread.text()));
  assert.equal(thread.text().match(/late-2/g).length, 1);

  world.script = () => ({ silent: true });
  const [one, two] = [thread.prompt("one"), thread.prompt("two")];
  await until(() => world.requests.at(-1).last === "one");
  await thread.cancel();
  assert.deepEqual([(await one).stopReason, (await two).stopReason], ["cancelled", "cancelled"]);
});

test("commands of every kind are announced once and work; a review alone is saved", async (t) => {
  const packages = [{ source: PACKAGE, extensions: ["-extensions/jira/index.ts"] }];
  const world = await makeWorld(t, {
    ...DIRTY,
    script: reviewers({ correctness: [finding("overflow")] }),
    settings: { packages },
  });
  writeFiles(world.agentDir, {
    "prompts/greet.md": "Greet $1 warmly",
    "skills/tidy/SKILL.md": "---\nname: tidy\ndescription: Tidies\n---\nSweep first.",
    "extensions/nudge.ts": `export default (pi) => pi.registerCommand("nudge", { handler: async () => pi.sendUserMessage("nudged") });`,
  });
  const editor = await startEditor(world);
  const thread = await editor.open();
  const { availableCommands } = await until(() => thread.updates("available_commands_update")[0]);
  const names = availableCommands.map(({ name }) => name);
  assert.equal(names[0], "swarm");
  for (const name of ["ps", "greet", "skill:tidy", "nudge", "compact", "mcp"]) assert.ok(names.includes(name), name);
  assert.deepEqual(
    names.filter((name) => /:\d|^jira$/.test(name)),
    [],
  );

  assert.match((await thread.prompt(" /swarm\nreview")).text, /^[^\n]*Review: 1 confirmed/);
  const [run] = thread.updates("tool_call");
  assert.partialDeepStrictEqual(thread.updates("tool_call_update").at(-1), {
    toolCallId: run.toolCallId,
    status: "completed",
  });
  const loaded = await (await startEditor(world)).load(thread.sessionId);
  assert.match(loaded.text(), /Review: 1 confirmed/);

  world.script = () => ({ silent: true });
  const stuck = thread.prompt("/swarm review --fresh --angles correctness");
  await until(() =>
    thread
      .updates("tool_call_update")
      .some((it) => /correctness: /.test(JSON.stringify(it)) && it.toolCallId !== run.toolCallId),
  );
  await thread.cancel();
  assert.equal((await stuck).stopReason, "cancelled");
  assert.match((await thread.prompt("/ps")).text, /Nothing is running\.\s+Finished:.*swarm review · was stopped/s);

  assert.match((await thread.prompt("/usage")).text, /Codex: Not configured/);
  assert.deepEqual(editor.asked, []);

  world.script = ({ last }) => last;
  assert.equal((await thread.prompt("/greet Ann")).text, "Greet Ann warmly");
  assert.match((await thread.prompt("/skill:tidy")).text, /Sweep first/);
  assert.equal((await thread.prompt("/nudge")).text, "nudged");
  assert.match((await thread.prompt("/crop 1")).text, /New thread .* from the editor's list/);
  assert.equal(sessionFiles(world).length, 2);
  writeFiles(world.agentDir, { "prompts/wave.md": "Wave" });
  await thread.prompt("/reload");
  assert.ok(
    thread
      .updates("available_commands_update")
      .at(-1)
      .availableCommands.some(({ name }) => name === "wave"),
  );
  await assert.rejects(thread.prompt("/compact"), /Nothing to compact/);
});
