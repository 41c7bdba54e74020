// The commands to which the model step has said yes. They are kept in memory, so that no command text is stored.
import type { Dock } from "../../lib/session/dock.ts";
import type { ShellCall } from "../../lib/work/gate/call.ts";

const MAX_REMEMBERED = 1000;

export interface ModelApproval {
  isGiven(): boolean;
  give(): void;
}

/** A yes holds for one command in one folder, while the rules leave it open for the same reason. */
export function modelApprovalOf(dock: Dock, { command, cwd }: ShellCall, project: string, rule: string): ModelApproval {
  const givenAt = dock.service("auto-model-approvals", () => new Map<string, string | null>());
  const key = JSON.stringify([command, cwd, project, rule, dock.settings.permissions.model]);
  const { sessionManager } = dock.ctx;
  return {
    // After `/tree` the request that the model compared the command with may be gone.
    isGiven: () => givenAt.has(key) && sessionManager.getBranch().some(({ id }) => id === givenAt.get(key)),
    give(): void {
      if (givenAt.size >= MAX_REMEMBERED) givenAt.clear();
      givenAt.set(key, sessionManager.getLeafId());
    },
  };
}
