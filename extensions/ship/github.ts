import { openGitHub } from "../../lib/domain/github/api.ts";
import type { Gh } from "../../lib/domain/github/gh.ts";
import type { Dock } from "../../lib/session/dock.ts";
import { sandboxOf } from "../../lib/work/sandbox/state.ts";

export function reachGitHub(dock: Dock, root: string, signal?: AbortSignal): Promise<Gh> {
  if (sandboxOf(dock).mode === "strict")
    throw new Error("The strict sandbox has no network, so GitHub is not asked. Change it with /sandbox.");
  return openGitHub(dock, root, signal);
}
