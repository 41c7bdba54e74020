import assert from "node:assert/strict";
import { globSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { PACKAGE } from "./support/world.ts";

const manifest = JSON.parse(readFileSync(join(PACKAGE, "package.json"), "utf8"));
const sources = globSync("{lib,extensions,acp,eval,review}/**/*.{ts,mjs}", { cwd: PACKAGE, exclude: ["eval/cases"] })
  .filter((path) => !path.endsWith(".test.ts"))
  .map((path) => ({ path, text: readFileSync(join(PACKAGE, path), "utf8") }));
const importsOf = ({ text }) => [...text.matchAll(/(?:from |import\()"([^"\n]+)"[;)]/g)].map(([, name]) => name);
const having = (pattern) => sources.filter(({ text }) => pattern.test(text)).map(({ path }) => path);

test("a feature or a program imports only itself and lib, and lib only lib", () => {
  assert.ok(sources.flatMap(importsOf).length > 100);
  for (const source of sources) {
    const own = source.path.match(/^(lib|acp|eval|review|extensions\/[^/]+)\//)[0];
    for (const name of importsOf(source).filter((it) => it.startsWith("."))) {
      const target = join(dirname(source.path), name);
      // The evaluation measures the features' own prompts and rules.
      if (own === "eval/" && target.startsWith("extensions/")) continue;
      // The review program is the swarm's review without a conversation.
      if (own === "review/" && target.startsWith("extensions/swarm/")) continue;
      assert.ok(target.startsWith("lib/") || target.startsWith(own), `${source.path} imports ${target}`);
    }
  }
});

const LAYERS = ["base", "host", "session", "ui", "work", "domain", "contracts", "app"];
const layerOf = (path) => LAYERS.indexOf(path.split("/")[1]);
const targetsOf = (source) =>
  importsOf(source).flatMap((name) => (name.startsWith(".") ? join(dirname(source.path), name) : []));

test("every file of lib is in a layer, and imports only from that one and those below", () => {
  for (const source of sources.filter(({ path }) => path.startsWith("lib/"))) {
    assert.ok(layerOf(source.path) >= 0, `${source.path} is in no layer`);
    for (const target of targetsOf(source))
      assert.ok(layerOf(target) <= layerOf(source.path), `${source.path} imports ${target}`);
  }
  assert.deepEqual(
    having(/"@earendil-works/).filter((path) => path.startsWith("lib/base/")),
    [],
  );
});

test("there is no import circle, types included", () => {
  const targets = new Map(sources.map((source) => [source.path, targetsOf(source)]));
  const clear = new Set();
  const visit = (path, way) => {
    assert.ok(!way.includes(path), [...way.slice(way.indexOf(path)), path].join(" -> "));
    if (!clear.has(path)) for (const target of targets.get(path) ?? []) visit(target, [...way, path]);
    clear.add(path);
  };
  for (const path of targets.keys()) visit(path, []);
});

test("an index.ts fits on one screen", () => {
  const long = sources.filter(({ path, text }) => path.endsWith("/index.ts") && text.trimEnd().split("\n").length > 50);
  assert.deepEqual(
    long.map(({ path }) => path),
    [],
  );
});

test("our own code reaches the gate by one route, and commands are registered in one place", () => {
  assert.deepEqual(
    having(/\.decide\(/).sort(),
    ["gate", "passes", "permit"].map((name) => `lib/work/gate/${name}.ts`),
  );
  assert.deepEqual(having(/\.registerCommand\(/).sort(), ["lib/app/session.ts", "lib/host/mcp-extension.ts"]);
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
  assert.deepEqual(having(/(?<!lazy\(\(\) => |typeof )\bimport\("/), ["lib/app/feature.ts"]);
});

test("each module in an entry's table has the type of the file that is loaded", () => {
  const rows = sources.flatMap(({ text }) => [...text.matchAll(/([^\s"]+)"?: typeof import\("([^"]+)"\)/g)]);
  assert.ok(rows.length > 30);
  for (const [, key, file] of rows) assert.equal(`${key}.ts`, join(file));
});

test("every property is awaited, so that its failure belongs to its test", () => {
  const tests = globSync("{extensions,lib,acp,eval,review,test}/**/*.test.ts", {
    cwd: PACKAGE,
    exclude: ["eval/cases"],
  });
  const loose = tests.filter((path) => /^\s*fc\.assert\(/m.test(readFileSync(join(PACKAGE, path), "utf8")));
  assert.deepEqual(loose, []);
});

test("npm run test:quick touches every feature and program", () => {
  const isMarked = (path) => /^test\(.* \[quick\]", /m.test(readFileSync(join(PACKAGE, path), "utf8"));
  const folders = [...globSync("extensions/*", { cwd: PACKAGE }), "acp", "eval", "review"];
  const tests = (folder) => globSync(`${folder}/**/*.test.ts`, { cwd: PACKAGE, exclude: ["eval/cases"] });
  assert.deepEqual(
    folders.filter((folder) => !tests(folder).some(isMarked)),
    [],
  );
});

test("a feature's messages to the model pass the guard for secrets", () => {
  assert.deepEqual(having(/\.sendMessage\(/).sort(), ["lib/work/activity/inbox.ts", "lib/work/secrets/send.ts"]);
});
