// A real pi session in this process, with our features and a scripted screen.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import {
  createAgentSession,
  createCodemodeExtension,
  createToolSearchExtension,
  DefaultResourceLoader,
  SessionManager,
  SettingsManager,
} from "@earendil-works/pi-coding-agent";
import { feature } from "../../lib/app/feature.ts";
import { toolsOf } from "../../lib/work/gate/toolbox.ts";
import { roleOf } from "../../scripts/scripted/roles.ts";
import { makeWorld, PACKAGE } from "./world.ts";

export const ENTRIES = JSON.parse(readFileSync(join(PACKAGE, "package.json"), "utf8")).pi.extensions;

/** Records what is shown. `answer(dialog)` plays the user; by default every dialog is dismissed. */
function scriptedScreen() {
  const screen = { notices: [], dialogs: [], widgets: [], statuses: [], speeds: [], answer: () => undefined };
  const dialog = (kind) => async (title, body, options) => {
    const shown = { kind, title, body, signal: options?.signal };
    screen.dialogs.push(shown);
    const cancelled = new Promise((resolve) => shown.signal?.addEventListener("abort", () => resolve(undefined)));
    return Promise.race([screen.answer(shown), cancelled]);
  };
  const ui = {
    select: dialog("select"),
    confirm: dialog("confirm"),
    input: dialog("input"),
    editor: dialog("editor"),
    custom: async () => undefined,
    notify: (text, level) => screen.notices.push({ text, level }),
    setWidget: (_key, lines) => screen.widgets.push(lines),
    // The speed meter moves with every answer, so it is kept apart.
    setStatus: (key, text) => (key === "drydock-tps" ? screen.speeds : screen.statuses).push(text),
  };
  return { screen, ui };
}

/**
 * Options beyond those of `makeWorld`: `features` (names; default all), `before` and `after` (other extensions'
 * factories), `ui: false` for no screen, `trusted`, `sessionManager`, and `world` to open a second session in one.
 */
export async function openSession(t, options = {}) {
  const world = options.world ?? (await makeWorld(t, options));
  const { features, before = [], after = [], trusted = true, cwd = world.cwd } = options;
  const entries = ENTRIES.filter((entry) => !features || features.some((name) => entry.includes(`/${name}/`)));
  const ours = await Promise.all(entries.map(async (entry) => (await import(join(PACKAGE, entry))).default));
  let dock = null;
  const spy = feature({ name: "test", summary: "" }, ({ dock: shared }) => {
    dock = shared;
  });
  const builtins = Object.entries({ "tool-search": createToolSearchExtension(), codemode: createCodemodeExtension() });
  const settingsManager = SettingsManager.create(cwd, world.agentDir, { projectTrusted: trusted });
  const resourceLoader = new DefaultResourceLoader({
    cwd,
    agentDir: world.agentDir,
    settingsManager,
    extensionFactories: [
      ...builtins.map(([name, factory]) => ({ name, factory, builtin: true })),
      ...before,
      ...ours,
      ...after,
      spy,
    ],
  });
  await resourceLoader.reload();
  const sessionManager = options.sessionManager ?? SessionManager.inMemory(cwd);
  const { session } = await createAgentSession({ cwd, settingsManager, resourceLoader, sessionManager });
  const { screen, ui } = scriptedScreen();
  const errors = [];
  await session.bindExtensions({
    ...(options.ui === false ? { mode: "json" } : { mode: "rpc", uiContext: ui }),
    onError: (error) => errors.push(error),
    commandContextActions: { waitForIdle: () => session.waitForIdle() },
  });
  let closing = null;
  const close = () => {
    closing ??= (async () => {
      await session.abort();
      await session.extensionRunner.emit({ type: "session_shutdown", reason: "quit" });
      session.dispose();
    })();
    return closing;
  };
  world.cleanup(close);
  t.after(() => {
    if (errors.length > 0) throw new Error(`Extension errors: ${JSON.stringify(errors)}`);
  });
  const results = () => session.messages.filter((message) => message.role === "toolResult").map(withText);

  /** Has the conversation's model make these calls in one message, and gives their results. Lanes keep the script. */
  async function callTools(...calls) {
    const script = world.script;
    const seen = results().length;
    let asked = false;
    toolsOf(dock).declare(...calls.map(([name]) => name));
    world.script = (request) => {
      if (roleOf(request) !== "main") return script(request);
      const reply = asked ? "ok" : { calls };
      asked = true;
      return reply;
    };
    await session.prompt("go");
    world.script = script;
    return results().slice(seen);
  }

  /** Types a command, and gives what it showed or added to the conversation. */
  async function command(text) {
    const [notices, messages] = [screen.notices.length, session.messages.length];
    await session.prompt(text);
    const added = session.messages.slice(messages).filter((message) => message.role === "custom" && message.display);
    return [...screen.notices.slice(notices), ...added.map(withText)].map((shown) => shown.text).join("\n");
  }

  const tool = async (name, args) => (await callTools([name, args]))[0];
  return Object.assign(Object.create(world), {
    world,
    session,
    dock,
    screen,
    close,
    results,
    callTools,
    tool,
    command,
  });
}

function withText(message) {
  const { content } = message;
  return { ...message, text: typeof content === "string" ? content : content.map((part) => part.text).join("\n") };
}
