// Takes one recorded change out of a file that has changed again since.
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { tryGit } from "../git/git.ts";

type Versions = Record<"now" | "after" | "before", Buffer>;

/** `now` without the change from `before` to `after`. Gives nothing if the two changes overlap, or the file is binary. */
export async function mergeBack(versions: Versions): Promise<Buffer | undefined> {
  const folder = await mkdtemp(join(tmpdir(), "drydock-"));
  try {
    for (const [name, bytes] of Object.entries(versions)) await writeFile(join(folder, name), bytes);
    const args = ["merge-file", "--stdout", "--quiet", "now", "after", "before"];
    const { code, stdout } = await tryGit(folder, args, { encoding: "latin1" });
    return code === 0 ? Buffer.from(stdout, "latin1") : undefined;
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
