// Writes a file in place, where a rename would lose its owner or its hard links. Both contents are in DATA first.
import {
  closeSync,
  constants,
  fchmodSync,
  fstatSync,
  fsyncSync,
  ftruncateSync,
  openSync,
  type PathLike,
  readSync,
  renameSync,
  rmSync,
  writeSync,
} from "node:fs";
import { fsPath } from "../../base/byte-string.ts";
import { codeOf } from "../../base/replace-file.ts";
import type { FileStep, Journal } from "./journal.ts";
import { changedMeanwhile } from "./outcome.ts";
import { copyNewFile, copyPath, keptName } from "./stage.ts";
import { CHUNK_BYTES, type Found, isReachable, isSame, look, MODE_BITS, statOf } from "./state.ts";

const RWX_BITS = 0o777;

function withFile<T>(path: PathLike, flags: number, use: (file: number) => T): T {
  const file = openSync(path, flags | constants.O_NOFOLLOW);
  try {
    return use(file);
  } finally {
    closeSync(file);
  }
}

function chunkAt(file: number, at: number): Buffer {
  const chunk = Buffer.allocUnsafe(CHUNK_BYTES);
  return chunk.subarray(0, readSync(file, chunk, 0, CHUNK_BYTES, at));
}

/** Writes only up to the last byte that differs in each chunk, so that taking back needs no room that the write lacked. */
function copyRange(source: number, file: number, start: number, end: number): void {
  for (let at = start; at < end; at += CHUNK_BYTES) {
    const [chunk, present] = [chunkAt(source, at).subarray(0, end - at), chunkAt(file, at)];
    let size = chunk.length;
    while (size > 0 && chunk[size - 1] === present[size - 1]) size--;
    for (let done = 0; done < size; ) done += writeSync(file, chunk, done, size - done, at + done);
  }
}

function copyInto(file: number, sourcePath: string, state: Found): void {
  withFile(sourcePath, constants.O_RDONLY, (source) => {
    const [before, after] = [fstatSync(file).size, fstatSync(source).size];
    // Growing comes first: a full disk then fails before any old byte is touched.
    copyRange(source, file, before, after);
    copyRange(source, file, 0, Math.min(before, after));
    if (after < before) ftruncateSync(file, after);
  });
  const mode = fstatSync(file).mode & MODE_BITS;
  try {
    if (state.kind === "file" && mode !== state.mode) fchmodSync(file, state.mode);
  } catch (error) {
    // A write clears the set-id bits, and only the owner can set them again.
    if (codeOf(error) !== "EPERM" || state.kind !== "file" || (mode ^ state.mode) & RWX_BITS) throw error;
  }
  fsyncSync(file);
}

export function overwrite(journal: Journal, step: FileStep): void {
  const [writing, written] = [copyPath(journal, step, "writing"), copyPath(journal, step, "written")];
  if (look(journal.root, step.path).kind !== "file") throw changedMeanwhile(step.path);
  withFile(fsPath(journal.root, step.path), constants.O_RDWR, (file) => {
    renameSync(copyPath(journal, step, "old"), writing);
    if (!isSame(look(journal.root, step.path), step.from)) {
      renameSync(writing, copyPath(journal, step, "old"));
      throw changedMeanwhile(step.path);
    }
    copyInto(file, copyPath(journal, step, "new"), step.to);
  });
  renameSync(writing, written);
}

/** Whether each byte of the file is the old or the new content's byte at that place, as after a write that was cut. */
function isMixOf(target: Buffer, oldPath: string, newPath: string): boolean {
  const reading = <T>(path: PathLike, use: (file: number) => T): T => withFile(path, constants.O_RDONLY, use);
  return reading(target, (file) =>
    reading(oldPath, (old) =>
      reading(newPath, (fresh) => {
        const size = fstatSync(file).size;
        if (size < Math.min(fstatSync(old).size, fstatSync(fresh).size)) return false;
        for (let at = 0; at < size; at += CHUNK_BYTES) {
          const [a, b] = [chunkAt(old, at), chunkAt(fresh, at)];
          if (!chunkAt(file, at).every((byte, index) => byte === a[index] || byte === b[index])) return false;
        }
        return true;
      }),
    ),
  );
}

/** Takes back as much of an overwrite as was done. It may be cut short and run again. */
export function restore(journal: Journal, step: FileStep): void {
  const { root } = journal;
  const [writing, written] = [copyPath(journal, step, "writing"), copyPath(journal, step, "written")];
  const old = [writing, written].find(statOf);
  if (!old) return;
  const target = fsPath(root, step.path);
  const isOurs = (): boolean => {
    const now = look(root, step.path);
    if (old === written) return isSame(now, step.to);
    return now.kind === "file" && isMixOf(target, old, copyPath(journal, step, "new"));
  };
  const writeBack = (file: number): boolean => {
    // Checked again now that the file is open, since a save may have given its name to another file.
    if (!isOurs()) return false;
    renameSync(old, writing);
    copyInto(file, writing, step.from);
    // A save may have taken the name during the write, and left the old content in a file that nobody can find.
    return statOf(target)?.ino === fstatSync(file).ino;
  };
  const restored =
    isSame(look(root, step.path), step.from) || (isOurs() && withFile(target, constants.O_RDWR, writeBack));
  const held = statOf(writing) ? writing : written;
  if (!restored && isReachable(root, step.stage)) {
    const copy = fsPath(root, keptName(journal, step, "old"));
    rmSync(copy, { force: true });
    copyNewFile(held, copy);
  }
  renameSync(held, copyPath(journal, step, "old"));
}
