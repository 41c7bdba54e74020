import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { makeWorld } from "../../../test/support/world.ts";
import { sourcesOf } from "./check-sources.ts";
import { lostTests } from "./lost-tests.ts";

const ADDS = 'test("adds", () => {\n  assert.equal(add(1, 2), 3);\n});\n';
const HALVES = 'test("halves", () => {\n  assert.equal(half(8), 4);\n});\n';
const JS = ADDS + HALVES;
const PY = "def test_a():\n    assert a() == 1\n\ndef test_b():\n    assert b(2)\n";
const RS = "fn a<'a>() {}\n#[test]\nfn adds() {\n    assert!(a());\n}\n";
const GO = "func TestA(t *testing.T) {\n\tcheck(t, 1)\n}\n";
const JAVA = "class ATest {\n  @Test\n  void adds() {\n    assertTrue(a());\n  }\n}\n";
const CLASS = "class TestCart:\n    def test_a(self):\n        assert a()\n";
const IN_SOURCE = `export const a = 1;\nif (import.meta.vitest) {\n${ADDS}}\n`;
const edit = (name, text, from, to) => [{ [name]: text }, { [name]: text.replace(from, to) }];
const js = (from, to) => edit("a.test.js", JS, from, to);

test("tests that are removed, skipped or emptied are found in each language, and moved or renamed ones are not", async (t) => {
  const world = await makeWorld(t, { committed: null });
  const rows = [
    [{ "a.test.js": JS }, {}, "-adds", "-halves"],
    [...js(JS, "\n"), "-adds", "-halves"],
    [...js(HALVES, 'test("works", () => {\n  assert.ok(true);\n});\n'), "-halves"],
    [...js(HALVES, `/* ${HALVES} */`), "-halves"],
    [...js(HALVES, HALVES.replace(/^/gm, "// ")), "-halves"],
    [{ "a.test.js": ADDS }, { "a.test.js.off": ADDS }, "-adds"],
    [{ "a.test.js": ADDS, "b.test.js": ADDS }, { "b.test.js": ADDS }, "-adds"],
    [{ "test/run.sh": "cmp a b\n" }, { "test/run.sh": "#!/bin/sh\n" }, "-run.sh"],
    [{ "test.js": "assert.ok(a());\n" }, {}, "-test.js"],
    [...edit("a.test.ts", 'it.each([[f(1), 2]])("row %s", (a) => {});\n', /.*/, ""), "-row %s"],
    [...js('test("halves', 'test.skip("halves'), "test.skip halves"],
    [...js('test("halves', 'xit("halves'), "xit halves"],
    [...js('test("adds', 'it.only("adds'), "it.only adds"],
    [...js('"adds",', '"adds", { skip: true },'), "skip adds"],
    [...js(JS, `describe.skip("all", () => {\n${JS}});`), "describe.skip all"],
    [...edit("test_a.py", PY, "def test_b", '@pytest.mark.skip(reason="x")\ndef test_b'), "@pytest.mark.skip test_b"],
    [...edit("test_a.py", PY, "def test_b", "def _test_b"), "-test_b"],
    [...edit("src/lib.rs", RS, "#[test]", "#[test]\n#[ignore]"), "#[ignore] adds"],
    [...edit("src/lib.rs", RS, "#[test]\n", ""), "-adds"],
    [...edit("a_test.go", GO, "\tcheck", '\tt.Skip("later")\n\tcheck'), "t.Skip TestA"],
    [...edit("ATest.java", JAVA, "@Test", "@Disabled\n  @Test"), "@Disabled adds"],
    [...edit("a_spec.rb", 'it "adds" do\n  a\nend\n', "it", "xit"), "xit adds"],
    [...edit("ATests.cs", "[Fact]\npublic void Adds() {}\n", "Fact", 'Fact(Skip = "x")'), "Skip Adds"],
    [...js("assert.equal(half", "half(2);\n  // assert.equal(half"), "empty halves"],
    [...js(/assert.*/, "expect(true).toBe(true);"), "empty adds"],
    [...js("  assert", "  return;\n  assert"), "empty adds"],
    [...edit("test_a.py", PY, "assert b(2)", '"""Checks b."""\n    assert True'), "empty test_b"],
    [...edit("a_test.go", GO, "check(t, 1)", ""), "empty TestA"],
    [...edit("src/lib.rs", RS, /assert.*/, ""), "empty adds"],
    [...edit("ATest.java", JAVA, "assertTrue(a())", "a()"), "empty adds"],
    [...edit("test/run.sh", "cmp a b\n", "cmp", "exit 0\ncmp"), "empty run.sh"],
    [{ "tests/test_a.py": PY }, { "tests/old_a.py": PY }, "-test_a", "-test_b"],
    [{ "a_test.go": GO }, { "_a_test.go": GO }, "-TestA"],
    [{ "a.feature": "Feature: a\n  Scenario: adds\n    Given x\n" }, {}, "-adds"],
    [{ "spec/a_spec.lua": 'it("adds", function()\nend)\n' }, {}, "-adds"],
    [{ "t/a.t": "ok(a());\n" }, {}, "-a.t"],
    [{ "src/a.zig": 'test "adds" {\n}\n' }, {}, "-adds"],
    [{ "App.Tests/Cart.cs": "[Fact]\npublic void Adds() {}\n" }, {}, "-Adds"],
    [{ "src/androidTest/Cart.kt": "@Test\nfun adds() {}\n" }, {}, "-adds"],
    [...edit("a_test.go", GO, /^/, "//go:build never\n\n"), "//go:build never "],
    [...js('test("halves', 'test.fail("halves'), "test.fail halves"],
    [...edit("a_test.dart", ADDS, "});", "}, skip: true);"), "skip adds"],
    [...edit("ATest.php", ADDS, "});", "})->skip();"), "->skip adds"],
    [...edit("a_spec.rb", 'it "adds" do\n  a\nend\n', " do", ", :skip do"), ":skip adds"],
    [...edit("test_a.py", CLASS, "TestCart", "CartChecks"), "-test_a"],
    [{ "src/a.ts": IN_SOURCE }, { "src/a.ts": "export const a = 1;\n" }, "-adds"],
    [...edit("src/a.ts", IN_SOURCE, "test(", "test.skip("), "test.skip adds"],
    [{ "test/a.test.js": ADDS }, { "test/a.old.js": ADDS }, "-adds"],
    [{ "tests/a.rs": RS }, { "tests/old/a.rs": RS }, "-adds"],
    [{ "src/a.rs": RS }, { "src/b.rs": RS, "src/lib.rs": "// mod b;\n" }, "-adds"],
    [{ "src/a.rs": RS }, { "src/b.rs": RS, "src/lib.rs": "pub mod b;\n" }],
    [{ "src/a.rs": RS }, { "src/a/tests/mod.rs": RS, "src/a.rs": "#[cfg(test)]\nmod tests;\n" }],
    [{ "src/a.rs": RS }, { "tests/b.rs": RS }],
    [{ "a.test.ts": ADDS }, { "src/a.ts": IN_SOURCE }],
    [{ "a.test.js": ADDS }, { "__tests__/a.js": ADDS }],
    [{ "test/a.js": ADDS }, { "test/b.js": ADDS }],
    [{ "tests/old_a.py": PY }, { "tests/test_a.py": PY }],
    edit("test_a.py", CLASS, "TestCart", "TestBasket"),
    edit("test_a.py", CLASS, "TestCart", "Cart(unittest.TestCase)"),
    edit("test_a.py", CLASS, /TestCart(.*)/s, "Shared$1\nclass TestCart(Shared):\n    pass\n"),
    js(/assert.*/, "checkSum(1, 2, 3);"),
    js("  assert", "  if (!add) {\n    return;\n  }\n  assert"),
    js(JS, `${JS}test("loads", () => {\n  load();\n});\n`),
    edit("test/run.sh", "cmp a b\n", "\n", " || exit 1\nexit 0\n"),
    [{ "a.test.js": JS }, { "test/b.test.js": JS.replace("1, 2", "2, 1") }],
    [{ "a.test.js": JS }, { "a.test.js": HALVES, "b.spec.ts": ADDS }],
    [{ "a.test.js": `${JS}it.skip("old", f);` }, { "b.test.js": `${JS}it.skip("older", f);` }],
    [{ "test/helper.js": "export const a = 1;\n", "src/a.js": JS }, {}],
    edit("a.feature", "Scenario: adds\n  Given an order\n", "an order", "a pending order"),
    js("  assert", `${" ".repeat(40_000)}assert`),
    js('"adds"', "'sums two numbers'"),
    js(/add/g, "sum"),
    js("half(8)", 'find().skip(1).only("it.skip(")'),
    js(JS, `// test.skip("no")\ndescribe("all", () => {\n${JS.replace(/^/gm, "  ")}});`),
    edit("test_a.py", PY, "test_a", "test_first"),
    edit("test.js", "assert.ok(a());\n", /.*/, ADDS),
  ];
  for (const [at, [before, after, ...expected]] of rows.entries()) {
    world.write(Object.fromEntries(Object.entries(after).map(([name, text]) => [`${at}/${name}`, text])));
    const changes = Object.keys({ ...before, ...after }).map((name) => ({
      name,
      path: join(world.cwd, `${at}`, name),
      before: () => before[name] ?? "",
      after: () => after[name] ?? "",
    }));
    const { removed, skipped, emptied } = lostTests(changes);
    const found = [...removed.map(({ name }) => `-${name}`), ...skipped.map(({ mark, name }) => `${mark} ${name}`)];
    found.push(...emptied.map(({ name }) => `empty ${name}`));
    assert.deepEqual(found, expected, JSON.stringify(after));
  }
});

test("a check is followed through scripts and targets to its runner, and nothing else in those files counts", () => {
  const scripts = { test: "npm run unit", unit: "vitest run", start: "node app.js" };
  const files = {
    "package.json": JSON.stringify({ version: "1", scripts }),
    Makefile: "FLAGS = -q\nall: docs\ntest: lint\n\t@pytest $(FLAGS)\nlint:\n\t./lint.sh\ndocs:\n\techo docs\n",
    "lint.sh": "#!/bin/sh\nnpx tsc\n",
    "pyproject.toml": '[project]\nname = "a"\n[tool.pytest.ini_options]\naddopts = "-x"\n',
    "vite.config.js": "export default { plugins: [], test: { include: ['a'] } }",
  };
  for (const [check, name, from, to, counts] of [
    ["npm test", "package.json", "vitest run", "true", true],
    ["CI=1 pnpm run test -- -x", "package.json", '"start"', '"pretest"', true],
    ["cd src && yarn test", "package.json", "npm run unit", "true", true],
    ["npm test", "package.json", '"1"', '"2"', false],
    ["npm test", "package.json", "app.js", "b.js", false],
    ["npm test", "vitest.config.ts", "", "exclude", true],
    ["npm test", "jest.config.js", "", "exclude", false],
    ["npm test", "vite.config.js", "'a'", "'b'", true],
    ["npm test", "vite.config.js", "[]", "[react()]", false],
    ["make test", "Makefile", "@pytest", "-pytest", true],
    ["make test", "Makefile", "-q", "--co", true],
    ["make test", "Makefile", "echo docs", "echo more", false],
    ["make", "Makefile", "echo docs", "echo more", true],
    ["make -j 2 test", "lint.sh", "npx", "# npx", true],
    ["make test", "tsconfig.json", "", "{}", true],
    ["make test", "pyproject.toml", "-x", "-k none", true],
    ["uv run python -m pytest", "tests/conftest.py", "", "collect_ignore = []", true],
    ["pytest", "pyproject.toml", '"a"', '"b"', false],
    ["timeout 9 bash lint.sh", "lint.sh", "npx tsc", "true", true],
    ["flow:add order", ".probe/add order.json", "", "{}", true],
    ["flow:add order", ".probe/other.json", "", "{}", false],
    ["node check.mjs", "check.mjs", "", "1", true],
    ["node --test a.test.js", "a.test.js", "", "1", false],
    ["grep -q done notes.txt", "notes.txt", "", "done", false],
    ["flow:add", ".probe/add.json", "", "{}", true],
    ["flow:add", ".probe/other.json", "", "{}", false],
  ]) {
    const sources = sourcesOf(check, "/p", "/p", (path) => files[path.slice(3)] ?? "");
    const text = files[name] ?? "";
    const found = sources.some(
      ({ matches, part }) => matches(`/p/${name}`) && part(text) !== part(text.replace(from, to)),
    );
    assert.equal(found, counts, `${check}: ${name}: ${to}`);
  }
});
