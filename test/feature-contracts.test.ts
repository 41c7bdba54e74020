import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { cpSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { PACKAGE } from "./support/world.ts";

/** A field of each contract, the feature that provides it, and the stage of /ship that uses it. */
const RENAMES = [
  { contract: "review", field: "proofsPass", provider: "swarm", stage: "review" },
  { contract: "goal", field: "check", provider: "goal", stage: "build" },
  { contract: "ci", field: "waitId", provider: "ci", stage: "ci" },
  { contract: "ticket", field: "urls", provider: "jira", stage: "comment" },
  { contract: "dev-server", field: "command", provider: "dev", stage: "look" },
  { contract: "browser", field: "errors", provider: "probe", stage: "look" },
];

test("renaming a field of a contract fails the type check in the providing and the using feature", (t) => {
  const copy = mkdtempSync(join(tmpdir(), "drydock-contracts-"));
  t.after(() => rmSync(copy, { recursive: true }));
  for (const path of ["lib", "extensions", "package.json", "tsconfig.json"])
    cpSync(join(PACKAGE, path), join(copy, path), { recursive: true });
  symlinkSync(join(PACKAGE, "node_modules"), join(copy, "node_modules"));
  for (const { contract, field } of RENAMES) {
    const path = join(copy, `lib/contracts/${contract}.ts`);
    writeFileSync(path, readFileSync(path, "utf8").replace(new RegExp(`^  ${field}(?=\\??:)`, "m"), "  renamed"));
  }
  const sides = ({ provider, stage }) => [`extensions/${provider}/schema.ts`, `extensions/ship/stages/${stage}.ts`];
  const config = { extends: "./tsconfig.json", include: RENAMES.flatMap(sides) };
  writeFileSync(join(copy, "sides.json"), JSON.stringify(config));
  const tsc = join(PACKAGE, "node_modules/.bin/tsc");
  const { stdout } = spawnSync(tsc, ["--project", "sides.json", "--pretty", "false"], { cwd: copy, encoding: "utf8" });
  const errorsIn = (path) => stdout.split("\n").filter((line) => line.startsWith(path));
  for (const rename of RENAMES) {
    const [provider, user] = sides(rename).map((path) => errorsIn(path).join("\n"));
    assert.match(provider, /from the contract/, `${rename.contract}\n${stdout}`);
    assert.match(user, new RegExp(`'${rename.field}'`), `${rename.contract}\n${stdout}`);
  }
});
