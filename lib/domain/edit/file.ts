// Reads a file for editing, and writes it in place, so that its mode, owner and links stay.
import { constants, type Stats } from "node:fs";
import { access, type FileHandle, open, readFile, stat } from "node:fs/promises";
import { messageOf } from "../../base/text.ts";

const MAX_MB = 128;
const SET_ID_BITS = 0o6000;
const MISSING = "It does not exist. Check the path, or create it with write.";
const FORBIDDEN = "It is read-only, or permission is denied. Ask the user before changing that.";
const REASONS: Record<string, string> = {
  ENOENT: MISSING,
  ENOTDIR: MISSING,
  EACCES: FORBIDDEN,
  EPERM: FORBIDDEN,
  EROFS: "It is on a read-only file system. Edit a copy elsewhere.",
};

export interface Editable {
  path: string;
  bytes: Buffer;
  stats: Stats;
}

/** Throws, with the reason, unless the absolute path leads to a regular file that may be changed. */
export async function readEditable(path: string): Promise<Editable> {
  try {
    const stats = await stat(path);
    if (stats.isDirectory()) throw new Error("It is a folder. Name a file in it.");
    if (!stats.isFile()) throw new Error("It is a pipe, socket or device. Only regular files can be edited.");
    if (stats.size > MAX_MB * 2 ** 20) throw new Error(`It is over ${MAX_MB} MB. Use a stream editor such as sed.`);
    await access(path, constants.R_OK | constants.W_OK);
    return { path, stats, bytes: await readFile(path) };
  } catch (error) {
    throw new Error(REASONS[(error as NodeJS.ErrnoException).code ?? ""] ?? messageOf(error), { cause: error });
  }
}

/** If the write fails, the old bytes are put back. An error with `damaged` set says that this failed too. */
export async function writeInPlace({ path, bytes, stats }: Editable, after: Buffer): Promise<void> {
  const file = await open(path, "r+");
  try {
    const now = await file.stat();
    if (now.ino !== stats.ino || now.size !== stats.size || now.mtimeMs !== stats.mtimeMs) {
      throw new Error("Another program changed it meanwhile. Read it again.");
    }
    await overwrite(file, bytes, after);
    // A write clears these bits. Only the owner can set them again.
    if (stats.mode & SET_ID_BITS && stats.uid === process.getuid?.()) await file.chmod(stats.mode);
  } finally {
    await file.close();
  }
}

async function overwrite(file: FileHandle, before: Buffer, after: Buffer): Promise<void> {
  let reached = 0;
  const put = async (bytes: Buffer, from: number, to: number): Promise<void> => {
    for (let at = from; at < to; ) {
      at += (await file.write(bytes, at, to - at, at)).bytesWritten;
      if (from === 0) reached = at;
    }
  };
  try {
    // Growing comes first: a full disk then fails before any old byte is touched.
    await put(after, before.length, after.length);
    await put(after, 0, Math.min(before.length, after.length));
    if (after.length < before.length) await file.truncate(after.length);
  } catch (error) {
    try {
      await file.truncate(before.length);
      await put(before, 0, reached);
    } catch {
      const message = `Writing failed (${messageOf(error)}), and so did undoing it. The file may be damaged: tell the user.`;
      throw Object.assign(new Error(message, { cause: error }), { damaged: true });
    }
    throw new Error(`Writing failed (${messageOf(error)}). Check the free space, then try again.`, { cause: error });
  }
}
