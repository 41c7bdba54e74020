// The guard between the project and the lanes.
import assert from "node:assert/strict";
import { chmodSync, existsSync, globSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { githubToken, privateKey, stripeKey } from "../../../test/support/secrets.ts";
import { openSession } from "../../../test/support/session.ts";
import { asked, finding, finds, fixers, fixItems, write } from "../../../test/support/swarm.ts";
import { call, roleOf } from "../../../test/support/world.ts";
import { MASK } from "../../base/secrets/found.ts";

const PAY = `const key = "${stripeKey(1)}";\nconst rate = 1;\nconst backup = "${githubToken(1)}";\n`;
const read = (pi, path) => readFileSync(join(pi.cwd, path), "utf8");

test("a reviewer can report a hard-coded key, and neither it nor the logs get a secret", async (t) => {
  const key = privateKey(1);
  const looks = [
    ["read", { path: ".env" }],
    ["grep", { pattern: "=", path: "api/.env" }],
    ["grep", { pattern: "HU.H|seen" }],
    ["read", { path: "deploy_key", offset: 3 }],
  ];
  const review = finds(finding("a key is hard-coded", { file: "pay.js", line: 1 }));
  const script = (request) => (roleOf(request) === "finder" && request.turn === 0 ? { calls: looks } : review(request));
  const changed = {
    ".env": "REGION=HUSH-eu\n",
    "api/.env": "SESSION_SECRET=HUSH-blue-77\n",
    deploy_key: key.text,
    "pay.js": PAY,
    "session.js": 'sign("HUSH-blue-77"); // seen\n',
  };
  const pi = await openSession(t, { committed: { "a.js": "1\n" }, changed, script });
  const shown = await pi.command("/swarm review");
  assert.ok(shown.includes(`const key = "${MASK}"`), shown);
  assert.ok(JSON.stringify(asked(pi, "finder")[1]).includes("session.js:1:"));
  const files = globSync(pi.data("swarm", "**")).filter((path) => statSync(path).isFile());
  assert.ok(files.length >= 4);
  const all = [JSON.stringify(pi.requests), shown, ...files.map((path) => readFileSync(path, "utf8"))].join("\n");
  assert.deepEqual(
    ["HUSH", stripeKey(1), githubToken(1), ...key.lines.slice(0, -1)].filter((secret) => all.includes(secret)),
    [],
  );
});

test("a fix lane can keep or remove a secret that it cannot see, and never writes a mask", async (t) => {
  const edit = (oldText, newText) => call("edit", { path: "pay.js", edits: [{ oldText, newText }] });
  const steps = [
    write("pay.js", `// Pays.\nconst key = "${MASK}";\nconst rate = 2;\nconst backup = "${MASK}";\n`),
    edit(`const key = "${MASK}";`, "const key = process.env.KEY;"),
    edit(`const backup = "${MASK}";`, `const spare = "${MASK}";`),
    write("copy.js", `const backup = "${MASK}";`),
    call("bash", { command: `echo '${MASK}' > copy.js` }),
  ];
  const pi = await openSession(t, { committed: { "pay.js": PAY }, script: fixers({ Mend: steps }) });
  await pi.tool("swarm", fixItems("Mend"));
  await pi.tool("swarm", { action: "diff" });
  await pi.tool("swarm", { action: "merge" });
  const fixed = `// Pays.\nconst key = process.env.KEY;\nconst rate = 2;\nconst backup = "${githubToken(1)}";\n`;
  assert.deepEqual([read(pi, "pay.js"), pi.git("status", "--short")], [fixed, " M pay.js"]);
  for (const secret of [stripeKey(1), githubToken(1)]) assert.ok(!JSON.stringify(pi.requests).includes(secret));
});

test("the conversation reads files as they are, and cannot write a mask over a secret", async (t) => {
  const pi = await openSession(t, { committed: { "pay.js": PAY, "about.md": `It shows ${MASK}.\n` } });
  assert.equal((await pi.tool("read", { path: "pay.js" })).text, PAY);
  assert.equal((await pi.tool("bash", { command: "cat pay.js" })).text.includes(stripeKey(1)), true);
  assert.equal((await pi.tool("write", { path: "pay.js", content: `const key = "${MASK}";\n` })).isError, true);
  assert.equal(read(pi, "pay.js"), PAY);
  await pi.tool("edit", { path: "about.md", edits: [{ oldText: `shows ${MASK}`, newText: `prints ${MASK}` }] });
  assert.equal(read(pi, "about.md"), `It prints ${MASK}.\n`);
});

test("a fix lane's worktree is private, and no commit holds a secret file", async (t) => {
  const committed = { "a.js": "1\n", "app.env": "A=1\n" };
  const changed = { ".env": "B=HUSH", "app.env": "A=HUSH\n", "staged.env": "C=HUSH", "copied.env": "D=HUSH" };
  const masking = call("bash", { command: "printf '[masked %s]' secret > a.js" });
  const script = fixers({ Mend: [write("a.js", "2\n")], Mask: [masking] });
  const settings = { drydock: { swarm: { copy: ["copied.env"] } } };
  const pi = await openSession(t, {
    committed,
    changed: { ...changed, deploy_key: privateKey(1).text },
    script,
    settings,
  });
  chmodSync(pi.cwd, 0o700);
  pi.git("add", "staged.env");
  const { text } = await pi.tool("swarm", fixItems("Mend", "Mask"));
  for (const name of [".env", "app.env", "staged.env", "deploy_key"])
    assert.ok(text.includes(`\`${name}\` (secret)`), text);
  assert.doesNotMatch(pi.git("log", "--all", "--patch"), /HUSH|PRIVATE KEY/);
  const lane = `${pi.cwd}-swarm/mend`;
  assert.deepEqual([statSync(lane).mode & 0o777, existsSync(`${lane}/copied.env`)], [0o700, true]);
  assert.match((await pi.tool("swarm", { action: "merge" })).text, /Merged 1 of 2/);
  for (const [path, text] of Object.entries({ ...changed, "a.js": "2\n" })) assert.equal(read(pi, path), text);
});
