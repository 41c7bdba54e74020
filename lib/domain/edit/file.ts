// Reads a file for editing, or says why it cannot be edited.
import { constants, type Stats } from "node:fs";
import { access, readFile, stat } from "node:fs/promises";
import { messageOf } from "../../base/text.ts";

const MAX_MB = 128;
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
