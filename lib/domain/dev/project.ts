// Whose a dev server is, and the question that comes before another project's is stopped.
import { readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { realPath, shortPath } from "../../base/paths.ts";
import { oneLine } from "../../base/text.ts";
import type { Dock } from "../../session/dock.ts";
import { queueDialog } from "../../ui/dialogs.ts";
import { type Server, worktreeOf } from "./servers.ts";

export const KEEP = "No, keep it running";
export const STOP = "Yes, stop it";

/** The same for all worktrees of one repository. Outside git it is made from the folder. */
function repositoryOf(worktree: string): string {
  const own = join(worktree, ".git");
  try {
    const gitDir = resolve(
      worktree,
      readFileSync(own, "utf8")
        .replace(/^gitdir: /, "")
        .trim(),
    );
    return realPath(resolve(gitDir, readFileSync(join(gitDir, "commondir"), "utf8").trim()));
  } catch {
    // Only a linked worktree has both files.
    return realPath(own);
  }
}

/** Whether the server neither runs in the project around `here`, nor was started from it. */
export function isAnothers({ worktree, origin }: Server, here: string): boolean {
  const own = repositoryOf(worktreeOf(here));
  return repositoryOf(worktree) !== own && repositoryOf(origin) !== own;
}

function belongs(name: string, folder: string): string {
  return `The server ${oneLine(name, 60)} belongs to another project, ${oneLine(shortPath(folder), 400)}.`;
}

export function stopQuestion(name: string, folder: string): string {
  return `Stop another project's server?\n${belongs(name, folder)} Someone may be using it there.`;
}

/** Whether the user agrees. It throws if there is nobody to ask. */
export async function askToStop(dock: Dock, name: string, folder: string, signal?: AbortSignal): Promise<boolean> {
  if (!dock.ctx.hasUI)
    throw new Error(
      `${belongs(name, folder)} There is no user to ask, so it was not stopped. Stop it from a pi in that folder.`,
    );
  const choice = await queueDialog(dock, signal, (ui, signal) =>
    ui.select(stopQuestion(name, folder), [KEEP, STOP], { signal, blockedKind: "permission" }),
  );
  return choice === STOP;
}

/** Throws unless the server is this project's, or the user agrees. */
export async function requireLeaveToStop(dock: Dock, server: Server, signal?: AbortSignal): Promise<void> {
  const { name, worktree } = server;
  if (!isAnothers(server, dock.ctx.cwd) || (await askToStop(dock, name, worktree, signal))) return;
  throw new Error(`${belongs(name, worktree)} The user did not agree to stop it, so it keeps running.`);
}
