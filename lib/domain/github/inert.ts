// Outside text that GitHub shows as typed and does not act on. A backslash does not stop a mention or a reference, and
// an invisible character spoils a copy, so those words are set as code.
import { codeSpan, fenced, stripControls } from "../../base/text.ts";

const CODE = /(?<!`)(?<ticks>`+)(?!`)(?<inside>[^\n]{1,2000}?)(?<!`)\k<ticks>(?!`)/;
const ADDRESS = /(?:https?:\/\/|ftp:\/\/|www\.)[^\s<>`]*[^\s<>`.,:;!?'")\]]/;
const ISSUE_ADDRESS = /\/[\w.-]+\/[\w.-]+\/(?:issues|pull|discussions)\/\d/;
const REFERENCE = /(?:[\w.-]{1,100}\/)?[\w.-]{0,100}#\d+|(?<![a-z\d])GH-\d+/;
const MENTION = /(?<![a-z\d])@[a-z\d]/;
/** What stood in the middle of a word must not come to stand at its start. */
const REST_OF_WORD = /(?:[\w-]|[@#/]\w)*/;
const EMOJI = /(?<![a-z\d]):[\w+-]{1,50}:(?![a-z\d])/;
const LIVE = `${CODE.source}|(?<address>${ADDRESS.source})|(?:${REFERENCE.source}|${MENTION.source})${REST_OF_WORD.source}`;
const IN_PLAIN_TEXT = new RegExp(LIVE, "gi");
const IN_MARKDOWN = new RegExp(`${LIVE}|${EMOJI.source}|\`+`, "gi");
const CLOSING = new RegExp(
  String.raw`(?<=\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):?\s{1,20})(?:${REFERENCE.source}|https?://[^\s/]+${ISSUE_ADDRESS.source}+)`,
  "gi",
);
const SKIPS_CI = /\[((?:skip|no) ci|ci skip|skip actions|actions skip)\]/gi;

/** For a title, which is no Markdown. Code stays as it is, unless it would close an issue from a commit. */
export function inertTitle(text: string): string {
  return text
    .replace(IN_PLAIN_TEXT, (word, ticks, _inside, address) =>
      ticks || (address && !ISSUE_ADDRESS.test(address)) ? word : `\`${word}\``,
    )
    .replace(CLOSING, "`$&`");
}

/** In a commit's message, `[skip ci]` is an order too. */
export function inertCommitMessage(text: string): string {
  return inertTitle(text).replace(SKIPS_CI, "($1)");
}

/** For Markdown. One line stays one line, with its code spans. Several lines become a code block. */
export function inertMarkdown(given: string): string {
  const text = stripControls(given).trim();
  if (text.includes("\n")) return fenced(text, "text");
  const pieces: { markdown: string; code?: string }[] = [];
  // Two code spans that touch would be read as one with other ends.
  const addCode = (code: string, markdown = codeSpan(code)): void => {
    const joined = pieces.at(-1)?.code === undefined ? undefined : `${pieces.pop()?.code}${code}`;
    pieces.push(joined ? { code: joined, markdown: codeSpan(joined) } : { code, markdown });
  };
  let from = 0;
  for (const { index, 0: word, groups: { inside, address } = {} } of text.matchAll(IN_MARKDOWN)) {
    if (index > from) pieces.push({ markdown: escaped(text.slice(from, index)) });
    if (inside) addCode(inside, word);
    else if (address && isHarmlessLink(address)) pieces.push({ markdown: `<${word}>` });
    else addCode(word);
    from = index + word.length;
  }
  const line = pieces.map(({ markdown }) => markdown).join("") + escaped(text.slice(from));
  return line.replace(/^[#>+=|:[-]|(?<=^\d+)[.)](?!\S)/, "\\$&");
}

/** A link to an issue is a reference, and an entity in a link would be decoded. */
function isHarmlessLink(address: string): boolean {
  return /^http/i.test(address) && !ISSUE_ADDRESS.test(address) && !/&#?\w+;/.test(address);
}

function escaped(prose: string): string {
  return prose
    .replace(/[\\*~$]|(?<![a-z\d])_|_(?![a-z\d])|(?<=\])\(/gi, "\\$&")
    .replace(/&(?=#?\w+;)/g, "&amp;")
    .replaceAll("<", "&lt;");
}
