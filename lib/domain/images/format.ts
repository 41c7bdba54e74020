// What an image is, read from its bytes: names and declared types are often wrong.
import { open } from "node:fs/promises";
import { crc32, inflateSync } from "node:zlib";
import { count, oneLine } from "../../base/text.ts";
import { declaredSizes, pngChunks } from "./dimensions.ts";

const MAX_FILE_BYTES = 50_000_000;
const MAX_PIXELS = 100_000_000;
/** A decoder spends memory on each row, however narrow. */
const MAX_SIDE_PIXELS = 200_000;
const MAX_PROFILE_BYTES = 16_000_000;
const SHRINK = "Crop it or scale it down.";

export type Format = "png" | "jpeg" | "gif" | "webp" | "bmp";

const READABLE: [Format, RegExp][] = [
  ["png", /^\x89PNG\r\n/],
  ["jpeg", /^\xff\xd8\xff/],
  ["gif", /^GIF8[79]a/],
  ["webp", /^RIFF.{4}WEBP/s],
  ["bmp", /^BM.{4}\0{4}/s],
];
const UNREADABLE: [string, RegExp][] = [
  ["an AVIF image", /^.{4}ftypavi[fs]/s],
  ["a HEIC image", /^.{4}ftyp(hei|hev|mif1|msf1)/s],
  ["a TIFF image", /^(II\*\0|MM\0\*)/],
  ["a PDF", /^%PDF/],
  ["a web page", /<!doctype html|<html[\s>]/i],
  ["an SVG drawing", /<svg[\s>]/],
  ["empty", /^$/],
];

/**
 * The extensions of image files, including formats that we cannot read. The name only picks candidates: the bytes
 * decide the format.
 */
export const IMAGE_NAME = /\.(png|jpe?g|jfif|gif|webp|bmp|avif|hei[cf]|tiff?)$/i;

export interface UnusableImage extends Error {
  /** The message with "It" as its subject, for a caller that has already named the image. */
  withoutName: string;
}

export function unusableImage(name: string, what: string, next: string, options?: ErrorOptions): UnusableImage {
  const problem = `cannot be used as an image: it is ${what}. ${next}`;
  return Object.assign(new Error(`${oneLine(name)} ${problem}`, options), { withoutName: `It ${problem}` });
}

/** Also refuses an image that is too large to decode. */
export function formatOf(bytes: Uint8Array, name: string): Format {
  checkImageSize(bytes, name);
  const head = headOf(bytes);
  const format = READABLE.find(([, mark]) => mark.test(head))?.[0];
  if (format) return format;
  const cause = UNREADABLE.find(([, mark]) => mark.test(head))?.[0] ?? "in an unknown format";
  throw unusableImage(name, cause, "Save it as PNG, JPEG, GIF, WebP or BMP.");
}

/** A small file can declare more pixels than there is memory for. */
export function checkImageSize(given: Uint8Array, name: string): void {
  checkSize(given.length, name);
  const bytes = Buffer.from(given.buffer, given.byteOffset, given.length);
  const format = READABLE.find(([, mark]) => mark.test(headOf(bytes)))?.[0];
  for (const [width, height] of format ? declaredSizes[format](bytes) : []) {
    const tooLarge = (limit: string): Error => unusableImage(name, `${width}x${height}, over ${limit}`, SHRINK);
    if (width * height > MAX_PIXELS) throw tooLarge(`${MAX_PIXELS / 1e6} megapixels`);
    if (Math.max(width, height) > MAX_SIDE_PIXELS) throw tooLarge(`${count(MAX_SIDE_PIXELS, "pixel")} a side`);
  }
  if (format === "png" && hasHugeProfile(bytes)) {
    throw unusableImage(name, `a PNG with a colour profile over ${MAX_PROFILE_BYTES / 1e6} MB`, "Save it without one.");
  }
}

/** pi's decoder unpacks the whole profile, which comes after its name, a NUL and one more byte. */
function hasHugeProfile(png: Buffer): boolean {
  for (const { name, at, end } of pngChunks(png)) {
    if (name !== "iCCP") continue;
    try {
      inflateSync(png.subarray(png.indexOf(0, at + 8) + 2, end), { maxOutputLength: MAX_PROFILE_BYTES });
      return false;
    } catch (error) {
      return (error as NodeJS.ErrnoException).code === "ERR_BUFFER_TOO_LARGE";
    }
  }
  return false;
}

/** Refuses an oversized file before reading it. */
export async function readImageFile(path: string, name: string): Promise<Buffer> {
  const file = await open(path);
  try {
    checkSize((await file.stat()).size, name);
    return await file.readFile();
  } finally {
    await file.close();
  }
}

/** A whole PNG's size and length without trailing bytes. The checksums show damage far quicker than decoding does. */
export function inspectPng(png: Buffer): { width: number; height: number; length: number } | undefined {
  let hasPixels = false;
  for (const { name, at, end } of pngChunks(png)) {
    if (end > png.length || crc32(png.subarray(at + 4, end - 4)) !== png.readUInt32BE(end - 4)) return undefined;
    hasPixels ||= name === "IDAT";
    if (name === "IEND" && hasPixels) return { width: png.readUInt32BE(16), height: png.readUInt32BE(20), length: end };
  }
  return undefined;
}

function headOf(bytes: Uint8Array): string {
  return Buffer.from(bytes.subarray(0, 512)).toString("latin1");
}

function checkSize(bytes: number, name: string): void {
  if (bytes > MAX_FILE_BYTES) throw unusableImage(name, `over ${MAX_FILE_BYTES / 1e6} MB`, SHRINK);
}
