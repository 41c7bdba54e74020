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

export function readPrompt(blocks: ContentBlock[]): Prompt {
  const images: ImageContent[] = [];
  const attached: string[] = [];
  let text = "";
  const add = (words: string): void => {
    text += /\S$/.test(text) && /^\S/.test(words) ? ` ${words}` : words;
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
  if (!text.trim() && images.length === 0) throw invalidParams("The prompt is empty.");
  // pi ends a command's name only at a space.
  const command = text.trim().replace(/^(\/\S+)\s+/, "$1 ");
  return { text: command.startsWith("/") ? command : text, images, attached: attached.join("\n\n") };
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
