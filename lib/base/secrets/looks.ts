// What a name or a value looks like: a secret's name, a generated value, a placeholder.

/** Names that only a secret has. They are matched in lower case, with spaces between the words. */
const PASSWORD_NAME = /(pass(wd|word|phrase)|(^| )pass|. pwd|requirepass)$/;
const LOGIN_NAME =
  /(secret|credentials?|(api|access|auth|private|refresh|secret|bearer|client|signing|encryption|master|license|bot) ?(key|token)|secret key base|. pat)$/;
/** Names that a secret shares with cache keys, parsers' tokens and the like. */
const SHARED_NAME = /(token|(^| )(key|auth|authorization|session|sessionid|session id|sid|cookie|sig|signature|salt))$/;
const PUBLIC_NAME = /\b(public|publishable|pub|site|gpg|cache|idempotency|page|csrf|xsrf)\b/;
const STAGE = / (prod|production|live|staging|dev|test|local|old|new|v?\d+)$/;

const REFERENCE = /^[$%@&*!~]?[{(<[]|^\$\w+$|\$\{|\{\{|^%\w+%?$|^(\.{0,2}|~)\/[\w./-]*$|^\w+:\/\/|\.{3}|…|\*{3}/;
const MADE_UP = /example|placeholder|changeme|redacted|x{5}|(.)\1{11}/i;
const FILLER = new Set(
  `a access admin an api auth bar bearer change client db default foo goes here id insert key me my name new no none not
  null old optional or pass passwd password pw pwd real replace required root secret set some string the this to todo
  token true false undefined unset user value with your`.split(/\s+/),
);
const FOR_TESTS = /\b(test|testing|fake|dummy|sample|mock|mocked|stub|demo|invalid|wrong|dev|local|your|foo|bar)\b/;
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
  if (REFERENCE.test(value) || isMadeUp(value)) return true;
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

/** Only words, as a name in code or a setting has them: `development`, `user-profile`, `Password`. */
export function isWords(value: string): boolean {
  return /^[\p{L}\s_.:=/-]*$/u.test(value) && !isRandom(value);
}
