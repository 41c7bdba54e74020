// Gives a new worktree what the project needs to run and git does not carry. Each worktree gets a copy of its own:
// through a link, hard or symbolic, a lane with no sandbox would write to the user's files.
import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import pLimit from "p-limit";
import { isInside, realPath, tryLstat } from "../../base/paths.ts";
import { isSecretPath } from "../../base/secrets/files.ts";
import { count, duration, listSome } from "../../base/text.ts";
import { git, splitNul } from "../git/git.ts";
import { copyPath } from "./copy.ts";
import { relocate } from "./relocate.ts";
import { removeFolder } from "./remove.ts";
import type { SetupContext } from "./setup-context.ts";
import type { Submodule } from "./submodules.ts";

const FOLDERS = new Set(
  "node_modules bower_components jspm_packages .yarn __pypackages__ vendor .bundle deps Pods lua_modules".split(" "),
);
/** Yarn's Plug'n'Play files, and the metadata of an editable Python install. */
const OTHERS = /^\.pnp\.(c?js|loader\.mjs|data\.json)$|\.egg-info$/;
const COPIES_AT_ONCE = 4;
const PROGRESS_MS = 10_000;

/** Copies the ignored dependencies, those of the filled submodules too. Gives their paths from the root. */
export async function addDependencies(site: SetupContext, submodules: Submodule[]): Promise<string[]> {
  // Lanes cannot run commands on Windows, so they need no dependencies.
  if (process.platform === "win32") return [];
  const { repo, signal } = site;
  const root = realPath(site.path);
  const startedAt = Date.now();
  const found: string[] = [];
  for (const folder of ["", ...submodules.map(({ path }) => path)]) {
    found.push(...(await ignoredDependencies(join(repo, folder))).map((it) => join(folder, it)));
  }
  const wanted = found.filter((it) => isFree(join(root, it)));
  if (wanted.length === 0) return [];

  site.progress(`copying ${listSome(wanted, 3)}`);
  // Progress is reported during a long copy, so that the lane is not marked as stalled.
  const beat = setInterval(() => site.progress(), PROGRESS_MS);
  const copies = wanted.map((it) => ({ from: realPath(join(repo, it)), to: join(root, it) }));
  // A dependency folder may be a link to a place outside the checkout, which its own files then name.
  const moves = [...copies.filter(({ from }) => !isInside(repo, from)), { from: repo, to: root }];
  const limit = pLimit(COPIES_AT_ONCE);
  // All of them end before a failure is thrown, or they would write into a worktree that is being removed.
  const results = await Promise.allSettled(
    copies.map((copy) =>
      limit(async () => {
        await copyPath(copy.from, copy.to, site);
        await relocate(copy, moves);
      }),
    ),
  );
  clearInterval(beat);
  const failure = results.find((result) => result.status === "rejected");
  if (failure) {
    // Half a copy is of no use, and may have filled the disk.
    for (const { to } of copies) await removeFolder(to);
    signal.throwIfAborted();
    throw failure.reason;
  }
  site.log(
    `Copied ${count(wanted.length, "dependency path")} in ${duration(Date.now() - startedAt)}: ${listSome(wanted)}`,
  );
  return wanted;
}

async function ignoredDependencies(checkout: string): Promise<string[]> {
  const listed = await git(checkout, ["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"]);
  const found: string[] = [];
  // git lists a folder just ahead of what it holds, where it lists both.
  for (const path of splitNul(listed).map((it) => it.replace(/\/$/, ""))) {
    if (found.length > 0 && path.startsWith(`${found.at(-1)}/`)) continue;
    if (isDependency(checkout, path) && existsSync(join(checkout, path))) found.push(path);
  }
  return found;
}

function isDependency(checkout: string, path: string): boolean {
  const name = basename(path);
  if (FOLDERS.has(name) || OTHERS.test(name)) return true;
  // A folder such as `.yarn` or `vendor` may be partly tracked.
  if (FOLDERS.has(basename(dirname(path)))) return !isSecretPath(path);
  return existsSync(join(checkout, path, "pyvenv.cfg"));
}

/**
 * Whether a dependency can be copied to this path. The worktree's commit may track the path, or have a file or a link
 * in place of one of its parent folders.
 */
function isFree(target: string): boolean {
  if (tryLstat(target)) return false;
  let above = dirname(target);
  while (!tryLstat(above)) above = dirname(above);
  return realPath(above) === above && tryLstat(above)?.isDirectory() === true;
}
