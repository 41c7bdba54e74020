// Secrets that stand after a secret's name: in source, settings, markup, a flag or a query.
import type { Certainty, Found } from "./found.ts";
import {
  asLiteral,
  asPassword,
  isRandom,
  isScrambled,
  isUnmistakable,
  isWords,
  kindOfName,
  type NameKind,
  STAGES,
} from "./looks.ts";

const NAME_END =
  "pass(?:wd|word|phrase)?|pwd?|secret|token|key(?:_base)?|credentials?|auth|session(?:_?id)?|sid|sig(?:nature)?";
const QUOTE = String.raw`\\?["'\x60]`;
const GAP = String.raw`[ \t]{0,40}`;
/** To the text of the next line, past a diff's number and mark. */
const BREAK = String.raw`\r?\n[\d+ \t]{0,60}`;
const TYPE = String.raw`(?::[^\n=,;"()]{1,40}| string)(?= = )|: ?(?:string|str|&str)|\[\d{0,4}\]`;

/** What stands between a name and the value that it is given. */
const GIVES = [
  String.raw`(?:${QUOTE}\]?)?(?:${TYPE})?${GAP}(?::=|=>|<- |:|=(?!=))${GAP}(?:${BREAK}(?=["']))?`,
  // `<password>…</password>`.
  String.raw`["']?>(?=[^<>\s]{4,2000}</)`,
  // The name is a value itself: `name: DB_PASSWORD`, then `value: …`.
  String.raw`(?:${QUOTE})?,?(?:${BREAK}|${GAP})(?<=[\s,])(?:${QUOTE})?value(?:${QUOTE})?[:=]${GAP}`,
  `</key>(?:${BREAK})?<string>`,
].join("|");
/** What also stands between a name and something else: a comma, a call, a fallback, a comparison or a space. */
const MAY_GIVE = String.raw`(?:${QUOTE},${GAP}|\(|(?:${QUOTE}[\])])? (?:\|\||\?\?|or|[=!]==?) )(?=${QUOTE})|[ \t]{1,40}`;
/** A bare value ends at an `&` that starts the next field or command. */
const BARE = String.raw`(?:[^\s"'\x60,;&<>()\\]|&(?![\s&]|[\w.%[\]-]{1,60}[=;])){4,2000}`;
/** The end of a name, what joins it to its value, and the value in quotes or bare. Quotes may be escaped. */
const ASSIGNMENT = new RegExp(
  `((?:${NAME_END})(?:[_-](?:${STAGES}))?)(?:(${GIVES})|${MAY_GIVE})` +
    String.raw`(?=[bru@]?\\?(["'\x60])((?:(?!\\?\3)[^\n]){4,500})|(${BARE}))`,
  "gi",
);
const REST_OF_LINE = /^(?![\w.$]+[([])[^\s"'`]{10,64}(?<![,;])(?=\r?\n|$)/;
const MAX_NAME_CHARS = 60;
/** What follows a flag in a sentence about it, or in a program's help. */
const PROSE =
  /^(.{0,4}|(option|flag|argument|parameter|switch|value|instead|before|after|which|should|cannot|followed)s?\W?|id=.*)$/i;

export function assignments(text: string): Found[] {
  const found: Found[] = [];
  ASSIGNMENT.lastIndex = 0;
  for (let match = ASSIGNMENT.exec(text); match; match = ASSIGNMENT.exec(text)) {
    const { index, 0: lead, 1: ending = "", 2: joint, 3: quote, 4: quoted, 5: bare = "" } = match;
    // A bare value may end in the next name. Reading all of it again for each name would take too long.
    ASSIGNMENT.lastIndex += Math.max(0, bare.length - MAX_NAME_CHARS);
    let from = index;
    while (from > index - MAX_NAME_CHARS && /[\w-]/.test(text.charAt(from - 1))) from--;
    const name = text.slice(from, index) + ending;
    const isFlag = name.startsWith("--");
    const before = text.slice(Math.max(0, from - 2), from);
    let value = quoted ?? bare;
    let start = quote ? text.indexOf(quote, index + lead.length) + 1 : index + lead.length;
    // A variable's default, as in `${PASSWORD:-…}`.
    if (before === "${" && !quote) {
      if (value.startsWith("-")) start++;
      value = value.replace(/^-|\}.*/g, "");
    }
    // A generated password in YAML or an env file has characters that would end another value.
    const line = quote || !joint ? undefined : REST_OF_LINE.exec(text.slice(start, start + 70))?.[0];
    if (line && !/[?&;{]$/.test(before) && isScrambled(line)) value = line;
    const next = text.charAt(start + value.length);
    const certainty =
      joint === undefined && !(isFlag && lead.endsWith(" "))
        ? beside(name, value, quote !== undefined)
        : given({ name, value, joint, before, next, isQuoted: quote !== undefined });
    if (certainty)
      found.push({ start, end: start + value.length, certainty, what: `a value of ${name.replace(/^-(?!-)/, "")}` });
  }
  return found;
}

interface Given {
  name: string;
  value: string;
  /** Nothing for the space after a flag. */
  joint: string | undefined;
  /** The characters before the name, and the one after the value. */
  before: string;
  next: string;
  isQuoted: boolean;
}

function given({ name, value, joint, before, next, isQuoted }: Given): Certainty | undefined {
  const kind = kindOfPair(name, value);
  // A test runner prints `PASS:` before a test's name.
  if (!kind || (name === "PASS" && joint?.startsWith(":"))) return undefined;
  // In a flag, a query and a shell's variable, what follows the name is the value itself, and never code.
  const isSpelt = name.startsWith("--") || (joint === "=" && (/^[A-Z\d_]+$/.test(name) || /[?&;]$/.test(before)));
  const isText = isQuoted || /(?<!=)>$/.test(joint ?? "");
  if (!isText && (next === "(" || (!isSpelt && isExpression(value, next)))) return undefined;
  if (!joint && !isQuoted && (value.startsWith("-") || PROSE.test(value))) return undefined;
  const isPlain = isSpelt && (kind !== "shared" || (/token$/i.test(name) && !isWords(value)));
  return isPlain && !/^[A-Z_]+$|^[a-z_]+\.\w/.test(value) ? asPassword(value) : asLiteral(kind, value);
}

/** The place says little here, so the value itself must look like a secret. */
function beside(name: string, value: string, isQuoted: boolean): Certainty | undefined {
  if (!isUnmistakable(value) || name === "PASS" || (!isQuoted && isExpression(value, ""))) return undefined;
  const kind = kindOfPair(name, value);
  return kind && kind !== "shared" ? asLiteral(kind, value) : undefined;
}

/** A name that leaves doubt is settled by its value: `Pwd` may be a folder, and `GITLAB_TOKEN` a word of a parser. */
function kindOfPair(name: string, value: string): NameKind | undefined {
  if (/^pwd$/i.test(name)) return isUnmistakable(value) && !/[/\\]/.test(value) ? "password" : undefined;
  const kind = kindOfName(name);
  const isLogin = kind === "shared" && /[A-Z]_(KEY|TOKEN)$/.test(name) && !value.startsWith("0x") && isRandom(value);
  return isLogin ? "login" : kind;
}

/** Whether a bare value is a piece of code, and not a setting as YAML or an ini file has it. */
function isExpression(value: string, next: string): boolean {
  return /^[\w$]+[?!]?([[{:]|\.(?!\d))|^[!&*[{]/.test(value)
    ? !isRandom(value.replace(/[.[].*/, ""))
    : /[,;)<]/.test(next) && !isRandom(value) && !/\w[!@#%]\w/.test(value);
}
