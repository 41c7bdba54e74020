// On sending, placeholders become images.
import { readFile } from "node:fs/promises";
import type { ExtensionContext, InputEvent, InputEventResult } from "@earendil-works/pi-coding-agent";
import { listSome, messageOf } from "../../lib/base/text.ts";
import { fitImage, type Parts, whyImagesNotSent } from "../../lib/domain/images/fit.ts";
import { refuseMessage } from "../../lib/domain/images/refuse.ts";
import type { Dock } from "../../lib/session/dock.ts";
import { say } from "../../lib/ui/presenter.ts";
import type { Previews } from "./pasted.ts";
import { type PastedImage, pastedImages, placeholder } from "./pasted.ts";

export const MAX_IMAGES = 20;

export async function attach(dock: Dock, event: InputEvent, ctx: ExtensionContext): Promise<InputEventResult> {
  const ids = idsIn(event.text);
  if (ids.length === 0) return { action: "continue" };
  try {
    const images = await find(ids);
    const parts: Parts = [];
    for (const { id, path } of images) {
      parts.push(...(await fitImage(dock, ctx, { bytes: await readFile(path), name: `Image#${id}`, path })));
    }
    const why = whyImagesNotSent(dock, ctx);
    if (why) await say(ctx, `Only the image's path is sent, because ${why}.`, "warning");
    const attached = dock.service("paste.attached", () => previewWhenSent(dock));
    for (const image of images) attached.set(image.id, image);
    // A message taken back from the queue or the history has its notes already.
    const notes = parts.flatMap((part) => (part.type === "text" && !event.text.includes(part.text) ? part.text : []));
    return {
      action: "transform",
      text: [event.text, ...notes].join("\n\n"),
      images: [...(event.images ?? []), ...parts.filter((part) => part.type === "image")],
    };
  } catch (error) {
    // The user cannot retype a message that a command composed, so it is sent without the images.
    if (event.source === "extension") {
      await say(ctx, `No pasted image is attached. ${messageOf(error)}`, "warning");
      return { action: "continue" };
    }
    await refuseMessage(ctx, event.text, messageOf(error));
    return { action: "handled" };
  }
}

/** A placeholder in backticks is ordinary text, and attaches no image. */
function idsIn(text: string): string[] {
  const matches = text.matchAll(/`\[Image#\d+\]`|\[Image#(\d{3,9})\]/g);
  return [...new Set([...matches].flatMap(([, id]) => id ?? []))];
}

async function find(ids: string[]): Promise<PastedImage[]> {
  if (ids.length > MAX_IMAGES) throw new Error(`A message takes at most ${MAX_IMAGES} images. Send them in several.`);
  const cached = new Map((await pastedImages()).map((image) => [image.id, image]));
  const gone = ids.filter((id) => !cached.has(id));
  if (gone.length === 0) return ids.flatMap((id) => cached.get(id) ?? []);
  throw new Error(
    `${listSome(gone.map(placeholder))} expired or left the cache, which keeps images for 24 hours. Paste again, or put the placeholder in backticks to send it as text.`,
  );
}

/** Previews go under their message, which may wait in a queue and is stored only after its own events. */
function previewWhenSent({ pi }: Dock): Map<string, PastedImage> {
  const attached = new Map<string, PastedImage>();
  const due: Previews["images"] = [];
  pi.on("message_start", ({ message }) => {
    if (message.role === "assistant" && due.length > 0) {
      pi.appendEntry("drydock:pasted", { version: 1, images: due.splice(0) } satisfies Previews);
    }
    if (message.role !== "user" || typeof message.content === "string") return;
    for (const id of idsIn(message.content.find((part) => part.type === "text")?.text ?? "")) {
      const image = attached.get(id);
      if (image) due.push({ id, name: image.name, preview: image.preview });
    }
  });
  return attached;
}
