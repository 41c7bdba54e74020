// A card's attachments: which is which in its text, and their content.
import { formatSize } from "@earendil-works/pi-coding-agent";
import { isSecretPath } from "../../lib/base/secrets/files.ts";
import { messageOf, oneLine } from "../../lib/base/text.ts";
import type { Jira } from "./client.ts";
import type { Attachment } from "./types.ts";

const LIMITS = { image: { files: 20, bytes: 20 << 20 }, text: { files: 10, bytes: 20 << 10 } };
const MAX_LOOKUPS = 40;
const TEXT_NAME = /\.(txt|log|md|csv|tsv|json|ya?ml|xml|sql|diff|patch|feature|ini|toml)$/i;

export interface FetchedAttachment {
  attachment: Attachment;
  kind?: keyof typeof LIMITS;
  bytes?: Buffer;
  /** Why an image or a text is not included. */
  note?: string;
}

function kindOf({ mimeType = "", filename }: Attachment): FetchedAttachment["kind"] {
  if (/^text\/|[/+](json|xml|yaml)\b/.test(mimeType) || TEXT_NAME.test(filename)) return "text";
  return mimeType.startsWith("image/") || /\.(png|jpe?g|gif|webp|bmp)$/i.test(filename) ? "image" : undefined;
}

/** How the text, the list and the image itself all name an attachment. The number tells equal names apart. */
export function labelOf(attachment: Attachment, all: Attachment[]): string {
  const kind = kindOf(attachment) === "image" ? "image" : "file";
  return `[${kind} ${all.indexOf(attachment) + 1}: ${oneLine(attachment.filename)}]`;
}

/** Downloads all at once, in the order given until a limit is reached. One that fails gets a note and fails no other. */
export function fetchAttachments(jira: Jira, attachments: Attachment[]): Promise<FetchedAttachment[]> {
  const taken = { image: 0, text: 0 };
  const fetchOne = async (attachment: Attachment): Promise<FetchedAttachment> => {
    const kind = kindOf(attachment);
    if (!kind) return { attachment };
    const left = (note: string): FetchedAttachment => ({ attachment, kind, note });
    const { files, bytes } = LIMITS[kind];
    if (isSecretPath(attachment.filename)) return left("its name suggests secrets");
    if (attachment.size > bytes) return left(`over ${formatSize(bytes)}`);
    if (++taken[kind] > files) return left(`only ${files} of its kind are fetched`);
    try {
      const body = await jira.download(attachment, bytes);
      return kind === "text" && body.includes(0) ? left("not UTF-8 text") : { attachment, kind, bytes: body };
    } catch (error) {
      return left(messageOf(error));
    }
  };
  return Promise.all(attachments.map(fetchOne));
}

/** Documents name an attachment by a media id that its record lacks. Jira's rendered HTML may pair the two. */
export function mediaIdsInHtml(html: string, attachments: Attachment[]): Map<string, Attachment> {
  const pairs = new Map<string, Attachment>();
  for (const [tag] of html.matchAll(/<[^<>]+>/g)) {
    const media = tag.match(/data-media-services-id="([^"]+)"/)?.[1];
    const id = media && tag.match(/\/attachment\/(?:content\/|thumbnail\/)?(\d+)/)?.[1];
    const attachment = id && attachments.find((it) => String(it.id) === id);
    if (media && attachment) pairs.set(media, attachment);
  }
  return pairs;
}

/** Asks Jira for the media ids that the HTML did not give. Where that fails, the card's text shows an unmatched attachment. */
export async function fetchMediaIds(
  jira: Jira,
  attachments: Attachment[],
  pairs: Map<string, Attachment>,
): Promise<void> {
  const known = new Set(pairs.values());
  const unknown = attachments.filter((it) => !known.has(it)).slice(0, MAX_LOOKUPS);
  await Promise.allSettled(
    unknown.map(async (attachment) => {
      const media = await jira.mediaIdOf(attachment);
      if (media) pairs.set(media, attachment);
    }),
  );
}
