import assert from "node:assert/strict";
import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { createReadToolDefinition, createWriteToolDefinition } from "@earendil-works/pi-coding-agent";
import * as fc from "fast-check";
import { makeWorld, writeFiles } from "../../test/support/world.ts";
import { toolPath } from "../base/paths.ts";
import { existingToolPath } from "./tool-paths.ts";

/** Each row holds spellings that a model could take for one another. */
const PARTS = [
  ["", "@"],
  ["it's", "it\u2019s"],
  ["/", " ", "\u00a0", "\u3000"],
  ["\u00e9", "e\u0301"],
  [" PM.txt", "\u202fPM.txt"],
];
const name = fc.tuple(...PARTS.map((row) => fc.constantFrom(...row))).map((parts) => parts.join(""));
const FORMS = [(path) => path, (path, cwd) => join(cwd, path), (path, cwd) => pathToFileURL(join(cwd, path)).href];
const run = (tool, input) => tool.execute("id", input, undefined, undefined, undefined);

test("pi's read opens the file that we resolve, and its write creates the one that we resolve", async (t) => {
  const { home } = await makeWorld(t);
  let bySpelling = 0;
  const same = async (files, asked, form) => {
    const cwd = mkdtempSync(join(home, "paths-"));
    writeFiles(cwd, Object.fromEntries(files.map((file) => [file, join(cwd, file)])));
    const path = form(asked, cwd);
    const ours = existingToolPath(path, cwd);
    const read = await run(createReadToolDefinition(cwd), { path }).catch(() => undefined);
    assert.equal(read?.content[0].text, existsSync(ours) ? ours : undefined);
    if (ours !== toolPath(path, cwd)) bySpelling++;
    await run(createWriteToolDefinition(cwd), { path, content: "written" });
    assert.equal(readFileSync(toolPath(path, cwd), "utf8"), "written");
    rmSync(cwd, { recursive: true });
  };
  const files = fc.array(name, { minLength: 12, maxLength: 24 });
  await fc.assert(fc.asyncProperty(files, name, fc.constantFrom(...FORMS), same), { seed: 1, numRuns: 150 });
  assert.ok(bySpelling > 10, `${bySpelling} files were found by another spelling`);
});
