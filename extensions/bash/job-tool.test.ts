import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { githubToken } from "../../test/support/secrets.ts";
import { openSession } from "../../test/support/session.ts";
import { call, until } from "../../test/support/world.ts";
import { logPath } from "./logs.ts";

const features = ["bash"];
const start = (pi, command) => pi.tool("bash", { command, yield_time_ms: 250 });

test("the job tool comes with the first job, reads it masked, and stops it with one result", async (t) => {
  const pi = await openSession(t, { features });
  await pi.tool("bash", { command: "true" });
  assert.ok(pi.requests.every(({ tools }) => !tools.includes("job")));
  const started = await start(pi, `echo first; echo ${githubToken(1)}; echo last; sleep 600`);
  const id = started.details.jobId;
  assert.match(started.text, /The job tool/);
  assert.ok(pi.requests.at(-1).tools.includes("job"));
  await until(() => readFileSync(logPath(id), "utf8").includes("last"));
  const { text } = await pi.tool("job", { action: "output", lines: 2 });
  assert.match(text, /running.*<output>\n[^\n]+\nlast\n<\/output>/s);
  assert.ok(!text.includes(githubToken(1)));

  const other = await openSession(t, { features, world: pi.world });
  for (const action of ["output", "stop"]) assert.equal((await other.tool("job", { action, id })).isError, true);

  assert.match((await pi.tool("job", { action: "stop", id })).text, /was stopped by you.*last/s);
  assert.match((await pi.tool("job", { action: "list" })).text, /has ended/);
  assert.ok(!pi.session.messages.some(({ customType }) => customType === "drydock-job"));
});

test("a reopened conversation has the tool, and reads the log of its ended job", async (t) => {
  const pi = await openSession(t, { features });
  const id = (await start(pi, "echo kept; sleep 600")).details.jobId;
  await until(() => readFileSync(logPath(id), "utf8").includes("kept"));
  await pi.close();
  const again = await openSession(t, { features, world: pi.world, sessionManager: pi.session.sessionManager });
  const before = pi.requests.length;
  pi.world.script = () => (pi.requests.length === before + 1 ? call("job", { action: "output", id }) : "ok");
  await again.session.prompt("go on");
  assert.match(again.results().at(-1).text, /has ended.*kept/s);
});

test("the job tool also stops a workflow in the background", async (t) => {
  const replies = [
    call("workflow", { script: 'return await agent("wait")', background: true }),
    call("job", { action: "output" }),
    call("job", { action: "stop" }),
    call("job", { action: "output" }),
  ];
  const script = ({ tools }) => (tools.includes("workflow") ? (replies.shift() ?? "ok") : new Promise(() => {}));
  const settings = { drydock: { tools: "eager" } };
  const pi = await openSession(t, { features: ["bash", "workflow"], settings, script });
  await pi.session.prompt("go");
  assert.ok(!pi.requests[0].tools.includes("job"));
  const texts = pi.results().map(({ text }) => text);
  assert.match(
    texts.join("\n"),
    /The job tool.*run-\w+ has been running.*was stopped: you asked.*run-\w+ has ended [^\n]+$/s,
  );
  assert.equal(pi.dock.find("activity").pending, false);
});
