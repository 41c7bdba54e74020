// A client's prompt, as pi takes it.
import { fileURLToPath } from "node:url";
import type { ContentBlock } from "@agentclientprotocol/sdk";
import type { ImageContent } from "@earendil-works/pi-ai";
import { asData, oneLine } from "../lib/base/text.ts";
import { invalidParams } from "./errors.ts";

export interface Prompt {
  text: string;
  images: ImageContent[];
  /** The files' text. It is kept apart, so that neither a command nor Auto takes it for the user's words. */
  attached: string;
}

/** How CodeCompanion attaches a file. */
const SHARED_FILE = /^Sharing the following file as context: /;

/** What the editor put around a command is attached, and is not taken for the command's arguments. */
export function readPrompt(blocks: ContentBlock[], isCommand: (name: string) => boolean): Prompt {
  const start = commandStart(blocks, isCommand);
  const last = blocks.findLastIndex((block) => block.type === "text" && block.text !== "" && !isSharedFile(block));
  const typed = blocks[last];
  // A mention follows a space or a bracket. What follows a word was added by the editor, as the open file is.
  const end = typed?.type === "text" && /[^\s([{=:]$/.test(typed.text) ? last : blocks.length;
  const isContext = (block: ContentBlock, at: number): boolean =>
    start >= 0 && (at < start || at > end || isSharedFile(block));
  const own = join(blocks.filter((block, at) => !isContext(block, at)));
  const context = join(blocks.filter(isContext), "\n\n");
  const images = [...context.images, ...own.images];
  if (!own.text.trim() && images.length === 0) throw invalidParams("The prompt is empty.");
  // pi ends a command's name only at a space.
  const command = own.text.trim().replace(/^(\/\S+)\s+/, "$1 ");
  const named = context.text.trim() && `The user attached:\n${asData("attachment", context.text.trim())}`;
  const attached = [named, context.attached, own.attached].filter(Boolean).join("\n\n");
  return { text: start >= 0 ? command : own.text, images, attached };
}

function isSharedFile(block: ContentBlock): boolean {
  return block.type === "text" && SHARED_FILE.test(block.text);
}

/** The index of the block that begins a command, or -1. Editors put context first, and cut typed text at each mention. */
function commandStart(blocks: ContentBlock[], isCommand: (name: string) => boolean): number {
  let typed = -1;
  let first = -1;
  for (const [at, block] of blocks.entries()) {
    if (block.type !== "text" || !block.text.trim() || isSharedFile(block)) continue;
    if (first === -1) first = at;
    const continuesSentence = typed >= 0 && blocks[at - 1]?.type !== "text" && /^[ \t]/.test(block.text);
    if (!continuesSentence) typed = at;
  }
  const beginsCommand = (at: number): boolean => {
    const block = blocks[at];
    const name = block?.type === "text" && /^\s*\/(\S+)/.exec(block.text)?.[1];
    return Boolean(name && isCommand(name));
  };
  return [first, typed].find(beginsCommand) ?? -1;
}

function join(blocks: ContentBlock[], gap = " "): Prompt {
  const images: ImageContent[] = [];
  const attached: string[] = [];
  let text = "";
  const add = (words: string): void => {
    text += /\S$/.test(text) && /^\S/.test(words) ? gap + words : words;
  };
  for (const block of blocks) {
    if (block.type === "text") add(block.text);
    else if (block.type === "image") images.push({ type: "image", data: block.data, mimeType: block.mimeType });
    else if (block.type === "resource_link") add(pathOrUri(block.uri));
    else if (block.type === "resource") {
      const { resource } = block;
      const place = pathOrUri(resource.uri);
      if ("text" in resource)
        attached.push(`The user attached ${oneLine(place, 2000)}:\n${asData("attachment", resource.text)}`);
      else if (resource.mimeType?.startsWith("image/"))
        images.push({ type: "image", data: resource.blob, mimeType: resource.mimeType });
      // The model's tools can open a local file.
      else if (place === resource.uri)
        throw invalidParams(`${oneLine(place)} is neither text nor an image. Save it, and name the file.`);
      add(place);
    } else throw invalidParams(`A prompt cannot hold ${block.type}. Send text, images or files.`);
  }
  return { text, images, attached: attached.join("\n\n") };
}

/** A file URL as its path, with the lines that it selects. */
function pathOrUri(uri: string): string {
  const url = URL.parse(uri);
  if (url?.protocol !== "file:" || url.host) return uri;
  try {
    return fileURLToPath(url) + url.hash;
  } catch (cause) {
    throw Object.assign(invalidParams(`${oneLine(uri)} is not a valid file URL.`), { cause });
  }
}
