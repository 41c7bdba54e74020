// A pi session for one review. It has the user's logins, providers and guards, and nothing of the checkout's.
import {
  createAgentSessionFromServices,
  createAgentSessionServices,
  getAgentDir,
  type ModelRuntime,
  SessionManager,
  SettingsManager,
} from "@earendil-works/pi-coding-agent";
import { extensionsFor } from "../lib/app/extensions.ts";
import { feature } from "../lib/app/feature.ts";
import { llama } from "../lib/host/built-in-extensions.ts";
import { disposeRuntime, openRuntime } from "../lib/host/model-runtime.ts";
import type { Dock } from "../lib/session/dock.ts";

/** The review, the guards on its lanes, and what those use: a model, a header, a branch's card, and a proof's edits. */
const FEATURES = ["swarm", "permissions", "sandbox", "repo-model", "litellm", "jira", "edit"];

export async function withSession<T>(model: string | undefined, work: (dock: Dock) => Promise<T>): Promise<T> {
  // The session's services refresh it, once the extensions have added their providers.
  const runtime = await openRuntime({ refreshOnCreate: false });
  try {
    return await withSessionOn(runtime, model, work);
  } finally {
    await disposeRuntime(runtime);
  }
}

async function withSessionOn<T>(
  modelRuntime: ModelRuntime,
  model: string | undefined,
  work: (dock: Dock) => Promise<T>,
): Promise<T> {
  const cwd = process.cwd();
  const users = SettingsManager.create(cwd, getAgentDir(), { projectTrusted: false });
  const [unread] = users.drainErrors();
  if (unread) throw new Error(`pi's settings.json in ${getAgentDir()} was not read: ${unread.error.message}`);
  const { ours, paths } = await extensionsFor(cwd, users, [], FEATURES);
  const { packages, extensions, skills, prompts, themes, ...inherited } = users.getGlobalSettings();
  const settingsManager = SettingsManager.inMemory(
    { ...inherited, cacheWarming: "off", defaultProjectTrust: "never" },
    { projectTrusted: false },
  );
  const joined = Promise.withResolvers<Dock>();
  const join = feature({ name: "review", summary: "pi-drydock-review" }, ({ dock }) => joined.resolve(dock));
  const services = await createAgentSessionServices({
    cwd,
    settingsManager,
    modelRuntime,
    resourceLoaderOptions: {
      ...{ noExtensions: true, noSkills: true, noPromptTemplates: true, noThemes: true, noContextFiles: true },
      additionalExtensionPaths: paths,
      extensionFactories: [llama, join, ...ours],
      // The user's extensions have registered their providers by now. Their handlers could run the checkout's code.
      extensionsOverride: (all) => ({ ...all, extensions: all.extensions.filter(({ path }) => path.startsWith("<")) }),
    },
  });
  for (const { message } of services.diagnostics) console.error(message);
  for (const { path, error } of services.resourceLoader.getExtensions().errors)
    console.error(`The extension ${path} did not load: ${error}`);
  await useGivenKey(modelRuntime, model);
  const sessionManager = SessionManager.inMemory(cwd);
  const { session } = await createAgentSessionFromServices({ services, sessionManager });
  try {
    await session.bindExtensions({ mode: "json" });
    const dock = await joined.promise;
    if (dock.guardFaults.length > 0) throw new Error("A guard is not in force, so nothing was read. Mend it first.");
    return await work(dock);
  } finally {
    await session.extensionRunner.emit({ type: "session_shutdown", reason: "quit" });
  }
}

/** One variable serves for any provider, so that the action needs no table of their names. */
async function useGivenKey(runtime: ModelRuntime, model: string | undefined): Promise<void> {
  const key = process.env.DRYDOCK_API_KEY?.trim();
  if (!key) return;
  const provider = model?.match(/^\s*([^/]+)\//)?.[1]?.toLowerCase();
  if (!provider) throw new Error("DRYDOCK_API_KEY does not say whose key it is. Give the model as provider/model.");
  const known = runtime.getModels().find((it) => it.provider.toLowerCase() === provider);
  if (known) await runtime.setRuntimeApiKey(known.provider, key);
}
