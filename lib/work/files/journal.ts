// The journal of a transaction: one file in DATA, which lists the steps before the first is taken.
// How far each step got is read from the disk, so nothing has to be written while the disk may be full.
import { mkdirSync, readdirSync, readFileSync, renameSync } from "node:fs";
import { join } from "node:path";
import type { ByteString } from "../../base/byte-string.ts";
import { codeOf, writeWholeFile } from "../../base/replace-file.ts";
import { dataPath } from "../../host/data-path.ts";
import type { Found } from "./state.ts";

const VERSION = 1;

/** Puts a file, a link or nothing in the place of a file, a link or nothing. */
export interface FileStep {
  action: "swap" | "overwrite";
  /** Names this step's files in the stage. */
  number: number;
  path: ByteString;
  /** A hidden folder near the path, which holds the new content before the step and the old content after it. */
  stage: ByteString;
  from: Found;
  to: Found;
}

export interface FolderStep {
  action: "make folder" | "remove folder";
  path: ByteString;
  mode?: number;
}

export type Step = FileStep | FolderStep;

/**
 * - `idle`: the user's files are as they were, and the stages hold only copies.
 * - `applying`: some steps may have been taken. They are to be taken back.
 * - `done`: all steps were taken. Only tidying is left.
 */
export type Phase = "idle" | "applying" | "done";

export interface Journal {
  id: string;
  /** It is the end of the file's name, since a rename needs no free space. */
  phase: Phase;
  root: string;
  label: string;
  steps: Step[];
  /** Folders to remove at the end if they are empty, innermost first. */
  prune: ByteString[];
}

export function journalsFolder(): string {
  return dataPath("drydock", "journals");
}

export function journalPath({ id, phase }: Pick<Journal, "id" | "phase">): string {
  return join(journalsFolder(), `${id}.${phase}`);
}

/** Holds the old and new content of the files that are written in place. */
export function copiesFolder({ id }: Journal): string {
  return join(journalsFolder(), id);
}

export function fileSteps({ steps }: Journal): FileStep[] {
  return steps.filter((step) => "stage" in step);
}

export function saveJournal(journal: Journal): void {
  const { root, label, steps, prune } = journal;
  mkdirSync(journalsFolder(), { recursive: true, mode: 0o700 });
  writeWholeFile(journalPath(journal), JSON.stringify({ version: VERSION, root, label, steps, prune }));
}

export function setPhase(journal: Journal, phase: Phase): void {
  renameSync(journalPath(journal), journalPath({ id: journal.id, phase }));
  journal.phase = phase;
}

/** The journals whose root `overlaps` accepts, whether or not their pi still runs. */
export function openJournals(overlaps: (root: string) => boolean): Journal[] {
  let names: string[];
  try {
    names = readdirSync(journalsFolder());
  } catch (error) {
    if (["ENOENT", "ENOTDIR"].includes(codeOf(error))) return [];
    throw error;
  }
  return names.flatMap((name) => {
    const [, id, phase] = /^(\w+)\.(idle|applying|done)$/.exec(name) ?? [];
    return (id && readJournal({ id, phase: phase as Phase }, overlaps)) || [];
  });
}

function readJournal(name: Pick<Journal, "id" | "phase">, overlaps: (root: string) => boolean): Journal | undefined {
  const path = journalPath(name);
  let saved: Journal & { version: number };
  try {
    saved = JSON.parse(readFileSync(path, "utf8"));
    if (!overlaps(saved.root)) return undefined;
  } catch (cause) {
    // A transaction in another working tree has just moved on.
    if (codeOf(cause) === "ENOENT") return undefined;
    if ((cause as NodeJS.ErrnoException).syscall) throw cause;
    // Its working tree is unknown, so left in place it would stop every change everywhere.
    renameSync(path, `${path}.damaged`);
    const where = `Files that it moved away are in folders named .drydock-${name.id}. Check those, then try again.`;
    throw new Error(`The journal of an unfinished change was damaged, and is now ${path}.damaged. ${where}`, { cause });
  }
  if (saved.version !== VERSION)
    throw new Error(`${path} is an unfinished change of a newer release. Update pi-drydock.`);
  return { ...saved, ...name };
}
