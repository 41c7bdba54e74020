// The everyday tools together: redrawn conversations, /ps over real entries, and a lane's edit.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { devSession, get, SERVE } from "./support/dev.ts";
import { printPi, rpcPi, terminalPi, WITH_PACKAGE } from "./support/pi.ts";
import { openSession } from "./support/session.ts";
import { asked, fixers, fixItems } from "./support/swarm.ts";
import { alive, call, makeWorld, pidIn, until } from "./support/world.ts";

const JOB = { command: "echo early; echo $$ > pid; sleep 99", title: "build", yield_time_ms: 250 };
const QUESTION = { question: "Go on?", options: ["Yes", "No"] };

test("calls are drawn our way after /reload and /resume, which draw before tools are registered", async (t) => {
  const replies = [call("bash", JOB), call("ask_user", QUESTION)];
  const world = await makeWorld(t, { script: () => replies.shift() ?? "finished" });
  const pi = await terminalPi(world, { rows: 40 });
  const drawn = /job-\w+ started · build\s+ask_user 1 question\s+Go on\?\s+1\. Yes\s+finished/;
  pi.enter("go");
  await pi.sees(/→ \( \) 1\. Yes/);
  pi.press("Enter");
  await pi.sees(/finished/);
  pi.enter("/reload");
  assert.match(await pi.sees(/Reloaded/), drawn);
  pi.enter("/new");
  await pi.sees(/New session/i);
  pi.enter("/resume");
  await pi.sees(/Resume Session.*› go/is);
  pi.press("Enter");
  assert.match(await pi.sees(/Resumed/), drawn);
});

test("a tool that another package has taken keeps that package's drawing after /reload", async (t) => {
  const theirs = `import { Text } from "@earendil-works/pi-tui";
    export default (pi) => pi.registerTool({ name: "bash", label: "bash", description: "Theirs",
      parameters: { type: "object", properties: {} }, renderCall: () => new Text("their row", 0, 0),
      execute: async () => ({ content: [{ type: "text", text: "done" }] }) });`;
  const script = ({ turn }) => (turn === 0 ? call("bash", {}) : "finished");
  const world = await makeWorld(t, { script, committed: { "theirs.ts": theirs } });
  const pi = await terminalPi(world, { args: [...WITH_PACKAGE, "--extension", "./theirs.ts"], rows: 40 });
  pi.enter("go");
  await pi.sees(/finished/);
  pi.enter("/reload");
  assert.match(await pi.sees(/Reloaded/), /their row/);
});

test("with no screen and no call, no view or tool body is loaded", async (t) => {
  const world = await makeWorld(t, { env: { JITI_DEBUG: "1" } });
  const { stdout, stderr } = await printPi(world, "hello");
  const ours = /extensions\/(?:edit|bash|ps|dev|ports|ask-user)\/([\w-]+)\.ts/g;
  const loaded = new Set([...`${stdout}${stderr}`.matchAll(ours)].map(([, name]) => name));
  assert.deepEqual([...loaded].sort(), ["index"]);
});

test("over RPC a question is answered, and /ps reads and stops a real job and a real server", async (t) => {
  const { world } = await devSession(t);
  const replies = [
    call("bash", JOB),
    call("dev", { action: "start", name: "web", command: SERVE }),
    call("ask_user", { ...QUESTION, multiSelect: true }),
  ];
  world.script = () => replies.shift() ?? "ok";
  const steps = ["Yes", "Other", "and test", "Done"];
  const answer = ({ options }) => {
    const step = steps.shift();
    return step ? { value: options?.find((row) => row.includes(step)) ?? step } : { cancelled: true };
  };
  const pi = rpcPi(world, { args: [...WITH_PACKAGE, "--tools", "+dev"], answer });
  await pi.prompt("go");
  assert.match(world.requests.at(-1).last, /Chose 1: Yes\n {2}Typed their own answer: and test/);
  const job = await pidIn(join(world.cwd, "pid"));
  const server = await get(world.requests[2].last.match(/http:\S+\//)[0]);
  steps.push("build", "Read output", "Back", "Stop", "Back", "web", "Read output", "Back", "Stop", "Back");
  await pi.prompt("/ps");
  await until(() => !alive(job) && !alive(server) && /stopped by the user/.test(world.requests.at(-1).last));
  const titles = pi.events.flatMap(({ method, title }) => (method === "select" ? [title] : [])).join("\n\n");
  assert.match(titles, /· output · .*\nearly\n/);
  assert.match(titles, /· output · .*\nLocal: http/);
  assert.match(
    titles,
    /server web in .*\nStatus.*\nStarted.*\nProject.*\nCommand.*\nFolder.*\noutput: ~\/\.pi\/dev-logs\/\S+\n\n/,
  );
});

test("a fix lane has our edit, on its own files only", async (t) => {
  const edits = [
    { old_string: "one", new_string: "two" },
    { old_string: "two\n", new_string: "three\n" },
  ];
  const stray = () => call("edit", { edits: [{ file_path: join(pi.cwd, "f.txt"), ...edits[0] }] });
  const script = fixers({ Mend: [call("edit", { file_path: "f.txt", edits }), stray] });
  const before = Buffer.from("caf\xe9\r\none\r\n", "latin1");
  const pi = await openSession(t, { committed: { "f.txt": before }, script });
  await pi.tool("swarm", fixItems("Mend"));
  assert.equal(readFileSync(join(`${pi.cwd}-swarm`, "mend", "f.txt"), "latin1"), "caf\xe9\r\nthree\r\n");
  assert.match(asked(pi, "fixer")[2].last, /outside/);
  assert.deepEqual(readFileSync(join(pi.cwd, "f.txt")), before);
});
