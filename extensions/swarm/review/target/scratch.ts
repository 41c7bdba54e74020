// A folder for one use. Its name says which pi owns it, so that one left by a killed pi is removed by the next.
import { mkdtemp, readdir, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { realPath } from "../../../../lib/base/paths.ts";
import { thisPi } from "../../../../lib/work/process/records.ts";
import { type Identity, identify } from "../../../../lib/work/process/tree.mjs";
import { digest } from "../digest.ts";

const NAME = /^drydock-target-(\d+)-/;

function prefixOf({ pid, start }: Identity): string {
  return `drydock-target-${pid}-${digest([start])}-`;
}

export async function withScratch<T>(use: (folder: string) => Promise<T>): Promise<T> {
  const folder = realPath(await mkdtemp(join(tmpdir(), prefixOf(thisPi()))));
  try {
    return await use(folder);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

/** Another user's folders cannot be removed, and are passed over. */
export async function sweepScratch(): Promise<void> {
  for (const name of await readdir(tmpdir()).catch(() => [])) {
    const pid = name.match(NAME)?.[1];
    const owner = pid && identify(Number(pid));
    if (pid && !(owner && name.startsWith(prefixOf(owner))))
      await rm(join(tmpdir(), name), { recursive: true, force: true }).catch(() => {});
  }
}
