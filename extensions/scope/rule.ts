import { relative } from "node:path";
import { lazy } from "../../lib/base/lazy.ts";
import { realPath } from "../../lib/base/paths.ts";
import type { Dock } from "../../lib/session/dock.ts";
import type { Facts } from "../../lib/work/gate/call.ts";
import { doubtAbout, doubtAboutPaths } from "../../lib/work/gate/doubt.ts";
import type { Verdict } from "../../lib/work/gate/rule.ts";
import { inProtected, outOfScope } from "./prompt.ts";
import { protectedFolder, rootOf, type Scope, scopeTest } from "./scope.ts";

export async function judge(
  dock: Dock,
  scope: Scope | null,
  facts: Facts,
  signal?: AbortSignal,
): Promise<Verdict | undefined> {
  const root = facts.lane?.writeRoot ?? rootOf(facts.cwd);
  if (facts.writes.length > 0) return judgeWrite(scope, root, facts) ?? (scope ? doubtAboutPaths(facts) : undefined);
  // Lanes are watched in their own worktrees. Meanwhile the user is free to work in this one.
  if (facts.changes === "lanes" || (!scope && !facts.shell)) return undefined;
  const { judgeRun } = await dock.service("scope-run", () => lazy(() => import("./run.ts")));
  const verdict = await judgeRun(dock, scope, root, facts, signal);
  const doubt = scope && verdict?.outcome === "run" && doubtAbout(facts, "the scope");
  return doubt ? { ...verdict, ...doubt } : verdict;
}

function judgeWrite(scope: Scope | null, root: string, { writes, named, done, cwd }: Facts): Verdict | undefined {
  // In a lane's diff a link is itself the change, wherever it leads.
  for (const path of done ? named.writes : writes) {
    const folder = protectedFolder(root, path);
    if (folder) return { outcome: "block", reason: inProtected(folder) };
    if (scope && !scopeTest(scope, root)(path)) {
      return { outcome: "block", reason: outOfScope(relative(realPath(cwd), path), scope.label) };
    }
  }
  return undefined;
}
