// What differs on native Windows.

export const onWindows = (): boolean => process.platform === "win32";

/** What a user on Windows has in place of a feature, or of a part of it. */
export const ON_WINDOWS: Record<string, string> = {
  bash: "pi's own bash runs, with no background jobs",
  edit: "pi's own edit runs",
  undo: "changes are not recorded, so there is no /undo",
  dev: "servers are not kept running",
  ports: "ports are not listed",
  permissions: "Auto asks about every command, and no command is remembered",
  scope: "a commit is checked only before its command starts, and one that cannot be foreseen asks",
  swarm: "no proofs run, and lanes get no copy of the dependencies",
};

const RESERVED = /^(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[\d¹²³]) *(\.|$)/i;

/** Why no rule can tell which file Windows would open for this absolute path. `cwd` may itself be on a network share. */
export function windowsPathDoubt(path: string, cwd: string): string | undefined {
  const shareOf = (it: string): string | undefined =>
    /^[\\/]{2}[^\\/]*[\\/]?[^\\/]*/.exec(it)?.[0].toLowerCase().replaceAll("/", "\\");
  const share = shareOf(path);
  if (share && share !== shareOf(cwd)) return "is a network or device path";
  const names = path.replace(/^(?:[\\/]{2}[?.][\\/])?[a-z]:/i, "").split(/[\\/]/);
  if (names.some((name) => name.includes(":"))) return "names a stream of a file";
  if (names.some((name) => RESERVED.test(name))) return "has a name that Windows keeps for a device";
  if (names.some((name) => /[. ]$/.test(name) && !/^\.\.?$/.test(name)))
    return "has a name that ends in a dot or space";
  return undefined;
}

/** The name that a program is known by, whatever its folder, letter case and ending. */
export function windowsProgramName(program: string): string {
  return program.toLowerCase().replace(/^.*[\\/]|\.(exe|cmd|bat|com|ps1)$/g, "");
}
