// Prepares an image for a model. Every image that we send goes through here.
import { aborted } from "node:util";
import type { ImageContent, TextContent } from "@earendil-works/pi-ai";
import { convertToPng, type ExtensionContext, type ResizedImage, resizeImage } from "@earendil-works/pi-coding-agent";
import pLimit from "p-limit";
import type { Dock } from "../../session/dock.ts";
import { saveImage } from "./cache.ts";
import { cutPng, isTall, MAX_PARTS, MAX_SIDE } from "./cut.ts";
import { type Format, formatOf, inspectPng, unusableImage } from "./format.ts";
import { BLOCKED, NO_VISION, notShownNote, scaledNote, splitNote, truncatedNote } from "./prompt.ts";

/** The size limit of an image in base64, which is what a provider counts. */
export const MAX_BYTES = 1_500_000;

export interface ImageSource {
  bytes: Uint8Array;
  /** For notes and errors. */
  name: string;
  /** The file that holds these bytes, if one does. */
  path?: string;
  /** Ends the wait. pi's decoder cannot be stopped, so the step that has begun runs out unseen. */
  signal?: AbortSignal;
}

export type Parts = (TextContent | ImageContent)[];

const text = (note: string): TextContent => ({ type: "text", text: note });
const image = ({ data, mimeType }: ResizedImage): ImageContent => ({ type: "image", data, mimeType });
const damaged = (name: string, options?: ErrorOptions): Error =>
  unusableImage(name, "damaged or too large to decode", "Save or capture it again.", options);

/**
 * Gives the image as message content, with a note if it was scaled or cut, or only a note if the model cannot see it.
 * Throws if it is unreadable. Calls may overlap: they take turns, so that only one image is decoded at a time.
 */
export async function fitImage(
  dock: Dock,
  ctx: Pick<ExtensionContext, "model">,
  { bytes: given, name, path, signal }: ImageSource,
): Promise<Parts> {
  const format = formatOf(given, name);
  const bytes = Buffer.from(given.buffer, given.byteOffset, given.length);
  const file = async (): Promise<string> => path ?? saveImage(bytes, format);
  const why = whyImagesNotSent(dock, ctx);
  if (why) return [text(notShownNote(name, await file(), why))];
  const fitted = dock.service("images.turns", () => pLimit(1))(async () => {
    signal?.throwIfAborted();
    let png = bytes;
    if (format === "jpeg" || format === "webp") {
      const whole = await resize(bytes, format, name);
      if (!isTall(whole.originalWidth, whole.originalHeight)) return withNote(whole, name);
    }
    signal?.throwIfAborted();
    // Not every provider takes a GIF or a BMP.
    if (format !== "png") png = await toPng(bytes, format, name);
    const { width, height, length } = checkPng(png, name);
    png = png.subarray(0, length);
    if (!isTall(width, height)) return withNote(await fitPng(png, name), name);
    const { parts, rows } = await cutPng(png, width, height).catch((cause) => Promise.reject(damaged(name, { cause })));
    const content: Parts = [text(splitNote(name, `${width}x${height}`, parts.length))];
    for (const part of parts) content.push(image(await fitPng(part, name)));
    if (rows < height) content.push(text(truncatedNote(rows, height, MAX_PARTS, await file())));
    return content;
  });
  if (signal) await Promise.race([fitted, aborted(signal, fitted)]);
  signal?.throwIfAborted();
  return fitted;
}

/** Why the model would not get an image, if it would not. */
export function whyImagesNotSent(dock: Dock, { model }: Pick<ExtensionContext, "model">): string | undefined {
  if (model && !model.input.includes("image")) return NO_VISION;
  return dock.pi.getSettings().images?.blockImages ? BLOCKED : undefined;
}

export async function toPng(bytes: Buffer, format: Format, name: string): Promise<Buffer> {
  const png = await convertToPng(bytes.toString("base64"), `image/${format}`);
  if (!png) throw damaged(name);
  return Buffer.from(png.data, "base64");
}

export function checkPng(png: Buffer, name: string): { width: number; height: number; length: number } {
  const found = inspectPng(png);
  if (!found?.width || !found.height) throw damaged(name);
  return found;
}

/** Most screenshots fit already, and are spared the start of pi's worker thread. */
async function fitPng(png: Buffer, name: string): Promise<ResizedImage> {
  const { width, height } = checkPng(png, name);
  if (Math.max(width, height) > MAX_SIDE || (png.length * 4) / 3 + 4 > MAX_BYTES) return resize(png, "png", name);
  const size = { width, height, originalWidth: width, originalHeight: height };
  return { ...size, data: png.toString("base64"), mimeType: "image/png", wasResized: false };
}

async function resize(bytes: Buffer, format: Format, name: string): Promise<ResizedImage> {
  const limits = { maxWidth: MAX_SIDE, maxHeight: MAX_SIDE, maxBytes: MAX_BYTES };
  const resized = await resizeImage(bytes, `image/${format}`, limits);
  if (!resized) throw damaged(name);
  return resized;
}

function withNote(fitted: ResizedImage, name: string): Parts {
  const [from, to] = [`${fitted.originalWidth}x${fitted.originalHeight}`, `${fitted.width}x${fitted.height}`];
  return from === to ? [image(fitted)] : [text(scaledNote(name, from, to)), image(fitted)];
}
