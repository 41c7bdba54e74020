// What a new user should try first in this folder. Commands are in backticks.
import { count, messageOf, oneLine } from "../../lib/base/text.ts";
import { configNamesProgram } from "../../lib/work/git/config-programs.ts";
import { git, NO_FETCH, revParse, splitNul } from "../../lib/work/git/git.ts";
import { forkPoint, repoRoot } from "../../lib/work/git/repo.ts";

const DEADLINE_MS = 3000;
/** Looking into a submodule would obey its own configuration. */
const STATUS = ["status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignore-submodules=dirty"];
const CONFLICT = /^(U.|.U|AA|DD)/;

export const SIGN_IN = "First sign in to a model with `/login`.";

export type Situation =
  | { kind: "changed"; files: number }
  | { kind: "ahead"; commits: number; base: string }
  | { kind: "clean"; commits: number }
  | { kind: "no-repository" | "no-commit" | "merging" | "unknown" };

export interface Advice {
  found: string;
  next: string;
}

export async function readSituation(cwd: string, closing: AbortSignal): Promise<Situation> {
  const signal = AbortSignal.any([closing, AbortSignal.timeout(DEADLINE_MS)]);
  try {
    const root = await repoRoot(cwd);
    if (!(await revParse(root, "HEAD"))) return { kind: "no-commit" };
    // `git status` would run that program, and the user has asked for nothing yet.
    if (await configNamesProgram(root, signal)) return { kind: "unknown" };
    const ask = (...args: string[]): Promise<string> => git(root, args, { env: NO_FETCH, signal });
    const changes = splitNul(await ask(...STATUS));
    if (changes.some((it) => CONFLICT.test(it)) || (await revParse(root, "MERGE_HEAD"))) return { kind: "merging" };
    if (changes.length > 0) return { kind: "changed", files: changes.length };
    const fork = await forkPoint(root).catch(() => undefined);
    const commits = fork ? Number(await ask("rev-list", "--count", `${fork.commit}..HEAD`, "--")) : 0;
    if (fork && commits > 0) return { kind: "ahead", commits, base: fork.base };
    return { kind: "clean", commits: Number(await ask("rev-list", "--count", "--max-count=2", "HEAD", "--")) };
  } catch (error) {
    return { kind: messageOf(error).includes("not a git repository") ? "no-repository" : "unknown" };
  }
}

export function adviceFor(situation: Situation, features: { has(name: string): boolean }): Advice {
  if (!features.has("swarm")) {
    return { found: "Its reviews are switched off.", next: "Run `pi config` in a shell to choose its features." };
  }
  switch (situation.kind) {
    case "changed":
      return {
        found: `You have uncommitted changes in ${count(situation.files, "file")}.`,
        next: "Try `/swarm review` to have your changes checked for bugs.",
      };
    case "ahead":
      return {
        found: `This branch is ${count(situation.commits, "commit")} ahead of ${oneLine(situation.base.replaceAll("`", "'"), 40)}.`,
        next: "Try `/swarm review branch` to have the branch checked for bugs.",
      };
    case "clean":
      return {
        found: "Everything here is committed.",
        next:
          situation.commits > 1
            ? "Try `/swarm review HEAD~1..HEAD` to have the last commit checked for bugs."
            : "Change a file, then try `/swarm review` to have it checked for bugs.",
      };
    case "merging":
      return {
        found: "A merge is unfinished here.",
        next: "Finish the merge, then try `/swarm review` on your next change.",
      };
    case "no-commit":
      return {
        found: "This repository has no commit yet.",
        next: "Commit once, change a file, then try `/swarm review` to look for bugs.",
      };
    case "no-repository":
      return {
        found: "This folder is not a git repository.",
        next: "Start pi in a git repository, then try `/swarm review` to look for bugs.",
      };
    case "unknown":
      return { found: "", next: "Try `/swarm review` to have your uncommitted changes checked for bugs." };
  }
}
