// Tells without loading the guard that a short text holds nothing that the guard would mask.
// It loads with every pi, and as plain JavaScript it needs no compiling at a cold start.
import { existsSync, readFileSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { unescape as percentDecoded } from "node:querystring";
import { tryLstat } from "../../base/real-path.mjs";
import { cookieJars, listFolder, loginPlaces, secretFiles } from "./sources.mjs";

/** @import { Listing } from "./sources.mjs" */

/** No known value is shorter. */
const PIECE_CHARS = 8;
/** The guard searches a larger file faster. */
const MAX_FILE_BYTES = 64 << 10;
/** Escapes and control characters, behind which only the guard finds a value. */
const ESCAPED = /\\|[^\n -\uffff]/;
/** What a file may have within a value that the value itself has not. */
const NOT_OF_THE_VALUE = /[^ -\uffff]\[[\d;]*[mK]|[\\\0]/g;

/** The pieces that a provider's token or a key has, and what tells such a piece from words. */
const [LONG_RUN, NOT_WORDS] = [/[\w+-]{20,}|[A-Za-z\d+/]{40,}/g, /\d|[A-Z][a-z]?[A-Z][a-z]?[A-Z]/];
/** The places where the guard looks for a secret: after its name, in a URL's login, in a header, after a program. */
const PLACE =
  /(?:pass(?:wd|word|phrase)?|pwd?|secret|token|key|credentials?|auth|session(?:id)?|sid|sig(?:nature)?)(?:[_-]\w+)?[^\w\n/.-]|:\/\/.*@|basic |bearer |mysql|mariadb|docker login|identified by|redis-cli|curl|private key/i;

/**
 * Whether the guard may find something, by its shape, its place or its value.
 * @param {string} text
 * @param {{ cwd: string, data: string, agent: string }} folders `cwd` is a real path.
 * @returns {boolean}
 */
export function mayHoldSecret(text, folders) {
  const hasToken = (text.match(LONG_RUN) ?? []).some((run) => NOT_WORDS.test(run));
  return hasToken || PLACE.test(text) || mayShowKnownValue(text, folders);
}

/**
 * It never says no wrongly. Each known value is a part of a variable or a file, so a text that shows one shares eight
 * characters in a row with that source.
 * @param {string} text
 * @param {{ cwd: string, data: string, agent: string }} folders
 * @returns {boolean}
 */
function mayShowKnownValue(text, { cwd, data, agent }) {
  if (ESCAPED.test(text)) return true;
  const seen = readingsOf(text).join("\n");
  /** @type {(source: string) => boolean} */
  const sharesPiece = (source) => {
    const plain = source.replace(NOT_OF_THE_VALUE, "");
    const all = [...new Set([source, plain, percentDecoded(source), percentDecoded(plain)])].join("\n");
    for (let at = 0; at + PIECE_CHARS <= seen.length; at++)
      if (all.includes(seen.slice(at, at + PIECE_CHARS))) return true;
    return false;
  };
  // A variable counts as a whole, unless it has a URL's login or a private key in it.
  const inEnvironment = Object.values(process.env).some((value = "") =>
    /:\/\/.*@|PRIVATE KEY/s.test(value)
      ? sharesPiece(value)
      : value.trim().length >= PIECE_CHARS && seen.includes(value.trim()),
  );
  if (inEnvironment) return true;
  const { files, probeSessions } = loginPlaces(data, agent);
  const inProject = [...new Set([cwd, checkoutOf(cwd)])].flatMap((root) => secretFiles(root, tryList));
  return [...new Set([...files, ...cookieJars(probeSessions, tryList), ...inProject])].some((path) => {
    try {
      const size = statSync(path, { throwIfNoEntry: false })?.size ?? 0;
      return size > MAX_FILE_BYTES || (size > 0 && sharesPiece(readFileSync(path, "utf8")));
    } catch {
      // The guard cannot read it either.
      return false;
    }
  });
}

/**
 * The text, and what it says as a URL, a form or base64.
 * @param {string} text
 * @returns {string[]}
 */
function readingsOf(text) {
  const decoded = (text.match(/[A-Za-z\d+/]{11,}/g) ?? []).flatMap((run) =>
    [0, 1, 2, 3].map((from) => Buffer.from(run.slice(from), "base64").toString()),
  );
  return [...new Set([text, percentDecoded(text), percentDecoded(text.replaceAll("+", " ")), ...decoded])];
}

/**
 * @param {string} folder
 * @returns {string}
 */
function checkoutOf(folder) {
  return tryLstat(join(folder, ".git")) || dirname(folder) === folder ? folder : checkoutOf(dirname(folder));
}

/**
 * @param {string} folder
 * @returns {Listing | undefined}
 */
function tryList(folder) {
  try {
    return existsSync(folder) ? listFolder(folder) : undefined;
  } catch {
    return undefined;
  }
}
