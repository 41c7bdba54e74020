// The files whose values the guard knows.
// It loads with every pi, and as plain JavaScript it needs no compiling at a cold start.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { isSecretPath } from "../../base/secrets/names.mjs";

/** @typedef {{ files: string[], folders: string[] }} Listing */
/** @typedef {(folder: string) => Listing | undefined} List */

const MAX_DEPTH = 4;
const MAX_FOLDERS = 1000;
const NOT_THE_PROJECTS = /^(\.git|node_modules|vendor|\.?venv|target|dist|build|\.next|\.cache|__pycache__)$/;
/** What stands in these is a secret only now and then, and the rest would be taken for one. */
const NO_SETTINGS = /_history$|known_hosts$|authorized_keys2?$|\.pub$/;

/**
 * Where we and pi keep logins. `probeSessions` holds a folder for each of the probe's sessions.
 * @param {string} data
 * @param {string} agent
 * @returns {{ files: string[], probeSessions: string }}
 */
export function loginPlaces(data, agent) {
  return {
    files: [join(data, "jira.json"), join(data, "probe.json"), join(agent, "auth.json"), join(agent, "models.json")],
    probeSessions: join(data, "drydock", "probe-sessions"),
  };
}

/**
 * @param {string} probeSessions
 * @param {List} list
 * @returns {string[]}
 */
export function cookieJars(probeSessions, list) {
  return (list(probeSessions)?.folders ?? []).map((folder) => join(folder, "credentials.json"));
}

/**
 * A folder's secret files, and the folders to search next.
 * @param {string} folder
 * @returns {Listing}
 */
export function listFolder(folder) {
  const entries = readdirSync(folder, { withFileTypes: true });
  const files = entries.filter((it) => !it.isDirectory() && isSecretPath(it.name) && !NO_SETTINGS.test(it.name));
  const folders = entries.filter((it) => it.isDirectory() && !NOT_THE_PROJECTS.test(it.name));
  return { files: files.map(({ name }) => join(folder, name)), folders: folders.map(({ name }) => join(folder, name)) };
}

/**
 * Level by level, so that the limit leaves out the deepest folders.
 * @param {string} root
 * @param {List} list
 * @returns {string[]}
 */
export function secretFiles(root, list) {
  const files = [];
  let [level, left] = [[root], MAX_FOLDERS];
  for (let depth = 0; depth <= MAX_DEPTH; depth++) {
    const listings = level.slice(0, left).flatMap((folder) => list(folder) ?? []);
    left -= listings.length;
    files.push(...listings.flatMap((it) => it.files));
    level = listings.flatMap((it) => it.folders);
  }
  return files;
}
