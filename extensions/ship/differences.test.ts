// The checks ran on what is pushed, or the difference is left open.
import assert from "node:assert/strict";
import { chmodSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { makeRepo, sampleGit } from "../../scripts/scripted/home.ts";
import { call } from "../../scripts/scripted/model.ts";
import { KEY, shipSession } from "../../test/support/ship.ts";

const write = (path, content) => ["write", { path, content }];

function hook(pi, script) {
  pi.write({ ".git/hooks/pre-commit": `#!/bin/sh\n${script}\n` });
  chmodSync(join(pi.cwd, ".git/hooks/pre-commit"), 0o755);
}

test("source that stays out as junk, as ignored or in a submodule is left open, and the checks' output is not", async (t) => {
  const calls = [
    write("src/coverage/plan.js", "export {};\n"),
    write("local/rates.js", "export {};\n"),
    write("local/scratch.js", "export {};\n"),
    write("src/plans.js", 'import "../local/rates.js";\n'),
    write("vendor/lib.js", "two\n"),
    write("debug.log", "x\n"),
  ];
  const files = { ".gitignore": "local\n" };
  const pi = await shipSession(t, {
    features: ["ship"],
    files,
    jobs: { build: (step) => [{ calls }][step] ?? "Done." },
  });
  const library = makeRepo(join(pi.home, "library"), { "lib.js": "one\n" });
  pi.git("-c", "protocol.file.allow=always", "submodule", "add", "--quiet", library, "vendor");
  sampleGit(join(pi.cwd, "vendor"), "commit", "--quiet", "--allow-empty", "-m", "Mine");
  await pi.ship('--yes --check "mkdir -p coverage; date > coverage/lcov.info" add plans');
  const { open } = pi.saved().outcomes.commit;
  assert.deepEqual(open, [
    "Not committed, though the tests and ratings had it: `src/coverage/plan.js`",
    "Not committed, though the tests and ratings had it: `local/rates.js`",
    "Not committed, though the tests had them: edits in the submodule `vendor`",
    "The submodule `vendor` is at a commit that has not been pushed",
  ]);
  for (const point of open) assert.ok(pi.github.pulls[0].body.includes(point));
});

test("what a hook rewrites is tested before the push, and what it puts only into the commit is left open", async (t) => {
  const pi = await shipSession(t, { features: ["ship"] });
  hook(pi, "echo x > broken; git add broken");
  assert.match(await pi.ship('--yes --check "test ! -e broken" add codes'), /at test. The tests still fail/);
  assert.deepEqual(pi.branches(), ["main"]);
  pi.git("rm", "--quiet", "broken");
  hook(pi, "git update-index --cacheinfo 100644,$(echo x | git hash-object -w --stdin),AGENTS.md");
  await pi.ship("resume --yes");
  assert.deepEqual(pi.saved().outcomes.commit.open, ["Committed otherwise than it was tested: `AGENTS.md`"]);
});

test("a dev server that crashes is repaired, and otherwise left open with its output unpublished", async (t) => {
  const scripts = { test: "true", dev: "node start.js" };
  const files = { "package.json": JSON.stringify({ type: "module", scripts }), "start.js": 'throw "no luck";\n' };
  const pi = await shipSession(t, { features: ["ship", "jira", "dev", "probe"], files });
  await pi.ship(`${KEY} --yes`);
  assert.deepEqual([pi.asked("crash").length, pi.saved().outcomes.look.open.length], [2, 1]);
  assert.match(pi.asked("crash")[0].last, /no luck/);
  assert.match(pi.github.pulls[0].body, /- The dev server crashes/);
  assert.doesNotMatch(pi.github.pulls[0].body, /no luck/);

  pi.jobs.crash = (step) => [call(...write("start.js", 'import "./server.js";\n'))][step];
  await pi.ship("--yes");
  assert.deepEqual(pi.saved().outcomes.look.open, []);
  assert.match(pi.github.pulls[0].body, /- look: 0 browser errors/);
  assert.doesNotMatch(pi.github.pulls[0].body, /crashes/);
});
