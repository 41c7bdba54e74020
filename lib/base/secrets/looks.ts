// What a name or a value looks like: a secret's name, a generated value, a placeholder.
import type { Certainty } from "./found.ts";

/** Names that only a secret has. They are matched in lower case, with spaces between the words. */
const PASSWORD_NAME = /(pass(wd|word|phrase)|(^| )pass|. pwd?|(require|store|key)pass)$/;
const LOGIN_NAME =
  /(secret|credentials?|(api|access|auth|private|refresh|secret|bearer|client|signing|encryption|master|license|bot|account|subscription) ?(key|token)|secret key base|. pat)$/;
/** Names that a secret shares with cache keys, parsers' tokens and the like. */
const SHARED_NAME = /(token|(^| )(key|auth|authorization|session|sessionid|session id|sid|cookie|sig|signature|salt))$/;
const PUBLIC_NAME = /\b(public|publishable|pub|site|gpg|cache|idempotency|page|csrf|xsrf)\b/;
/** What may follow a secret's name, as in `API_KEY_PROD`. */
export const STAGES = String.raw`production|prod|live|staging|dev|test|local|old|new|v?\d{1,4}`;
const STAGE = new RegExp(` (${STAGES})$`);

const REFERENCE = /^[$%@&*!~#]?[{(<[]|^\$\w+($|\/)|\$\{|\{\{|^%\w+%?$|^(\.{0,2}|~)\/[\w./-]*$|^\w+:\/\/|\.{3}|…|\*{3}/;
/** A version, a time, a file's name or a cloud's name for a resource. */
const DESCRIPTION =
  /^[\^~<>=v]{0,2}\d{1,4}\.\d{1,4}\.\d{1,4}([-+][\w.]{1,30})?$|^\d{4}-\d\d-\d\d(T[\d:.+Z-]+)?$|^[\w./-]{1,200}\.(json|ya?ml|pem|key|txt|env|p12|jks)$|^arn:aws/;
/** Words of the trade that have a digit. */
const TERM =
  /(?<![a-z])(oauth|base|sha|md|pbkdf|argon|utf|ed|ec|aes|rsa|v)\d{1,5}(?!\d)|(?<![a-z])(s3|k8s|x509|2fa)(?!\d)|(?<=[a-z])V\d$/g;
const MADE_UP = /example|placeholder|changeme|redacted|x{5}|(.)\1{11}/i;
const FILLER = new Set(
  `a access admin an api auth bar bearer change client db default foo goes here id insert key me my name new no none not
  null old optional or pass passwd password pw pwd real replace required root secret set some string the this to todo
  token true false undefined unset user value with your`.split(/\s+/),
);
const FOR_TESTS = /\b(test|testing|fake|dummy|sample|mock|mocked|stub|demo|invalid|wrong|dev|local|your|foo|bar)\b/;
/** A name in code with a number, such as `buffer2`. A weak password looks the same. */
const NUMBERED_NAME = /^[a-z_]+\d(\.\w+)?$/;
const SEQUENCE = /12345678|abcdefgh|abc123|deadbeef/i;
const SYLLABLE = /[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+/g;
/** Enough of a value to judge it by. */
const SAMPLE_CHARS = 200;

export type NameKind = "password" | "login" | "shared";

/** `stripeAPIKey` and `STRIPE_API_KEY` as `stripe api key`. */
export function wordsOf(name: string): string {
  return name
    .replace(/([a-z])([A-Z])/g, "$1 $2")
    .replace(/[\s$./_-]+/g, " ")
    .trim()
    .toLowerCase();
}

/** Nothing for a name that does not say that its value is a secret. */
export function kindOfName(name: string): NameKind | undefined {
  const words = wordsOf(name).replace(STAGE, "");
  if (PASSWORD_NAME.test(words)) return "password";
  if (PUBLIC_NAME.test(words) && !words.endsWith("secret")) return undefined;
  if (LOGIN_NAME.test(words)) return "login";
  return SHARED_NAME.test(words) ? "shared" : undefined;
}

/** A generated value changes between letter cases and digits every two or three characters. Words and names do not. */
export function isRandom(value: string): boolean {
  return value
    .slice(0, SAMPLE_CHARS)
    .replace(/(?<=\b[\da-f]{4,8})-(?=[\da-f]{4})/gi, "")
    .split(/[^\w+/-]+|[_-](?=[a-z]{3,}[_-])/)
    .flatMap((part) => [part, ...part.split(/[_-]/)])
    .some((part) => {
      const syllables = part.match(SYLLABLE) ?? [];
      const length = syllables.join("").length;
      return length >= 14 && syllables.length >= 5 && length / syllables.length < 3.3 && /[a-z]/i.test(part);
    });
}

/** A stand-in that the reader must replace, or a reference to where the value is kept. */
export function isPlaceholder(value: string): boolean {
  // A generated key in base64 may start with a slash.
  if (/^\/[A-Za-z\d+/]{39,200}=*$/.test(value) && isRandom(value) && /[A-Z]/.test(value)) return false;
  if (REFERENCE.test(value) || DESCRIPTION.test(value) || isMadeUp(value)) return true;
  const words = wordsOf(value).split(/[ \d]+/);
  return value.length < SAMPLE_CHARS && !/\d{5}/.test(value) && words.every((word) => !word || FILLER.has(word));
}

/** It has a token's shape, but nobody was given it. */
export function isMadeUp(value: string): boolean {
  return MADE_UP.test(value.slice(0, SAMPLE_CHARS));
}

export function isTestValue(value: string): boolean {
  return FOR_TESTS.test(wordsOf(value).replace(/\d+/g, " ")) || SEQUENCE.test(value);
}

function isDoubtful(value: string): boolean {
  return isTestValue(value) || NUMBERED_NAME.test(value);
}

/** Only words, as a name in code or a setting has them: `development`, `user-profile`, `Password`. */
export function isWords(value: string): boolean {
  return (
    /^[\p{L}\p{M}\s_.:=/\u3000-\u303f（）：-]*[*?]?$/u.test(value.slice(0, SAMPLE_CHARS).replace(TERM, "")) &&
    !isRandom(value)
  );
}

/** A generated password with symbols: nearly every character is of another sort than the last. Patterns and templates are none. */
export function isScrambled(value: string): boolean {
  const sample = value.slice(-SAMPLE_CHARS / 5);
  if (sample.length < 10 || /[\s\\]|\w-\w\]|\{[\w,]*\}/.test(sample)) return false;
  const runs = sample.match(/[a-z]+|[A-Z]+|\d+|[^a-zA-Z\d]+/g) ?? [];
  return runs.length > sample.length * 0.55 && [/\d/, /[a-z]/, /[!@#$%^&*]/].every((sort) => sort.test(sample));
}

/** No word of a sentence and no name in code looks like this: it is generated, or has what password rules ask for. */
export function isUnmistakable(value: string): boolean {
  if (value.length < 8 || !/\d/.test(value)) return false;
  return isRandom(value) || /\w[!@#$%^&*]|^[A-Z][A-Za-z]+\d{2,4}$/.test(value);
}

/** For a value in a place where nothing but a password stands. */
export function asPassword(value: string): Certainty | undefined {
  if (isPlaceholder(value)) return undefined;
  return value.length < 8 || isWords(value) || isDoubtful(value) ? "possible" : "likely";
}

/** For a value that could also be a name in code, a label or a setting. */
export function asLiteral(kind: NameKind, value: string): Certainty | undefined {
  if (value.length < 6 || /\s/.test(value) || isWords(value) || isPlaceholder(value)) return undefined;
  if (isRandom(value)) return kind === "shared" || isTestValue(value) ? "possible" : "likely";
  if (kind !== "shared" && isScrambled(value)) return isTestValue(value) ? "possible" : "likely";
  if (kind === "shared" || /[\\^|[\]{}]|^[#.]/.test(value)) return undefined;
  const looksReal = /\d/.test(value) && /[a-z]/i.test(value) && value.length >= (kind === "password" ? 8 : 12);
  return looksReal && !isDoubtful(value) ? "likely" : "possible";
}
