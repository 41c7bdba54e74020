// A pi session as the `pi` program would make it, with our features in it.

import {
  type AgentSession,
  createAgentSessionFromServices,
  createAgentSessionServices,
  type ExtensionFactory,
  getAgentDir,
  type ModelRuntime,
  resolveModelScopeWithDiagnostics,
  type SessionManager,
  SettingsManager,
} from "@earendil-works/pi-coding-agent";
import { extensionsFor } from "../lib/app/extensions.ts";
import { feature } from "../lib/app/feature.ts";
import { lazy } from "../lib/base/lazy.ts";
import { builtInExtensions } from "../lib/host/built-in-extensions.ts";
import { disposeRuntime, openRuntime } from "../lib/host/model-runtime.ts";
import type { Dock } from "../lib/session/dock.ts";
import { settingsFiles } from "../lib/session/settings/files.ts";
import { type Editor, setEditor } from "../lib/ui/editor.ts";
import { type Approver, setApprover } from "../lib/work/gate/approval.ts";
import { logGuards } from "./log.ts";

export interface SessionOptions {
  manager: SessionManager;
  mcp: ExtensionFactory;
  flags: Map<string, string>;
  trusted: boolean;
  editor: Editor;
  approve: Approver;
  report(text: string): void;
}

export interface LiveSession {
  session: AgentSession;
  dock: Dock;
}

/** Its extensions are loaded, and not yet started. Make one at a time: pi's loader has one cache for the process. */
export async function makeSession(recipe: SessionOptions): Promise<LiveSession> {
  // The session's services refresh it, once the extensions have added their providers.
  const modelRuntime = await openRuntime({ refreshOnCreate: false });
  try {
    return await makeSessionOn(modelRuntime, recipe);
  } catch (error) {
    await disposeRuntime(modelRuntime);
    throw error;
  }
}

async function makeSessionOn(modelRuntime: ModelRuntime, recipe: SessionOptions): Promise<LiveSession> {
  const { manager, mcp, flags, trusted, editor, approve, report } = recipe;
  const cwd = manager.getCwd();
  logGuards.watch(cwd);
  const settingsManager = SettingsManager.create(cwd, getAgentDir(), { projectTrusted: trusted });
  const builtIn = builtInExtensions(mcp);
  const { ours, paths } = await extensionsFor(
    cwd,
    settingsManager,
    builtIn.map(({ name }) => name),
  );
  const joined = Promise.withResolvers<Dock>();
  const first = feature({ name: "editor", summary: "this conversation is an editor's thread" }, ({ pi, dock }) => {
    setEditor(dock, editor);
    setApprover(dock, approve);
    pi.on("session_start", () => askByDefault(dock));
    joined.resolve(dock);
  });
  const services = await createAgentSessionServices({
    cwd,
    settingsManager,
    modelRuntime,
    extensionFlagValues: flags,
    resourceLoaderOptions: {
      noExtensions: true,
      additionalExtensionPaths: paths,
      extensionFactories: [...builtIn, { name: "drydock/editor", factory: first }, ...ours],
    },
  });
  const patterns = settingsManager.getEnabledModels() ?? [];
  const scope =
    patterns.length > 0 ? await resolveModelScopeWithDiagnostics(patterns, services.modelRuntime) : undefined;
  const usual = `${settingsManager.getDefaultProvider()}/${settingsManager.getDefaultModel()}`;
  const scopedModels = scope?.scopedModels ?? [];
  const isNew = !manager.getBranch().some(({ type }) => type === "message");
  const start = scopedModels.find(({ model }) => `${model.provider}/${model.id}` === usual) ?? scopedModels[0];
  const { session, modelFallbackMessage } = await createAgentSessionFromServices({
    services,
    sessionManager: manager,
    scopedModels,
    ...(isNew ? start : {}),
  });
  const { errors, warnings = [] } = services.resourceLoader.getExtensions();
  const problems = [
    ...[...services.diagnostics, ...(scope?.diagnostics ?? [])].map(({ message }) => message),
    ...settingsManager.drainErrors().map(({ scope, error }) => `The ${scope} settings were not read: ${error.message}`),
    ...errors.map(({ path, error }) => `The extension ${path} did not load: ${error}`),
    ...warnings.map(({ path, warning }) => `${path}: ${warning}`),
    ...(modelFallbackMessage && session.model ? [modelFallbackMessage] : []),
  ];
  for (const problem of problems) report(problem);
  return { session, dock: await joined.promise };
}

/** In an editor the mode is `ask`, unless the user's own settings name another. */
async function askByDefault(dock: Dock): Promise<void> {
  const { permissions } = dock.settings;
  const { mode } = permissions;
  permissions.mode = "ask";
  const files = settingsFiles(dock.ctx.cwd, false);
  if (mode === "ask" || files.length === 0) return;
  const { readSettings } = await lazy(() => import("../lib/session/settings/read.ts"));
  const base = (await lazy(() => import("../lib/session/settings/schema.ts"))).defaultSettings();
  base.permissions.mode = "ask";
  if (readSettings(files, base).settings.permissions.mode !== "ask") permissions.mode = mode;
}

export async function endSession({ session }: LiveSession): Promise<void> {
  try {
    await session.abort();
    await session.extensionRunner.emit({ type: "session_shutdown", reason: "quit" });
    session.dispose();
  } finally {
    await disposeRuntime(session.modelRuntime);
  }
}
