import assert from "node:assert/strict";
import { test } from "node:test";
import { KEY, shipSession } from "../../test/support/ship.ts";
import { writeFiles } from "../../test/support/world.ts";

const server = (code) => `import { createServer } from "node:http";
const page = '<button onclick="${code}">Add</button>';
const it = createServer((_, response) => response.setHeader("content-type", "text/html").end(page));
it.listen(0, "127.0.0.1", () => console.log("Local: http://127.0.0.1:" + it.address().port));\n`;

test("a failing flow stops the journey, and a passing one is listed in the pull request", async (t) => {
  const files = {
    "package.json": JSON.stringify({ type: "module", scripts: { test: "true", dev: "node start.js" } }),
    "start.js": server("missing()"),
    ".probe/add.json": JSON.stringify({ route: "/", steps: [{ action: "click", selector: "text=Add" }] }),
  };
  const pi = await shipSession(t, { features: ["ship", "jira", "dev", "probe"], files });
  assert.match(await pi.ship(`${KEY} --yes`), /Saved flows still fail: add/);
  assert.deepEqual([pi.saved().stage, pi.saved().repairs.look, pi.github.pulls], ["look", 2, []]);
  writeFiles(pi.cwd, { "start.js": server("") });
  await pi.ship("resume --yes");
  assert.match(pi.github.pulls[0].body, /- look: 0 browser errors.*\n {2}- flow `add` passed\n/);
});
