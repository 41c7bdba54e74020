// What must hold on Linux, macOS and Windows alike. The workflow runs this file on each, so it needs only Node and git.
import assert from "node:assert/strict";
import { test } from "node:test";
import { printPi } from "./support/pi.ts";
import { call, makeWorld } from "./support/world.ts";

test("pi starts with the package, and its commands, edits and guards work", async (t) => {
  const calls = [
    call("bash", { command: "echo from-$((1 + 1)) && git status --short" }),
    call("edit", { path: "a.js", edits: [{ oldText: "one", newText: "two" }] }),
    call("write", { path: "src/b.js", content: "b\n" }),
    call("read", { path: "private/notes.txt" }),
    call("bash", { command: "git tag v1" }),
  ];
  const world = await makeWorld(t, {
    script: ({ turn }) => calls[turn] ?? "Done.",
    committed: { "a.js": "one\n", "private/notes.txt": "mine\n" },
    settings: { drydock: { permissions: { deny: ["read(private/**)", "bash(git tag *)"] } } },
  });
  const { code, stdout, stderr } = await printPi(world, "go");
  assert.deepEqual([code, stdout.trim()], [0, "Done."], stderr);
  const [ran, , , read, tagged] = world.requests.slice(1).map(({ last }) => last);
  assert.match(ran, /from-2/);
  assert.deepEqual([world.read("a.js"), world.read("src/b.js"), world.git("tag")], ["two\n", "b\n", ""]);
  for (const refusal of [read, tagged]) assert.match(refusal, /deny pattern/);
});

test("/drydock reports no start-up error", async (t) => {
  const { stdout, stderr } = await printPi(await makeWorld(t), "/drydock");
  assert.match(stdout + stderr, /Settings and start-up errors: none/);
});
