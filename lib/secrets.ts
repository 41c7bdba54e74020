// Which files hold secrets.

const FOLDERS = /(^|\/)\.(ssh|aws|gnupg|kube)(\/|$)/;
const HOME_FOLDERS = /^\/\.(docker|azure|oci|terraform\.d|password-store)(\/|$)/;
const PROCESS_ENVIRONMENT = /^\/proc\/.+\/environ$/;
const TEMPLATE = /\.(example|sample|template|dist)$/;
const NAMES = [
  /^\.env/,
  /^(id_(rsa|dsa|ecdsa|ed25519)(_\w+)?|authorized_keys2?|known_hosts|kubeconfig)$/,
  /\.(pem|key|p12|pfx|ppk|kdbx|keystore|jks|tfvars(\.json)?|tfstate(\.backup)?)$/,
  /^\.(netrc|npmrc|pypirc|yarnrc(\.yml)?|pgpass|git-credentials|htpasswd|vault-token|s3cfg|boto|my\.cnf)$/,
  /^\.?(credentials|secrets?|tokens?)\.(json|ya?ml|toml|ini|cfg|conf|env|txt|properties|xml)$/,
  /^\.?credentials$/,
  /_history$/,
];

/** Names of secret files that ordinary files have too: design tokens, a package manager's options, a certificate. */
const DOUBTFUL =
  /^\.?tokens?\.\w+$|^\.(npmrc|yarnrc(\.yml)?)$|\.pem$|^[^.].*_history$|^\.env(rc$|[a-z]|.*\.([cm]?[jt]s|py|md)$)/;
/** Translations and schemas are named after the screen or the record that they describe. */
const DESCRIBES = /(^|\/)(locales?|i18n|l10n|lang|translations?|schemas?)\/.*\.(json|ya?ml|properties|xml)$/;
const CREDENTIAL = [
  /PRIVATE KEY/,
  /:\/\/[^\s/:@]{1,200}:[^\s/@$]{1,200}@/,
  /(token|secret|passw(or)?d|auth|key|credential|bearer)["']?\s*[:=]\s*["']?(?![$<{#]|process\.|var\()(?=[^\s"']{0,200}[\d_-])[^\s"',;()]{6}/i,
];
/** Long, with letters and digits mixed: no word, colour or size looks like this. */
const RANDOM_RUN = /(?<![a-z\d])(?=[a-z\d]{0,19}\d)(?=[a-z\d]{0,19}[a-z])[a-z\d]{20}|[\da-f]{8}(-[\da-f]{4}){3}-/i;
const PUBLIC_BLOCK = /-----BEGIN (CERTIFICATE|PUBLIC KEY)-----[\w\s+/=]*-----END \1-----/g;

/** For comparing names as a file system that ignores case and Unicode form would. */
export function foldPath(path: string): string {
  return path.normalize("NFKC").toLowerCase().replaceAll("\\", "/");
}

export function isSecretPath(path: string): boolean {
  const folded = foldPath(path);
  if (FOLDERS.test(folded) || PROCESS_ENVIRONMENT.test(folded)) return true;
  const name = folded.slice(folded.lastIndexOf("/") + 1);
  return !TEMPLATE.test(name) && NAMES.some((pattern) => pattern.test(name));
}

/** Whether a file must be kept from a model. Its name decides, and where the name leaves doubt, its text. */
export function isSecretFile(path: string, text: () => string): boolean {
  if (!isSecretPath(path)) return false;
  const folded = foldPath(path);
  const name = folded.slice(folded.lastIndexOf("/") + 1);
  if (FOLDERS.test(folded) || !(DOUBTFUL.test(name) || DESCRIBES.test(folded))) return true;
  const content = text().replace(PUBLIC_BLOCK, "");
  // A list of bare tokens has no keys to go by.
  if (/^\.?tokens?\.(txt|env)$/.test(name) || name === ".envrc")
    return /^(?!\s*(#|use |layout |dotenv|$))/m.test(content);
  return [...CREDENTIAL, RANDOM_RUN].some((pattern) => pattern.test(content));
}

/** Folders that hold logins only when they are directly under home; a project's `.docker` is ordinary. */
export function isHomeSecret(path: string, home: string): boolean {
  const [folded, foldedHome] = [foldPath(path), foldPath(home)];
  return folded.startsWith(foldedHome) && HOME_FOLDERS.test(folded.slice(foldedHome.length));
}
