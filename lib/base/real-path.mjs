// What a path leads to on disk.
// It loads with every pi, and as plain JavaScript it needs no compiling at a cold start.
import { lstatSync, readlinkSync, realpathSync } from "node:fs";
import { basename, dirname, isAbsolute, join, sep } from "node:path";

/** @import { PathLike, Stats } from "node:fs" */

const MAX_LINKS = 40;

/**
 * Where a write to this absolute path would land: links are followed, dangling ones too.
 * @param {string} path
 * @param {number} links
 * @returns {string}
 */
export function realPath(path, links = 0) {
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

/**
 * `lstat`, or undefined if it fails, as when the path is missing or a folder on the way is a file.
 * @param {PathLike} path
 * @returns {Stats | undefined}
 */
export function tryLstat(path) {
  try {
    return lstatSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}
