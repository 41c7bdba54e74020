// The names of files that are there to hold secrets.
// It loads with every pi, and as plain JavaScript it needs no compiling at a cold start.

export const FOLDERS = /(^|\/)\.(ssh|aws|gnupg|kube)(\/|$)/;
const PROCESS_ENVIRONMENT = /^\/proc\/.+\/environ$/;
const TEMPLATE =
  /[._-](example|sample|template|tm?pl|dist)$|(^|[._-])(example|sample|template)\.(env|tfvars|json|ya?ml|toml)$/;
const NAMES = [
  /^\.env|\.env(\.(bak|backup|old|local))?$|^\.(dev\.vars|flaskenv|secrets)$/,
  /^(id_(rsa|dsa|ecdsa|ed25519)(_\w+)?|authorized_keys2?|known_hosts|kubeconfig)$/,
  /\.(pem|key|p12|pfx|ppk|kdbx|kubeconfig|keystore|jks|tfvars(\.json)?|tfstate(\.backup)?)$/,
  /^\.(netrc|npmrc|pypirc|yarnrc(\.yml)?|pgpass|git-credentials|htpasswd|vault-token|vault[_-]pass(word)?(\.txt)?|s3cfg|boto|my\.cnf)$/,
  /^\.?(credentials|secrets?|tokens?)\.(json|ya?ml|toml|ini|cfg|conf|env|txt|properties|xml)$/,
  /^(\.?credentials|_netrc|passwords\.(txt|csv)|client_secret_.+\.json|key(store)?\.properties)$/,
  /^(secrets\.(prod|production|staging|dev|local)|(prod|production|staging|dev|local)\.secrets)\.(json|ya?ml|toml)$/,
  /_history$/,
];

/**
 * For comparing names as a file system that ignores case and Unicode form would.
 * @param {string} path
 * @returns {string}
 */
export function foldPath(path) {
  return path.normalize("NFKC").toLowerCase().replaceAll("\\", "/");
}

/**
 * @param {string} path
 * @returns {boolean}
 */
export function isSecretPath(path) {
  const folded = foldPath(path);
  if (FOLDERS.test(folded) || PROCESS_ENVIRONMENT.test(folded)) return true;
  const name = folded.slice(folded.lastIndexOf("/") + 1);
  return !TEMPLATE.test(name) && NAMES.some((pattern) => pattern.test(name));
}
