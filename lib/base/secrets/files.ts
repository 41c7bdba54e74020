// Which files are there to hold secrets.
import { isUnmistakable, kindOfName, wordsOf } from "./looks.ts";
import { FOLDERS, foldPath, isSecretPath } from "./names.mjs";

export { foldPath, isSecretPath };

const HOME_FOLDERS = /^\/\.(docker|azure|oci|terraform\.d|password-store)(\/|$)/;
/** Where package managers and other tools keep their logins, under home. */
const HOME_LOGINS =
  /^\/\.(m2\/settings(-security)?\.xml|gradle\/gradle\.properties|nuget\/nuget\/nuget\.config|bundle\/config|hex\/hex\.config|bunfig\.toml|(composer|codex)\/auth\.json|config\/(gh(\/hosts\.yml)?|glab-cli(\/config\.yml)?|composer\/auth\.json|pypoetry\/auth\.toml|rclone\/rclone\.conf|gcloud(\/.*)?))$/;

/**
 * Names that both secret and ordinary files have, such as design tokens, a package manager's options or a certificate.
 */
const AMBIGUOUS_NAME =
  /^\.?tokens?\.\w+$|^\.(npmrc|yarnrc(\.yml)?)$|\.pem$|^[^.].*_history$|^\.env(rc$|[a-z]|.*\.([cm]?[jt]s|py|md)$)/;
/**
 * Translations, schemas and templates are named after the screen or record that they describe, so `credentials.json` there may
 * hold no secret.
 */
const TRANSLATION_OR_SCHEMA =
  /(^|\/)(locales?|i18n|l10n|lang|translations?|schemas?|templates)\/.*\.(json|ya?ml|properties|xml)$/;
const CREDENTIAL = [/PRIVATE KEY/, /:\/\/[^\s/:@]{1,200}:[^\s/@$]{1,200}@/];
/** A name and its value in JSON, YAML, TOML, XML or an rc file. The value may be wrapped in a list or in `value:`. */
const ASSIGNMENT =
  /(?<![\w.-])([\w.-]{1,100})(?:["']?[ \t]*[:=>]|"?[ \t](?="))(?=\s{0,200}(?:\[\s{0,200}|(?:\{\s{0,200})?["']?\$?value["']?:\s{0,200})?(?:"([^"\n]*)|'([^'\n]*)|([^\s,;]{1,200})))/g;
/** These two match a name whose words are in lower case, with spaces between them. */
const LOGIN_NAME =
  /passw|passphrase|secret|credential|bearer|\b(pwd|pass|auth|authorization)\b|(api|access|auth|private|refresh) ?(key|token)/;
const TOKEN_NAME = /(token|key)s?$/;
/** An empty value, a boolean, a colour, a size, or a reference to a value that is kept elsewhere. */
const HARMLESS_VALUE =
  /^(true|false|null|#([\da-f]{3,4}|[\da-f]{6}|[\da-f]{8})|-?[\d.]{1,6}(px|r?em|%|m?s)|\$?\{.*\}|<.*|(var|rgba?|hsla?|oklch)\(.*|process\.env.*|)$/i;
const VARIABLE = /^\$[A-Z_][A-Z\d_]*$/;
/** `color-primary-500` has the shape of a passphrase, so only its words tell it from one. */
const DESIGN_WORD =
  /\b(colou?rs?|font|size|spacing|space|radius|border|shadow|opacity|weight|height|width|padding|margin|gap|background|foreground|surface|text|typography|primary|secondary|accent|brand|neutral|palette|icon|duration|easing|elevation|breakpoint)\b/;
const UUID = /[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}/gi;
/** Where design tools keep their own ids, in JSON and in YAML. */
const DESIGN_TOOL_DATA =
  /"\$extensions"\s*:\s*\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\}){0,2000}\}){0,2000}\}|^( *)["']?\$extensions["']?:.*(?:\n\1 .*)*/gm;
/** A long run of mixed letters and digits, as in a generated key. No word, colour or size looks like this. */
const RANDOM_RUN = /(?<![a-z\d])(?=[a-z\d]{0,19}\d)(?=[a-z\d]{0,19}[a-z])[a-z\d]{20}|[\da-f]{8}(-[\da-f]{4}){3}-/i;
const PUBLIC_BLOCK = /-----BEGIN (CERTIFICATE|PUBLIC KEY)-----[\w\s+/=]*-----END \1-----/g;

/** A key is saved under any name, such as `deploy_key` or a cloud's `shop-4f2a.json`. */
const KEY_FILE_NAME = /^[^.]+$|\.(json|txt|p8|pk8|rsa|ed25519|ssh|asc|priv|private|bak|old)$/;
const STARTS_WITH_KEY = /(^\s*|"private_key":\s*")-----BEGIN [A-Z ]{0,20}PRIVATE KEY/;
const KEY_FILE_HEAD = 1000;

/** Whether a file must be kept from a model. Its name decides, and where the name leaves doubt, its text. */
export function isSecretFile(path: string, text: () => string): boolean {
  const folded = foldPath(path);
  const name = folded.slice(folded.lastIndexOf("/") + 1);
  if (!isSecretPath(path)) return KEY_FILE_NAME.test(name) && holdsOneSecret(name, text().slice(0, KEY_FILE_HEAD));
  if (FOLDERS.test(folded) || !(AMBIGUOUS_NAME.test(name) || TRANSLATION_OR_SCHEMA.test(folded))) return true;
  const content = text().replace(PUBLIC_BLOCK, "");
  // A list of bare tokens has no keys to go by.
  if (/^\.?tokens?\.(txt|env)$/.test(name) || name === ".envrc")
    return /^(?!\s*(#|use |layout |dotenv|$))/m.test(content);
  const withoutIds = content.replace(DESIGN_TOOL_DATA, (data) => data.replace(UUID, ""));
  if ([...CREDENTIAL, RANDOM_RUN].some((pattern) => pattern.test(withoutIds))) return true;
  return [...content.matchAll(ASSIGNMENT)].some(([, key = "", double, single, bare = ""]) => {
    // A bare `{` or `name:` opens a group, whose members are looked at in their turn.
    if (/^[[\]{]|:$/.test(bare)) return false;
    const value = double ?? single ?? bare;
    const isLabel = TRANSLATION_OR_SCHEMA.test(folded) && /\p{L} \p{L}|^[\p{Lu}\p{Lo}]\p{L}*$/u.test(value);
    return !isLabel && isCredential(key, value);
  });
}

/** A private key, or one value in a file that is named for it, such as `db_password.txt`. */
function holdsOneSecret(name: string, head: string): boolean {
  if (STARTS_WITH_KEY.test(head)) return true;
  const isOneValue = /^[^\s"]+$/.test(head.trim()) && isUnmistakable(head.trim());
  return isOneValue && kindOfName(name.replace(/\.txt$/, "")) !== undefined;
}

function isCredential(key: string, value: string): boolean {
  const name = wordsOf(key);
  if (HARMLESS_VALUE.test(value) || VARIABLE.test(value) || / (type|file|path)$/.test(name)) return false;
  if (LOGIN_NAME.test(name)) return true;
  const words = wordsOf(value);
  const isDesignName =
    DESIGN_WORD.test(words) && words.split(" ").every((it) => /^([a-z]+|\d{1,4}|\d?x+[ls])$/.test(it));
  return TOKEN_NAME.test(name) && !isDesignName && value.length > 3;
}

/** Folders that hold logins only when they are directly under home; a project's `.docker` is ordinary. */
export function isHomeSecret(path: string, home: string): boolean {
  const [folded, foldedHome] = [foldPath(path), foldPath(home)];
  return (
    folded.startsWith(foldedHome) && [HOME_FOLDERS, HOME_LOGINS].some((it) => it.test(folded.slice(foldedHome.length)))
  );
}
