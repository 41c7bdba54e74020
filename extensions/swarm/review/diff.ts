// Reads one repository's diff out of git, as rows that know their line in the new file.
import type { StructuredPatch } from "diff";
// The package's index would load twenty modules before a review's first request.
import { parsePatch } from "diff/lib/patch/parse.js";
import { git, splitNul } from "../../../lib/work/git/git.ts";

export interface Row {
  kind: " " | "+" | "-";
  /** In the new file. A removed row has the number of the line that now stands in its place. */
  line: number;
  text: string;
}

export interface Patch {
  path: string;
  /** The path before a rename. */
  oldPath?: string;
  /** git's letter: A, D, M, R or T. */
  status: string;
  /** As git writes them, such as `100644`. */
  modes: [before: string, after: string];
  binary: boolean;
  rows: Row[];
}

export interface DiffOptions {
  /** The commit to compare with. Without it, the files that the index in `env` lists. */
  to?: string;
  /** What goes before the verb. */
  gitOptions?: string[];
  env: NodeJS.ProcessEnv;
  signal?: AbortSignal;
  /** Files that git takes for binary. */
  asText?: string[];
}

export const BIG_FILE_MB = 4;
export const LINK = "120000";
export const SUBMODULE = "160000";
/** Far more than is shown, so that the function around a change is among the rows. */
const CONTEXT_LINES = 200;
const CONFIG = [
  "-c",
  `core.bigFileThreshold=${BIG_FILE_MB}m`,
  "-c",
  "diff.autoRefreshIndex=true",
  "--literal-pathspecs",
];
const FORMAT = [
  ...["--no-ext-diff", "--no-textconv", "--no-color", "--no-relative", "--submodule=short", "--ignore-submodules=none"],
  ...["--raw", "-z", "--patch", `--unified=${CONTEXT_LINES}`, "--find-renames", "--diff-algorithm=histogram"],
  ...["--src-prefix=a/", "--dst-prefix=b/", "-O/dev/null", "--inter-hunk-context=0", "-l1000"],
];

export async function readPatches(root: string, from: string, options: DiffOptions): Promise<Patch[]> {
  const { to, gitOptions = [], env, signal, asText = [] } = options;
  const words = [...FORMAT, ...(asText.length > 0 ? ["--text"] : []), from, ...(to ? [to] : []), "--", ...asText];
  return parse(await git(root, [...gitOptions, ...CONFIG, "diff", ...words], { env, signal }));
}

export function changedLines(rows: Row[]): number {
  return rows.reduce((sum, { kind }) => sum + (kind === " " ? 0 : 1), 0);
}

export function changedChars(rows: Row[]): number {
  return rows.reduce((sum, { kind, text }) => sum + (kind === " " ? 0 : text.length + 1), 0);
}

/**
 * Pairs the raw list with the patches after it, which come in the same order. Names and modes are taken from the list:
 * `parsePatch` drops the spaces that end a name, and gives no mode unless it changed, so it cannot tell a submodule.
 */
function parse(output: string): Patch[] {
  const split = output.indexOf("\0\0");
  if (split < 0) return [];
  const parsed = parsePatch(`${output.slice(split + 2)}\n`);
  let used = 0;
  const raw = splitNul(output.slice(0, split + 1));
  const patches: Patch[] = [];
  for (let at = 0; at < raw.length; ) {
    const [before = "", after = "", , , [status = ""] = ""] = (raw[at++] ?? "").slice(1).split(" ");
    const oldPath = status === "R" ? raw[at++] : undefined;
    // A file that became a link, or the reverse, has two patches.
    const own = parsed.slice(used, used + (status === "T" ? 2 : 1));
    used += status === "T" ? 2 : 1;
    const binary = own.some(({ isBinary }) => isBinary);
    patches.push({ path: raw[at++] ?? "", oldPath, status, modes: [before, after], binary, rows: own.flatMap(rowsOf) });
  }
  if (used !== parsed.length) throw new Error("The files changed while git was reading them. Try again.");
  return patches;
}

function rowsOf({ hunks }: StructuredPatch): Row[] {
  const rows: Row[] = [];
  for (const { newStart, lines } of hunks) {
    let line = newStart;
    for (const text of lines) {
      const kind = text[0] ?? " ";
      if (kind === "-") rows.push({ kind, line, text: text.slice(1) });
      else if (kind === "+" || kind === " ") rows.push({ kind, line: line++, text: text.slice(1) });
    }
  }
  return rows;
}
