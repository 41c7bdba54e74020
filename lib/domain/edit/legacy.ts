// What an edit may do to a file that is not UTF-8. No encoding is guessed.
import { isUtf8 } from "node:buffer";
import { displayText, encode } from "./encoding.ts";

const CONVERT = "convert the file to UTF-8 first, for example with iconv, if the user agrees";
/** One character each, in Shift JIS, and in GBK, GB 18030, Big5 and Korean Windows text. */
const MULTI_BYTE = [
  /[\x81-\x9f\xe0-\xfc][\x40-\x7e\x80-\xfc]|[^\x80-\xa0\xe0-\xff]/gy,
  /[\x81-\xfe](?:[\x40-\x7e\x80-\xfe]|\d[\x81-\xfe]\d)|[^\x81-\xff]/gy,
];
/** ISO 2022 writes its two-byte characters in ASCII's bytes, between two escapes or two shifts. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: they are the encoding's own signs.
const SHIFTED = /\x1b(?:\$\(?[@A-Q]|\(I)[!-~]*(?:\x1b\([BJ])?|\x0e[!-~]*\x0f/g;

/** Such a file is valid UTF-8 too, so only its escapes tell. */
export function isIso2022(text: string): boolean {
  // biome-ignore lint/suspicious/noControlCharactersInRegex: it is the encoding's own sign.
  return /\x1b\$[()]?[@A-Q]/.test(text) && !/\P{ASCII}/u.test(text);
}

/** How Python, Ruby and Emacs, then XML, HTML and CSS, name a file's encoding. */
const DECLARATIONS = [
  /^(?:.*\n)?[ \t]*(?:#|.*-\*-).*?\b(?:en|fileen)?coding[:=][ \t]*([\w.-]+)/,
  /^<\?xml[^>]*\sencoding\s*=\s*["']([\w.-]+)/,
  /^\s*<[\s\S]*?<meta\b[^>]*\bcharset\s*=\s*["']?([\w.-]+)/i,
  /^@charset "([\w.-]+)/,
];
/** Any other word is no encoding, as in the heading `# Vibe coding: a guide`. */
const LEGACY_NAME =
  /^(latin|iso|cp|ms|ibm|windows|koi|big|tis)[-_]?\d|^(x-)?(euc|s(hift)?[-_]?jis|gb[k\d]|ks_c|mac[-_]?(roman|cyrillic|intosh)|(us-)?ascii)/i;
const DECLARATION_CHARS = 1024;

/** A file that is all ASCII is valid in most encodings, so only what it declares tells. Give the edited text as `after`. */
export function checkDeclaredEncoding(before: string, after: string): void {
  const head = after.slice(0, DECLARATION_CHARS);
  const name = DECLARATIONS.map((it) => it.exec(head)?.[1]).find(Boolean);
  if (!name || !LEGACY_NAME.test(name) || /\P{ASCII}/u.test(before)) return;
  const char = /\P{ASCII}/u.exec(after)?.[0];
  if (!char) return;
  throw new Error(
    `The file declares the encoding ${name}, and "${char}" would be written in UTF-8. Keep newText to ASCII, with an escape for that character, or declare UTF-8 if the user agrees.`,
  );
}

/** Gives each character that is not ASCII the bytes that it has in the matched text. Throws for any other. */
export function inBytesOf(matched: string, oldText: string, text: string): string {
  const shown = displayText(matched);
  return text.replace(/\P{ASCII}/gu, (char) => {
    const at = oldText.includes(char) ? shown.indexOf(char) : -1;
    if (at >= 0) return matched.slice(at, at + char.length);
    throw new Error(
      `The file is not UTF-8 and does not name its encoding, so the bytes for "${char}" are not known. Keep newText to ASCII, with an escape for that character, or ${CONVERT}.`,
    );
  });
}

/** Throws if replacing this span with `text` could cut a character in two: its later bytes can look like ASCII. */
export function checkWholeCharacters(escaped: string, start: number, end: number, text: string): void {
  let [from, to] = [start, end];
  while (from < to && escaped[from] === text[from - start]) from++;
  while (to > from && end - to < text.length - (from - start) && escaped[to - 1] === text.at(to - end - 1)) to--;
  const iso2022 = isIso2022(escaped);
  // Inside a match the model has seen the byte before, and a letter after it is most often a letter.
  const inner = [from, to].filter((at) => iso2022 || /[^a-z\d]/i.test(escaped.charAt(at)));
  if (![start, end, ...inner].some((at) => isInsideCharacter(escaped, at, iso2022))) return;
  throw new Error(
    `The file is not UTF-8, and this edit may begin or end inside a character of several bytes, as in Shift JIS, GBK or ISO-2022-JP. Replace the whole word with the bytes around it, or ${CONVERT}.`,
  );
}

function isInsideCharacter(escaped: string, at: number, iso2022: boolean): boolean {
  const lineStart = at === 0 ? 0 : escaped.lastIndexOf("\n", at - 1) + 1;
  const lineEnd = escaped.indexOf("\n", at);
  const bytes = encode(escaped.slice(lineStart, lineEnd === -1 ? undefined : lineEnd));
  const [line, offset] = [bytes.toString("latin1"), encode(escaped.slice(lineStart, at)).length];
  const covers = ({ index, 0: found }: RegExpExecArray): boolean => index < offset && offset < index + found.length;
  if (iso2022) return [...line.matchAll(SHIFTED)].some(covers);
  if (isUtf8(bytes)) return false;
  return MULTI_BYTE.some((character) => {
    let [read, isInside] = [0, false];
    for (const found of line.matchAll(character)) {
      read += found[0].length;
      isInside ||= covers(found);
    }
    // A line that the encoding cannot read is not in it.
    return isInside && read === line.length;
  });
}
