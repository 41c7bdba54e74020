// Calls that may run, but whose result could quote a file that a `read` pattern names.
import { join } from "node:path";
import { tryLstat } from "../../lib/base/paths.ts";
import type { Dock } from "../../lib/session/dock.ts";
import type { Facts } from "../../lib/work/gate/call.ts";
import type { Terms, Withholds } from "../../lib/work/gate/rule.ts";
import { deniedFiles } from "./deny.ts";
import { EDIT_FAILED, EDIT_MADE, editResultWithheld, matchesWithheld } from "./prompt.ts";

/** What follows the file's name in a line of pi's grep: `:12: ` for a match, `-12- ` for the lines around it. */
const LINE_NUMBER = /([:-])\d+\1(?= |$)/g;

export function redactionFor(dock: Dock, { tool, reads, writes, named, partial }: Facts): Terms | undefined {
  if (tool === "grep") {
    const denied = deniedFiles(dock, "grep");
    if (!denied || !reads.some((path) => tryLstat(path)?.isDirectory())) return undefined;
    return { redact: (text) => withoutDeniedLines(text, [...reads, ...named.reads], denied) };
  }
  // An edit that does not fit answers with the nearest lines of the file.
  const denied = partial ? deniedFiles(dock) : undefined;
  const why = denied && [...writes, ...named.writes].map(denied).find(Boolean);
  if (!why) return undefined;
  return { redact: () => editResultWithheld(why), after: ({ isError }) => (isError ? EDIT_FAILED : EDIT_MADE) };
}

/** `folders` are the spellings of the folder that was searched. */
function withoutDeniedLines(text: string, folders: string[], denied: Withholds): string {
  const withheld = new Set<string>();
  const pathsOf = (name: string): string[] => folders.map((folder) => join(folder, name));
  const kept = text.split("\n").filter((line) => {
    // A name may itself hold what looks like a line number, so each place where the name could end is tried.
    const names = [...line.matchAll(LINE_NUMBER)].map(({ index }) => line.slice(0, index));
    const files = names.filter((name) => pathsOf(name).some((path) => tryLstat(path)?.isFile()));
    // A line that cannot be traced to its file may be from a denied one.
    const hidden = files.length > 0 ? files.find((name) => pathsOf(name).some(denied)) : names[0];
    if (hidden !== undefined) withheld.add(hidden);
    return hidden === undefined;
  });
  return withheld.size > 0 ? `${kept.join("\n")}\n\n${matchesWithheld(withheld.size)}`.trimStart() : text;
}
