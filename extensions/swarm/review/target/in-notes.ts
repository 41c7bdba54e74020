// A branch's name looks like any other word, so only git can tell whether the notes start with one.
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import type { Dock } from "../../../../lib/session/dock.ts";
import { tryGit } from "../../../../lib/work/git/git.ts";
import { defaultBranch } from "../../../../lib/work/git/repo.ts";
import { isMarkedAsNotes, reviewOptions } from "../../review-options.ts";
import type { Request } from "../../schema.ts";
import { stoppable } from "../stoppable.ts";
import { branchNames, findHere } from "./names.ts";
import { hasBranch, remotesAt, type Site, siteAt } from "./remote.ts";

/** git allows such names as `#12-fix`. A quote starts notes. */
const MAY_BE_BRANCH = /^(?![-./~^"'`])[^\s:?*[\\]+$/;

/** `typed` is the whole command, in which `--` marks what follows as notes. */
export async function withTargetFromNotes(dock: Dock, request: Request, typed: string): Promise<Request> {
  const { action, notes = "", target, scope, repos } = request;
  if (action !== "review" || target || scope || repos || !notes) return request;
  const [, word = "", rest = ""] = notes.match(/^(\S+)\s*(.*)$/s) ?? [];
  if (isMarkedAsNotes(typed, notes) || !MAY_BE_BRANCH.test(word)) return request;
  const site = await siteAt(dock, dock.ctx.cwd);
  const isAlone = rest === "" || rest.startsWith("--");
  const isTarget = isAlone ? await isTargetAlone(site, word) : await isTargetBeforeNotes(site, word);
  return isTarget ? { ...request, notes: undefined, ...reviewOptions(`--target ${word} ${rest}`) } : request;
}

/** A word with a slash that is no path can only be meant as a branch, and it is an error if there is none. */
async function isTargetAlone(site: Site, word: string): Promise<boolean> {
  if (await isKnownHere(site, word)) return true;
  if ([site.dock.ctx.cwd, site.root].some((folder) => existsSync(resolve(folder, word)))) return false;
  // pi names a file as `@path`.
  return /^[\p{L}\p{N}_].*\//u.test(word) || (await isOnRemote(site, word));
}

/** "main loop is slow" is about the user's own work, and so is a sentence that starts with their branch's name. */
async function isTargetBeforeNotes(site: Site, word: string): Promise<boolean> {
  const current = (await tryGit(site.root, ["branch", "--show-current"])).stdout.trim();
  if ([current, (await defaultBranch(site.root))?.split("/").at(-1)].includes(word)) return false;
  return (await isKnownHere(site, word)) || (/[-_/\d]/.test(word) && (await isOnRemote(site, word)));
}

async function isKnownHere(site: Site, word: string): Promise<boolean> {
  const [names, remotes] = await Promise.all([branchNames(site.root), remotesAt(site)]);
  if (remotes.some(({ name }) => names.includes(`${name}/${word}`))) return true;
  // git takes four hex digits for a commit, and so would find one for "face" or "1000" in a large repository.
  if (/^[\da-f]{4,6}$/i.test(word) && !names.includes(word) && !/\d.*[a-f]|[a-f].*\d/i.test(word)) return false;
  return (await findHere(site.root, word)) !== undefined;
}

/** A remote that does not answer must not keep the user from a review of their own work. */
function isOnRemote(site: Site, word: string): Promise<boolean> {
  return stoppable(site.dock, `looking for a branch ${word}`, undefined, async (stopped) => {
    const signal = AbortSignal.any([stopped, AbortSignal.timeout(10_000)]);
    for (const remote of await remotesAt({ ...site, signal }))
      if (await hasBranch(remote, word).catch(() => false)) return true;
    return false;
  });
}
