// A message whose commit failed. It waits in the work tree's git folder, so it outlasts pi.

import { existsSync } from "node:fs";
import { rm, writeFile } from "node:fs/promises";
import { readUtf8 } from "../../base/utf8.ts";
import { gitPath, type Staged } from "./staged.ts";

const FILE = "DRYDOCK_COMMIT_MSG";

export interface Kept {
  message: string;
  guidance: string;
  /** Whether other files are staged now, as after mending what a hook objected to. */
  outdated: boolean;
}

/** The first line says what the message was for; the rest is the message, readable as it is. */
export async function keepMessage(staged: Staged, message: string, guidance: string): Promise<void> {
  const header = [staged.base, staged.tree, encodeURIComponent(guidance.toWellFormed())].join(" ");
  await writeFile(await gitPath(staged.root, FILE), `${header}\n${message}`);
}

/** Nothing once HEAD has moved: the commit was then made some other way. */
export async function keptMessage(staged: Staged): Promise<Kept | undefined> {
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
