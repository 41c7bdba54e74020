import assert from "node:assert/strict";
import { test } from "node:test";
import { gateOf } from "../../lib/work/gate/gate.ts";
import { jobOf, KEY, refusePushes, shipSession } from "../../test/support/ship.ts";
import { writeFiles } from "../../test/support/world.ts";

const server = (code) => `import { createServer } from "node:http";
const page = '<button onclick="${code}">Add</button>';
const it = createServer((_, response) => response.setHeader("content-type", "text/html").end(page));
it.listen(0, "127.0.0.1", () => console.log("Local: http://127.0.0.1:" + it.address().port));\n`;

const files = {
  "package.json": JSON.stringify({ type: "module", scripts: { test: "true", dev: "node start.js" } }),
  "start.js": server("missing()"),
  ".probe/add.json": JSON.stringify({ route: "/", steps: [{ action: "click", selector: "text=Add" }] }),
};

test("a failing flow stops the journey, and a passing one is listed in the pull request", async (t) => {
  const pi = await shipSession(t, { features: ["ship", "jira", "dev", "probe"], files });
  assert.match(await pi.ship(`${KEY} --yes`), /Saved flows still fail: add/);
  assert.deepEqual([pi.saved().stage, pi.saved().repairs.look, pi.github.pulls], ["look", 2, []]);
  writeFiles(pi.cwd, { "start.js": server("") });
  await pi.ship("resume --yes");
  assert.match(pi.github.pulls[0].body, /- look: 0 browser errors.*\n {2}- flow `add` passed\n/);
});

test("flows are replayed when the files have changed, and the first yes covers those that it named", async (t) => {
  const pi = await shipSession(t, {
    features: ["ship", "jira", "dev", "probe", "permissions"],
    files: { ...files, "start.js": server("") },
    settings: { defaultProjectTrust: "always", drydock: { permissions: { mode: "ask" } } },
  });
  const replays = [];
  gateOf(pi.dock).addRule({ name: "spy", judge: ({ input }) => void (input.flow && replays.push(input.flow)) });
  const titles = () => pi.screen.dialogs.map(({ title }) => title);
  const asked = () => titles().filter((title) => /^flow: add$/m.test(title)).length;
  const allowPushes = refusePushes(pi);
  await pi.ship(KEY);
  assert.match(titles()[0], /^Flows {4}add$/m);
  assert.deepEqual([pi.saved().stage, replays.length, asked()], ["push", 1, 0]);

  allowPushes();
  writeFiles(pi.cwd, { "start.js": server("missing()") });
  assert.match(await pi.ship("resume"), /Saved flows still fail: add/);
  assert.deepEqual([pi.saved().stage, asked(), pi.github.pulls], ["test", 0, []]);

  const requests = () => pi.requests.filter((it) => !["rater", "message"].includes(jobOf(it).job)).length;
  const before = requests();
  writeFiles(pi.cwd, { "start.js": server("void 0"), ".probe/add.json": `${files[".probe/add.json"]}\n` });
  await pi.ship("resume");
  assert.deepEqual([asked(), requests()], [1, before]);
  assert.match(pi.github.pulls[0].body, /flow `add` passed, after it was edited\n/);
});
