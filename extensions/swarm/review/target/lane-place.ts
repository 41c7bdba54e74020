// Where a review's lanes work, and what they find there.
import { mkdir, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { isInside } from "../../../../lib/base/paths.ts";
import { isSecretFile } from "../../../../lib/base/secrets/files.ts";
import { whyWithheld } from "../../../../lib/work/git/withheld.ts";
import type { Engine, LaneSpec } from "../../../../lib/work/lanes/types.ts";
import type { Change } from "../change.ts";
import { MAY_HOLD_SECRETS } from "../omit.ts";
import { toolsOver, type WhyWithheld } from "./lane-tools.ts";
import { withScratch } from "./scratch.ts";
import type { CommitTree } from "./tree.ts";

export type LanePlace = Pick<LaneSpec, "cwd" | "readTools" | "untrusted">;

/** pi's lanes read a target through tools of ours. Codex has its own, so it gets the files in a folder. */
export function withLanePlace<T>(
  { root, tree, files, withholds }: Change & { tree: CommitTree },
  engine: Engine,
  signal: AbortSignal | undefined,
  use: (place: LanePlace) => Promise<T>,
): Promise<T> {
  // A denied or secret file stays so under the name that the change gives it.
  const changed = new Map(files.map((file) => [file.path, file]));
  const why: WhyWithheld = (path) => {
    const { oldPath, omitted } = changed.get(path) ?? {};
    return omitted === MAY_HOLD_SECRETS ? omitted : withholds && whyWithheld(withholds, root, path, oldPath);
  };
  if (engine.gated) return use({ cwd: root, readTools: toolsOver(tree, why) });
  return withScratch(async (cwd) => {
    await writeOut(tree, cwd, why, signal);
    return use({ cwd, untrusted: true });
  });
}

/** Each file as git stores it, with no executable bit. A link becomes a plain file that holds its path. */
async function writeOut(tree: CommitTree, folder: string, why: WhyWithheld, signal?: AbortSignal): Promise<void> {
  const paths = [...(await tree.entries()).keys()].filter(
    (path) => isInside(folder, join(folder, path)) && !/(^|\/)\.(git|codex|agents)(\/|$)/i.test(path) && !why(path),
  );
  const made = new Set<string>();
  for await (const [path, { content }] of tree.blobs(paths, signal)) {
    signal?.throwIfAborted();
    if (!content || isSecretFile(path, () => content.toString())) continue;
    const parent = dirname(join(folder, path));
    if (!made.has(parent)) await mkdir(parent, { recursive: true });
    made.add(parent);
    await writeFile(join(folder, path), content);
  }
}
