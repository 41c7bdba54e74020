// Turns a copied dependency folder's links and launchers from the user's checkout to the worktree.
import { isUtf8 } from "node:buffer";
import { lstat, readdir, readFile, readlink, rm, symlink, writeFile } from "node:fs/promises";
import { basename, dirname, isAbsolute, join, relative, resolve } from "node:path";
import { isInside, realPath, tryLstat } from "../../base/paths.ts";

export interface Move {
  from: string;
  to: string;
}

/** The files in which installers write absolute paths, by their path within the dependency folder. */
const FILES_WITH_PATHS = new RegExp(
  [
    // Launchers, `activate` scripts, and the shims of pnpm.
    "^bin/[^/]+$",
    "(^|/)\\.bin/[^/]+$",
    // The settings of a virtual environment, of Bundler and of pnpm.
    "^(pyvenv\\.cfg|config|\\.modules\\.yaml|\\.pnpm-workspace-state[^/]*)$",
    // Editable installs. Each build backend has its own name for the finder.
    "\\.(pth|egg-link)$",
    "(^|/)site-packages/[^/]+\\.py$",
    "\\.dist-info/direct_url\\.json$",
  ].join("|"),
);
const MAX_TEXT_BYTES = 1 << 20;

/** The text with each path in a `from` folder spelt with `to`. A name that only starts the same is left alone. */
export function withPathsMoved(text: string, moves: Move[]): string {
  const folders = moves.map(({ from }) => from.replace(/[^\w/]/g, "\\$&")).join("|");
  const paths = new RegExp(`(?:${folders})(?![\\w-]|\\.\\w)`, "g");
  return text.replace(paths, (found) => moves.find(({ from }) => from === found)?.to ?? found);
}

/** Mends what was copied. The first of `moves` that holds a path decides where that path is now. */
export async function relocate(copy: Move, moves: Move[]): Promise<void> {
  const visit = async (folder: string): Promise<void> => {
    const entries = await readdir(join(copy.to, folder), { withFileTypes: true });
    const work: Promise<void>[] = [];
    for (const entry of entries) {
      const path = folder ? `${folder}/${entry.name}` : entry.name;
      if (entry.isDirectory()) work.push(visit(path).catch(unlessUnreadable));
      else if (entry.isSymbolicLink()) work.push(relocateLink(join(copy.from, path), join(copy.to, path), moves));
      else if (entry.isFile() && FILES_WITH_PATHS.test(path)) work.push(relocateText(join(copy.to, path), moves));
    }
    for (const result of await Promise.allSettled(work)) if (result.status === "rejected") throw result.reason;
  };
  if (tryLstat(copy.to)?.isDirectory()) await visit("");
}

/** `cp` leaves an empty folder with the same mode for one that it could not read. */
function unlessUnreadable(error: NodeJS.ErrnoException): void {
  if (error.code !== "EACCES" || error.syscall !== "scandir") throw error;
}

/** A link into the checkout leads to the same place in the worktree. Any other leads where the original does. */
async function relocateLink(original: string, link: string, moves: Move[]): Promise<void> {
  const written = await readlink(link);
  const target = resolve(dirname(original), written);
  const moved = (path: string): string | undefined => {
    const move = moves.find(({ from }) => isInside(from, path));
    return move && join(move.to, relative(move.from, path));
  };
  // The checkout may be named by way of another link.
  const wanted = moved(target) ?? moved(join(realPath(dirname(target)), basename(target))) ?? moved(realPath(target));
  if (resolve(dirname(link), written) === (wanted ?? target)) return;
  await rm(link);
  await symlink(wanted && !isAbsolute(written) ? relative(dirname(link), wanted) || "." : (wanted ?? target), link);
}

async function relocateText(path: string, moves: Move[]): Promise<void> {
  const { size, mode } = await lstat(path);
  if (size > MAX_TEXT_BYTES) return;
  const bytes = await readFile(path);
  if (bytes.includes(0) || !isUtf8(bytes)) return;
  const text = bytes.toString();
  const moved = withPathsMoved(text, moves);
  if (moved === text) return;
  // The file may be read-only.
  await rm(path);
  await writeFile(path, moved, { mode });
}
