import assert from "node:assert/strict";
import { test } from "node:test";
import { commandsOf } from "./walk.ts";

const walk = (command) => commandsOf({ command, cwd: "/p" });
const listed = (command) => walk(command).commands.map(({ words, cwd }) => `${cwd}: ${words.join("|")}`);

test("commands are found wherever they stand, in the folder that they run in", () => {
  for (const [command, ...expected] of [
    [`A=1 env B=2 nice -n5 timeout -k 1 5 g'i't add "a b" {c,d}`, "/p: git|add|a b|c|d"],
    ["cd a && (cd b; x) | y; z", "/p: cd|a", "/p/a: cd|b", "/p/a/b: x", "/p/a: y", "/p/a: z"],
    ["for f in $(a); do b `c` <(d); done", "/p: a", "/p: c", "/p: d", "/p: b|`c`|<(d)"],
    ["bash -lc 'cd a; b'; c", "/p: bash|-lc|cd a; b", "/p: cd|a", "/p/a: b", "/p: c"],
    ["eval cd a; sudo -u x b", "/p: eval|cd|a", "/p: cd|a", "/p/a: sudo|-u|x|b", "/p/a: b"],
    ["find . -exec a {} + | xargs -0 b", "/p: find|.|-exec|a|{}|+", "/p: a|{}", "/p: b"],
    ["cd $X && a", "/p: cd|$X", "undefined: a"],
    ["env bash -e <<'E'\ncd a && b\nE\nc", "/p: bash|-e", "/p: cd|a", "/p/a: b", "/p: c"],
    ["sh -s x <<< 'a b'", "/p: sh|-s|x", "/p: a|b"],
    ["bash run.sh <<E\na\nE", "/p: bash|run.sh"],
    ["cat <<E\n$(a)\nE", "/p: a", "/p: cat"],
  ]) {
    assert.deepEqual(listed(command), expected);
    assert.ok(walk(command).complete, command);
  }
});

test("a cd that may fail leaves both folders possible", () => {
  assert.deepEqual(walk("cd a; b").commands[1].folders, ["/p/a", "/p"]);
  assert.deepEqual(walk("cd a && b").commands[1].folders, ["/p/a"]);
});

test("what cannot be read is incomplete", () => {
  const deep = `${"( ".repeat(5000)}a${" )".repeat(5000)}`;
  for (const command of [
    "a 'b",
    "$X a",
    "g*t",
    'sh -c "$X"',
    "env -S 'a b'",
    "echo $(if)",
    deep,
    `${"eval ".repeat(50)}a`,
  ]) {
    assert.equal(walk(command).complete, false, command.slice(0, 40));
  }
});
