import { asData, oneLine } from "../../lib/base/outside-text.mjs";

const MAX_FILES_BYTES = 700;

export interface Status {
  /** Nothing when HEAD is detached. */
  branch?: string;
  upstream?: string;
  /** Nothing when the upstream branch is gone. */
  distance?: { ahead: number; behind: number };
  /** The first of the `changed` files. */
  files: { code: string; path: string }[];
  changed: number;
  commits: string[];
  /** Filters were switched off, so a file that only they would show as unchanged is listed. */
  unfiltered: boolean;
}

export function describe(status: Status): string {
  const { files, commits, unfiltered } = status;
  const changes = `Changes${unfiltered ? " (git filters not run)" : ""}:`;
  return asData(
    "git_status",
    [
      "Automatic snapshot, not from the user.",
      branchLine(status),
      ...(files.length > 0 ? [changes, ...fileLines(status)] : ["No changes."]),
      ...(commits.length > 0 ? ["Last commits:", ...commits.map((it) => oneLine(it, 80))] : ["No commits yet."]),
    ].join("\n"),
  );
}

function branchLine({ branch, upstream, distance }: Status): string {
  if (!branch) return "Detached HEAD";
  const name = `Branch ${oneLine(branch, 100)}`;
  if (!upstream) return `${name}, no upstream`;
  const state = distance ? `${distance.ahead} ahead, ${distance.behind} behind` : "gone";
  return `${name}, upstream ${oneLine(upstream, 100)}: ${state}`;
}

function fileLines({ files, changed }: Status): string[] {
  let bytes = 0;
  const lines = files
    .map(({ code, path }) => `${code} ${path.length > 120 ? `…${path.slice(-119).toWellFormed()}` : path}`)
    .filter((line) => {
      bytes += Buffer.byteLength(line);
      return bytes <= MAX_FILES_BYTES;
    });
  return lines.length < changed ? [...lines, `and ${changed - lines.length} more`] : lines;
}
