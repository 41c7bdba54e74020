// What a client can choose for a thread: mode, model and thinking level, and its commands.

import type { AvailableCommand, SessionConfigOption, SessionMode, SessionModeState } from "@agentclientprotocol/sdk";
import type { Api, Model } from "@earendil-works/pi-ai";
import type { AgentSession } from "@earendil-works/pi-coding-agent";
import { listSome, oneLine } from "../lib/base/text.ts";
import { editorOf } from "../lib/ui/editor.ts";
import { invalidParams } from "./errors.ts";
import type { LiveSession } from "./session.ts";

const MODES: SessionMode[] = [
  { id: "ask", name: "Ask", description: "Every change and every command asks" },
  {
    id: "auto",
    name: "Auto",
    description: "Rules decide what asks, and a model that sees the command and your prompts",
  },
];
const ALWAYS: SessionMode = { id: "always-approve", name: "Always approve", description: "Chosen in your pi settings" };
/** pi's terminal has these itself, so no extension offers them. */
const OWN_COMMANDS: AvailableCommand[] = [
  { name: "compact", description: "Summarise the older part of the conversation", input: { hint: "what to keep" } },
  { name: "reload", description: "Load settings, extensions, skills and prompt templates again" },
];

const nameOf = ({ provider, id }: Model<Api>): string => `${provider}/${id}`;

export interface Options {
  modes?: SessionModeState;
  configOptions: SessionConfigOption[];
}

export function optionsOf({ session, dock }: LiveSession): Options {
  const mode = editorOf(dock)?.mode?.value;
  const modes = mode && { currentModeId: mode, availableModes: mode === ALWAYS.id ? [...MODES, ALWAYS] : MODES };
  const configOptions: SessionConfigOption[] = [];
  if (modes) {
    const options = modes.availableModes.map(({ id, ...about }) => ({ value: id, ...about }));
    configOptions.push({
      id: "mode",
      name: "Permissions",
      category: "mode",
      type: "select",
      currentValue: mode,
      options,
    });
  }
  if (session.model) {
    const options = modelsOf(session).map((model) => ({
      value: nameOf(model),
      name: `${model.name} (${model.provider})`,
    }));
    configOptions.push({
      id: "model",
      name: "Model",
      category: "model",
      type: "select",
      currentValue: nameOf(session.model),
      options,
    });
  }
  const options = session.getAvailableThinkingLevels().map((level) => ({ value: level, name: level }));
  configOptions.push({
    id: "thinking",
    name: "Thinking",
    category: "thought_level",
    type: "select",
    currentValue: session.thinkingLevel,
    options,
  });
  return { modes, configOptions };
}

/** The user's `enabledModels` if they have any, and always the current one. */
function modelsOf({ scopedModels, modelRuntime, model }: AgentSession): Model<Api>[] {
  const models =
    scopedModels.length > 0 ? scopedModels.map((it) => it.model) : [...modelRuntime.getAvailableSnapshot()];
  return !model || models.some((it) => nameOf(it) === nameOf(model)) ? models : [model, ...models];
}

export async function setOption({ session, dock }: LiveSession, id: string, value: unknown): Promise<void> {
  const among = <T>(all: readonly T[], name: (it: T) => string = String): T => {
    const found = all.find((it) => name(it) === value);
    if (found === undefined)
      throw invalidParams(`${id} cannot be "${oneLine(String(value), 60)}". Choose from: ${listSome(all.map(name))}.`);
    return found;
  };
  if (id === "model") return session.setModel(among(modelsOf(session), nameOf));
  if (id === "thinking") return session.setThinkingLevel(among(session.getAvailableThinkingLevels()));
  if (id !== "mode") throw invalidParams(`"${oneLine(id, 60)}" is no option. There are mode, model and thinking.`);
  const mode = editorOf(dock)?.mode;
  if (!mode) throw invalidParams("The permissions feature is off. Turn it on with `pi config`.");
  return mode.set(among(["ask", "auto"] as const));
}

export function commandsOf({ session, dock }: LiveSession): AvailableCommand[] {
  const withSkills = session.settingsManager.getEnableSkillCommands();
  const commands = dock.pi
    .getCommands()
    .filter(({ source }) => withSkills || source !== "skill")
    .toSorted((a, b) => Number(b.name === "swarm") - Number(a.name === "swarm"))
    .map(({ name, description }) => ({
      name,
      description: oneLine(description ?? "", 300) || name,
      input: { hint: name === "swarm" ? "review" : "arguments, if any" },
    }));
  return [...commands, ...OWN_COMMANDS.filter((own) => !commands.some(({ name }) => name === own.name))];
}
