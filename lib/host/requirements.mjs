// The oldest pi and Node that this package runs on. Plain JavaScript, because the launchers and the set-up script
// ask before they can load TypeScript.
import { readFileSync } from "node:fs";

export const OLDEST_PI = "1.11.0";

/** @returns {string} The version in `engines` of package.json. */
export function oldestNode() {
  const { engines } = JSON.parse(readFileSync(new URL("../../package.json", import.meta.url), "utf8"));
  return engines.node.replace(">=", "");
}

/**
 * Compares three numbers each, and ignores a suffix such as `-rc.1`. `localeCompare` would first load ICU's collator.
 * @param {string} version
 * @param {string} than
 * @returns {boolean}
 */
export function isOlder(version, than) {
  const [ours, theirs] = [version.split(/[.+-]/, 3), than.split(".")];
  const differences = theirs.map((part, at) => Number(ours[at] ?? 0) - Number(part));
  return (differences.find(Boolean) ?? 0) < 0;
}
