// A provider revokes the old token as it refreshes a login, so the agent must not end before the new one is saved.
import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { startEditor } from "../test/support/acp.ts";
import { makeWorld, until, writeFiles } from "../test/support/world.ts";

/** `/refresh` starts a refresh in the background. It ends `ms` after the session begins to shut down. */
const extension = ({ marker, ms, hangs }) => `
import { writeFileSync } from "node:fs";
export default (pi) => {
  const closing = Promise.withResolvers();
  const refreshToken = async () => {
    writeFileSync(${JSON.stringify(marker)}, "");
    await closing.promise;
    await new Promise((done) => setTimeout(done, ${ms}));
    return { access: "new", refresh: "rotated", expires: Date.now() + 3_600_000 };
  };
  pi.registerCommand("refresh", {
    handler: async (_args, ctx) => {
      pi.registerProvider("slow", { oauth: { name: "Slow", login() {}, refreshToken, getApiKey: (it) => it.access } });
      ctx.modelRegistry.getApiKeyForProvider("slow").catch(() => {});
    },
  });
  pi.on("session_shutdown", () => {
    closing.resolve();
    if (${hangs}) return new Promise(() => {});
  });
};`;

const signal = (name) => (editor) => editor.child.kill(name);
const WAYS_OUT = {
  "the end of stdin": {},
  SIGTERM: { leave: signal("SIGTERM") },
  SIGHUP: { leave: signal("SIGHUP") },
  "closing the thread": { leave: (editor, { sessionId }) => editor.request("session/close", { sessionId }) },
  "a reload": { leave: (_editor, thread) => thread.prompt("/reload") },
  "a thread that does not close in time": { hangs: true, ms: 10_500, code: 1 },
};

for (const [way, { leave, hangs = false, ms = 700, code = 0 }] of Object.entries(WAYS_OUT)) {
  test(`a login that is being refreshed is saved after ${way}`, async (t) => {
    const world = await makeWorld(t);
    const marker = join(world.home, "refreshing");
    writeFiles(world.agentDir, {
      "extensions/slow.ts": extension({ marker, ms, hangs }),
      "auth.json": JSON.stringify({ slow: { type: "oauth", access: "old", refresh: "revoked", expires: 1 } }),
    });
    const editor = await startEditor(world);
    const thread = await editor.open();
    await thread.prompt("/refresh");
    await until(() => existsSync(marker), "the refresh");
    await leave?.(editor, thread);
    const [exitCode] = await (editor.child.killed ? editor.exited : editor.stop());
    const { slow } = JSON.parse(readFileSync(join(world.agentDir, "auth.json"), "utf8"));
    assert.deepEqual([slow.refresh, exitCode], ["rotated", code]);
  });
}
