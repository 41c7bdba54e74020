import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { shortPath } from "../../lib/base/paths.ts";
import { count, oneLine } from "../../lib/base/text.ts";
import { timeAgo } from "../../lib/domain/images/age.ts";
import { cachePath, sweepCache } from "../../lib/domain/images/cache.ts";
import { say } from "../../lib/ui/presenter.ts";
import { clearCache, pastedImages, placeholder } from "./pasted.ts";

export async function list(ctx: ExtensionContext): Promise<void> {
  const rows = (await pastedImages()).map(
    ({ id, name, bytes, pastedAt }) =>
      `${placeholder(id)} ${oneLine(name, 60)}, ${Math.ceil(bytes / 1000)} kB, ${timeAgo(pastedAt)}`,
  );
  if (rows.length === 0) return say(ctx, "No pasted images. Ctrl+V pastes one.");
  return say(ctx, [...rows, `Kept for 24 hours in ${shortPath(cachePath())}`].join("\n"));
}

export async function clear(ctx: ExtensionContext): Promise<void> {
  const images = (await sweepCache()).filter((file) => !file.endsWith(".preview.png"));
  await clearCache();
  return say(ctx, `Deleted ${count(images.length, "image")} from the cache.`);
}
