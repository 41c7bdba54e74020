// How pi's file tools read a path. pi does not export this, so tool-paths.test.ts compares it with the real tools.
import { lstatSync } from "node:fs";
import { fileURLToPath, pathToFileURL } from "node:url";
import { toolPath } from "../base/paths.ts";

const UNICODE_SPACES = /[\u00a0\u2000-\u200a\u202f\u205f\u3000]/g;

/**
 * The absolute path that `read`, `edit`, `ls`, `grep` and `find` open: the first spelling that exists, or else the path
 * as written. `write` always takes it as written, which is `toolPath`.
 */
export function existingToolPath(given: string, cwd: string): string {
  const spellings = given.startsWith("file://")
    ? spellingsOf(fileURLToPath(given)).map((path) => pathToFileURL(path).href)
    : spellingsOf(given);
  const paths = [...new Set(spellings)].map((spelling) => toolPath(spelling, cwd));
  return (paths.length > 1 && paths.find(isThere)) || toolPath(given, cwd);
}

/** The path as written, then as macOS spells screenshots, accents and apostrophes, then the same with plain spaces. */
function spellingsOf(path: string): string[] {
  return [path, path.replace(UNICODE_SPACES, " ")].flatMap((text) => [
    text,
    text.replace(/ (AM|PM)\./gi, "\u202f$1."),
    text.normalize("NFD"),
    text.replaceAll("'", "\u2019"),
    text.normalize("NFD").replaceAll("'", "\u2019"),
  ]);
}

/**
 * pi tries the next spelling only after "no such file". Any other error, such as a denied permission, counts as found.
 */
function isThere(path: string): boolean {
  try {
    return Boolean(lstatSync(path));
  } catch (error) {
    return (error as NodeJS.ErrnoException).code !== "ENOENT";
  }
}
