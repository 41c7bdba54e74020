// Finding the commit message in what a model answered.
import { stripControls } from "../../base/text.ts";
import { withoutThoughts } from "../../base/thoughts.ts";

const FENCE = /^(`{3,}|~{3,})[\w -]*$/;
const LABEL = /^[#* ]*(?:(?:suggested|proposed) )?(?:(?:git )?commit message|subject)\**(?::\**\s*|$)/i;
const OPENING = [
  /^(sure|certainly|okay|ok|of course|absolutely)[,.!]/i,
  /^here(['’]s| is| are| you go)\b/i,
  /^(based on|looking at|i\b|let me|the following|below is|this is|a suitable).*:$/i,
];
const CLOSING =
  /^(let me know|would you like|do you want|feel free to|(i )?hope (this|that)|if you('d| would| want| prefer)|this (commit )?message (follows|matches|describes|summari[sz]es))\b/i;

/** A frame that a model puts around its answer, after any thoughts: its name, and then what it holds. */
const FRAMES = [
  /(?:^|[\n>])[ \t]*<((?:commit[_ -]?)?message|commit|(?:final[_ -]?)?(?:answer|response)|output)>([\s\S]*)<\/\1>$/i,
  /\[(BEGIN FINAL RESPONSE)\]([\s\S]*)\[END FINAL RESPONSE\]$/,
  // Its end is an end token.
  /<\|(begin_of_box)\|>([\s\S]*)$/,
];
/** What announces the answer. All before it is thought. */
const ANNOUNCEMENT =
  /^[#* ]*(?:(?:(?:final|suggested|proposed) )?commit message|here(?:['’]s| is) (?:my|the) (?:final )?(?:response|commit message)|final (?:answer|response)|\.\.\.done thinking\.)[:* ]*$|^[#* ]*final answer\**:\**/gim;
/** How thoughts begin that have no marker. No subject begins so. */
const THINKING = [
  /^[#*_> ]*(?:here (?:is|are) my )?(?:thinking|thoughts?|reasoning|analysis)(?: process| steps)?(?:[:.…*_ ]*$|:?\*\*)/i,
  /^(?:(?:ok(?:ay)?|alright|so|first)[,.] )*(?:hmm|let me|let['’]s (?:see|look|think|analy[sz]e)|(?:i|we) (?:need to|should)|the user (?:wants|asks|asked) (?:me|a commit))\b(?!.*:$)/i,
  /^(?:```|<details type=")(?:think|thought|reasoning)/i,
];
/** A closing tag, a tag that opens the answer, or a model's own token. */
const MARKUP = /(?:<|&lt;)\/([\w:-]+)\s*(?:>|&gt;)|^<([\w:-]+)>|<[|｜]\/?([^\s<>|｜]+)[|｜]>/g;
const END_TOKEN = /(?:<[|｜][^\s<>|｜]{0,40}(?:end|eo[st])[^\s<>|｜]{0,40}[|｜]>|<\/s>|<end_of_turn>)$/i;

/**
 * Empty if there is no message, or if it cannot be told from thoughts. `shown` is what the model was given: markup from
 * there is part of the message, and any other is the model's own.
 */
export function messageIn(answer: string, shown = ""): string {
  const bare = withoutThoughts(stripControls(answer), { mayQuote: true })
    .trim()
    .replace(END_TOKEN, (token) => (shown.includes(token) ? token : ""));
  const isOwn = (tag: string): boolean => !new RegExp(`[<|｜]/?${tag.replace(/\W/g, ".")}\\b`).test(shown);
  const frame = FRAMES.map((it) => it.exec(bare)).find((found) => found && isOwn(`${found[1]}`));
  const message = withoutChatter(frame?.[2] ?? afterThoughts(bare));
  return [...message.matchAll(MARKUP)].some(([, ...names]) => isOwn(names.join(""))) ? "" : message;
}

function afterThoughts(answer: string): string {
  const announced = [...answer.matchAll(ANNOUNCEMENT)].at(-1);
  if (announced) return answer.slice(announced.index + announced[0].length);
  return THINKING.some((it) => it.test(answer.split("\n", 1)[0] ?? "")) ? "" : answer;
}

function withoutChatter(answer: string): string {
  const lines = answer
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
