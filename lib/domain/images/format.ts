// What an image is, read from its bytes: names and declared types are often wrong.
import { open } from "node:fs/promises";
import { crc32 } from "node:zlib";
import { oneLine } from "../../base/text.ts";
import { declaredSizes } from "./dimensions.ts";

const MAX_FILE_BYTES = 50_000_000;
const MAX_PIXELS = 100_000_000;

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
export function checkImageSize(bytes: Uint8Array, name: string): void {
  checkSize(bytes.length, name);
  const format = READABLE.find(([, mark]) => mark.test(headOf(bytes)))?.[0];
  const sizes = format ? declaredSizes[format](Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length)) : [];
  const huge = sizes.find(([width, height]) => width * height > MAX_PIXELS);
  if (!huge) return;
  throw unusableImage(name, `${huge.join("x")}, over ${MAX_PIXELS / 1e6} megapixels`, "Crop it or scale it down.");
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
  for (let at = 8; at + 12 <= png.length; ) {
    const end = at + 8 + png.readUInt32BE(at);
    if (end + 4 > png.length || crc32(png.subarray(at + 4, end)) !== png.readUInt32BE(end)) return undefined;
    const chunk = png.toString("latin1", at + 4, at + 8);
    hasPixels ||= chunk === "IDAT";
    at = end + 4;
    if (chunk === "IEND" && hasPixels) return { width: png.readUInt32BE(16), height: png.readUInt32BE(20), length: at };
  }
  return undefined;
}

function headOf(bytes: Uint8Array): string {
  return Buffer.from(bytes.subarray(0, 512)).toString("latin1");
}

function checkSize(bytes: number, name: string): void {
  if (bytes > MAX_FILE_BYTES) throw unusableImage(name, `over ${MAX_FILE_BYTES / 1e6} MB`, "Crop it or scale it down.");
}
