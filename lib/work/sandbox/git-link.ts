// No mount can protect a `.git` that is a link, or that is missing. It is remembered while commands run, and put back.

import { readlinkSync, renameSync, symlinkSync } from "node:fs";
import { join, resolve } from "node:path";
import { isInside, realPathOrSelf, tryLstat } from "../../base/paths.ts";
import { processWide } from "../../base/process-wide.ts";
import { gitFoldersOf } from "./project.ts";

interface Held {
  /** What the link says, and where that leads. None if there was no `.git`. */
  link?: { text: string; target: string };
  commands: number;
}

function heldLinks(): Map<string, Held> {
  return processWide("git-links", () => new Map());
}

/** Call it before a confined command starts, and call its result when the command has ended. */
export function holdGitLink(root: string): () => void {
  const path = join(root, ".git");
  const entry = tryLstat(path);
  const link = entry?.isSymbolicLink() ? { text: readlinkSync(path), target: realPathOrSelf(path) } : undefined;
  const held = heldLinks().get(root) ?? (link || !entry ? { link, commands: 0 } : undefined);
  if (!held) return () => {};
  heldLinks().set(root, held);
  held.commands++;
  let released = false;
  return () => {
    if (released) return;
    released = true;
    restoreGitLink(root);
    if (--held.commands === 0) heldLinks().delete(root);
  };
}

/** What a running command has put in the link's place is renamed, not deleted. */
export function restoreGitLink(root: string): void {
  const held = heldLinks().get(root);
  if (!held) return;
  const path = join(root, ".git");
  const entry = tryLstat(path);
  const setAside = (): void => renameSync(path, `${path}.refused-${Date.now()}`);
  if (!held.link) {
    // `git init` is fine. A pointer to a repository elsewhere would make that one writable for the next command.
    const common = gitFoldersOf(root)?.common;
    if (common && !isInside(root, common)) setAside();
    return;
  }
  const { text, target } = held.link;
  const isIntact = entry?.isSymbolicLink() && realPathOrSelf(path) === target;
  // If the repository has gone, the user has moved it: a confined command cannot.
  if (isIntact || !tryLstat(target)) return;
  if (entry) setAside();
  symlinkSync(realPathOrSelf(resolve(root, text)) === target ? text : target, path);
}
