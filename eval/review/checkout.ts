// Lays a case out as a repository. Neither its labels nor its proofs go into it.
import { rmSync } from "node:fs";
import { basename, join } from "node:path";
import { git } from "../../lib/work/git/git.ts";
import { commitAll, copyOver, IDENTITY, NO_USER_CONFIG } from "../files.ts";
import type { ReviewCase } from "./cases.ts";

export const BASE = "main";

/** A change that has a message is a commit on a branch. Any other is left uncommitted. */
export async function checkOut({ folder, deleted, message, repository }: ReviewCase, repo: string): Promise<void> {
  // The history of a copied checkout may name the defect, or hold the change already.
  const isContent = (path: string): boolean => basename(path) !== ".git";
  // All files of a mined case were tracked, whatever its .gitignore says.
  const force = repository ? ["--force"] : [];
  copyOver(join(folder, "before"), repo, isContent);
  await commitAll(repo, force);
  for (const path of deleted) rmSync(join(repo, path), { recursive: true, force: true });
  copyOver(join(folder, "after"), repo, isContent);
  if (message === undefined) return;
  const options = { env: NO_USER_CONFIG };
  await git(repo, ["switch", "--quiet", "--create", "change"], options);
  await git(repo, ["-c", "core.excludesFile=/dev/null", "add", "--all", ...force], options);
  const commit = ["commit", "--quiet", "--allow-empty", "--allow-empty-message", "--cleanup=whitespace", "--file=-"];
  await git(repo, [...IDENTITY, ...commit], { ...options, input: message });
}
