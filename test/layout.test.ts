import assert from "node:assert/strict";
import { globSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { PACKAGE } from "./support/world.ts";

const manifest = JSON.parse(readFileSync(join(PACKAGE, "package.json"), "utf8"));
const sources = globSync("{lib,extensions,acp,eval}/**/*.{ts,mjs}", { cwd: PACKAGE, exclude: ["eval/cases"] })
  .filter((path) => !path.endsWith(".test.ts"))
  .map((path) => ({ path, text: readFileSync(join(PACKAGE, path), "utf8") }));
const importsOf = ({ text }) => [...text.matchAll(/(?:from |import\()"([^"\n]+)"[;)]/g)].map(([, name]) => name);
const having = (pattern) => sources.filter(({ text }) => pattern.test(text)).map(({ path }) => path);

test("a feature or a program imports only itself and lib, and lib only lib", () => {
  assert.ok(sources.flatMap(importsOf).length > 100);
  for (const source of sources) {
    const own = source.path.match(/^(lib|acp|eval|extensions\/[^/]+)\//)[0];
    for (const name of importsOf(source).filter((it) => it.startsWith("."))) {
      const target = join(dirname(source.path), name);
      // The evaluation measures the features' own prompts and rules.
      if (own === "eval/" && target.startsWith("extensions/")) continue;
      assert.ok(target.startsWith("lib/") || target.startsWith(own), `${source.path} imports ${target}`);
    }
  }
});

test("every package that the source imports is declared, and every feature is in the manifest", () => {
  const declared = Object.keys({ ...manifest.dependencies, ...manifest.peerDependencies });
  for (const name of sources.flatMap(importsOf).filter((it) => !/^(\.|node:)/.test(it))) {
    assert.ok(
      declared.some((known) => `${name}/`.startsWith(`${known}/`)),
      name,
    );
  }
  const entries = globSync("extensions/*/index.ts", { cwd: PACKAGE }).map((path) => `./${path}`);
  assert.deepEqual(manifest.pi.extensions.toSorted(), entries.sort());
});

test("only the gate handles tool_call, only the supervisor spawns, and every dynamic import is lazy", () => {
  assert.deepEqual(having(/on\("tool_call"/), ["lib/work/gate/gate.ts"]);
  assert.deepEqual(
    having(/\bspawn\(/).filter((path) => !path.startsWith("lib/work/process/")),
    [],
  );
  assert.deepEqual(having(/(?<!lazy\(\(\) => )\bimport\("/), []);
});

test("every property is awaited, so that its failure belongs to its test", () => {
  const tests = globSync("{extensions,lib,acp,eval,test}/**/*.test.ts", { cwd: PACKAGE, exclude: ["eval/cases"] });
  const loose = tests.filter((path) => /^\s*fc\.assert\(/m.test(readFileSync(join(PACKAGE, path), "utf8")));
  assert.deepEqual(loose, []);
});
