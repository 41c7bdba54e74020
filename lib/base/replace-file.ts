// The last step of every write: the new content is written whole beside the old, and then takes its name.
import {
  chmodSync,
  chownSync,
  closeSync,
  fsyncSync,
  linkSync,
  lstatSync,
  openSync,
  type PathLike,
  readdirSync,
  renameSync,
  rmSync,
  type Stats,
  unlinkSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { newOwnerTag, ownerIsGone } from "./owner.ts";
import { realPath, tryLstat } from "./paths.ts";
import { messageOf } from "./text.ts";

export function codeOf(error: unknown): string {
  return (error as NodeJS.ErrnoException | undefined)?.code ?? "";
}

/** A free name in this folder. If this process is killed, `removeLeftovers` removes the file. */
export function temporaryIn(folder: string): string {
  return join(folder, `.drydock-${newOwnerTag()}.tmp`);
}

export function removeLeftovers(folder: string): void {
  try {
    for (const name of readdirSync(folder)) {
      const tag = /^\.drydock-([\da-f-]+)\.tmp$/.exec(name)?.[1];
      if (tag && ownerIsGone(tag, () => lstatSync(join(folder, name)).ctimeMs)) unlinkSync(join(folder, name));
    }
  } catch {
    // They are only litter, and the write that follows reports what is wrong with the folder.
  }
}

/** Creates a private file with all of `content`, or throws. With `flush` it survives a power cut. */
export function writeNewFile(path: PathLike, content: string | Uint8Array, flush: boolean): void {
  const file = openSync(path, "wx", 0o600);
  try {
    writeFileSync(file, content);
    if (flush) fsyncSync(file);
  } finally {
    closeSync(file);
  }
}

/** Gives a file the owner and group of another. False if this user may not. Set the mode afterwards. */
export function copyOwner(path: PathLike, { uid, gid }: Pick<Stats, "uid" | "gid">): boolean {
  const now = lstatSync(path);
  try {
    if (now.uid !== uid || now.gid !== gid) chownSync(path, uid, gid);
    return true;
  } catch (error) {
    if (["EPERM", "EINVAL", "ENOTSUP"].includes(codeOf(error))) return false;
    throw error;
  }
}

/** A rename that replaces nothing. False if the name is taken. A kill can leave the file with both names. */
export function moveIfFree(from: PathLike, to: PathLike): boolean {
  // Only Linux makes a hard link to a symbolic link without following it.
  if (process.platform === "linux" || lstatSync(from).isFile()) {
    try {
      linkSync(from, to);
      unlinkSync(from);
      return true;
    } catch (error) {
      if (codeOf(error) === "EEXIST") return false;
      // These say that this file, or this file system, can have no hard link.
      if (!["EPERM", "ENOTSUP", "ENOSYS", "EMLINK"].includes(codeOf(error))) throw error;
    }
  }
  if (lstatSync(to, { throwIfNoEntry: false })) return false;
  renameSync(from, to);
  return true;
}

export interface WholeFileOptions {
  /** Refuses to replace a file that exists. */
  exclusive?: boolean;
  /** False for what can be made again after a power cut. */
  flush?: boolean;
}

/** Writes one of our own files whole or not at all, readable by its owner alone. A symbolic link stays one. */
export function writeWholeFile(path: string, content: string | Uint8Array, options: WholeFileOptions = {}): void {
  const real = realPath(path);
  const temporary = temporaryIn(dirname(real));
  removeLeftovers(dirname(real));
  try {
    writeNewFile(temporary, content, options.flush ?? true);
    const old = tryLstat(real);
    if (old) copyOwner(temporary, old);
    chmodSync(temporary, 0o600);
    if (!options.exclusive) renameSync(temporary, real);
    else if (!moveIfFree(temporary, real)) throw Object.assign(new Error("it exists already"), { code: "EEXIST" });
  } catch (cause) {
    if (tryLstat(temporary)) rmSync(temporary, { force: true });
    const message = `${path} was not written (${messageOf(cause)}). ${adviceFor(cause)}`;
    throw Object.assign(new Error(message, { cause }), { code: codeOf(cause) });
  }
}

/** The next step after a failed write. */
export function adviceFor(error: unknown): string {
  const full = ["ENOSPC", "EDQUOT", "EFBIG"].includes(codeOf(error));
  return full ? "Check the free space, then try again." : "Mend that, then try again.";
}
