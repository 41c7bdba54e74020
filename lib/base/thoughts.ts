// Some models write their thoughts into an answer's text, between markers that their server did not take out.

const NAME = "(?:[a-z]+:)?(?:think(?:ing)?|thoughts?|reasoning|scratchpad)";
const CHANNEL = String.raw`<\|channel\|>\s*`;
const OPENING = [
  `<${NAME}>`,
  String.raw`\[think\]|◁think▷|<\|(?:begin_of_thought|start_thinking)\|>|<\|channel>`,
  `${CHANNEL}(?:analysis|commentary)`,
].join("|");
const CLOSING = [
  `</${NAME}>`,
  String.raw`\[/think\]|◁/think▷|<\|(?:end_of_thought|end_thinking)\|>|<channel\|>`,
  String.raw`(?:<\|start\|>assistant\s*)?${CHANNEL}final[^\n]{0,40}?<\|message\|>|assistantfinal`,
].join("|");
const ANY_MARKER = new RegExp(`${OPENING}|${CLOSING}`, "i");
const CODE_OR_MARKER = new RegExp(`^\`\`\`[^]*?^\`\`\`$|\`[^\`\\n]*\`|(${OPENING})|(${CLOSING})`, "gim");
const LEADING = new RegExp(String.raw`^\s*(?:<\|start\|>assistant\s*)?(?:${OPENING})[^]*?(?:${CLOSING}|$)`, "i");
const FRAME = /^\s*<\|(?:begin_of_solution|start_response)\|>|<\|(?:end|return|end_of_solution|end_response)\|>\s*$/gi;

export function hasThoughtMarker(text: string): boolean {
  return ANY_MARKER.test(text);
}

/**
 * The answer alone. It is empty if the thoughts never end, or cannot be told from the answer. A marker in backticks is
 * text. With `mayQuote`, for an answer about text that has such markers, so is one that stands as a word in a line.
 */
export function withoutThoughts(answer: string, { mayQuote = false } = {}): string {
  if (!hasThoughtMarker(answer)) return answer;
  const text = answer.replace(LEADING, "");
  let kept = "";
  /** Where the text that is being kept began. Undefined inside thoughts. */
  let from: number | undefined = 0;
  let quoted = false;
  for (const { 0: marker, 1: opens, 2: closes, index } of text.matchAll(CODE_OR_MARKER)) {
    const end = index + marker.length;
    if (!opens && !closes) continue;
    if (from === undefined) {
      if (closes) from = end;
      continue;
    }
    const isWord = /(\S |["'(])$/.test(text.slice(Math.max(0, index - 2), index));
    const inSentence = isWord && /^( [a-z]|["'),.])/.test(text.slice(end, end + 2));
    if ((isWord && mayQuote) || (opens && inSentence) || (closes && quoted)) quoted = Boolean(opens);
    else if (inSentence) return "";
    else if (closes) [kept, from] = ["", end];
    else [kept, from] = [kept + text.slice(from, index), undefined];
  }
  return (kept + (from === undefined ? "" : text.slice(from))).replace(FRAME, "").trim();
}
