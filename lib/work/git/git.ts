// The one way that we run git, and the one place that decides whether it runs in the sandbox.
import { resolve } from "node:path";
import type { ByteString } from "../../base/byte-string.ts";
import { loader } from "../../base/lazy.ts";
import { oneLine } from "../../base/outside-text.mjs";
import { realPath } from "../../base/real-path.mjs";
import { type GitResult, type StartOptions, startGit, UNSET_REPO_ENV } from "../process/git.ts";
import type { SandboxState } from "../sandbox/policy.ts";
import { strictestSandbox, WORKTREES_SUFFIX } from "../sandbox/state.ts";
import type { PreparedGit } from "./confine.ts";

const load = loader<{
  "../sandbox/lane-folders": typeof import("../sandbox/lane-folders.ts");
  confine: typeof import("./confine.ts");
}>(import.meta.url);

export type { GitResult };

export interface GitOptions extends StartOptions {
  env?: NodeJS.ProcessEnv;
  /** The folders whose files this call changes. A confined git can otherwise write only git's data and temporary files. */
  writes?: string[];
  /** The sandbox of the session whose user asked for this call. Without it, the strictest in this process holds. */
  sandbox?: SandboxState;
}

/** Our bookkeeping runs no hook or file monitor, and its output does not depend on the user's preferences. */
const CONFIG = [
  "core.hooksPath=/dev/null",
  "core.fsmonitor=false",
  "core.quotePath=false",
  "core.splitIndex=false",
  "core.ignoreStat=false",
  "core.checkStat=default",
  "core.trustctime=true",
];
const ENV = {
  LC_ALL: "C",
  GIT_OPTIONAL_LOCKS: "0",
  GIT_TERMINAL_PROMPT: "0",
  GIT_DIFF_OPTS: undefined,
  GIT_LITERAL_PATHSPECS: undefined,
  GIT_GLOB_PATHSPECS: undefined,
  GIT_NOGLOB_PATHSPECS: undefined,
  GIT_ICASE_PATHSPECS: undefined,
};

/** A partial clone would fetch what it lacks, and keep it. */
export const NO_FETCH = { GIT_NO_LAZY_FETCH: "1", GIT_ALLOW_PROTOCOL: "none" };

export const RAN_CONFINED = "git ran in the sandbox, which may have stopped a program that it needs. See /sandbox.";

/** The command that runs git with the user's own hooks and settings, confined if it must be. */
export async function prepareGit(cwd: string, args: string[], options: GitOptions): Promise<PreparedGit> {
  const command = {
    program: "git",
    args: ["-C", resolve(cwd), ...args],
    env: { ...process.env, ...UNSET_REPO_ENV, ...options.env },
  };
  const { sandbox = strictestSandbox(), writes = [] } = options;
  // A lane is confined even with the sandbox off, and it writes the attributes and scripts that git finds there.
  const mayBeLane = !options.sandbox && (resolve(cwd) + realPath(cwd)).includes(WORKTREES_SUFFIX);
  const laneRoot = mayBeLane ? (await load("../sandbox/lane-folders")).enclosingLaneRoot(cwd) : undefined;
  if (sandbox.mode === "off" && !laneRoot) return command;
  return (await load("confine")).confineGit(cwd, command, {
    mode: sandbox.mode,
    hidden: sandbox.hidden,
    laneRoot,
    writes,
  });
}

/** Runs git and gives its exit code. Throws only when it could not run to its end. */
export async function tryGit(cwd: string, args: string[], options: GitOptions = {}): Promise<GitResult> {
  const all = [...CONFIG.flatMap((setting) => ["-c", setting]), ...args];
  const command = await prepareGit(cwd, all, { ...options, env: { ...ENV, ...options.env } });
  const result = await startGit(cwd, command, options).finally(command.sweep);
  const explained = command.confined && result.code !== 0 && result.stderr;
  return explained ? { ...result, stderr: `${result.stderr}${RAN_CONFINED}\n` } : result;
}

/** Runs git and gives its output without the final newline. Any failure throws git's own words. */
export async function git(cwd: string, args: string[], options?: GitOptions): Promise<string> {
  const { code, stdout, stderr } = await tryGit(cwd, args, options);
  if (code !== 0) throw new Error(`git failed in ${cwd}: ${oneLine(stderr || stdout, 600)}`);
  return stdout.replace(/\n$/, "");
}

/** The fields of `-z` output. */
export function splitNul(output: string): string[] {
  return output.split("\0").slice(0, -1);
}

/** The paths of `-z` output that was read with `encoding: "latin1"`. */
export function splitPaths(output: string): ByteString[] {
  return splitNul(output) as ByteString[];
}

/** Paths as the input of a `-z` command. */
export function joinPaths(paths: ByteString[]): Buffer {
  return Buffer.from(paths.map((path) => `${path}\0`).join(""), "latin1");
}

/** The object that a name stands for, or nothing. The name is never read as an option. */
export async function revParse(cwd: string, name: string): Promise<string | undefined> {
  const { code, stdout } = await tryGit(cwd, ["rev-parse", "--quiet", "--verify", "--end-of-options", name]);
  return code === 0 ? stdout.trim() : undefined;
}
