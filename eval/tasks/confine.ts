// Hides the tests from the agent. The sandbox restricts commands and the file tools, and the gate rule here restricts
// the other tools.

import { statSync } from "node:fs";
import { join } from "node:path";
import { isInside, realPath, toolPath } from "../../lib/base/paths.ts";
import type { Dock } from "../../lib/session/dock.ts";
import type { Facts } from "../../lib/work/gate/call.ts";
import { gateOf } from "../../lib/work/gate/gate.ts";
import { sandboxOf } from "../../lib/work/sandbox/state.ts";
import { filesIn, scratchRoot } from "../files.ts";
import { outermost, withHistories } from "../hidden.ts";
import { SHIPPED } from "../options.ts";
import { NO_SERVICES, OUT_OF_BOUNDS } from "../prompt.ts";
import type { Task } from "./cases.ts";

/**
 * The kinds of change that are allowed. Any other kind happens outside the sandbox, with the user's logins or to the
 * user's processes.
 */
const LOCAL: Facts["changes"][] = [undefined, "project", "lanes", "servers"];
const MAX_PATH_CHARS = 4096;

/** Wherever tests or solutions can be read: the tasks, what their links lead to, their git history, and results. */
export function pathsToHide(source: string, tasks: Task[], results: string): string[] {
  const linked = (path: string): string[] =>
    statSync(path, { throwIfNoEntry: false })?.isDirectory() ? [path, ...filesIn(path)] : [];
  const folders = withHistories([source, SHIPPED, ...tasks.map(({ folder }) => folder)]);
  const parts = tasks.flatMap(({ folder }) => ["tests", "solution"].flatMap((name) => linked(join(folder, name))));
  return outermost([...folders, ...parts, results, scratchRoot()]);
}

export function confineTo(dock: Dock, folder: string, hidden: string[]): void {
  dock.settings.sandbox = "strict";
  sandboxOf(dock).hidden.push(...hidden);
  const isSecret = (path: string): boolean => !isInside(folder, path) && hidden.some((it) => isInside(it, path));
  gateOf(dock).addRule({
    name: "eval",
    wants: ({ pathParameter, shell, detached }) => !pathParameter && (!shell || detached === true),
    judge(facts) {
      if (facts.hosts.length > 0 || facts.listsProcesses || !LOCAL.includes(facts.changes))
        return { outcome: "block", reason: NO_SERVICES };
      return pathsReachableBy(facts, folder).some(isSecret) ? { outcome: "block", reason: OUT_OF_BOUNDS } : undefined;
    },
  });
}

/** A tool that runs inside pi may open what its arguments name, or what it finds in the folder, such as AGENTS.md. */
function pathsReachableBy({ input, cwd }: Facts, folder: string): string[] {
  const texts = (value: unknown): string[] =>
    typeof value === "string" ? [value.trim()] : Object.values(value ?? {}).flatMap(texts);
  const named = texts(input).filter((text) => text.length < MAX_PATH_CHARS && !/[\n\0]/.test(text));
  return [...named.map((text) => toolPath(text, cwd)), ...filesIn(folder)].map((path) => realPath(path));
}
