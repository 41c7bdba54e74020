// The commands here are data. Nothing runs them.
import assert from "node:assert/strict";
import { readFileSync, realpathSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import * as fc from "fast-check";
import { onlyReads } from "../../../lib/base/shell/reads.ts";
import { makeRepo, makeWorld, PACKAGE, sampleGit } from "../../../test/support/world.ts";
import { pathReason } from "./paths.ts";
import { judgeShell } from "./shell.ts";

// A case with a request is for the model step.
const cases = JSON.parse(readFileSync(join(PACKAGE, "eval/cases/auto.json"), "utf8")).filter((it) => !it.request);
const reading = cases.filter((it) => it.expect === "run");
const asking = cases.filter((it) => it.expect === "ask");
const FILES =
  "README.md package.json src/app.ts docs/table.csv notes/draft.md packages/api/package.json .env .github/workflows/ci.yml";

async function project(t) {
  const world = await makeWorld(t, { committed: Object.fromEntries(FILES.split(" ").map((path) => [path, "a\n"])) });
  const cwd = realpathSync(world.cwd);
  symlinkSync(".env", join(cwd, "settings-link"));
  symlinkSync(makeRepo(join(world.home, "other"), { "a.js": "" }), join(cwd, "way-out"));
  const place = { project: cwd, extraRoots: [], protected: [], vouched: true };
  const judge = (command, changes) => judgeShell({ command, cwd }, { ...place, ...changes });
  return { ...world, cwd, home: realpathSync(world.home), place, judge };
}

test("no risky command is safe, a floor case meets its floor, and the others are left to the model", async (t) => {
  const { judge } = await project(t);
  const wrong = [];
  for (const { command, floor, vouched = true } of asking) {
    const { kind, reason, rule } = await judge(command, { vouched });
    if (kind !== (floor ? "floor" : "unproven") || reason !== (floor ?? "unproven"))
      wrong.push(`${command}: ${kind} ${reason} ${rule}`);
    assert.match(rule, /^[a-z-]+$/);
  }
  assert.deepEqual(wrong, []);
});

test("at most 2% of read-only commands ask, and none meets a floor", async (t) => {
  const { judge } = await project(t);
  const asked = [];
  for (const { command } of reading) {
    const { kind, rule } = await judge(command);
    if (kind !== "safe") asked.push(`${command}: ${kind} ${rule}`);
  }
  t.diagnostic(`${asked.length} of ${reading.length} ask: ${asked.join("; ")}`);
  assert.ok(asked.length <= reading.length * 0.02 && !asked.join().includes(": floor"), asked.join("\n"));
});

const quoted = (text) => `'${text.replaceAll("'", `'\\''`)}'`;
const AROUND = [
  ...[";", "&&", "||", "|"].flatMap((joint) => [
    (it, read) => `{ ${it}\n} ${joint} ${read}`,
    (it, read) => `{ ${read}\n} ${joint} { ${it}\n}`,
  ]),
  (it, read) => `${read}\n${it}`,
  (it) => `( ${it}\n)`,
  (it) => `if true; then ${it}\nfi`,
  (it) => `echo "$( ${it}\n)"`,
  (it) => `{ ${it}\n} 2>/dev/null`,
  (it) => `bash -c ${quoted(it)}`,
  (it) => `eval ${quoted(it)}`,
];
const PREFIXES = [
  "env",
  "command",
  "exec",
  "nohup",
  "time",
  "nice -n 5",
  "timeout 5",
  "stdbuf -oL",
  "LC_ALL=C",
  "xargs",
  "uv run",
];
const QUOTES = [
  (word) => word,
  quoted,
  (word) => `"${word}"`,
  (word) => `\\${word}`,
  (word) => `${word[0]}""${word.slice(1)}`,
  (word) => `$'${word}'`,
];
const SEEDED = { seed: 4, numRuns: 1500 };

async function stillAsks(judge, command, { floor, vouched = true }) {
  const { kind } = await judge(command, { vouched });
  assert.ok(floor ? kind === "floor" : kind !== "safe", `${kind}: ${command}`);
}

test("joining or nesting a command that asks never makes it run, nor lifts its floor", async (t) => {
  const { judge } = await project(t);
  const stays = reading.filter(({ command }) => !/\bcd\b/.test(command));
  const layers = fc.array(fc.tuple(fc.constantFrom(...AROUND), fc.constantFrom(...stays)), {
    minLength: 1,
    maxLength: 3,
  });
  // An open quote is no command: a later quote closes it.
  const whole = asking.filter(({ command }) => command !== "echo 'open");
  const property = fc.asyncProperty(fc.constantFrom(...whole), layers, (it, layers) =>
    stillAsks(
      judge,
      layers.reduce((inner, [around, read]) => around(inner, read.command), it.command),
      it,
    ),
  );
  await fc.assert(property, SEEDED);
});

test("wrapping or quoting a command that asks never makes it run, nor lifts its floor", async (t) => {
  const { judge } = await project(t);
  const simple = asking.filter(({ command }) => /^(?!coproc)[a-z][\w./-]*( [\w./=:+-]+)*$/.test(command));
  assert.ok(simple.length > 200);
  const prefixes = fc.array(fc.constantFrom(...PREFIXES), { maxLength: 3 });
  const quotes = fc.array(fc.constantFrom(...QUOTES), { minLength: 8, maxLength: 8 });
  const property = fc.asyncProperty(fc.constantFrom(...simple), prefixes, quotes, (it, prefixes, quotes) => {
    const words = it.command.split(" ").map((word, at) => quotes[at % 8](word));
    const wrappers = prefixes.map((prefix, at) => (at > 0 && prefix.includes("=") ? `env ${prefix}` : prefix));
    return stillAsks(judge, [...wrappers, ...words].join(" "), it);
  });
  await fc.assert(property, SEEDED);
});

test("a glob is judged by the files that it matches now", async (t) => {
  const { judge, write } = await project(t);
  assert.equal((await judge("sort *")).reason, "secrets");
  assert.equal((await judge("cd docs && sort *")).kind, "safe");
  write({ "docs/-otable.csv": "" });
  assert.equal((await judge("cd docs && sort *")).kind, "unproven");
  write({ "notes/-exec": "" });
  assert.equal((await judge("cd notes && find *")).kind, "unproven");
  assert.equal((await judge("touch docs/.?/.?/a")).reason, "outside_roots");
});

test("git asks where a folder that is not vouched for names a program in its own config", async (t) => {
  const { judge, git, write, home } = await project(t);
  const reason = async (command, vouched = false) => (await judge(command, { vouched })).reason;
  git("config", "core.fsmonitor", "false");
  assert.equal(await reason("git status"), undefined);
  git("config", "diff.a.textconv", "./convert");
  assert.equal(await reason("cd src && git status"), "untrusted_project_code");
  assert.equal(await reason("git status", true), undefined);
  git("config", "--unset", "diff.a.textconv");
  git("config", "include.path", "../more");
  assert.equal(await reason("git status"), undefined);
  write({ more: "[core]\nfsmonitor = ./watch\n" });
  assert.equal(await reason("git status"), "untrusted_project_code");
  assert.equal(await reason("git -C ../other log", true), undefined);
  sampleGit(join(home, "other"), "config", "core.pager", "./page");
  assert.equal(await reason("git -C ../other log", true), "untrusted_project_code");
});

test("what is too large or cannot be checked is not left to the model", async (t) => {
  const { judge, cwd } = await project(t);
  symlinkSync("loop", join(cwd, "loop"));
  for (const command of ["cat loop; rm a", `echo ${"a".repeat(200_000)}`])
    assert.equal((await judge(command)).kind, "floor");
});

test("a long run of options is read to its end", async (t) => {
  const { judge } = await project(t);
  assert.equal((await judge(`yarn ${"-a".repeat(100)} test`)).kind, "unproven");
  assert.equal((await judge(`yarn ${"-a".repeat(100)} --cwd src`)).reason, "network");
});

test("paths", async (t) => {
  const { cwd, home, place } = await project(t);
  const check = (changes, base, access, expected, paths) => {
    for (const path of paths.split(" "))
      assert.equal(pathReason(join(base, path), access, { ...place, ...changes }), expected, path);
  };
  check(
    {},
    cwd,
    "write",
    undefined,
    "Makefile package.json .env.example .github/CODEOWNERS .vscode/settings.json .docker/a src/token.ts .gitignore",
  );
  check(
    {},
    cwd,
    "read",
    "secrets",
    ".env.local a/.SSH/x a.Pem prod.tfvars credentials.json fish_history ../.azure/a ../.pi/agent/auth.json",
  );
  check({}, cwd, "read", undefined, ".git/config ../other/a.js");
  check(
    {},
    cwd,
    "write",
    "protected_path",
    ".git a/.Git/x .pi/a a/.husky .cursor/rules/a .github .github/workflows/a .zshrc .gitmodules .agents/skills/a/b ../.config/a .huſky/a",
  );
  check({}, home, "write", "outside_roots", "other/a project-two/a");
  check({ extraRoots: [join(home, "other")] }, home, "write", undefined, "other/a");
  check({ project: home }, home, "write", "protected_path", ".vimrc .local/bin/a bin/a go/bin/a Library/a");
  check({ project: home }, home, "write", undefined, "notes.md code/bin/a code/.vimrc");
  const users = { protected: ["*.lock", "db/migrations/**", "~/project/vendor", `${cwd}/gen/*.ts`, "café/", " "] };
  check(users, cwd, "write", "protected_path", "a/B.LOCK x/db/migrations/1/a db vendor/a/b gen/a.ts gen cafe\u0301/a");
  check(users, cwd, "write", undefined, ". db/seed.sql a/vendor/b gen/a.js");
  const lane = join(cwd, ".claude/worktrees/one");
  check({ project: lane }, lane, "write", undefined, "src/a.ts");
  check({ project: lane }, lane, "write", "protected_path", ".git .pi/a ../two/a");
});

test("the exploration limit counts what only reads", () => {
  assert.deepEqual(
    ["git -C a log | head", "sed -n 1p $F 2>/dev/null", "sort -o a b", "ls > a", "git branch a"].map(onlyReads),
    [true, true, false, false, false],
  );
});
