// Which paths in the temporary folder are the agent's to use.
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { getAgentDir } from "@earendil-works/pi-coding-agent";
import { isInside, realPath, relativeWithSlashes, tryLstat } from "../../../lib/base/paths.ts";
import { temporaryFolders } from "../../../lib/work/sandbox/project.ts";
import type { RuleContext } from "./types.ts";

/** Where this package, pi and the system keep their own things. */
const PRIVATE = /^(\.|drydock-|pi-|ssh-|tmux-|systemd-|snap[.-]|com\.apple\.|launchd|krb5|jiti$|node-compile-cache$)/i;
const CHECKOUT_MARKS = [".git", ".hg", ".svn", ".jj"];

export const isTemporaryFolder = (path: string): boolean => temporaryFolders().includes(path);

/** Whether a real path is below a temporary folder, and in no place that a project, a program or another user owns. */
export function isScratchPlace(path: string, { project, extraRoots }: RuleContext): boolean {
  const [temporary] = temporaryFolders()
    .filter((folder) => isInside(folder, path))
    .sort((a, b) => b.length - a.length);
  if (!temporary || temporary === path) return false;
  const [name = ""] = relativeWithSlashes(temporary, path).split("/");
  const top = join(temporary, name);
  const kept = [project, ...extraRoots, realPath(homedir()), realPath(getAgentDir())];
  if (PRIVATE.test(name) || kept.some((folder) => isInside(top, folder))) return false;
  for (let at = path; at !== temporary; at = dirname(at)) {
    const entry = tryLstat(at);
    if (entry && entry.uid !== (process.getuid?.() ?? entry.uid)) return false;
    if (entry?.isDirectory() && CHECKOUT_MARKS.some((mark) => tryLstat(join(at, mark)))) return false;
  }
  return true;
}

/** Whether writing this real path touches only scratch: it is new, or holds what the agent wrote. */
export function isScratch(path: string, context: RuleContext): boolean {
  return isScratchPlace(path, context) && (!tryLstat(path) || context.history?.wrote(path) === true);
}
