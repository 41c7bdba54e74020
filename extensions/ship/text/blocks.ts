// Each part of a pull request's text that we write lies between two comments. The first holds the part's digest, so
// that any later journey, on any machine, can tell whether a person has edited it.

import { digest } from "../saved.ts";

export type PartName = "ticket" | "task" | "changes" | "where" | "criteria" | "review" | "checks" | "open";

export interface Part {
  name: PartName;
  heading?: string;
  paragraphs: string[];
  /** Its paragraphs are added to those of earlier journeys, which stay true. */
  accumulates?: boolean;
  /** This journey has nothing of its own to say, so what an earlier one wrote stays. */
  absent?: boolean;
}

const BLOCK = /<!-- ship:(\w+) (\w{8}) -->\r?\n(.*?)\r?\n<!-- \/ship:\1 -->/gs;
const MARKERS = /^<!-- (?:\/?ship:\w+(?: \w{8})?|pi-drydock ship \S+) -->(?:\r?\n|$)/gm;
const EARLIER = "This is about an earlier commit, and was not repeated.";

/** GitHub's editor saves a text with CRLF. */
function stampOf(content: string): string {
  return digest(content.replaceAll("\r\n", "\n")).slice(0, 8);
}

export function block(name: PartName, content: string): string {
  return `<!-- ship:${name} ${stampOf(content)} -->\n${content}\n<!-- /ship:${name} -->`;
}

export function contentOf({ heading, paragraphs }: Part, withHeading = true): string {
  return [withHeading && heading && `## ${heading}`, ...paragraphs].filter(Boolean).join("\n\n");
}

export function hasBlocks(body: string): boolean {
  return body.search(BLOCK) >= 0;
}

/** As GitHub shows it. */
export function withoutMarkers(body: string): string {
  return body
    .replace(MARKERS, "")
    .replace(/\n{3,}/g, "\n\n")
    .trim();
}

/** Rewrites the blocks that nobody has edited. One that was deleted stays away, and all around them stays as it is. */
export function updateBlocks(body: string, parts: Part[]): { body: string; edited: string[] } {
  const edited: string[] = [];
  const updated = body.replace(BLOCK, (whole, name: PartName, stamp: string, old: string) => {
    const part = parts.find((it) => it.name === name);
    if (!part) return whole;
    if (stampOf(old) !== stamp) {
      edited.push(part.heading ?? name);
      return whole;
    }
    const content = updatedContent(part, old, body);
    return stampOf(content) === stamp ? whole : block(name, content);
  });
  return { body: updated, edited };
}

function updatedContent(part: Part, old: string, body: string): string {
  if (part.accumulates) {
    const lines = `\n${body.replaceAll("\r\n", "\n")}\n`;
    // A card's paragraph is known by its link, since its summary may have been reworded.
    const isNew = (text: string): boolean => !lines.includes(`\n${text.match(/\n(https?:\S+)$/)?.[1] ?? text}\n`);
    return [old, ...part.paragraphs.filter(isNew)].filter(Boolean).join("\n\n");
  }
  // Under a template's own heading, a block has none.
  const content = contentOf(part, old.startsWith("## "));
  if (!part.absent || stampOf(content) === stampOf(old)) return content;
  return old.endsWith(EARLIER) ? old : `${old}\n\n${EARLIER}`;
}
