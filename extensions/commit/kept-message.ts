// Keeps the message of a failed commit in the work tree's git folder, so that it survives a restart of pi.

import { existsSync } from "node:fs";
import { rm, writeFile } from "node:fs/promises";
import { readUtf8 } from "../../lib/base/utf8.ts";
import { gitPath, type Staged } from "../../lib/domain/commit/staged.ts";

const FILE = "DRYDOCK_COMMIT_MSG";

export interface KeptMessage {
  message: string;
  guidance: string;
  /** Whether the staged files have changed since, as after fixing what a hook rejected. */
  outdated: boolean;
}

/** The file's first line records the base, the tree and the guidance. The rest is the message as plain text. */
export async function keepMessage(staged: Staged, message: string, guidance: string): Promise<void> {
  const header = [staged.base, staged.tree, encodeURIComponent(guidance.toWellFormed())].join(" ");
  await writeFile(await gitPath(staged.root, FILE), `${header}\n${message}`);
}

/** Returns undefined once HEAD has moved, because the commit was then made some other way. */
export async function keptMessage(staged: Staged): Promise<KeptMessage | undefined> {
  const path = await gitPath(staged.root, FILE);
  if (!existsSync(path)) return undefined;
  const [header = "", ...lines] = readUtf8(path).split(/\r?\n/);
  const [base, tree, guidance = ""] = header.trim().split(" ");
  if (base !== staged.base) return undefined;
  return { message: lines.join("\n"), guidance: decodeURIComponent(guidance), outdated: tree !== staged.tree };
}

export async function forgetMessage({ root }: Staged): Promise<void> {
  await rm(await gitPath(root, FILE), { force: true });
}
