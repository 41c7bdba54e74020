// Pasted images in the cache. Numbers are shared by all conversations and never used again, so a placeholder that
// comes back from the editor's history cannot stand for another picture.
import { rm, stat, writeFile } from "node:fs/promises";
import { resizeImage } from "@earendil-works/pi-coding-agent";
import { Type } from "typebox";
import { cachePath, sweepCache } from "../../lib/domain/images/cache.ts";
import { checkPng, toPng } from "../../lib/domain/images/fit.ts";
import { type Format, formatOf, unusableImage } from "../../lib/domain/images/format.ts";
import { readStore, type Store, updateStore } from "../../lib/session/store.ts";

const PREVIEW = { maxWidth: 800, maxHeight: 800, maxBytes: 1_000_000 };

const SCHEMA = Type.Object({
  last: Type.Integer({ minimum: 0 }),
  images: Type.Array(Type.Object({ id: Type.String(), name: Type.String(), file: Type.String() })),
});

/** Beside the cache, so that the count outlives its files. */
const index = (): Store<typeof SCHEMA> => ({
  path: `${cachePath()}.json`,
  version: 1,
  schema: SCHEMA,
  empty: () => ({ last: 0, images: [] }),
});

export interface PastedImage {
  /** The placeholder's digits. */
  id: string;
  name: string;
  path: string;
  preview: string;
  bytes: number;
  pastedAt: number;
}

export const placeholder = (id: string): string => `[Image#${id}]`;
const previewPath = (id: string): string => cachePath(`${id}.preview.png`);

/** Gives the image's id. Throws if it is unreadable, so that the user hears of it now and not on sending. */
export async function cacheImage(bytes: Buffer, name: string): Promise<string> {
  const format = formatOf(bytes, name);
  const preview = await previewOf(bytes, format, name);
  return updateStore(index(), async (data) => {
    const listed = new Set(await sweepCache());
    const id = String(++data.last).padStart(3, "0");
    const file = `${id}.${format}`;
    await writeFile(cachePath(file), bytes, { mode: 0o600 });
    await writeFile(previewPath(id), preview, { mode: 0o600 });
    data.images = [...data.images.filter((it) => listed.has(it.file)), { id, name, file }];
    return id;
  });
}

/** What has not expired, oldest first. */
export async function pastedImages(): Promise<PastedImage[]> {
  await sweepCache();
  const found: PastedImage[] = [];
  for (const { id, name, file } of (await readStore(index())).images) {
    const path = cachePath(file);
    const entry = await stat(path).catch(() => undefined);
    if (entry) found.push({ id, name, path, preview: previewPath(id), bytes: entry.size, pastedAt: entry.mtimeMs });
  }
  return found;
}

export async function clearCache(): Promise<void> {
  for (const file of await sweepCache()) await rm(cachePath(file), { force: true, recursive: true });
  await updateStore(index(), (data) => data.images.splice(0));
}

async function previewOf(bytes: Buffer, format: Format, name: string): Promise<Buffer> {
  if (format === "png") checkPng(bytes, name);
  if (format === "png" && bytes.length <= PREVIEW.maxBytes) return bytes;
  const small = await resizeImage(bytes, `image/${format}`, PREVIEW);
  if (!small) throw unusableImage(name, "damaged or too large to decode", "Copy it again.");
  const data = Buffer.from(small.data, "base64");
  return toPng(data, formatOf(data, name), name);
}

export interface Previews {
  version: 1;
  images: { id: string; name: string; preview: string }[];
}
