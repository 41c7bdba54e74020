import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { tmpdir } from "node:os";
import { test } from "node:test";
import { standInForCodex } from "../../../../test/support/codex.ts";
import { openSession } from "../../../../test/support/session.ts";
import { DIRTY, finding } from "../../../../test/support/swarm.ts";
import { sampleGit, writeFiles } from "../../../../test/support/world.ts";

test("Codex reads a copy of the target, and a path in that copy is reported from the repository's root", async (t) => {
  const pi = await openSession(t, { ...DIRTY, settings: { drydock: { swarm: { engine: "codex" } } } });
  sampleGit(pi.cwd, "commit", "--quiet", "--all", "-m", "Theirs");
  writeFiles(pi.cwd, { "src/a.js": "mine\n" });
  const requests = await standInForCodex(pi, ({ text, ranCommand }) => {
    const file = `${text.match(/\/[\w/.-]*drydock-target-[\w-]+/)?.[0]}/src/a.js`;
    return ranCommand ? { findings: [finding("overflow", { file })] } : { cmd: `tr a-z A-Z < ${file}` };
  });
  const report = await pi.command("/swarm review HEAD --effort quick");
  assert.match(requests[1].text, /CONST B = 20/);
  assert.match(report, /`src\/a\.js:2`.*> 2 \| const b = 20/s);
  assert.ok(!readdirSync(tmpdir()).some((name) => name.startsWith(`drydock-target-${process.pid}-`)));
});
