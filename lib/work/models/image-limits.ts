// pi knows each provider's limits on a request's images, but does not apply them.
import type { AgentMessage } from "@earendil-works/pi-agent-core";
import type { Api, ImageContent, Model } from "@earendil-works/pi-ai";

export const LEFT_OUT =
  "[An image was left out of this request to stay within the provider's limits. Capture or read it again if you need it.]";

/** The limits for a model whose catalog entry states none. */
const DEFAULT_COUNT = 50;
const DEFAULT_BYTES = 20_000_000;
/** The request that is sent differs in size from our estimate, so this share of the size limit is kept free. */
const MARGIN = 0.05;
/**
 * Images are dropped in steps of this share of a limit, so that the start of the request, which providers cache, rarely
 * changes.
 */
const STEP = 0.25;

/** The messages, with the oldest images replaced by a note if there are too many. The given ones are not changed. */
export function applyImageLimits(messages: AgentMessage[], limits: Model<Api>["inputLimits"]): AgentMessage[] {
  const maxCount = limits?.images?.maxPerRequest ?? DEFAULT_COUNT;
  const maxBytes = (limits?.maxRequestBytes ?? DEFAULT_BYTES) * (1 - MARGIN);
  const groups = imagesByTurn(messages);
  const kept = groups.map((group) => group.slice(-(limits?.images?.maxPerMessage ?? group.length)));
  const images = kept.flat();
  const total = groups.flat().length;
  const size = (image: IndexedImage): number => image.part.data.length;
  const excess =
    images.reduce((sum, image) => sum + size(image), textBytes(messages) + total * LEFT_OUT.length) - maxBytes;
  const toFree = (count: number, bytes: number): number => {
    let dropped = 0;
    for (let freed = 0; dropped < images.length && freed < bytes; dropped++)
      freed += size(images[dropped] as IndexedImage);
    return Math.max(count, dropped);
  };
  const needed = toFree(images.length - maxCount, excess);
  const stepped = toFree(roundUp(images.length - maxCount, maxCount * STEP), roundUp(excess, maxBytes * STEP));
  // The latest turn's images are never given up for the cache's sake.
  const older = images.length - (kept.at(-1)?.length ?? 0);
  const shown = new Set(images.slice(Math.max(needed, Math.min(stepped, older))).map(({ place }) => place));
  if (shown.size === total) return messages;
  return messages.map((message, at) => {
    if (!partsOf(message).some(isImage)) return message;
    const content = partsOf(message).map((part, index) =>
      isImage(part) && !shown.has(`${at}.${index}`) ? { type: "text", text: LEFT_OUT } : part,
    );
    return { ...message, content } as AgentMessage;
  });
}

interface IndexedImage {
  part: ImageContent;
  place: string;
}

const isImage = (part: { type: string }): part is ImageContent => part.type === "image";
const roundUp = (n: number, step: number): number => Math.ceil(n / Math.ceil(step)) * Math.ceil(step);

function partsOf(message: AgentMessage): { type: string }[] {
  return "content" in message && Array.isArray(message.content) ? message.content : [];
}

/** Providers join all that lies between two answers into one message. Turns without an image are left out. */
function imagesByTurn(messages: AgentMessage[]): IndexedImage[][] {
  const turns: IndexedImage[][] = [[]];
  for (const [at, message] of messages.entries()) {
    if (message.role === "assistant") turns.push([]);
    for (const [index, part] of partsOf(message).entries()) {
      if (isImage(part)) turns.at(-1)?.push({ part, place: `${at}.${index}` });
    }
  }
  return turns.filter((turn) => turn.length > 0);
}

/** A message's `details` and `usage` stay with pi. */
function textBytes(messages: AgentMessage[]): number {
  const sent = messages.map((message) => ({
    ...message,
    details: undefined,
    usage: undefined,
    ...(partsOf(message).length > 0 && { content: partsOf(message).filter((part) => !isImage(part)) }),
  }));
  return Buffer.byteLength(JSON.stringify(sent));
}
