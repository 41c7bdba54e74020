// Each session's sandbox, and those of all live sessions for code that does not know which one it works for.
import type { Dock } from "../../session/dock.ts";
import type { SandboxState } from "./policy.ts";

/** Ends the name of the folder that holds a checkout's lanes, which are confined in every mode. */
export const WORKTREES_SUFFIX = "-swarm";

/** The sandbox's mode and hidden folders. With the sandbox feature switched off, they stay as they start. */
export function sandboxOf(dock: Dock): SandboxState {
  return dock.service<SandboxState>("sandbox", () => ({ mode: "off", hidden: [] }));
}

/** Each manifest entry has its own copy of this module, so the one set is kept on the global object. */
const KEY = Symbol.for("pi-drydock.sandboxes");

/** A session adds its state when it starts, and deletes it after its last work has ended. */
export function liveSandboxes(): Set<SandboxState> {
  const shared = globalThis as { [KEY]?: Set<SandboxState> };
  shared[KEY] ??= new Set();
  return shared[KEY];
}

/** The strictest mode of any session, and all that those sessions hide. */
export function strictestSandbox(): SandboxState {
  const on = [...liveSandboxes()].filter(({ mode }) => mode !== "off");
  const mode = (["strict", "read-only", "workspace"] as const).find((it) => on.some((state) => state.mode === it));
  return { mode: mode ?? "off", hidden: on.flatMap(({ hidden }) => hidden) };
}
