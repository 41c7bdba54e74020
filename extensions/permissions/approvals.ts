// Remembered approvals. Those for a project are in the user's data, where the project cannot write them.
import { Type } from "typebox";
import { realPath } from "../../lib/base/paths.ts";
import { dataPath } from "../../lib/host/data-path.ts";
import type { Dock } from "../../lib/session/dock.ts";
import { readStore, type Store, updateStore } from "../../lib/session/store.ts";
import type { Permissions } from "./state.ts";

export type ApprovalScope = "conversation" | "project";

const schema = Type.Object({
  projects: Type.Record(Type.String(), Type.Object({ allow: Type.Array(Type.String()) })),
});

function store(): Store<typeof schema> {
  return { path: dataPath("permissions.json"), version: 1, schema, empty: () => ({ projects: {} }) };
}

export async function approvalsOf(dock: Dock, own: Permissions): Promise<Record<ApprovalScope, string[]>> {
  const { projects } = await readStore(store());
  return { conversation: own.approvals.value, project: projects[realPath(dock.ctx.cwd)]?.allow ?? [] };
}

export async function changeApprovals(
  dock: Dock,
  own: Permissions,
  span: ApprovalScope,
  change: (patterns: string[]) => string[],
): Promise<void> {
  const changed = (patterns: string[] = []): string[] => [...new Set(change(patterns))];
  if (span === "conversation") return own.approvals.set(changed(own.approvals.value));
  const project = realPath(dock.ctx.cwd);
  await updateStore(store(), ({ projects }) => {
    projects[project] = { ...projects[project], allow: changed(projects[project]?.allow) };
  });
}
