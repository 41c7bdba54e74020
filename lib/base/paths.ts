import { accessSync, type PathLike, statSync } from "node:fs";
import { homedir } from "node:os";
import { isAbsolute, join, relative, resolve, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { realPath, tryLstat } from "./real-path.mjs";

export { realPath, tryLstat };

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

/** The way from a folder to a path, as git would name it. */
export function relativeWithSlashes(folder: string, path: string): string {
  return withSlashes(relative(folder, path));
}

/** A path that the user typed after a command. People put an `@` before it, as in a prompt, but a real name may start with one too. */
export function withoutMention(typed: string, cwd: string): string {
  const [first = ""] = typed.split("/");
  return typed.startsWith("@") && !tryLstat(resolve(cwd, first)) ? typed.slice(1) : typed;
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
