// Puts the mechanisms together for one session.

import { existsSync } from "node:fs";
import { type ExtensionAPI, type ExtensionContext, parseArgs, VERSION } from "@earendil-works/pi-coding-agent";
import { loader } from "../base/lazy.ts";
import { dataPath } from "../host/data-path.ts";
import { isOlder, OLDEST_PI } from "../host/requirements.mjs";
import { Dock } from "../session/dock.ts";
import { settingsFiles } from "../session/settings/files.ts";
import type { Attention } from "../ui/attention.ts";
import { gateOf } from "../work/gate/gate.ts";
import { toolsOf } from "../work/gate/toolbox.ts";
import { modelCallsOf } from "../work/models/calls.ts";
import { liveSandboxes, sandboxOf } from "../work/sandbox/state.ts";
import type { Command } from "./commands.ts";
import type { App, Entry } from "./entry.ts";

const load = loader<{
  "../host/version": typeof import("../host/version.ts");
  handover: typeof import("./handover.ts");
  "call-user": typeof import("./call-user.ts");
  commands: typeof import("./commands.ts");
  "../session/settings/read": typeof import("../session/settings/read.ts");
  "../ui/enter-key": typeof import("../ui/enter-key.ts");
  "../ui/presenter": typeof import("../ui/presenter.ts");
  "../ui/tool-view": typeof import("../ui/tool-view.ts");
  "../work/secrets/tool-results": typeof import("../work/secrets/tool-results.ts");
}>(import.meta.url);

/** The other entries ask for the app on `channel` of `pi.events`. */
export async function startApp(first: ExtensionAPI, channel: string): Promise<App> {
  const dock = new Dock(first);
  const [tools, gate, models] = [toolsOf(dock), gateOf(dock), modelCallsOf(dock)];
  tools.beforeRun = async (input, signal) => gate.passes?.confirm(input, signal);
  tools.masking =
    (execute) =>
    async (...call) =>
      (await load("../work/secrets/tool-results")).executeMasked(dock, execute, ...call);
  let opened = "startup";
  first.on("session_start", ({ reason }, ctx) => {
    opened = reason;
    liveSandboxes().add(sandboxOf(dock));
    return takeSettings(dock, ctx);
  });
  // The dock's handler comes first, and waits for the session's last work.
  first.on("session_shutdown", async (event) => {
    liveSandboxes().delete(sandboxOf(dock));
    if (event.reason !== "quit") (await load("handover")).leave(dock, event);
  });
  first.on("session_before_tree", async () => (await load("handover")).watchTree(dock));
  // This fires after every extension's session_start, when all tool names are settled.
  first.on("resources_discover", async (_event, ctx) => {
    tools.settle();
    await (opened === "startup" ? dock.replay() : (await load("handover")).arrive(dock, opened));
    const tooOld = isOlder(VERSION, OLDEST_PI) ? (await load("../host/version")).takeOldPiWarning() : [];
    warn(ctx, [...tooOld, ...dock.guardFaults, ...dock.problems, ...tools.lostNames()]);
  });

  const addCommand = commandAdder(dock, followWork(dock));
  const view = startsTerminal() ? await load("../ui/tool-view") : undefined;
  view?.hideTagsOfNotes(first);
  const entryFor = (pi: ExtensionAPI, feature: string): Entry => ({
    pi,
    dock,
    drawn: view !== undefined,
    inEditor: dock.find("editor") !== undefined,
    addTool: ({ drawing, ...tool }) =>
      tools.add(pi, { ...(drawing && view?.toolRenderers(tool.name, drawing.words, drawing)), ...tool } as typeof tool),
    addCommand: (name, command) => addCommand(pi, { ...command, feature, name }),
    addReport: (type, look = {}) => view && pi.registerMessageRenderer(type, view.reportRenderer(look, dock)),
    addLine: (type) => view && pi.registerEntryRenderer(type, view.lineRenderer),
    addRule: (rule) => gate.addRule(rule),
    addHeaders: (rule) => models.addHeaders(rule),
    hasData: (...path) => existsSync(dataPath(...path)),
  });
  const app = { dock, loader, entryFor };
  const unlisten = first.events.on(channel, (request) => void Object.assign(request as object, { app }));
  dock.closing.addEventListener("abort", unlisten);
  return app;
}

/** Notes how long work has gone on without the user, so that a quick turn loads nothing. Gives what notes an act of theirs. */
function followWork(dock: Dock): () => void {
  const caller: Attention["caller"] = async () => (await load("call-user")).callerOf(dock);
  const work = dock.service<Attention>("attention", () => ({ holds: new Set(), caller }));
  const restart = (since?: number): void => void Object.assign(work, { since, called: false, outcome: undefined });
  const userActed = (): void => restart(work.since && Date.now());
  dock.pi.on("input", ({ source }) => void (source === "extension" || userActed()));
  dock.pi.on("agent_start", () => {
    work.since ??= Date.now();
  });
  dock.pi.on("agent_settled", async ({ aborted }, ctx) => {
    const { enabled, afterSeconds, command } = dock.settings.notify;
    const isLong = work.since && Date.now() - work.since >= afterSeconds * 1000;
    const byUser = aborted && !dock.find<{ stopped: boolean }>("turn-limit")?.stopped;
    if (isLong && !byUser && enabled && (command || ctx.mode === "tui")) (await caller()).endWork();
    else if (work.holds.size === 0 && !dock.find<{ pending: boolean }>("activity")?.pending) restart();
    else if (byUser) work.since = Date.now();
  });
  return userActed;
}

function startsTerminal(): boolean {
  if (!process.stdin.isTTY || !process.stdout.isTTY) return false;
  const { print, mode = "text" } = parseArgs(process.argv.slice(2));
  return !print && mode === "text";
}

async function takeSettings(dock: Dock, ctx: ExtensionContext): Promise<void> {
  // pi's own copy of the settings will not do: it is empty for a file with a mistake.
  const files = dock.ignoresSettingsFiles ? [] : settingsFiles(ctx.cwd, ctx.isProjectTrusted());
  if (files.length === 0) return;
  try {
    const read = (await load("../session/settings/read")).readSettings(files);
    dock.settings = read.settings;
    dock.problems.push(...read.problems);
    dock.guardFaults.push(...read.guardFaults);
  } catch (error) {
    dock.guardFaults.push(`The settings could not be read: ${error}`);
  }
}

function warn(ctx: ExtensionContext, notices: string[]): void {
  if (notices.length === 0) return;
  const text = notices.map((notice) => `drydock: ${notice}`).join("\n");
  if (ctx.hasUI) ctx.ui.notify(text, "warning");
  else console.error(text);
}

function commandAdder(dock: Dock, userActed: () => void): (pi: ExtensionAPI, command: Command) => void {
  const typing = { names: new Set<string>(), completes: "" };
  dock.pi.on("session_start", async (_event, { mode }) => {
    if (mode === "tui") (await load("../ui/enter-key")).closeListOnEnter(dock, typing);
  });
  return (pi, command) => {
    typing.names.add(command.name);
    pi.registerCommand(command.name, {
      description: command.description,
      async getArgumentCompletions(typed) {
        const items = await (await load("commands")).completeTyped(command, typed);
        typing.completes = items && /\S$/.test(typed) ? typed : "";
        return items;
      },
      async handler(args, ctx) {
        userActed();
        try {
          await (args.trim() ? (await load("commands")).runTyped(command, args, ctx) : command.handler(args, ctx));
        } catch (error) {
          await (await load("../ui/presenter")).showError(dock, error);
        }
      },
    });
  };
}
