// Unpacking an archive replaces files that the command does not name.
import { readdirSync } from "node:fs";
import { realPath, tryLstat } from "../../../lib/base/paths.ts";
import { programName } from "../../../lib/base/shell/expand.ts";
import { hasOption, parseOptions } from "../../../lib/base/shell/options.ts";
import { joinUnresolved } from "../../../lib/base/shell/overwrites.ts";
import { isTemporaryFolder } from "./scratch.ts";

interface Unpacker {
  names: RegExp;
  /** With one of these options it unpacks and replaces, unless it is given one of `keeps`. */
  replaces: string;
  keeps?: string;
  /** Options that name the folder. */
  into: string;
  valued?: string;
  /** Its first word is a group of options even without a dash. */
  dashless?: true;
}

const UNPACKERS: Unpacker[] = [
  {
    names: /^(g|bsd)?tar$/,
    replaces: "-x --extract --get",
    keeps: "-k -O --keep-old-files --skip-old-files --to-stdout",
    into: "-C --directory",
    valued: "-f",
    dashless: true,
  },
  { names: /^unzip$/, replaces: "-o", into: "-d", valued: "-x" },
  { names: /^jar$/, replaces: "-x --extract", into: "--dir", valued: "-f", dashless: true },
  { names: /^7z[arz]?$/, replaces: "-x -e", into: "-o", dashless: true },
];

/** Whether the command unpacks into a folder that holds files, or may. `changed` tells what the line writes first. */
export function unpacksOver(
  [name = "", ...given]: string[],
  folder: string | undefined,
  changed: (path: string) => boolean,
): boolean {
  const row = UNPACKERS.find(({ names }) => names.test(programName(name)));
  if (!row) return false;
  const words = row.dashless ? given.map((word, at) => (at === 0 ? word.replace(/^(?!-)/, "-") : word)) : given;
  const valued = `${row.into} ${row.valued ?? ""}`.trim();
  if (!hasOption(words, row.replaces, valued) || hasOption(words, row.keeps, valued)) return false;
  const named = parseOptions(words, valued).values.filter(({ option }) => row.into.split(" ").includes(option));
  return (named.length > 0 ? named : [{ value: "." }]).some(({ value }) => {
    if (!folder || /[$`]/.test(value)) return true;
    const path = realPath(joinUnresolved(folder, value));
    if (isTemporaryFolder(path)) return false;
    return changed(path) || (tryLstat(path)?.isDirectory() === true && readdirSync(path).length > 0);
  });
}
