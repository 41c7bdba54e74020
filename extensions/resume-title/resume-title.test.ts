import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { SessionManager } from "@earendil-works/pi-coding-agent";
import { rpcPi, WITH_PACKAGE } from "../../test/support/pi.ts";
import { makeWorld } from "../../test/support/world.ts";

test("switches by name, first message or id within this folder, and lists several matches [quick]", async (t) => {
  const world = await makeWorld(t);
  const folder = join(world.home, "sessions");
  const saved = (content, name, cwd = world.cwd) => {
    const manager = SessionManager.create(cwd, folder);
    manager.appendMessage({ role: "user", content, timestamp: Date.UTC(2026, 4, 6, 12) });
    if (name) manager.appendSessionInfo(name);
    return manager.getSessionId();
  };
  const named = saved("Fix the\nlogin", "Éclair work");
  const twins = [saved("twin"), saved("other", "Twin")];
  saved("elsewhere", undefined, world.home);
  const pi = rpcPi(world, { args: [...WITH_PACKAGE, "--session-dir", folder] });
  const go = async (text) => [
    await pi.prompt(`/resume-title ${text}`),
    (await pi.send({ type: "get_state" })).data.sessionId,
  ];
  assert.deepEqual(await go("  éCLAIR Work "), ['Resumed "Éclair work".', named]);
  const [listed, stayed] = await go("twin");
  for (const id of twins) assert.match(listed, new RegExp(`${id}  2026-05-0\\d \\d\\d:00`));
  assert.equal(stayed, named);
  assert.equal((await go(twins[1]))[1], twins[1]);
  assert.equal((await go("fix the login"))[1], named);
  assert.match((await go('"fix the login"'))[0], /already/);
  assert.match((await go("elsewhere"))[0], /^No session in this folder.*\/resume lists/);
  assert.match((await go("login"))[0], new RegExp(`These contain it.*\n${named}`));
  assert.match((await go(""))[0], /Name a session/);
});
