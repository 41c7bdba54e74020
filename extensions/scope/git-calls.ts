// What a command line shows of its git calls, and what a plain commit among them would contain.
import { basename, resolve } from "node:path";
import { gitCall } from "../../lib/base/shell/git.ts";
import { commandsOf } from "../../lib/base/shell/walk.ts";
import { onWindows, windowsProgramName } from "../../lib/host/windows.ts";
import type { ShellCall } from "../../lib/work/gate/call.ts";
import { git, splitNul, tryGit } from "../../lib/work/git/git.ts";

export interface Step {
  /** git's subcommand. None for another program. */
  action?: string;
  program: string;
  args: string[];
  cwd: string;
  /** No option but `-C` stands before the subcommand. */
  plain: boolean;
}

export const READING = ["status", "diff", "log", "show", "rev-parse", "ls-files", "grep", "blame", "branch"];
const PLAIN_ADD = /^(-[Aufv]+|--(all|update|force|verbose)?|[^-].*)$/s;
const PLAIN_COMMIT = /^(-[aqnsv]+|--(all|quiet|no-verify|signoff|amend|no-edit|allow-empty|message=.*))$/s;

export function stepsOf(shell: ShellCall): { steps: Step[]; complete: boolean } {
  const { commands, complete } = commandsOf(shell);
  const steps = commands.map(({ words, cwd: from }): Step => {
    const [program = "", ...args] = words;
    const step = { program, args, cwd: from ?? shell.cwd, plain: true };
    if ((onWindows() ? windowsProgramName(program) : basename(program)) !== "git") return step;
    const { verb, words: rest, folders, globals } = gitCall(args);
    const plain = globals.length === folders.length;
    return { program, action: verb || undefined, args: rest, cwd: resolve(step.cwd, ...folders), plain };
  });
  return { steps, complete };
}

export async function repoAt(folder: string): Promise<string | undefined> {
  const { code, stdout } = await tryGit(folder, ["rev-parse", "--show-toplevel"]);
  return code === 0 ? stdout.replace(/\n$/, "") : undefined;
}

/** Each staged path, with the id of its staged content. */
export async function stagedIn(repo: string): Promise<Map<string, string>> {
  const raw = splitNul(await git(repo, ["diff", "--cached", "--raw", "-z", "--no-abbrev", "--no-renames"]));
  return new Map(raw.flatMap((path, at) => (at % 2 ? [[path, raw[at - 1]?.split(" ")[3] ?? ""] as const] : [])));
}

/**
 * The paths of a commit that only `git add` and reading come before, so that the gate can ask in its one dialog.
 * Any other commit is left to the hook.
 */
export async function predictCommit(steps: Step[]): Promise<{ repo: string; paths: string[] } | undefined> {
  const at = steps.findIndex(({ action }) => action === "commit");
  const commit = steps[at];
  if (!commit) return undefined;
  const before = steps.slice(0, at).filter((it) => it.program !== "cd" && !READING.includes(it.action ?? ""));
  const isPlainAdd = (it: Step): boolean =>
    it.action === "add" && it.plain && it.args.every((arg) => PLAIN_ADD.test(arg));
  const takesMessage = (arg = ""): boolean => /^(-[aqnsv]*m|--message)$/.test(arg);
  const options = commit.args.filter((_, index) => !takesMessage(commit.args[index - 1]));
  if (!before.every(isPlainAdd) || !options.every((arg) => PLAIN_COMMIT.test(arg) || takesMessage(arg)))
    return undefined;
  const repo = await repoAt(commit.cwd);
  if (!repo || before.some(({ cwd }) => cwd !== commit.cwd)) return undefined;
  // Reading files runs the repository's own filters, and nobody has allowed this command yet.
  const config = await git(repo, ["config", "--list", "--show-scope", "--name-only"]);
  const sides = ["MERGE_HEAD", "REBASE_HEAD"].map((name) => tryGit(repo, ["rev-parse", "--quiet", "--verify", name]));
  const merging = (await Promise.all(sides)).some(({ code }) => code === 0);
  if (/^(local|worktree)\t(filter|submodule)\./m.test(config) || merging) return undefined;
  const adds = before.map(({ args }) => args);
  if (options.some((arg) => /^(-[a-z]*a[a-z]*|--all)$/.test(arg))) adds.push(["--update"]);
  const staged = await stagedIn(repo);
  const paths = new Set(staged.keys());
  const restaged: string[] = [];
  for (const args of adds) {
    const { code, stdout } = await tryGit(commit.cwd, ["add", "--dry-run", ...args]);
    if (code !== 0) return undefined;
    for (const [, verb, path = ""] of stdout.matchAll(/^(add|remove) '(.*)'$/gm)) {
      // Removing a staged file may leave nothing of it to commit.
      if (verb === "add" || !paths.delete(path)) paths.add(path);
      if (verb === "add" && staged.has(path)) restaged.push(path);
    }
  }
  if (restaged.length > 0) {
    // A staged change that was undone in the work tree, as by `/scope undo`, leaves the index when it is added again.
    const { code, stdout } = await tryGit(repo, ["diff", "--name-only", "-z", "--no-renames", "HEAD", "--"]);
    const differing = new Set(splitNul(stdout));
    for (const path of restaged) if (code === 0 && !differing.has(path)) paths.delete(path);
  }
  return { repo, paths: [...paths] };
}
