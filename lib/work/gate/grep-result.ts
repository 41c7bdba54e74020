// Takes some files' lines out of the result of pi's grep.
import { join } from "node:path";
import { tryLstat } from "../../base/paths.ts";

/** What follows the file's name in a line of pi's grep: `:12: ` for a match, `-12- ` for the lines around it. */
const LINE_NUMBER = /([:-])\d+\1(?= |$)/g;

/** `folders` are the spellings of the folder that was searched. `note` words what was left out. With `offDisk`, any name may be a file's. */
export function withoutMatchesIn(
  text: string,
  folders: string[],
  isWithheld: (path: string) => unknown,
  note: (files: number) => string,
  offDisk = false,
): string {
  const withheld = new Set<string>();
  const pathsOf = (name: string): string[] => folders.map((folder) => join(folder, name));
  const kept = text.split("\n").filter((line) => {
    // A name may itself hold what looks like a line number, so each place where the name could end is tried.
    const names = [...line.matchAll(LINE_NUMBER)].map(({ index }) => line.slice(0, index));
    const files = names.filter((name) => offDisk || pathsOf(name).some((path) => tryLstat(path)?.isFile()));
    // A line that cannot be traced to its file may be from a withheld one.
    const hidden = files.length > 0 ? files.find((name) => pathsOf(name).some(isWithheld)) : names[0];
    if (hidden !== undefined) withheld.add(hidden);
    return hidden === undefined;
  });
  return withheld.size > 0 ? `${kept.join("\n")}\n\n${note(withheld.size)}`.trimStart() : text;
}
