import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { cpSync, mkdtempSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { PACKAGE, writeFiles } from "./support/world.ts";

test("the feature in CONTRIBUTING.md passes its own test and the type check, in a copy of the package", (t) => {
  const page = readFileSync(join(PACKAGE, "CONTRIBUTING.md"), "utf8");
  const files = [...page.matchAll(/^`(extensions\/\S+)`:\n\n```\w+\n(.*?)^```$/gms)].map((found) => found.slice(1));
  const manifest = JSON.parse(readFileSync(join(PACKAGE, "package.json"), "utf8"));
  manifest.pi.extensions.push(page.match(/Add `"(\S+)"` to `pi.extensions`/)[1]);

  const copy = mkdtempSync(join(tmpdir(), "drydock-contributing-"));
  t.after(() => rmSync(copy, { recursive: true }));
  for (const path of ["lib", "extensions", "scripts", "test/support", "tsconfig.json"])
    cpSync(join(PACKAGE, path), join(copy, path), { recursive: true });
  symlinkSync(join(PACKAGE, "node_modules"), join(copy, "node_modules"));
  writeFiles(copy, {
    ...Object.fromEntries(files),
    "package.json": JSON.stringify(manifest),
    "example.json": JSON.stringify({ extends: "./tsconfig.json", include: [manifest.pi.extensions.at(-1)] }),
  });

  // Node runs no tests in a process that has this variable of its parent's run.
  const env = { ...process.env, NODE_TEST_CONTEXT: undefined };
  const run = (program, ...args) => {
    const { status, stdout, stderr } = spawnSync(program, args, { cwd: copy, env, encoding: "utf8" });
    assert.equal(status, 0, stdout + stderr);
    return stdout;
  };
  assert.match(run(process.execPath, "scripts/test.ts", page.match(/^npm test -- (\S+\.ts)$/m)[1]), /pass 1$/m);
  run(join(PACKAGE, "node_modules/.bin/tsc"), "--project", "example.json");
});
