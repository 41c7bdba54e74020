// Each mechanism that sends a file's text to a model, with a file that is denied.

import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { gateOf } from "../../lib/work/gate/gate.ts";
import { refuseWithheldFiles } from "../../lib/work/lanes/withheld.ts";
import { sandboxOf } from "../../lib/work/sandbox/state.ts";
import { openSession } from "../../test/support/session.ts";
import { asked, EDITED, finding, finds, fixers, fixItems, SOURCE, write } from "../../test/support/swarm.ts";
import { call, makeRepo, roleOf, writeFiles } from "../../test/support/world.ts";

const open = (t, deny, options) => openSession(t, { settings: { drydock: { permissions: { deny } } }, ...options });
const sent = (pi) => JSON.stringify(pi.requests);
const OLD = "HUSH one\nHUSH two\nHUSH three\nHUSH four\n";

test("a review names denied files, and takes no diff, use, rule or quote from them", async (t) => {
  const committed = {
    "src/a.js": "export function total() {\n  return 1;\n}\n",
    "user.js": "total(); // HUSH\n",
    "open.js": "total(); // seen\n",
    "old.txt": OLD,
    "REVIEW.md": "HUSH",
    "src/AGENTS.md": "HUSH",
  };
  const changed = { "src/a.js": "export function total(n) {\n  return n;\n}\n", "private.txt": "HUSH\n" };
  const script = finds(...["user.js", "private.txt", "new.txt"].map((file) => finding(file, { file, line: 1 })));
  const pi = await open(t, ["read(private.txt, user.js, old.txt, *.md)"], { committed, changed, script });
  pi.git("mv", "old.txt", "new.txt");
  pi.write({ "new.txt": `${OLD}HUSH five\n` });
  const { text } = await pi.tool("swarm", { action: "review" });
  for (const name of ["private.txt", "new.txt", "REVIEW.md", "src/AGENTS.md"]) assert.ok(text.includes(name), name);
  assert.match(sent(pi), /seen/);
  assert.doesNotMatch(sent(pi), /HUSH/);
});

test("a review of another repository withholds its denied files", async (t) => {
  const pi = await open(t, ["read(private.txt)"], { script: finds() });
  const other = join(pi.cwd, "../other");
  makeRepo(other, SOURCE);
  writeFiles(other, { ...EDITED, "private.txt": "HUSH\n" });
  assert.match((await pi.tool("swarm", { action: "review", repos: [other] })).text, /private\.txt/);
  assert.match(sent(pi), /const b = 20/);
  assert.doesNotMatch(sent(pi), /HUSH/);
});

test("a proof's copies hold no denied file", async (t) => {
  const review = finds(finding("b is wrong"));
  const prover = [
    call("bash", { command: "cat *.txt src/*" }),
    call("submit", { command: "cat *.txt; ! grep 20 src/a.js" }),
  ];
  const script = (request) => (roleOf(request) === "prover" ? prover[request.turn] : review(request));
  const committed = { ...SOURCE, "private.txt": OLD };
  const pi = await open(t, ["read(private.txt)"], { committed, changed: EDITED, script });
  const { text } = await pi.tool("swarm", { action: "review", prove: true });
  assert.match(text, /private\.txt/);
  assert.match(asked(pi, "prover").at(-1).last, /const b = 20/);
  assert.doesNotMatch(sent(pi), /HUSH/);
});

test("a lane's diff names a denied file, also one that it renamed", async (t) => {
  const steps = [
    write("a.js", "two\n"),
    call("bash", { command: "mv old.txt new.txt; echo x | tee -a new.txt private.txt" }),
  ];
  const committed = { "a.js": "one\n", "old.txt": OLD, "private.txt": "HUSH\n" };
  const pi = await open(t, ["read(/old.txt, private.txt)"], { committed, script: fixers({ Mend: steps }) });
  await pi.tool("swarm", fixItems("Mend"));
  assert.match((await pi.tool("swarm", { action: "diff" })).text, /\+two.*new\.txt.*private\.txt/s);
  assert.doesNotMatch(sent(pi), /HUSH/);
});

test("a commit holds a denied file, and its message is written without the text", async (t) => {
  const options = { committed: { "old.txt": OLD }, changed: { "a.js": "two\n", "private.txt": "HUSH\n" } };
  const pi = await open(t, ["read(old.txt, private.txt)"], { ...options, script: () => "Change" });
  writeFiles(pi.world.home, { ".gitconfig": "[user]\nname = Ann\nemail = ann@example.com\n" });
  pi.git("mv", "old.txt", "new.txt");
  pi.write({ "new.txt": `${OLD}HUSH five\n` });
  pi.screen.answer = ({ kind, body }) => (kind === "editor" ? body : true);
  assert.match(await pi.command("/commit-all"), /new\.txt, private\.txt/);
  assert.equal(pi.git("show", "HEAD:private.txt"), "HUSH");
  assert.match(sent(pi), /private\.txt.*\+two/);
  assert.doesNotMatch(sent(pi), /HUSH/);
});

test("Crunch has no model explain a change to a denied file", async (t) => {
  const pi = await open(t, ["read(private.txt)"], { changed: { "private.txt": OLD } });
  await pi.command("/crunch on");
  await pi.tool("write", { path: "private.txt", content: "new\n" });
  assert.equal(pi.screen.dialogs.length, 1);
  assert.doesNotMatch(sent(pi), /HUSH/);
});

test("the sandbox withholds what it hides, while it is on", async (t) => {
  const pi = await open(t, []);
  sandboxOf(pi.dock).hidden.push(join(pi.cwd, "answers"));
  const withheld = async () => {
    const withholds = await gateOf(pi.dock).withholds();
    return ["answers/a", "a.js"].map((path) => withholds(join(pi.cwd, path)) !== undefined);
  };
  assert.deepEqual(await withheld(), [false, false]);
  await pi.command("/sandbox workspace");
  assert.deepEqual(await withheld(), [true, false]);
});

test("a Codex lane does not start beside a denied file, even an ignored one", async (t) => {
  const pi = await open(t, ["read(private.txt)"], { changed: { ".gitignore": "data", "data/private.txt": "HUSH" } });
  await refuseWithheldFiles(pi.dock, join(pi.cwd, ".git"), t.signal);
  await assert.rejects(refuseWithheldFiles(pi.dock, pi.cwd, t.signal), /data\/private\.txt/);
});
