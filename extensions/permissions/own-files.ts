// Which files the agent made or last wrote in this conversation.
import { basename, dirname } from "node:path";
import { isInside, realPath, tryLstat } from "../../lib/base/paths.ts";
import { fileStepsOf, rearranges } from "../../lib/base/shell/file-steps.ts";
import { expandGlobs, joinUnresolved, overwritesOf } from "../../lib/base/shell/overwrites.ts";
import { fileUseOf } from "../../lib/base/shell/reads.ts";
import { resolvedCommandsOf } from "../../lib/base/shell/walk.ts";
import type { Walk } from "../../lib/base/shell/walk-result.ts";
import type { Dock } from "../../lib/session/dock.ts";
import type { ShellCall } from "../../lib/work/gate/call.ts";

const ABSENT = "absent";

/** `made` did not exist before the agent wrote it. `written` may have. */
type Kind = "made" | "written";

function stampsOf(dock: Dock): Record<Kind, Map<string, string>> {
  return dock.service("agent-writes", () => ({ made: new Map(), written: new Map() }));
}

/** A folder stays the same folder whatever is put in it. */
function stamp(path: string): string {
  const entry = tryLstat(path);
  if (!entry) return ABSENT;
  const { ino, size, mtimeMs, ctimeMs, birthtimeMs } = entry;
  return entry.isDirectory() ? `${ino} ${birthtimeMs}` : `${ino} ${size} ${mtimeMs} ${ctimeMs}`;
}

/** Whether the agent made or wrote this real path, and nobody else has changed it since. */
export function isOwn(dock: Dock, kind: Kind, path: string): boolean {
  return stampsOf(dock)[kind].get(path) === stamp(path);
}

/** One real path that a command may write. */
export interface Write {
  path: string;
  /** What the file held may still be in it afterwards. */
  adds?: boolean;
  /** The file that may be moved here. Unless the agent made it, the path then holds the user's work. */
  source?: string;
  /** Another part of the command may put any file here. */
  unsure?: boolean;
}

/**
 * Call this before a tool call, and the function that it returns afterwards. Only files that the call really changed
 * count as written by the agent.
 */
export function watchWrites(dock: Dock, given: (string | Write)[]): () => void {
  const writes = given.map((it): Write => (typeof it === "string" ? { path: it } : it));
  for (const { path, unsure, source } of [...writes]) {
    for (let up = dirname(path); !source && !tryLstat(up); up = dirname(up))
      writes.push({ path: up, unsure, adds: true });
  }
  const moves = writes.filter(({ source }) => source);
  const brought = moves.filter(
    ({ source = "" }) => !isOwn(dock, "made", source) || moves.some(({ path }) => isInside(path, source)),
  );
  const before = writes
    .filter(({ path }) => !brought.some((it) => isInside(it.path, path)))
    .map(({ path, adds, unsure }) => {
      const was = stamp(path);
      const stays = (kind: Kind): boolean => !unsure && (was === ABSENT || isOwn(dock, kind, path));
      return { path, was, wrote: !adds || stays("written"), makes: stays("made") };
    });
  let isFirst = true;
  return () => {
    const { made, written } = stampsOf(dock);
    for (const { path, was, wrote, makes } of before) {
      const now = stamp(path);
      if (now === was || now === ABSENT) continue;
      if (wrote) written.set(path, now);
      // While a job ran in the background, the user may have changed the file too.
      if (makes && isFirst) made.set(path, now);
    }
    isFirst = false;
  };
}

function writesOf(walk: Walk): Write[] {
  const writes: Write[] = [...overwritesOf(walk)].flatMap(({ path, moved }) => (moved ? [] : { path }));
  for (const { target, writes: isWrite, truncates, folders } of walk.redirects) {
    for (const folder of isWrite && !truncates && target.known ? folders : [])
      if (folder) writes.push({ path: realPath(joinUnresolved(folder, target.text)), adds: true });
  }
  let unsure = !walk.complete;
  for (const { args, words, folders, fed } of walk.commands) {
    if (fileUseOf(words).reads) continue;
    for (const folder of folders) {
      const steps =
        (folder && !fed && args.every(({ known }) => known) && fileStepsOf(expandGlobs(args, folder))) || [];
      unsure ||= steps.length === 0 && rearranges(words);
      for (const step of steps.filter(({ does }) => does !== "remove")) {
        const path = realPath(joinUnresolved(folder ?? "", step.path));
        if ("source" in step) {
          const source = step.does === "move" ? realPath(joinUnresolved(folder ?? "", step.source)) : undefined;
          const targets = [`${path}/${basename(step.source)}`, ...(tryLstat(path)?.isDirectory() ? [] : [path])];
          writes.push(...targets.map((target) => ({ path: target, source, adds: true })));
        } else writes.push({ path, adds: step.does === "add" || step.does === "folder" });
      }
    }
  }
  return writes.map((it) => ({ ...it, unsure }));
}

export function filesWrittenBy(shell: ShellCall): Write[] {
  try {
    return writesOf(resolvedCommandsOf(shell));
  } catch {
    // The rules met the same error, and the user has allowed the command in spite of it.
    return [];
  }
}
