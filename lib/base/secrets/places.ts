// Secrets that are known by where they stand: after a secret's name or flag, in a URL's login, in a header.
import type { Certainty, Found } from "./found.ts";
import { isPlaceholder, isRandom, isTestValue, isWords, kindOfName, type NameKind } from "./looks.ts";

const NAME_END =
  "pass(?:wd|word|phrase)?|pwd|secret|token|key(?:_base)?|credentials?|auth|session(?:_?id)?|sid|sig(?:nature)?";
/** The end of a name, what joins it to its value, and the value in quotes or bare. Quotes may be escaped. */
const ASSIGNMENT = new RegExp(
  String.raw`(${NAME_END})((?:\\?["'\x60]\]?)?(?:: ?(?:string|str|&str))?[ \t]{0,40}(?::=|=>|[:=])[ \t]{0,40}| )` +
    String.raw`(?=\\?(["'\x60])((?:(?!\\?\3)[^\n]){4,500})|([^\s"'\x60,;&<>()\\]{4,2000}))`,
  "gi",
);
const MAX_NAME_CHARS = 60;
const URL_LOGIN = /:\/\/([^\s/:@"'`]{0,200})(?::([^\s/"'`]{1,300}))?@(?=([\w.[\]-]{1,200}))/g;
const HEADER = /\b(Basic|Bearer|[Tt]oken) +([\w+/.~-]{8,20000}=*)/g;
/** Programs that take a password after one letter. */
const SHORT_FLAG =
  /\b(?:(?:mysql|mariadb)\w{0,10}\b[^\n|;]{0,200}? -p|(?:sshpass|docker login)\b[^\n|;]{0,200}? -p ?|redis-cli\b[^\n|;]{0,200}? -a |curl\b[^\n|;]{0,400}? (?:-u|--user)[ =]["']?[^\s:]{1,100}:)["']?([^\s"']{4,200})/g;
/** What follows a flag in a sentence about it. */
const PROSE = /^(.{0,4}|(option|flag|argument|parameter|switch|value|instead|before|after|which|should|cannot)s?\W?)$/i;
const LOCAL_HOST = /^(localhost|127\.|0\.0\.0\.0|\[::1\]|[\w-]+$)|(^|\.)example(\.\w+)?$|\.(test|local|invalid)$/;

function at(end: number, value: string, certainty: Certainty | undefined, what: string): Found[] {
  return certainty ? [{ start: end - value.length, end, certainty, what }] : [];
}

/** For a value in a place where nothing but a password stands. */
function asPassword(value: string): Certainty | undefined {
  if (isPlaceholder(value)) return undefined;
  return value.length < 8 || isWords(value) || isTestValue(value) ? "possible" : "likely";
}

/** For a value that could also be a name in code, a label or a setting. */
function asLiteral(kind: NameKind, value: string): Certainty | undefined {
  if (value.length < 6 || /\s/.test(value) || isWords(value) || isPlaceholder(value)) return undefined;
  if (isRandom(value)) return kind === "shared" || isTestValue(value) ? "possible" : "likely";
  if (kind === "shared" || /[\\^|[\]{}]|^[#.]/.test(value)) return undefined;
  const looksReal = /\d/.test(value) && /[a-z]/i.test(value) && value.length >= (kind === "password" ? 8 : 12);
  return looksReal && !isTestValue(value) ? "likely" : "possible";
}

function assignments(text: string): Found[] {
  const found: Found[] = [];
  ASSIGNMENT.lastIndex = 0;
  for (let match = ASSIGNMENT.exec(text); match; match = ASSIGNMENT.exec(text)) {
    const { index, 0: lead, 1: ending = "", 2: joint = "", 3: quote, 4: quoted, 5: bare = "" } = match;
    // A bare value may end in the next name. Reading all of it again for each name would take too long.
    ASSIGNMENT.lastIndex += Math.max(0, bare.length - MAX_NAME_CHARS);
    let start = index;
    while (start > index - MAX_NAME_CHARS && /[\w-]/.test(text.charAt(start - 1))) start--;
    const isFlag = text.charAt(start) === "-" && text.charAt(start + 1) === "-";
    if (joint === " " && !isFlag) continue;
    const name = text.slice(start, index) + ending;
    const kind = kindOfName(name);
    if (!kind) continue;
    const value = quoted ?? bare;
    const valueAt = quote ? text.indexOf(quote, index + lead.length) + 1 : index + lead.length;
    const end = valueAt + value.length;
    // In a flag, a query and a shell's variable, what follows the name is the value itself, and never code.
    const isSpelt = isFlag || (joint === "=" && (/^[A-Z\d_]+$/.test(name) || /[?&;]/.test(text.charAt(start - 1))));
    const isCode = !quote && (text.charAt(end) === "(" || (!isSpelt && isExpression(value, text.charAt(end))));
    if (isCode || (joint === " " && !quote && (value.startsWith("-") || PROSE.test(value)))) continue;
    const isPlain = isSpelt && (kind !== "shared" || (/token$/i.test(name) && !isWords(value)));
    const certainty = isPlain && !/^[A-Z_]+$|^[a-z_]+\.\w/.test(value) ? asPassword(value) : asLiteral(kind, value);
    found.push(...at(end, value, certainty, `a value of ${name.replace(/^-(?!-)/, "")}`));
  }
  return found;
}

/** Whether a bare value is a piece of code, and not a setting as YAML or an ini file has it. */
function isExpression(value: string, next: string): boolean {
  return /^[\w$]+[?!]?[.[{:]|^[!&*[{]/.test(value)
    ? !isRandom(value.replace(/[.[].*/, ""))
    : /[,;)<]/.test(next) && !isRandom(value);
}

function urlLogins(text: string): Found[] {
  return [...text.matchAll(URL_LOGIN)].flatMap(({ index, 0: all, 1: user = "", 2: password, 3: host = "" }) => {
    const usual = password ? asPassword(password) : isRandom(user) && !isPlaceholder(user) ? "possible" : undefined;
    const certainty = usual && LOCAL_HOST.test(host) ? "possible" : usual;
    return at(index + all.length - 1, password ?? user, certainty, "a login in a URL");
  });
}

function headers(text: string): Found[] {
  return [...text.matchAll(HEADER)].flatMap(({ index, 0: all, 1: scheme, 2: value = "" }) => {
    const login = scheme === "Basic" && /^[ -~]*?:([ -~]+)$/.exec(Buffer.from(value, "base64").toString())?.[1];
    const certainty = login
      ? (asPassword(login) ?? "possible")
      : asLiteral(scheme === "Bearer" ? "login" : "shared", value);
    return at(index + all.length, value, certainty, "a login in a header");
  });
}

function shortFlags(text: string): Found[] {
  return [...text.matchAll(SHORT_FLAG)].flatMap(({ index, 0: all, 1: value = "" }) =>
    at(index + all.length, value, asPassword(value), "a password in a command"),
  );
}

export function secretsByPlace(text: string): Found[] {
  return [assignments, urlLogins, headers, shortFlags].flatMap((find) => find(text));
}
