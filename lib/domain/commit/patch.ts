// The staged patch as a model may see it: without secret files, masked, and within a size.
import { git } from "../../work/git/git.ts";
import type { SecretGuard } from "../../work/secrets/guard.ts";
import { TRUNCATION_NOTE } from "./prompt.ts";
import { DIFF_TREE_ARGS, type Staged, type StagedFile } from "./staged.ts";

/** Files that come after this much of git's output are only listed. */
const MAX_READ_BYTES = 32 << 20;
/** A shorter excerpt says nothing about a file. With very many files, the largest therefore get no excerpt. */
const LEAST_SHARE = 1024;

/** Small files are whole. Large ones share the rest evenly, so that a lock file cannot crowd out the real change. */
export async function patchWithin(
  staged: Staged,
  bytes: number,
  guard: SecretGuard,
  signal?: AbortSignal,
): Promise<string> {
  const { root, base, tree, files } = staged;
  const whole = await git(root, [...DIFF_TREE_ARGS, "--patch", base, tree], { signal, firstBytes: MAX_READ_BYTES });
  const parts = withoutSecrets(whole, files)
    .map(guard.mask)
    .map((text) => ({ text, size: Buffer.byteLength(text) }));
  let left = bytes;
  for (const [at, part] of parts.toSorted((a, b) => a.size - b.size).entries()) {
    const share = Math.min(left, Math.max(LEAST_SHARE, Math.floor(left / (parts.length - at))));
    if (part.size > share)
      part.text =
        share < LEAST_SHARE ? "" : `${firstBytesOf(part.text, share - TRUNCATION_NOTE.length)}${TRUNCATION_NOTE}`;
    left -= Buffer.byteLength(part.text);
  }
  return parts.map(({ text }) => text).join("");
}

/** git prints the files in the order that it listed them, and a change of type as a deletion and an addition. */
function withoutSecrets(patch: string, files: StagedFile[]): string[] {
  const parts = patch.split(/(?<=\n)(?=diff --git )/).values();
  const next = (): string => parts.next().value ?? "";
  return files.flatMap(({ status, secret }) => {
    const text = status === "T" ? next() + next() : next();
    return text && !secret ? [text] : [];
  });
}

/** As many whole characters as fit in `bytes`. */
function firstBytesOf(text: string, bytes: number): string {
  return text.slice(0, new TextEncoder().encodeInto(text, new Uint8Array(bytes)).read);
}
