// Which files and lines can hold a bug.
import { kindOf } from "../../extensions/swarm/review/file-kind.ts";
import { isMachineMade } from "../../extensions/swarm/review/omit.ts";
import { isSecretPath } from "../../lib/base/secrets/files.ts";

const NON_SOURCE_FOLDER =
  /(^|\/)(\.[^/]+|docs?|man|examples?|bench(es|marks?)?|vendor|third[-_]party|[\w-]+[-_]tests?)\//i;
const NON_SOURCE_NAME =
  /(^|\/)(\.[^/]*|(README|CHANGE(S|LOG)|NEWS|LICEN[CS]E|AUTHORS|COPYING)|go\.mod)$|\.(\d|test-d\.ts)$/;
const COMMENT = /^\s*(\/\/|\/\*|\*(\s|\/|$)|#(\s|$)|--\s|<!--)/;
const IMPORT = /^\s*(import\s|from \S+ import\s|use [\w:]+.*;|#\s*include\b)/;

export function isSource(path: string): boolean {
  if (NON_SOURCE_FOLDER.test(path) || NON_SOURCE_NAME.test(path)) return false;
  return kindOf(path) === "source" && !isMachineMade(path) && !isSecretPath(path);
}

/** Not a blank line, a lone bracket, a comment or an import. */
export function isCode(line: string): boolean {
  return /[\p{L}\p{N}]/u.test(line) && !COMMENT.test(line) && !IMPORT.test(line);
}

/** A line without what a formatter may change. */
export function withoutFormatting(line: string): string {
  return line.replace(/[\s;,]/g, "").replaceAll("'", '"');
}
