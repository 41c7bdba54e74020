import assert from "node:assert/strict";
import { test } from "node:test";
import { Type } from "typebox";
import { standInForCodex } from "../../../test/support/codex.ts";
import { openLanes } from "../../../test/support/lanes.ts";
import { githubToken, privateKey } from "../../../test/support/secrets.ts";
import { until } from "../../../test/support/world.ts";
import { codexEngine } from "./codex-engine.ts";
import { spendLine } from "./records.ts";

async function onCodex(t, script) {
  const pi = await openLanes(t);
  const requests = await standInForCodex(pi, script);
  return { pi, requests, ...pi.start({ engine: await codexEngine() }) };
}

test("a Codex lane gets the shared text, and may leave out optional properties", async (t) => {
  const item = Type.Object({ name: Type.String(), line: Type.Optional(Type.Integer()) });
  const { requests, run, lane } = await onCodex(t, () => ({
    items: [
      { name: "a", line: null },
      { name: "b", line: 2 },
    ],
  }));
  const { value } = await lane("Own.", { shared: "Shared.", schema: Type.Object({ items: Type.Array(item) }) });
  assert.deepEqual(value, { items: [{ name: "a" }, { name: "b", line: 2 }] });
  assert.deepEqual(requests[0].body.text.format.schema.properties.items.items.required, ["name", "line"]);
  assert.match(requests[0].text, /You test\.\\n\\nShared\.\\n\\nOwn\./);
  assert.equal(run.unmetered, 0);
});

test("thoughts before a Codex lane's answer are dropped, and markers in the answer stay", async (t) => {
  const answers = ['Is it {"said":"no"}?</think>{"said":"yes"}', '{"said":"a<think>b</think>c"}'];
  const { requests, lane } = await onCodex(t, () => answers.shift());
  for (const said of ["yes", "a<think>b</think>c"]) assert.deepEqual((await lane("Say.")).value, { said });
  assert.equal(requests.length, 2);
});

test("the spend of a Codex lane that fails or is stopped is unknown", async (t) => {
  const script = ({ text, ranCommand }) =>
    text.includes("Hang.") ? { silent: true } : ranCommand ? { status: 400 } : { cmd: "true" };
  const { requests, run, lane } = await onCodex(t, script);
  const failed = await lane("Fail.");
  const hanging = lane("Hang.");
  await until(() => requests.some(({ text }) => text.includes("Hang.")));
  run.stop();
  const results = [failed, await hanging, await lane("Late.")];
  assert.deepEqual(
    results.map(({ status, unknownSpend }) => [status, unknownSpend]),
    [
      ["failed", true],
      ["stopped", true],
      ["skipped", undefined],
    ],
  );
  const { spend, unmetered } = run;
  assert.match(spendLine({ spend, unmetered, ms: 0, model: "codex/default" }), /the spend of 2 lanes is unknown/);
});

test("a Codex lane that repeats one command is stopped", async (t) => {
  const { lane } = await onCodex(t, () => ({ cmd: "cat a.js" }));
  const { status, cause } = await lane("Loop.");
  assert.equal(status, "failed");
  assert.match(cause, /repeated/);
});

test("a Codex lane's commands can read no secret file or variable", async (t) => {
  const cmd = "cat .env 'a \"b/prod.env' deploy_key ~/.pi/agent/models.json open.txt; echo $DEPLOY_TOKEN; touch made";
  const { pi, requests, lane } = await onCodex(t, ({ ranCommand }) => (ranCommand ? {} : { cmd }));
  const key = privateKey(1);
  pi.write({
    ".gitignore": ".env",
    ".env": "A=HUSH",
    'a "b/prod.env': "B=HUSH",
    deploy_key: key.text,
    "open.txt": "seen",
  });
  process.env.DEPLOY_TOKEN = githubToken(1);
  t.after(() => delete process.env.DEPLOY_TOKEN);
  await lane("Look.");
  // Codex gives stdout and stderr in no fixed order.
  for (const shown of [/models\.json: Permission denied/, /seen/, /Read-only file system/])
    assert.match(requests[1].text, shown);
  for (const secret of ["HUSH", key.lines[0], githubToken(1)]) assert.ok(!requests[1].text.includes(secret), secret);
});

test("a Codex lane does not start where git cannot list the secret files", async (t) => {
  const { pi, requests, lane } = await onCodex(t, () => ({}));
  pi.write({ ".git/index": "broken" });
  assert.match((await lane("Look.")).cause, /git failed/);
  assert.equal(requests.length, 0);
});
