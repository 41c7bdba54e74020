import assert from "node:assert/strict";
import { globSync, readFileSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { gateOf } from "../../lib/work/gate/gate.ts";
import { FILE, FINDING, KEY, shipSession } from "../../test/support/ship.ts";

const ASK = { settings: { drydock: { permissions: { mode: "ask" } } } };

/**
 * The user rejects the calls whose dialog matches, with this note, and agrees to all others. The first yes is dropped,
 * as for a journey that began under --yes and whose user then turned to `ask`.
 */
function rejecting(pi, pattern, note) {
  const wants = () => !delete pi.dock.service("ship").run?.journey.consent;
  gateOf(pi.dock).addRule({ name: "no-consent", wants });
  pi.screen.answer = ({ kind, title, body }) => {
    if (kind === "input") return note;
    if (title.startsWith("Ship ")) return "Yes";
    return kind === "confirm" || (pattern.test(title) ? "Reject with a note" : body[0]);
  };
}

test("a rejection with a note stops the journey and shows the note, but only declines the comment", async (t) => {
  const pi = await shipSession(t, ASK);
  rejecting(pi, /git push/, "wait for Monday");
  assert.match(await pi.ship(`${KEY} --yes`), /wait for Monday/);
  assert.deepEqual([pi.saved().stage, pi.branches()], ["push", ["main"]]);
  rejecting(pi, /action: comment/, "I will tell them");
  assert.match(await pi.ship("resume --yes"), /you declined.*I will tell them/);
  const { stage, stopped } = pi.saved();
  assert.deepEqual([stage, stopped, pi.jira.cards[KEY].comments ?? []], [undefined, undefined, []]);
});

test("a stage that skips a failure does not skip a rejection", async (t) => {
  const files = { "package.json": '{ "type": "module", "scripts": { "test": "node --test", "dev": "true" } }\n' };
  const settings = { drydock: { ...ASK.settings.drydock, probe: { browser: process.execPath } } };
  const pi = await shipSession(t, { settings, files });
  rejecting(pi, /npm run dev/, "it needs the VPN");
  assert.match(await pi.ship(`${KEY} --yes`), /it needs the VPN/);
  assert.equal(pi.saved().stage, "look");
});

test("a journey in the older format, which stopped before its merge, resumes and merges its lane", async (t) => {
  const pi = await shipSession(t, { ...ASK, flawed: true });
  rejecting(pi, /action: merge/, "later");
  await pi.ship(`${KEY} --yes`);
  const read = (path) => JSON.parse(readFileSync(path, "utf8"));
  const [lanesPath, [journeyPath]] = [pi.data("swarm/worktrees.json"), globSync(pi.data("ship/*.json"))];
  const [lanes, saved] = [read(lanesPath), read(journeyPath)];
  const [{ requestedBy, fixes, ...lane }] = lanes.worktrees;
  assert.equal(requestedBy, "ship");
  // In that format findings have no number, and only a lane's title says whose it is and what it fixes.
  const title = `ship fix ${FILE}`;
  const { review } = saved.journey;
  review.lanes = [{ slug: lane.slug, title }];
  review.pending = review.pending.map(({ number, ...finding }) => finding);
  writeFileSync(journeyPath, JSON.stringify(saved));
  writeFileSync(lanesPath, JSON.stringify({ ...lanes, worktrees: [{ ...lane, title }] }));
  rejecting(pi, /git push/, "enough");
  await pi.ship("resume --yes");
  const { fixed, open } = pi.saved().review;
  assert.deepEqual([fixed.map((it) => it.title), open, read(lanesPath).worktrees], [[FINDING.title], [], []]);
});
