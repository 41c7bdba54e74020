// What a path leads to on disk. It is apart from paths.ts because it loads with every pi.
import { lstatSync, type PathLike, readlinkSync, realpathSync, type Stats } from "node:fs";
import { basename, dirname, isAbsolute, join, sep } from "node:path";

const MAX_LINKS = 40;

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

/** `lstat`, or undefined if it fails, as when the path is missing or a folder on the way is a file. */
export function tryLstat(path: PathLike): Stats | undefined {
  try {
    return lstatSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}
