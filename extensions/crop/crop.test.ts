import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { getCurrentSystemMessage } from "@earendil-works/pi-ai";
import { buildSessionContext, SessionManager } from "@earendil-works/pi-coding-agent";
import * as fc from "fast-check";
import { goalOn } from "../../lib/domain/goal.ts";
import { rpcPi, terminalPi, WITH_PACKAGE } from "../../test/support/pi.ts";
import { putStore } from "../../test/support/repos.ts";
import { openSession } from "../../test/support/session.ts";
import { call, makeWorld, until } from "../../test/support/world.ts";
import { cut } from "./cut.ts";
import { readCut, turnsOn } from "./turns.ts";

const usage = { input: 5, output: 2, cost: { total: 0.25 } };
const tool = (n) => ({ name: `t${n % 3}`, description: "", parameters: {} });
const STEPS = {
  user: (m, n) => m.appendMessage({ role: "user", content: `turn ${n}` }),
  work: (m, n) => {
    m.appendMessage({ role: "assistant", content: [{ type: "toolCall", id: `${n}` }], usage });
    m.appendMessage({ role: "toolResult", toolCallId: `${n}`, content: [] });
  },
  prompt: (m, n) =>
    m.appendMessage({
      role: "system",
      content: "",
      sections: { [`s${n % 2}`]: `${n}` },
      toolsAdded: [tool(n)],
      timestamp: 1,
    }),
  removal: (m, n) => m.appendMessage({ role: "system", content: "", toolsRemoved: [tool(n)], timestamp: 1 }),
  thinking: (m, n) => m.appendThinkingLevelChange(`${n}`),
  state: (m, n) => m.appendCustomEntry("drydock:scope", { version: 1, value: n % 2 ? n : null }),
  goal: (m, n) =>
    m.appendCustomEntry("drydock:goal", {
      version: 1,
      value: n % 4 ? { id: `${n}`, status: "active", tokens: n, activeMs: 0 } : null,
    }),
  compaction: (m) => m.appendCompaction("summary", m.getLeafId(), 1, undefined, false, usage),
  name: (m) => m.appendSessionInfo("name"),
  label: (m) => m.appendLabelChange(m.getLeafId(), "label"),
};

function branchOf(steps) {
  const manager = SessionManager.inMemory();
  for (const [n, step] of steps.entries()) STEPS[step](manager, n);
  return manager.getBranch().map((entry, at) => ({ ...entry, timestamp: new Date(at * 1000).toISOString() }));
}

test("any cut keeps what is in force and whole tool calls, and leaves labels, name and checkpoints", async () => {
  const messages = (branch) => branch.flatMap((entry) => (entry.type === "message" ? [entry.message] : []));
  const inForce = (branch) => {
    const { sections, toolsAdded } = getCurrentSystemMessage(messages(branch)) ?? {};
    const scope = branch.findLast((it) => it.customType === "drydock:scope")?.data;
    return [sections, toolsAdded, scope, goalOn(branch), buildSessionContext(branch).thinkingLevel];
  };
  const steps = fc.array(fc.constantFrom(...Object.keys(STEPS), "user"), { maxLength: 30, size: "max" });
  const property = fc.property(steps, fc.nat(), fc.nat(), fc.boolean(), (chosen, a, b, drop) => {
    const branch = branchOf(["prompt", "user", ...chosen, "user", "work"]);
    const texts = turnsOn(branch).map(({ text }) => text);
    const [first, last] = [a % texts.length, b % texts.length].sort((x, y) => x - y);
    fc.pre(last - first + 1 < texts.length);
    const made = cut(branch, readCut(drop ? `drop ${first + 1}-${last + 1}` : `${first + 1}`, branch).gap);
    const wanted = drop ? texts.toSpliced(first, last - first + 1) : texts.slice(first);
    assert.deepEqual(
      turnsOn(made).map(({ text }) => text),
      wanted,
    );
    assert.deepEqual(inForce(made), inForce(branch));
    assert.ok(!made.some(({ type }) => /label|session_info|compaction/.test(type)));
    const sent = buildSessionContext(made).messages;
    assert.deepEqual(sent, messages(made));
    assert.deepEqual(
      sent.flatMap((it) => it.toolCallId ?? []),
      sent.flatMap((it) => (it.role === "assistant" ? it.content[0].id : [])),
    );
  });
  await fc.assert(property, { seed: 8, numRuns: 300 });
});

test("extension messages, summaries and edits of kept turns come along; records of dropped ones do not", () => {
  const m = SessionManager.inMemory();
  const first = STEPS.user(m, 1);
  const second = STEPS.user(m, 2);
  m.appendContextEdit(first, { content: "edited" });
  m.appendContextEdit(second, null);
  m.appendCustomMessageEntry("x", "dropped", true);
  m.appendCustomEntry("drydock:typed", { version: 1, command: "/goal x" });
  m.appendCustomEntry("drydock:typed", { version: 1, marks: [] });
  m.appendCustomEntry("theirs", 1);
  STEPS.user(m, 3);
  m.appendCustomMessageEntry("x", "kept", true);
  m.branchWithSummary(m.getLeafId(), "tried");
  const made = cut(m.getBranch(), readCut("DROP  2", m.getBranch()).gap);
  assert.deepEqual(
    buildSessionContext(made).messages.map((it) => it.content ?? it.summary),
    ["edited", "turn 3", "kept", "tried"],
  );
  assert.deepEqual(
    made.flatMap((it) => it.data ?? []),
    [{ version: 1, marks: [] }, 1],
  );
});

test("a command that sets the agent to work is a turn, and names a crop that begins with it", async (t) => {
  const world = await makeWorld(t);
  world.script = async ({ last }) =>
    /Work on this goal/.test(last) ? call("update_goal", { status: "complete" }) : "ok";
  const pi = rpcPi(world);
  const name = async () => (await pi.send({ type: "get_state" })).data.sessionName;
  for (const [at, goal] of ["--check true paint", "sweep"].entries()) {
    pi.post(`/goal ${goal}`);
    await until(() => pi.events.filter(({ type }) => type === "agent_settled").length > at);
  }
  assert.equal(await name(), "/goal paint");
  assert.match(await pi.prompt("/crop 2"), /with turn 2/);
  assert.equal(await name(), "/goal sweep");

  const m = SessionManager.inMemory();
  const typed = (command) => m.appendCustomEntry("drydock:typed", { version: 1, command });
  typed("/goal paint");
  m.appendCustomMessageEntry("x", "reminder", false);
  m.appendMessage({ role: "assistant", content: [{ type: "toolCall", id: "1" }], usage });
  typed("/goal check make");
  m.appendMessage({ role: "toolResult", toolCallId: "1", content: [] });
  typed("/shot");
  STEPS.user(m, 2);
  assert.deepEqual(
    turnsOn(m.getBranch()).map(({ text }) => text),
    ["/goal paint", "turn 2"],
  );
});

test("a bad cut is refused with the next step [quick]", async (t) => {
  const branch = branchOf(["user", "work", "user"]);
  for (const [words, said] of [
    ["0", /no turn 0: this branch has 2 turns/],
    ["3", /no turn 3/],
    ["-1", /is no turn/],
    [branch[1].id, /not a user turn.*\/crop 1/],
    ["drop", /Name the turns/],
    ["drop 2-1", /drop 1-2/],
    ["drop 1 - 2", /every turn/],
  ]) {
    assert.throws(() => readCut(words, branch), said);
  }
  const s = await openSession(t, { features: ["crop"] });
  assert.match(await s.command("/crop 1"), /needs a saved session/);
});

test("over RPC, the next request has the same prompt, tools and model, our states, and a git status", async (t) => {
  const script = ({ last }) => (last === "two" ? call("tool_search", { query: "ports" }) : "ok");
  const world = await makeWorld(t, { script });
  const args = [...WITH_PACKAGE, "--model", "scripted/model"];
  const pi = rpcPi(world, { args, answer: ({ options }) => ({ value: options?.[1] }) });
  const state = async () => (await pi.send({ type: "get_state" })).data;
  // The speed meter shows the last answer of a session, and is no state.
  const isState = ({ method, statusKey }) => method === "setStatus" && statusKey !== "drydock-tps";
  const footer = () => Object.fromEntries(pi.events.filter(isState).map((it) => [it.statusKey, it.statusText]));
  await pi.prompt("one");
  await pi.prompt("two");
  await pi.send({ type: "set_model", provider: "scripted", modelId: "other" });
  await pi.send({ type: "set_thinking_level", level: "high" });
  await pi.send({ type: "set_session_name", name: "Named" });
  for (const line of ["/scope *.js", "/permissions ask", "/crunch on", "three", "four"]) await pi.prompt(line);
  const before = world.requests.at(-1);
  assert.ok(before.tools.length > world.requests[0].tools.length);
  const shown = footer();
  assert.match(Object.values(shown).join(), /scope.*ask.*crunch/i);
  const { sessionFile } = await state();
  const original = readFileSync(sessionFile, "utf8");
  for (const [line, turns] of [
    ["/crop drop 2-3", ["one", "four", "next"]],
    ["/crop", ["four", "next", "next"]],
  ]) {
    const calls = world.requests.length;
    assert.match(await pi.prompt(line), /New session with/);
    assert.equal(world.requests.length, calls);
    assert.deepEqual(footer(), shown);
    await pi.prompt("next");
    const after = world.requests.at(-1);
    assert.deepEqual(
      after.messages.filter(({ role }) => role === "user").map(({ text }) => text),
      turns,
    );
    assert.deepEqual(
      [after.model, after.tools.toSorted(), after.system],
      ["other", before.tools.toSorted(), before.system],
    );
    assert.equal(after.sent.filter(({ text }) => text.startsWith("<git_status>")).length, 1);
    const { thinkingLevel, sessionName } = await state();
    assert.deepEqual([thinkingLevel, sessionName], ["high", undefined]);
  }
  assert.equal(readFileSync(sessionFile, "utf8"), original);
  assert.doesNotMatch(readFileSync(`${world.agentDir}/settings.json`, "utf8"), /"other"/);
});

test("over RPC, a goal set in the turns that go still holds, with its use", async (t) => {
  const world = await makeWorld(t);
  const manager = SessionManager.create(world.cwd, world.home);
  const goal = { id: "g", objective: "Paint the shed", status: "paused", steps: [], tokens: 4321, activeMs: 0 };
  STEPS.user(manager, 1);
  manager.appendCustomEntry("drydock:goal", { version: 1, value: goal });
  STEPS.user(manager, 2);
  const pi = rpcPi(world, { args: [...WITH_PACKAGE, "--session", manager.getSessionFile()] });
  assert.match(await pi.prompt("/crop 2"), /New session with turn 2/);
  assert.match(await pi.prompt("/goal"), /Paint the shed[\s\S]*4(,321|\.3k)/);
  await pi.prompt("next");
  assert.match(world.requests[0].messages.at(-2).text, /Paint the shed/);
});

test("over RPC, a crop keeps its model though the repository's applies at resume, as it does later", async (t) => {
  const world = await makeWorld(t);
  const repos = { [world.cwd]: { provider: "scripted", model: "other", thinkingLevel: "high" } };
  putStore(world, "repo-model", { triggers: ["resume"], repos });
  const pi = rpcPi(world);
  for (const line of ["one", "two", "/crop 2", "three", "/resume-title one", "/resume-title two", "four"]) {
    await pi.prompt(line);
  }
  assert.deepEqual(
    world.requests.map(({ model }) => model),
    ["model", "model", "model", "other"],
  );
});

test("in a narrow terminal, the picker crops and /resume-title goes back", async (t) => {
  const world = await makeWorld(t, { script: ({ turn }) => `answer ${turn + 1}` });
  const pi = await terminalPi(world, { columns: 40 });
  for (const [at, line] of ["First words", "次の質問 ".repeat(12)].entries()) {
    pi.enter(line);
    await pi.sees(new RegExp(`answer ${at + 1}`));
  }
  await pi.waitFor((screen) => !/Working/.test(screen));
  pi.enter("/crop");
  await pi.sees(/1\. \w{8} First words\s+2\. \w{8} 次.*…/);
  pi.press("Down", "Enter");
  await pi.waitFor(
    (screen) => /answer 2/.test(screen) && !/First words/.test(screen) && /New session with turn 2/.test(screen),
  );
  pi.enter("/resume-title first WORDS");
  await pi.sees(/answer 1[\s\S]*Resumed "First words"/);
});
