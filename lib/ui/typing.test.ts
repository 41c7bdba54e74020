import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { terminalPi, WITH_PACKAGE } from "../../test/support/pi.ts";
import { call, makeWorld, until } from "../../test/support/world.ts";
import { TypingGuard } from "./typing.ts";

test("an approval leaves the Enter to a user who is typing, and opens afterwards", async (t) => {
  const reply = Promise.withResolvers();
  const world = await makeWorld(t, { script: ({ turn }) => (turn === 0 ? reply.promise : "ok") });
  const pi = await terminalPi(world, { args: [...WITH_PACKAGE, "--permissions", "ask"] });
  pi.enter("go");
  await until(() => world.requests.length > 0);
  pi.type("also ");
  await pi.sees(/also/);
  reply.resolve(call("bash", { command: "touch made" }));
  for (const letter of "mind the rest of it") {
    pi.type(letter);
    await sleep(100);
  }
  pi.press("Enter");
  await pi.sees(/also mind the rest of it.*Allow bash/s);
  assert.equal(existsSync(join(world.cwd, "made")), false);
  await until(() => {
    pi.press("Enter");
    return existsSync(join(world.cwd, "made"));
  });
});

test("only a dialog over a new draft drops the keys that come as it opens", async () => {
  const [guard, listeners] = [new TypingGuard(), new Set()];
  const dropsEnter = (draft) => {
    const onTerminalInput = (listener) => listeners.add(listener) && (() => listeners.delete(listener));
    const ui = { setWidget() {}, getEditorText: () => draft, onTerminalInput };
    return guard.open(ui, new AbortController().signal, async () => [...listeners].some((it) => it("\r")?.consume));
  };
  assert.deepEqual([await dropsEnter(""), await dropsEnter("a"), await dropsEnter("a")], [false, true, false]);
  assert.equal(listeners.size, 0);
});
