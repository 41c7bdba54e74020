// pi knows each provider's limits on a request's images, but does not apply them.
import type { AgentMessage } from "@earendil-works/pi-agent-core";
import type { Api, ImageContent, Model } from "@earendil-works/pi-ai";
import { withoutSignedThinking } from "./thinking.ts";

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

type Limits = Model<Api>["inputLimits"];

/** The messages, with the oldest images replaced by a note if there are too many. The given ones are not changed. */
export function applyImageLimits(messages: AgentMessage[], limits: Limits): AgentMessage[] {
  const leftOut = overLimits(messages, limits);
  if (leftOut.length === 0) return messages;
  // Answers that were given with these same images left out keep their thinking. This finds the first of them.
  const answers = messages.flatMap(({ role }, at) => (role === "assistant" ? [at] : []));
  let [low, high] = [0, answers.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (overLimits(messages.slice(0, answers[middle]), limits).length === leftOut.length) high = middle;
    else low = middle + 1;
  }
  return withoutImages(messages, leftOut, answers[low]);
}

/**
 * For a request that was refused as too large: the messages without the older half of their images. The latest turn's
 * last image goes only if it outweighs the text, which a compaction can shorten. Unchanged messages are the same objects.
 */
export function withFewerImages(messages: AgentMessage[]): AgentMessage[] {
  const images = imagesByTurn(messages).flat();
  const [first] = images;
  if (!first) return messages;
  const isLatest = first.at > messages.findLastIndex(({ role }) => role === "assistant");
  if (images.length === 1 && isLatest && first.part.data.length < textBytes(messages)) return messages;
  return withoutImages(messages, images.slice(0, Math.max(1, images.length >> 1)));
}

/** Also drops the thinking between the first of these images and the message at `validFrom`. */
function withoutImages(messages: AgentMessage[], images: IndexedImage[], validFrom = messages.length): AgentMessage[] {
  const changed = images[0]?.at ?? messages.length;
  return messages.map((message, at) => {
    const own = images.filter((image) => image.at === at).map(({ index }) => index);
    if (own.length === 0) return at > changed && at < validFrom ? withoutSignedThinking(message) : message;
    const content = partsOf(message).map((part, index) =>
      own.includes(index) ? { type: "text", text: LEFT_OUT } : part,
    );
    return { ...message, content } as AgentMessage;
  });
}

/** The images that a request has no room for, oldest first. */
function overLimits(messages: AgentMessage[], limits: Limits): IndexedImage[] {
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
  const shown = new Set(images.slice(Math.max(needed, Math.min(stepped, older))));
  return groups.flat().filter((image) => !shown.has(image));
}

interface IndexedImage {
  part: ImageContent;
  /** Its message's place, and its own in that message. */
  at: number;
  index: number;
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
      if (isImage(part)) turns.at(-1)?.push({ part, at, index });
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
