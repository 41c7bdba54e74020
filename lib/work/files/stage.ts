// The hidden folders that hold a transaction's new and old content. All that takes space is written here first.
import {
  accessSync,
  chmodSync,
  closeSync,
  constants,
  copyFileSync,
  fsyncSync,
  mkdirSync,
  openSync,
  type PathLike,
  rmSync,
  statSync,
  symlinkSync,
} from "node:fs";
import { asByteString, type ByteString, bytesOf, fsPath } from "../../base/byte-string.ts";
import { copyOwner, moveIfFree, writeNewFile } from "../../base/replace-file.ts";
import { copiesFolder, type FileStep, fileSteps, type Journal } from "./journal.ts";
import { changedMeanwhile, type Kept } from "./outcome.ts";
import { isReachable, isSame, lookAt, MODE_BITS, statOf, type Wanted } from "./state.ts";

export type Side = "old" | "new";

export function stagedPath({ root }: Journal, { stage, number }: FileStep, side: Side): Buffer {
  return fsPath(root, asByteString(`${stage}/${number}.${side}`));
}

/** For a file that is written in place. The copy of its old content is renamed to show how far the write got. */
export function copyPath(journal: Journal, { number }: FileStep, name: Side | "writing" | "written"): string {
  return `${copiesFolder(journal)}/${number}.${name}`;
}

export function hasStage({ root }: Journal, { stage }: FileStep): boolean {
  return isReachable(root, asByteString(`${stage}/`));
}

function besideStage({ stage }: FileStep, name: string): ByteString {
  return asByteString(stage.slice(0, stage.lastIndexOf("/") + 1) + name);
}

export function copyNewFile(source: PathLike, target: PathLike): void {
  copyFileSync(source, target, constants.COPYFILE_EXCL | constants.COPYFILE_FICLONE);
  // Windows flushes only a file that is open for writing, and the source may be read-only.
  const { mode } = statSync(target);
  const isReadOnly = (mode & 0o200) === 0;
  if (isReadOnly) chmodSync(target, mode | 0o200);
  const file = openSync(target, "r+");
  try {
    if (isReadOnly) chmodSync(target, mode);
    fsyncSync(file);
  } finally {
    closeSync(file);
  }
}

function writeContent(target: PathLike, wanted: Wanted & { kind: "file" }): void {
  if ("bytes" in wanted) writeNewFile(target, wanted.bytes, true);
  else copyNewFile(wanted.source, target);
}

function makeStage(journal: Journal, step: FileStep): void {
  if (hasStage(journal, step)) return;
  if (!isReachable(journal.root, step.stage)) throw changedMeanwhile(step.path);
  mkdirSync(fsPath(journal.root, step.stage), 0o700);
  // This hides the stage from `git status` and `git add`, and keeps `git clean` from deleting it.
  writeNewFile(fsPath(journal.root, asByteString(`${step.stage}/.gitignore`)), "*\n", false);
}

/** Whether a rename would cut the file off from its other names, or cannot be done in its folder. */
function needsOverwrite({ root }: Journal, step: FileStep): boolean {
  const folder = fsPath(root, besideStage(step, "."));
  const stats = statOf(fsPath(root, step.path));
  if (stats && (stats.nlink > 1 || stats.dev !== statOf(folder)?.dev)) return true;
  try {
    accessSync(folder, constants.W_OK);
    return false;
  } catch {
    return true;
  }
}

/** False if the new file cannot be given the old one's owner. */
function stageSwap(journal: Journal, step: FileStep, wanted: Wanted): boolean {
  makeStage(journal, step);
  const staged = stagedPath(journal, step, "new");
  if (wanted.kind === "link") symlinkSync(bytesOf(wanted.target), staged);
  if (wanted.kind !== "file") return true;
  writeContent(staged, wanted);
  const old = step.from.kind === "file" && statOf(fsPath(journal.root, step.path));
  const owned = !old || copyOwner(staged, old);
  chmodSync(staged, wanted.mode & MODE_BITS);
  // Some file systems keep no modes, so the step records what the file really has.
  if (owned) step.to = lookAt(staged);
  return owned;
}

function stageOverwrite(journal: Journal, step: FileStep, wanted: Wanted & { kind: "file" }): void {
  step.action = "overwrite";
  mkdirSync(copiesFolder(journal), { recursive: true, mode: 0o700 });
  writeContent(copyPath(journal, step, "new"), wanted);
  copyNewFile(fsPath(journal.root, step.path), copyPath(journal, step, "old"));
  const copy = lookAt(copyPath(journal, step, "old"));
  if (copy.kind !== "file" || step.from.kind !== "file" || copy.sha256 !== step.from.sha256) {
    throw changedMeanwhile(step.path);
  }
}

/** Stages each step, and settles which are written in place. It yields after each, so that the caller can pause. */
export function* stageSteps(journal: Journal, wanted: Map<ByteString, Wanted>, inPlace: boolean): Generator<void> {
  // The steps of each file that the plan changes, under one name or several.
  const namesOfFile = new Map<string, FileStep[]>();
  for (const step of fileSteps(journal)) {
    const stats = step.from.kind === "file" && statOf(fsPath(journal.root, step.path));
    const key = stats && stats.nlink > 1 ? `${stats.dev}:${stats.ino}` : `/${step.path}`;
    namesOfFile.set(key, [...(namesOfFile.get(key) ?? []), step]);
  }
  for (const steps of namesOfFile.values()) {
    // Names that are to differ in content cannot stay one file.
    const stayOneFile = steps.every((step) => isSame(step.to, steps[0]?.to ?? step.to));
    for (const step of steps) {
      const to = wanted.get(step.path) as Wanted;
      if (to.kind !== "file" || step.from.kind !== "file") stageSwap(journal, step, to);
      else if (inPlace || (stayOneFile && needsOverwrite(journal, step)) || !stageSwap(journal, step, to)) {
        stageOverwrite(journal, step, to);
      }
      yield;
      if (stayOneFile && step.action === "overwrite" && steps.length > 1) {
        journal.steps = journal.steps.filter((it) => it === step || !steps.includes(it as FileStep));
        break;
      }
    }
  }
}

export function keptName({ id }: Journal, step: FileStep, side: Side): ByteString {
  const name = step.path.slice(step.path.lastIndexOf("/") + 1);
  // A long name is left out, since cutting it could split a character.
  return besideStage(step, `${name.length > 200 ? "file" : name}.kept-${id.slice(0, 6)}-${step.number}-${side}`);
}

export function isOneFile(a: PathLike, b: PathLike): boolean {
  const [first, second] = [statOf(a), statOf(b)];
  return first !== undefined && first.ino === second?.ino && first.dev === second.dev;
}

/** Moves content out of the stage to where the user sees it. */
export function keep(journal: Journal, step: FileStep, side: Side): void {
  const [staged, copy] = [stagedPath(journal, step, side), fsPath(journal.root, keptName(journal, step, side))];
  if (!isOneFile(staged, copy) && !moveIfFree(staged, copy)) throw new Error(`${copy} is in the way`);
}

export function keptFiles(journal: Journal): Kept[] {
  return fileSteps(journal)
    .flatMap((step) =>
      (["old", "new"] as const).map((side) => ({ path: step.path, copy: keptName(journal, step, side) })),
    )
    .filter(({ copy }) => statOf(fsPath(journal.root, copy)));
}

export function removeStages(journal: Journal): void {
  for (const step of new Map(fileSteps(journal).map((it) => [it.stage, it])).values()) {
    if (hasStage(journal, step)) rmSync(fsPath(journal.root, step.stage), { recursive: true });
  }
  rmSync(copiesFolder(journal), { recursive: true, force: true });
}
