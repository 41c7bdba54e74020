// Refuses a prompt that the model could not take. Once in the thread, it would fail every later request too.
import { formatSize } from "@earendil-works/pi-coding-agent";
import { count } from "../lib/base/text.ts";
import { invalidParams } from "./errors.ts";
import type { Prompt } from "./prompt.ts";

/** Code and Chinese both come near this. */
const BYTES_PER_TOKEN = 3;
const TOKENS_PER_IMAGE = 1600;
/** The rest is for the system prompt, the tools, a summary of the thread and the answer. */
const SHARE_OF_WINDOW = 0.75;

/** A window of 0 is a router's, and says nothing. */
export function checkSize({ text, attached, images }: Prompt, window: number): void {
  const bytes = Buffer.byteLength(text) + Buffer.byteLength(attached);
  const tokens = Math.ceil(bytes / BYTES_PER_TOKEN) + images.length * TOKENS_PER_IMAGE;
  const room = Math.floor(window * SHARE_OF_WINDOW);
  if (room <= 0 || tokens <= room) return;
  const size = `${formatSize(bytes)} of text${images.length > 0 ? ` and ${count(images.length, "image")}` : ""}`;
  throw invalidParams(
    `The prompt is too large, and was not sent. With its attachments it has ${size}, about ${count(tokens, "token")}, and this model has room for ${count(room, "token")}. Attach less, or name the file, so that the model reads it in parts.`,
  );
}
