// Whether replacing a file would lose something that cannot be brought back.
import { isInside, tryLstat } from "../../lib/base/paths.ts";
import { overwritesOf } from "../../lib/base/shell/overwrites.ts";
import { commandsOf } from "../../lib/base/shell/walk.ts";
import type { Dock } from "../../lib/session/dock.ts";
import { projectRoot } from "../../lib/work/checkpoints/watch.ts";
import type { Facts, ShellCall } from "../../lib/work/gate/call.ts";
import { isStoredIn } from "../../lib/work/git/stored-file.ts";
import { isCheckpointed } from "./confined.ts";
import { isOwn } from "./own-files.ts";
import type { FileHistory } from "./rules/types.ts";

/** Each costs two runs of git, so a command that replaces more files asks. */
const MAX_REPLACED = 100;

export function historyOf(dock: Dock, facts: Facts, vouched: () => boolean): FileHistory {
  return {
    made: (path) => isOwn(dock, "made", path),
    wrote: (path) => isOwn(dock, "written", path),
    async canRestore(path, byCheckpoint) {
      if (await safeOverwriteRule(dock, false, path, vouched)) return true;
      const isRecorded = byCheckpoint && !facts.lane && isInside(projectRoot(dock), path);
      return isRecorded && isCheckpointed(dock, facts, [path]);
    },
  };
}

export async function losesWork(dock: Dock, shell: ShellCall, vouched: () => boolean): Promise<boolean> {
  const paths = new Set<string>();
  for (const { path } of overwritesOf(commandsOf(shell))) {
    if (tryLstat(path)?.isFile() && paths.add(path).size > MAX_REPLACED) return true;
  }
  for (const path of paths) if (!(await safeOverwriteRule(dock, false, path, vouched))) return true;
  return false;
}

/** The id of the rule that shows that overwriting this file loses nothing. Undefined if there is no such rule. */
export async function safeOverwriteRule(
  dock: Dock,
  partial: boolean,
  path: string,
  vouched: () => boolean,
): Promise<string | undefined> {
  const entry = tryLstat(path);
  if (!entry) return "new_file";
  if (!entry.isFile()) return undefined;
  if (partial) return "targeted_edit";
  if (isOwn(dock, "written", path)) return "written_by_agent";
  return (await isStoredIn("index", path, vouched())) ? "clean_in_git" : undefined;
}
