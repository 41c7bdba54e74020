import {
  type AgentSession,
  createAgentSession,
  DefaultResourceLoader,
  type ExtensionAPI,
  getAgentDir,
  SessionManager,
  SettingsManager,
  type ToolDefinition,
} from "@earendil-works/pi-coding-agent";
import { lazy } from "../../base/lazy.ts";
import { realPath } from "../../base/paths.ts";
import { gateOf } from "../gate/gate.ts";
import { toolsOf } from "../gate/toolbox.ts";
import { modelCallsOf } from "../models/calls.ts";
import { withNestedHeaders } from "../models/headers.ts";
import type { ModelChoice } from "../models/resolve.ts";
import { maskResults } from "./masking.ts";
import { ANSWER_AS_TEXT, ANSWER_BY_NAMED_TOOL, ANSWER_BY_TOOL, firstMessage } from "./prompt.ts";
import { withRateLimit, withSessionId, withSharedText } from "./requests.ts";
import { namingUnknownParameters, ownLaneTool, READ_TOOLS, WRITE_TOOLS } from "./tools.ts";
import type { LaneHost, LaneSpec } from "./types.ts";

/** A pi session in this process, with the user's settings and our gate, the conversation's headers and no other extension. */
export async function openSession(
  choice: ModelChoice,
  spec: LaneSpec,
  host: LaneHost,
  answerTools: ToolDefinition[],
): Promise<AgentSession> {
  const { dock, signal, wrote } = host;
  const { cwd } = spec;
  const byTool = spec.answerTools ? ANSWER_BY_NAMED_TOOL : ANSWER_BY_TOOL;
  const writes = spec.access === "write";
  const { packages, extensions, skills, prompts, themes, defaultTools, ...inherited } = dock.pi.getSettings();
  const settingsManager = SettingsManager.inMemory({ ...inherited, cacheWarming: "off" }, { projectTrusted: false });
  let routed = choice.model;
  const inject = (pi: ExtensionAPI): void => {
    const writeRoot = writes ? realPath(cwd) : undefined;
    const readRoot = spec.untrusted ? realPath(cwd) : undefined;
    gateOf(dock).watch(pi, {
      label: spec.label,
      background: host.background,
      writeRoot,
      readRoot,
      offDisk: spec.readTools !== undefined,
      answerTools: answerTools.map(({ name }) => name),
    });
    toolsOf(dock).watch(pi);
    maskResults(dock, pi);
    pi.on("before_provider_headers", async ({ headers }) => {
      await withNestedHeaders(dock, headers, choice.model, routed);
    });
    modelCallsOf(dock).watch(pi);
    pi.on("tool_result", ({ toolName, input, isError }) => {
      if (!isError && (toolName === "edit" || toolName === "write")) wrote(String(input.path));
    });
  };
  const resourceLoader = new DefaultResourceLoader({
    cwd,
    agentDir: getAgentDir(),
    settingsManager,
    noExtensions: true,
    noSkills: true,
    noPromptTemplates: true,
    noThemes: true,
    noContextFiles: true,
    extensionFactories: [inject],
    agentsFilesOverride: () => ({ agentsFiles: spec.context ?? [] }),
    systemPromptOverride: () => `${spec.role}\n\n${answerTools.length > 0 ? byTool : ANSWER_AS_TEXT}`,
    appendSystemPromptOverride: () => [],
  });
  await resourceLoader.reload();
  const edit = toolsOf(dock).own("edit")?.definition;
  const names = spec.tools ?? [...READ_TOOLS, ...(writes ? WRITE_TOOLS : [])];
  // A lane cannot be woken, so its bash has no background jobs.
  const shell = names.includes("bash") ? await lazy(() => import("../process/bash.ts")) : undefined;
  const bash = shell?.supervisedBash(dock, cwd, { root: realPath(cwd), end: signal }) as ToolDefinition | undefined;
  const ours = names.map((name) => ownLaneTool(dock, name));
  const { session } = await createAgentSession({
    cwd,
    model: choice.model,
    thinkingLevel: choice.thinking,
    modelRuntime: choice.runtime,
    settingsManager,
    resourceLoader,
    sessionManager: SessionManager.inMemory(cwd),
    tools: [...names, ...answerTools.map(({ name }) => name)],
    customTools: [
      ...answerTools,
      edit,
      ...ours,
      ...[...(bash ? [bash] : []), ...(spec.readTools ?? [])].map(namingUnknownParameters),
    ].filter((tool) => tool !== undefined),
  });
  // Each call is then judged on the files that the one before it left.
  if (writes) session.agent.toolExecution = "sequential";
  const blocks = firstMessage(spec);
  const send = withSessionId(session.agent.streamFunction, dock.ctx.sessionManager.getSessionId());
  const limited = withRateLimit(withSharedText(send, blocks, choice), host);
  session.agent.streamFunction = (model, ...rest) => {
    routed = model;
    return limited(model, ...rest);
  };
  return session;
}
