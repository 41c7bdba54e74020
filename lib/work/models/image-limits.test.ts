import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import * as fc from "fast-check";
import { imagesIn, png } from "../../../test/support/images.ts";
import { openSession } from "../../../test/support/session.ts";
import { seeingWorld } from "../../../test/support/vision.ts";
import { call } from "../../../test/support/world.ts";
import { openSession as openLane } from "../lanes/session.ts";
import { applyImageLimits } from "./image-limits.ts";
import { resolveModel } from "./resolve.ts";

const picture = (data) => ({ type: "image", mimeType: "image/png", data });
const answer = { role: "assistant", content: [{ type: "text", text: "ok" }] };
const talk = (turns) => turns.flatMap((turn) => [answer, { role: "user", content: turn.map(picture) }]);
const shown = (messages) => messages.flatMap(({ content }) => imagesIn(content)).map(({ data }) => data);
const notes = (request) => JSON.stringify(request.messages).split("An image was left out").length - 1;

test("every request fits, keeps its newest images, and leaves the conversation alone", async () => {
  const sizes = fc.array(fc.array(fc.integer({ min: 1, max: 9000 }), { maxLength: 4 }), { maxLength: 12 });
  const property = fc.property(sizes, fc.integer({ min: 1, max: 20 }), fc.nat(80_000), (turns, maxPerRequest, room) => {
    const messages = talk(turns.map((turn, at) => turn.map((size, index) => `${at}.${index}`.padEnd(size, "x"))));
    const before = structuredClone(messages);
    const maxRequestBytes = 20_000 + room;
    const sent = applyImageLimits(messages, { maxRequestBytes, images: { maxPerRequest } });
    assert.deepEqual(messages, before);
    assert.ok(shown(sent).length <= maxPerRequest && JSON.stringify(sent).length <= maxRequestBytes);
    assert.deepEqual(shown(sent), shown(before).slice(-Math.max(1, shown(sent).length)));
  });
  await fc.assert(property, { seed: 6, numRuns: 200 });
});

test("images go in steps, never at the latest turn's cost, and a turn has its own limit", () => {
  const firstKept = (n) => shown(applyImageLimits(talk(Array.from({ length: n }, (_, at) => [`${at}`]))))[0];
  assert.deepEqual([50, 51, 63, 64].map(firstKept), ["0", "13", "13", "26"]);
  assert.equal(shown(applyImageLimits(talk([["old"], [..."abcdefgh"]]), { images: { maxPerRequest: 8 } })).length, 8);
  const results = [..."abc"].map((data) => ({ role: "toolResult", content: [picture(data)] }));
  assert.deepEqual(shown(applyImageLimits([...talk([["z"]]), answer, ...results], { images: { maxPerMessage: 2 } })), [
    ..."zbc",
  ]);
});

test("the limit holds with no feature on, after a resume, and in a lane", async (t) => {
  const world = await seeingWorld(t, {
    inputLimits: { images: { maxPerRequest: 1 } },
    changed: { "a.png": png(4, 4) },
  });
  const images = [picture(png(4, 4).toString("base64"))];
  const first = await openSession(t, { world, features: [] });
  await first.session.prompt("one", { images });
  await first.session.prompt("two", { images });
  await first.close();
  const pi = await openSession(t, { world, features: [], sessionManager: first.session.sessionManager });
  await pi.session.prompt("three");
  assert.deepEqual(world.requests.map(notes), [0, 1, 1]);
  assert.match(world.requests[2].first, /left out/);
  assert.equal(shown(pi.session.messages.filter(({ role }) => role === "user")).length, 2);

  world.script = ({ turn }) => (turn < 2 ? call("read", { path: join(world.cwd, "a.png") }) : "done");
  const spec = { label: "lane", role: "Look.", prompt: "go", cwd: world.cwd, access: "read" };
  const lane = await openLane(
    await resolveModel(pi.dock.ctx),
    spec,
    { dock: pi.dock, signal: pi.dock.closing, givenUp: new Map(), resume() {}, responseBegan() {} },
    [],
  );
  await lane.prompt("go");
  lane.dispose();
  assert.deepEqual(world.requests.slice(3).map(notes), [0, 0, 1]);
});
