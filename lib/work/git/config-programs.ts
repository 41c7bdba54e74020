// A repository's own configuration can make even `git status` run a program.
import { realPath, tryLstat } from "../../base/real-path.mjs";
import { splitNul, tryGit } from "./git.ts";
import { ownConfigText } from "./own-config.mjs";

const PROGRAM_KEYS = [
  /^core\.(fsmonitor|hookspath|pager|editor|sshcommand|askpass|gitproxy|alternaterefscommand)$/,
  /^(diff\.external|sequence\.editor|interactive\.difffilter|uploadpack\.packobjectshook|pager\..+)$/,
  /\.(textconv|command|cmd|driver|clean|smudge|process|program|helper|uploadpack|receivepack|vcs|defaultkeycommand)$/,
  /^(difftool|mergetool|browser|man)\..+\.path$/,
  /^protocol\.(ext\.)?allow$/,
];
const SWITCH = /^(core\.fsmonitor|pager\..+)\n(true|false|yes|no|on|off|0|1)$/i;
const MAX_REMEMBERED = 32;
/** Cached answers, keyed by the configuration's text so that they cannot go stale. */
const answers = new Map<string, boolean>();

function namesProgram(entry: string): boolean {
  const [key = "", value = ""] = entry.split("\n");
  return !SWITCH.test(entry) && (PROGRAM_KEYS.some((pattern) => pattern.test(key)) || value.startsWith("!"));
}

/**
 * Whether the repository's own configuration names a program. The user's global settings are ignored. A configuration
 * that git cannot read counts as naming one.
 */
export async function configNamesProgram(folder: string, signal?: AbortSignal): Promise<boolean> {
  if (!tryLstat(folder)) return false;
  const text = ownConfigText(realPath(folder));
  const known = text === undefined ? undefined : answers.get(text);
  if (known !== undefined) return known;
  const { code, stdout } = await tryGit(folder, ["config", "--list", "--show-scope", "--includes", "-z"], { signal });
  const parts = splitNul(stdout);
  const own = parts.filter((_, at) => at % 2 === 1 && /^(local|worktree)$/.test(parts[at - 1] ?? ""));
  const answer = code !== 0 || own.some(namesProgram);
  if (answers.size >= MAX_REMEMBERED) answers.clear();
  if (text !== undefined && code === 0 && text === ownConfigText(realPath(folder))) answers.set(text, answer);
  return answer;
}
