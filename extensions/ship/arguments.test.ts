import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { makeWorld, writeFiles } from "../../test/support/world.ts";
import { parseShip } from "./arguments.ts";
import { testCommand } from "./project.ts";

test("what follows /ship is an action, a card or a description, with options at either end", () => {
  const url = "https://jira.example/browse/APP-7";
  const cases = {
    "": {},
    " Status ": { action: "status" },
    "resume --yes": { action: "resume", yes: true },
    "--yes app-7": { key: "app-7", yes: true },
    [url]: { key: url },
    "APP-7: only the API": { key: "APP-7", description: "only the API" },
    "stop the cart from rounding": { description: "stop the cart from rounding" },
    "status page": { description: "status page" },
    "UTF-8 names break the export": { description: "UTF-8 names break the export" },
    "make --yes the default": { description: "make --yes the default" },
    "--yes add codes --check 'make a b'": { description: "add codes", check: "make a b", yes: true },
    "make the installer accept --yes": { description: "make the installer accept --yes", endsInYes: true },
    "--yes accept --YES --check make": { description: "accept --YES", check: "make", yes: true, endsInYes: true },
    "APP-7 accept --yes": { key: "APP-7", description: "accept --yes", endsInYes: true },
    "APP-7 --check make --yes": { key: "APP-7", check: "make", yes: true },
    [`${url} --yes`]: { key: url, yes: true },
    "--yes": { yes: true },
  };
  for (const [typed, expected] of Object.entries(cases)) {
    const parsed = JSON.parse(JSON.stringify(parseShip(typed)));
    assert.deepEqual(parsed, { action: "start", yes: false, ...expected }, typed);
  }
});

test("a slip is refused, and starts no work", () => {
  assert.throws(() => parseShip("APP-7 -y"), /cannot use -y/);
  assert.throws(() => parseShip("resume --force"), /cannot use --force/);
  assert.throws(() => parseShip("APP-7 --yes=false"), /takes no value/);
  assert.throws(() => parseShip("accept --check and --yes"), /Put the options first/);
  for (const slip of ["resume APP-7", "status app-7 --yes", "stop it", "Stop now"])
    assert.throws(() => parseShip(slip), /with nothing after it/);
  assert.throws(() => parseShip('--check ""'), /needs a command/);
  assert.throws(() => parseShip("x".repeat(4001)), /limit is 4,000/);
});

test("an option that would be lost or cut short is refused at either end, and talk of one is text", () => {
  for (const [why, ...options] of [
    [/in quotes/, "--check rails test", "--check npm run test", "--check `npm test`", '--check "a" && "b"'],
    [/as one word/, "--budget 5 dollars", "--budget 500 k", "--time 1h 30m"],
    [/two hyphens/, '—check "npm test"', "–budget $5"],
  ])
    for (const it of options)
      for (const typed of [`${it} Fix it`, `Fix it ${it}`, `APP-7 ${it} --plan`])
        assert.throws(() => parseShip(typed), why, typed);
  for (const [typed, check, description] of [
    ["--check ./test.sh Build the importer", "./test.sh", "Build the importer"],
    ["--check pytest run the migration --time 5m", "pytest", "run the migration"],
    ['--plan --budget $5 --check "make test" APP-7', "make test", undefined],
    ['resume --check "REGION=eu npm test" --budget 800k', "REGION=eu npm test", undefined],
    ['fix it --check "prettier --check src"', "prettier --check src", "fix it"],
    ["make prettier --check pass again", undefined, "make prettier --check pass again"],
    [
      'document "x --time 1h 30m" and `--check npm test`',
      undefined,
      'document "x --time 1h 30m" and `--check npm test`',
    ],
  ]) {
    const request = parseShip(typed);
    assert.deepEqual([request.check, request.description], [check, description], typed);
  }
});

test("the test command is the project's own", async (t) => {
  const { home } = await makeWorld(t);
  const scripts = (test) => JSON.stringify({ scripts: { test } });
  const cases = [
    [{ "package.json": scripts("vitest"), "pnpm-lock.yaml": "" }, "pnpm run test"],
    [{ "package.json": scripts('echo "Error: no test specified" && exit 1') }, undefined],
    [{ Makefile: "all:\r\ntest: all\r\n", "go.mod": "" }, "make test"],
    [{ Makefile: "test := 1\n", "go.mod": "" }, "go test ./..."],
    [{ "pyproject.toml": "[tool.pytest]", "uv.lock": 'name = "pytest"' }, "uv run pytest"],
    [{ "requirements.txt": "flask\r\npytest==8.0\r\n" }, "pytest"],
    [{ "requirements.txt": "flask\n" }, undefined],
    [{ "pytest.ini": "", ".venv/bin/pytest": "" }, ".venv/bin/pytest"],
  ];
  for (const [at, [files, command]] of cases.entries()) {
    const root = join(home, `${at}`);
    writeFiles(root, files);
    assert.equal(testCommand(root, root), command);
  }
  writeFiles(home, { "2/docs/a.md": "", "bad/package.json": "{" });
  assert.match(testCommand(join(home, "2/docs"), join(home, "2")), /^cd .*\/2'? && make test$/);
  assert.throws(() => testCommand(join(home, "bad"), join(home, "bad")), /package.json cannot be read/);
});
