import assert from "node:assert/strict";
import { test } from "node:test";
import { rpcPi, WITH_PACKAGE } from "../../test/support/pi.ts";
import { committed, LINES, undoing } from "../../test/support/undo.ts";
import { makeWorld, writeFiles } from "../../test/support/world.ts";

const FORK_AT =
  'export default (pi) => pi.registerCommand("fork-at", { handler: (id, ctx) => ctx.fork(id, { position: "at" }) });';
const messages = ({ session }, role) => session.sessionManager.getBranch().filter((it) => it.message?.role === role);
const leafOf = ({ session }) => session.sessionManager.getLeafId();

test("/tree offers to take back the runs that it leaves, and to bring them back on the way forward", async (t) => {
  const pi = await undoing(t);
  for (const word of ["one", "two", "three"]) await pi.agent(`echo ${word} >> a.txt`);
  const end = leafOf(pi);
  await pi.session.navigateTree(messages(pi, "user")[1].id);
  assert.match(pi.asked(), /^Take the files back too\?\nRuns:\n {2}"go"\n {2}"go"\nFiles:/);
  assert.equal(pi.read("a.txt"), `${LINES}one\n`);
  assert.deepEqual(await pi.told(), [], "this branch never saw those runs");
  await pi.session.navigateTree(end);
  assert.match(pi.asked(), /^Bring back the files of this branch too\?/);
  assert.equal(pi.read("a.txt"), `${LINES}one\ntwo\nthree\n`);
  assert.deepEqual([await pi.told(), pi.screen.dialogs.length], [[], 2]);
});

test("after a no the files stay, /undo still finds the run, and a branch that lacks its files tells its model", async (t) => {
  const pi = await undoing(t);
  await pi.agent("echo x > a.txt");
  const end = leafOf(pi);
  pi.screen.answer = () => false;
  await pi.session.navigateTree(messages(pi, "user")[0].id);
  assert.equal(pi.read("a.txt"), "x\n");
  await pi.command("/undo --yes");
  await pi.session.navigateTree(end);
  assert.deepEqual([pi.read("a.txt"), (await pi.told()).length], [LINES, 1]);
  await pi.session.navigateTree(messages(pi, "user").at(-1).id);
  assert.deepEqual([pi.screen.dialogs.length, (await pi.told()).length], [2, 1]);
});

test("going to the middle of a run takes back only its later calls, and /undo then takes the earlier ones", async (t) => {
  const pi = await undoing(t);
  const plan = ["one", "two"].map((word) => ({ calls: [["bash", { command: `echo ${word} >> a.txt` }]] }));
  pi.world.script = () => plan.shift() ?? "ok";
  await pi.session.prompt("Add two lines");
  await pi.session.navigateTree(messages(pi, "toolResult")[0].id);
  assert.equal(pi.read("a.txt"), `${LINES}one\n`);
  const steps = [
    ["/undo", ""],
    ["/redo", "one\n"],
    ["/redo", "one\ntwo\n"],
    ["/undo", ""],
  ];
  for (const [command, added] of steps) {
    await pi.command(command);
    assert.equal(pi.read("a.txt"), LINES + added);
  }
});

test("with no UI, /tree leaves the files", async (t) => {
  const pi = await undoing(t, { ui: false });
  await pi.agent("echo x > a.txt");
  await pi.session.navigateTree(messages(pi, "user")[0].id);
  assert.equal(pi.read("a.txt"), "x\n");
});

test("/fork makes the offer, /clone does not, and a fork can undo the runs that it keeps or is told that they are undone", async (t) => {
  const plan = ["one", "two"].flatMap((word) => [{ calls: [["bash", { command: `echo ${word} >> a.txt` }]] }, "ok"]);
  const world = await makeWorld(t, { committed, script: () => plan.shift() ?? "ok" });
  const pi = rpcPi(world, { answer: ({ title }) => ({ confirmed: !title.includes("could not") }) });
  for (const line of ["First", "Second"]) await pi.prompt(line);
  const questions = () => pi.events.filter(({ method }) => method === "confirm").map(({ title }) => title);
  assert.ok((await pi.send({ type: "clone" })).success);
  const [, { entryId }] = (await pi.send({ type: "get_fork_messages" })).data.messages;

  await pi.prompt("/sandbox read-only");
  assert.equal((await pi.send({ type: "fork", entryId })).data.cancelled, true);
  await pi.prompt("/sandbox off");
  assert.equal((await pi.send({ type: "fork", entryId })).data.cancelled, false);
  assert.match(questions().join(), /^The files could not be taken back.*\?,Take the files back too\?$/);
  assert.equal(world.read("a.txt"), `${LINES}one\n`);
  assert.match(await pi.prompt("/undo"), /^Undid "First"/m);
  assert.equal(world.read("a.txt"), LINES);

  const { entries } = (await pi.send({ type: "get_entries" })).data;
  const beforeNotice = entries.findLast(({ message }) => message?.role === "assistant");
  writeFiles(world.agentDir, { "extensions/at.ts": FORK_AT });
  const later = rpcPi(world, {
    args: [...WITH_PACKAGE, "--session", (await pi.send({ type: "get_state" })).data.sessionFile],
  });
  await later.prompt(`/fork-at ${beforeNotice.id}`);
  await later.prompt("And now?");
  assert.equal(JSON.stringify(world.requests.at(-1).sent).match(/The user undid/g).length, 1);
});
