import assert from "node:assert/strict";
import { test } from "node:test";
import { parseArguments } from "./arguments.ts";

function parsed(typed, syntax = {}) {
  const { options, text } = parseArguments(typed, { values: ["check"], switches: ["yes"], ...syntax });
  return [options.map(({ name, value }) => (value === undefined ? name : `${name}:${value}`)), text];
}

test("a value is bare or quoted, and the text stays as typed", () => {
  assert.deepEqual(parsed(`--CHECK='grep "a b"' --yes it's  "x"\ny`), [['check:grep "a b"', "yes"], `it's  "x"\ny`]);
  assert.deepEqual(parsed('--check "test \\"a\\" = b" --check ""'), [['check:test "a" = b', "check:"], ""]);
});

test("options follow the text only where the command allows it, and never stand inside it", () => {
  assert.deepEqual(parsed("a --yes b --yes"), [[], "a --yes b --yes"]);
  assert.deepEqual(parsed("a --yes b --check c", { trailing: true }), [["check:c"], "a --yes b"]);
  assert.deepEqual(parsed('say "b --check c"', { trailing: true }), [[], 'say "b --check c"']);
  assert.deepEqual(parsed('say "b"--yes', { trailing: true }), [[], 'say "b"--yes']);
});

test("a lone -- ends the options only where the command has a separator", () => {
  assert.deepEqual(parsed("-- a --yes", { trailing: true, separator: true }), [[], "a --yes"]);
  assert.deepEqual(parsed("a -- b --yes", { trailing: true }), [["yes"], "a -- b"]);
});

test("an unknown or unfinished option is named", () => {
  const bad = (typed) => parseArguments(typed, { values: ["check"], separator: true }).badOption;
  assert.deepEqual(["--chek a", '--check "a', "--check", "-- --chek"].map(bad), [
    "--chek",
    "--check",
    "--check",
    undefined,
  ]);
});
