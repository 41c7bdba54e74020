// Whether replacing a file would lose something that git cannot bring back.
import { tryLstat } from "../../lib/base/paths.ts";
import { overwritesOf } from "../../lib/base/shell/overwrites.ts";
import { commandsOf } from "../../lib/base/shell/walk.ts";
import type { Dock } from "../../lib/session/dock.ts";
import type { ShellCall } from "../../lib/work/gate/call.ts";
import { isStoredIn } from "../../lib/work/git/stored-file.ts";

/** Each costs two runs of git, so a command that replaces more files asks. */
const MAX_REPLACED = 100;

function writtenByAgent(dock: Dock): Map<string, string> {
  return dock.service("agent-writes", () => new Map());
}

function stamp(path: string): string {
  const { ino, size, mtimeMs, ctimeMs } = tryLstat(path) ?? {};
  return `${ino} ${size} ${mtimeMs} ${ctimeMs}`;
}

/**
 * Call this before a tool call, and the function that it returns afterwards. Only files that the call really changed
 * count as written by the agent.
 */
export function watchWrites(dock: Dock, paths: string[]): () => void {
  const before = new Map(paths.map((path) => [path, stamp(path)]));
  return () => {
    for (const [path, was] of before) {
      if (stamp(path) !== was) writtenByAgent(dock).set(path, stamp(path));
    }
  };
}

/** The files whose content a command writes. A file that it only moves still holds the user's work, and is left out. */
export function filesWrittenBy(shell: ShellCall): string[] {
  try {
    return [...overwritesOf(commandsOf(shell))].flatMap(({ path, moved }) => (moved ? [] : path));
  } catch {
    // The rules met the same error, and the user has allowed the command in spite of it.
    return [];
  }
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
  if (writtenByAgent(dock).get(path) === stamp(path)) return "written_by_agent";
  return (await isStoredIn("index", path, vouched())) ? "clean_in_git" : undefined;
}
