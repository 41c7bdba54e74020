// A pi session with the user's logins and pi settings, and none of their extensions, instructions or drydock settings.
import {
  type AgentSession,
  createAgentSession,
  createCodemodeExtension,
  createToolSearchExtension,
  DefaultResourceLoader,
  type ExtensionFactory,
  getAgentDir,
  SessionManager,
  SettingsManager,
} from "@earendil-works/pi-coding-agent";
import { feature } from "../lib/app/feature.ts";
import { isInside } from "../lib/base/paths.ts";
import type { Dock } from "../lib/session/dock.ts";
import type { ModelChoice } from "../lib/work/models/resolve.ts";
import type { Spend } from "../lib/work/models/spend.ts";

export interface SessionPlan {
  cwd: string;
  /** Packages for pi's loader. */
  paths?: string[];
  features?: ExtensionFactory[];
  /** Whether the user is taken to have said yes to the project. */
  vouched?: boolean;
  /** Runs before the session starts. */
  prepare?(dock: Dock): void;
}

export interface EvalSession {
  session: AgentSession;
  dock: Dock;
  choice: ModelChoice;
  /** So far, with lanes and nested requests. */
  spend(): Spend;
  /** Ends all that the session started. */
  close(): Promise<void>;
}

export function usersSettings(): ReturnType<SettingsManager["getGlobalSettings"]> {
  return SettingsManager.create(getAgentDir(), getAgentDir(), { projectTrusted: false }).getGlobalSettings();
}

export async function openSession(choice: ModelChoice, plan: SessionPlan): Promise<EvalSession> {
  const { cwd, paths = [], features = [] } = plan;
  const { packages, extensions, skills, prompts, themes, defaultTools, ...inherited } = usersSettings();
  const settingsManager = SettingsManager.inMemory(
    { ...inherited, cacheWarming: "off", defaultProjectTrust: plan.vouched ? "always" : "ask" },
    { projectTrusted: true },
  );
  let dock: Dock | undefined;
  const join = feature({ name: "eval", summary: "pi-drydock-eval" }, ({ dock: shared }) => {
    dock = shared;
    shared.ignoresSettingsFiles = true;
    plan.prepare?.(shared);
  });
  const builtins = Object.entries({ codemode: createCodemodeExtension(), "tool-search": createToolSearchExtension() });
  const resourceLoader = new DefaultResourceLoader({
    cwd,
    agentDir: getAgentDir(),
    settingsManager,
    noExtensions: true,
    noSkills: true,
    noPromptTemplates: true,
    noThemes: true,
    additionalExtensionPaths: [...builtins.map(([name]) => `builtin:${name}`), ...paths],
    extensionFactories: [...builtins.map(([name, factory]) => ({ name, factory, builtin: true })), ...features, join],
    agentsFilesOverride: ({ agentsFiles }) => ({ agentsFiles: agentsFiles.filter(({ path }) => isInside(cwd, path)) }),
    systemPromptOverride: () => undefined,
    appendSystemPromptOverride: () => [],
  });
  await resourceLoader.reload();
  const errors = resourceLoader.getExtensions().errors.map(({ error }) => error);
  const problems = [...errors, ...(dock?.guardFaults ?? []), ...(dock?.problems ?? [])];
  if (!dock || problems.length > 0) throw new Error(`pi could not load the package: ${problems.join(" ")}`);
  const { session } = await createAgentSession({
    cwd,
    model: choice.model,
    thinkingLevel: choice.thinking,
    modelRuntime: choice.runtime,
    settingsManager,
    resourceLoader,
    sessionManager: SessionManager.inMemory(cwd),
  });
  await session.bindExtensions({ mode: "json" });
  let closing: Promise<unknown> | undefined;
  return {
    session,
    dock,
    choice,
    spend(): Spend {
      const { tokens, cost } = session.getSessionStats();
      const { input, output, cacheRead, cacheWrite } = tokens;
      return { input, output, cacheRead, cacheWrite, cost };
    },
    async close(): Promise<void> {
      // These start together, since a run that waits for a background job ends only when the conversation does.
      closing ??= Promise.all([
        session.abort(),
        session.extensionRunner.emit({ type: "session_shutdown", reason: "quit" }),
      ]);
      await closing;
    },
  };
}
