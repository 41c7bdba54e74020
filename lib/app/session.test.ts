import assert from "node:assert/strict";
import { test } from "node:test";
import swarm from "../../extensions/swarm/index.ts";
import { openSession } from "../../test/support/session.ts";
import { asked, DIRTY, reviewers } from "../../test/support/swarm.ts";
import { call } from "../../test/support/world.ts";
import { modelCallsOf } from "../work/models/calls.ts";
import { feature } from "./feature.ts";

test("a deferred tool costs a line of the prompt until tool_search loads it, and the prompt then stays", async (t) => {
  const script = ({ turn }) => (turn === 0 ? call("tool_search", { query: "code review" }) : "ok");
  const pi = await openSession(t, { script });
  await pi.session.prompt("hello");
  await pi.session.prompt("again");
  const [first, , last] = pi.requests;
  assert.deepEqual([first.tools.includes("swarm"), last.tools.includes("swarm")], [false, true]);
  assert.match(first.system, /<more_tools>\n.*tool_search.*- swarm: code review/s);
  assert.equal(last.system, first.system);
});

for (const [name, settings] of Object.entries({
  "eager tools": { drydock: { tools: "eager" } },
  "+swarm in defaultTools": { defaultTools: ["+swarm"] },
  "tool_search turned off": { extensions: ["-builtin:tool-search"] },
})) {
  test(`with ${name} the tool is declared from the start`, async (t) => {
    const pi = await openSession(t, { settings });
    await pi.session.prompt("hello");
    assert.ok(pi.requests[0].tools.includes("swarm"));
    assert.doesNotMatch(pi.requests[0].system, /- swarm: /);
  });
}

test("a feature that throws does not stop pi, and one loaded twice registers once", async (t) => {
  const broken = feature({ name: "broken", summary: "" }, () => JSON.parse("{"));
  const pi = await openSession(t, { before: [broken], after: [swarm] });
  assert.match(pi.screen.notices[0].text, /The broken feature did not start/);
  assert.match(await pi.command("/swarm status"), /No lanes are running/);
});

test("our headers reach the conversation's requests and the lanes'", async (t) => {
  const pi = await openSession(t, { ...DIRTY, script: reviewers() });
  modelCallsOf(pi.dock).addHeaders((headers, { provider }) => Object.assign(headers, { "x-ours": provider }));
  await pi.tool("swarm", { action: "review", angles: ["reuse"] });
  for (const role of ["main", "finder"]) assert.equal(asked(pi, role)[0].headers["x-ours"], "scripted");
});

test("a call of a deferred tool that is not loaded yet is told how to load it", async (t) => {
  const script = ({ turn }) => (turn === 0 ? call("ports", { action: "list" }) : "ok");
  const pi = await openSession(t, { script });
  await pi.session.prompt("go");
  assert.match(pi.results()[0].text, /tool_search/);
});
