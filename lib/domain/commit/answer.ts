// Finding the commit message in what a model answered.
import { stripControls } from "../../base/text.ts";
import { withoutThoughts } from "../../base/thoughts.ts";

const FENCE = /^(`{3,}|~{3,})[\w -]*$/;
const LABEL = /^[#* ]*(?:(?:suggested|proposed) )?(?:(?:git )?commit message|subject)\**(?::\**\s*|$)/i;
const OPENING = [
  /^(sure|certainly|okay|ok|of course|absolutely)[,.!]/i,
  /^here(['’]s| is| are| you go)\b/i,
  /^(based on|looking at|i\b|the following|below is|this is|a suitable).*:$/i,
];
const CLOSING =
  /^(let me know|would you like|do you want|feel free to|(i )?hope (this|that)|if you('d| would| want| prefer)|this (commit )?message (follows|matches|describes|summari[sz]es))\b/i;

export function messageIn(answer: string): string {
  const lines = withoutThoughts(stripControls(answer), { mayQuote: true })
    .trim()
    .split("\n")
    .map((line) => line.trimEnd());
  while (lines.length > 0) {
    lines[0] = (lines[0] ?? "").replace(LABEL, "");
    const first = lines[0];
    const leadsToFence = first.endsWith(":") && FENCE.test(lines.slice(1).find(Boolean) ?? "");
    if (first && first !== "---" && !leadsToFence && !OPENING.some((it) => it.test(first))) break;
    lines.shift();
  }
  // Only a fence that opens the answer wraps the message. A later one is code in its body.
  const fence = FENCE.exec(lines[0] ?? "")?.[1];
  if (fence) return lines.slice(1, closingLine(lines, fence)).join("\n").trim();
  const paragraphs = lines.join("\n").split(/\n{2,}/);
  const isChatter = (text = ""): boolean => text === "---" || CLOSING.test(text);
  while (paragraphs.length > 1 && isChatter(paragraphs.at(-1))) paragraphs.pop();
  return paragraphs
    .join("\n\n")
    .replace(/^(`+|"|\*\*)((?:(?!\1)[\s\S])+)\1(?=\n|$)/, "$2")
    .trim();
}

/**
 * Finds the fence that closes the opening one. Code blocks inside the message add fences in pairs, so it is the last
 * one, unless an earlier one is followed by an alternative message.
 */
function closingLine(lines: string[], fence: string): number {
  const fences = lines.flatMap((line, at) => (at > 0 && FENCE.exec(line)?.[1] === fence ? [at] : []));
  const offersAnother = /^(or|alternative(ly)?|option)\b/i;
  const first = fences.find((at) => offersAnother.test(lines.slice(at + 1).find(Boolean) ?? ""));
  return first ?? (fences.length % 2 === 1 ? fences.at(-1) : undefined) ?? lines.length;
}
