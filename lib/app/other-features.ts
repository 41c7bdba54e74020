// How one feature uses another, typed by lib/contracts. No index.ts imports this, so it costs nothing at start.
import type { InputOf, OutputOf, Services, ToolName } from "../contracts/by-name.ts";
import type { Dock } from "../session/dock.ts";
import { type CallOptions, callTool, type ToolAnswer } from "../work/gate/permit.ts";

export type FeatureAnswer<Name extends ToolName, Action = unknown> = ToolAnswer & { data: OutputOf<Name, Action> };

/** Runs another feature's tool through the gate. The cast holds because that feature compiles against the contract. */
export function callFeatureTool<Name extends ToolName, const Action>(
  dock: Dock,
  name: Name,
  input: InputOf<Name, Action>,
  options?: CallOptions,
): Promise<FeatureAnswer<Name, Action>> {
  return callTool(dock, name, input, options) as Promise<FeatureAnswer<Name, Action>>;
}

/** Hears the input of each call of the model to this tool that succeeds. Gives the function that stops listening. */
export function onSuccessfulCall<Name extends ToolName>(
  dock: Dock,
  name: Name,
  listener: (input: InputOf<Name>) => void,
): () => void {
  return dock.pi.on("tool_result", ({ toolName, input, isError }) => {
    if (toolName === name && !isError) listener(input as InputOf<Name>);
  });
}

export function provideService<Name extends keyof Services>(dock: Dock, name: Name, service: Services[Name]): void {
  dock.service(name, () => service);
}

/** Gives nothing if the providing feature is off, or has had no reason to load yet. */
export function findService<Name extends keyof Services>(dock: Dock, name: Name): Services[Name] | undefined {
  return dock.find(name);
}
