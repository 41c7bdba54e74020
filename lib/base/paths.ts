import { accessSync, lstatSync, type PathLike, readlinkSync, realpathSync, type Stats, statSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { fileURLToPath } from "node:url";

const MAX_LINKS = 40;

/** A path as written, made absolute as pi's `write` does it: only `~` and `file://` mean something else. */
export function toolPath(given: string, cwd: string): string {
  const path = process.platform === "win32" ? fromWindowsShell(given) : given;
  if (path === "~" || path.startsWith("~/")) return join(homedir(), path.slice(1));
  return resolve(cwd, path.startsWith("file://") ? fileURLToPath(path) : path);
}

/** On Windows pi also reads `~\x`, and a drive as Git Bash, WSL and Cygwin spell it: `/c/x` is `C:/x`. */
export function fromWindowsShell(path: string): string {
  if (path.includes("\\")) return path.replace(/^~\\/, "~/");
  return path.replace(/^\/(?:mnt\/|cygdrive\/)?([a-z])(?:\/|$)/i, (_, drive) => `${drive.toUpperCase()}:/`);
}

/** A path with `/` between its names, as globs and git have them. */
export function withSlashes(path: string): string {
  return process.platform === "win32" ? path.replaceAll("\\", "/") : path;
}

/** A path that the user typed after a command. People put an `@` before it, as in a prompt, but a real name may start with one too. */
export function withoutMention(typed: string, cwd: string): string {
  const [first = ""] = typed.split("/");
  return typed.startsWith("@") && !tryLstat(resolve(cwd, first)) ? typed.slice(1) : typed;
}

/** Where a write to this absolute path would land: links are followed, dangling ones too. */
export function realPath(path: string, links = 0): string {
  try {
    return realpathSync.native(path);
  } catch {
    if (links > MAX_LINKS) throw new Error(`${path} is a loop of symbolic links.`);
    if (dirname(path) === path) return path;
    const parent = realPath(dirname(path), links);
    const here = join(parent, basename(path));
    const target = tryLstat(here)?.isSymbolicLink() && readlinkSync(here);
    // Not `resolve`, which would fold a `..` in the target before the links ahead of it are followed.
    return target ? realPath(isAbsolute(target) ? target : parent + sep + target, links + 1) : here;
  }
}

/** Like `realPath`, but returns the path itself for a loop of links. Use it for paths that are only compared. */
export function realPathOrSelf(path: string): string {
  try {
    return realPath(path);
  } catch {
    return path;
  }
}

export function isInside(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way !== ".." && !way.startsWith(`..${sep}`) && !isAbsolute(way);
}

/** A path for the screen, with the home folder as `~`. */
export function shortPath(path: string): string {
  return path.startsWith(homedir() + sep) ? `~${path.slice(homedir().length)}` : path;
}

/** `lstat`, or undefined if it fails, as when the path is missing or a folder on the way is a file. */
export function tryLstat(path: PathLike): Stats | undefined {
  try {
    return lstatSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

/** Whether we have this right, such as `R_OK`. For root the mode bits count too, as they do in the sandbox. */
export function mayAccess(path: PathLike, right: number): boolean {
  try {
    accessSync(path, right);
    if (process.getuid?.() !== 0) return true;
    const { mode, uid, gid } = statSync(path);
    return ((mode >> (uid === 0 ? 6 : gid === 0 ? 3 : 0)) & right) === right;
  } catch {
    return false;
  }
}
