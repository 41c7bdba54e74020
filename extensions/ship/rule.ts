// While a journey runs, the model may not commit, push or write to a pull request, and each of its writes to Jira asks the user.
// What was untracked before the work began is kept from its lanes.

import { existsSync } from "node:fs";
import { basename, resolve } from "node:path";
import { isInside, realPath, relativeWithSlashes, tryLstat } from "../../lib/base/paths.ts";
import { gitCall } from "../../lib/base/shell/git.ts";
import { commandsOf } from "../../lib/base/shell/walk.ts";
import type { SimpleCommand } from "../../lib/base/shell/walk-result.ts";
import type { Facts } from "../../lib/work/gate/call.ts";
import { withoutMatchesIn } from "../../lib/work/gate/grep-result.ts";
import type { Rule, Terms, Verdict } from "../../lib/work/gate/rule.ts";
import { splitNul, tryGit } from "../../lib/work/git/git.ts";
import { wasUntracked } from "./changes.ts";
import type { Journey } from "./journey.ts";
import { JIRA_WRITE, matchesWithheld, NO_COMMIT, NO_PUBLISHING, NOT_OF_THE_WORK } from "./prompt.ts";
import { type Run, SOURCE } from "./run.ts";
import { ONLY_READING } from "./start-prompt.ts";

const PUSHING = /(?<![\w-])(push|send-pack|http-push)(?![\w-])/;
const COMMITTING = /(?<![\w-])(commit|merge|pull|cherry-pick|revert|am|rebase|update-ref)(?![\w-])/;
/** These set a branch, which may be the default one, to another commit. */
const MOVING =
  /^(branch (.* )?(-[a-z]*[fMC]|--force)|checkout (.* )?-B|switch (.* )?(-C|--force-create)|fetch .*:(?!refs\/remotes\/)[\w/-]+( |$))/;
/** A made-up transport. A push to it fails, and git's error shows this name as the reason. */
const NOWHERE = "refused-while-ship-runs::";
const GH_WRITE =
  /(^| )(pr (create|new|merge|ready|comment|review|edit|close|reopen|update-branch)|issue comment|repo (sync|create)|release create)( |$)/;

export function shipRule(current: () => Run | undefined): Rule {
  return {
    name: "ship",
    wants: ({ source, typed }) => current() !== undefined && source !== SOURCE && !typed,
    judge(facts) {
      // The goal's tools touch no file, but would start the work.
      if (current()?.planning && (!facts.harmless || /^(create|update)_goal$/.test(facts.tool)))
        return { outcome: "block", reason: ONLY_READING };
      const journey = current()?.journey;
      return (journey && judgeLaneRead(journey, facts)) ?? judge(journey?.root ?? facts.cwd, facts);
    },
    withholds() {
      const journey = current()?.journey;
      if (!journey?.untracked?.paths.length) return undefined;
      return (path) =>
        wasUntracked(journey, relativeWithSlashes(journey.root, path)) ? "untracked before this work" : undefined;
    },
  };
}

/** A fix lane has its own copy of each file. */
function judgeLaneRead(journey: Journey, { lane, tool, reads }: Facts): Verdict | undefined {
  if (!lane || !journey.untracked?.paths.length || (tool !== "read" && tool !== "grep")) return undefined;
  const isWithheld = (path: string): boolean =>
    [journey.root, lane.writeRoot].some((root) => root && wasUntracked(journey, relativeWithSlashes(root, path)));
  if (reads.some(isWithheld)) return { outcome: "block", reason: NOT_OF_THE_WORK };
  if (!reads.some((path) => tryLstat(path)?.isDirectory())) return undefined;
  const redact = (text: string): string => withoutMatchesIn(text, reads, isWithheld, matchesWithheld);
  return { outcome: "run", decided: () => ({ redact }) };
}

async function judge(root: string, { changes, shell }: Facts): Promise<Verdict | undefined> {
  if (changes === "tracker") return { outcome: "ask", reason: JIRA_WRITE };
  if (!shell) return undefined;
  const { commands, complete } = commandsOf(shell);
  const reasons = await Promise.all(commands.map((command) => reasonToBlockCommand(root, command)));
  const reason = reasons.find(Boolean) ?? (complete ? undefined : reasonToBlockText(shell.command));
  return reason ? { outcome: "block", reason } : { outcome: "run", decided: () => termsThatBlockPushes(root) };
}

/** The gate cannot see into a script such as `npm run release`, so git itself is told that our remotes take no push. */
async function termsThatBlockPushes(root: string): Promise<Terms> {
  const { stdout } = await tryGit(root, ["config", "-z", "--get-regexp", String.raw`^remote\..*\.(push)?url$`]);
  const settings = splitNul(stdout).map((field) => field.split("\n"));
  const fetched = settings.filter(([key]) => key?.endsWith(".url")).map(([, url]) => url);
  let at = Number(process.env.GIT_CONFIG_COUNT ?? 0);
  const env: Record<string, string> = {};
  for (const [, url] of settings) {
    if (!url) continue;
    // `pushInsteadOf` does not apply to a `pushurl`, and `insteadOf` would stop fetches too.
    env[`GIT_CONFIG_KEY_${at}`] = `url.${NOWHERE}.${fetched.includes(url) ? "pushInsteadOf" : "insteadOf"}`;
    env[`GIT_CONFIG_VALUE_${at}`] = url;
    env.GIT_CONFIG_COUNT = `${++at}`;
  }
  return { env };
}

/** For text that cannot be parsed as commands: it is blocked if it has a word such as `push` or `commit`. */
function reasonToBlockText(text: string): string | undefined {
  return PUSHING.test(text) ? NO_PUBLISHING : COMMITTING.test(text) ? NO_COMMIT : undefined;
}

async function reasonToBlockCommand(root: string, { words, args, cwd }: SimpleCommand): Promise<string | undefined> {
  const program = basename(words[0] ?? "");
  if (program === "gh") return GH_WRITE.test(words.join(" ")) || writesByApi(words) ? NO_PUBLISHING : undefined;
  if (program !== "git") return undefined;
  const { globals, verbAt } = gitCall(words.slice(1));
  let folder = cwd;
  for (const { name, at } of globals) {
    const value = args[at + 1];
    if (name === "-C") folder = folder && value?.known ? resolve(folder, value.text) : undefined;
    if (name === "--git-dir" || name === "--work-tree") folder = undefined;
  }
  const at = verbAt + 1;
  const verb = args[at];
  if (!verb) return undefined;
  if (!verb.known) return NO_PUBLISHING;
  const alias = (await tryGit(root, ["config", "--get", `alias.${verb.text}`])).stdout;
  const inline = globals.flatMap(({ value = "" }) => (/^alias\./i.test(value) ? [value] : []));
  const inner = /^(subtree|lfs)$/.test(verb.text) ? words[at + 1] : "";
  const moves = MOVING.test(words.slice(at).join(" "));
  const refusal = moves ? NO_COMMIT : reasonToBlockText([verb.text, inner, alias, ...inline].join(" "));
  // A scratch repository elsewhere, as for a test, may have commits.
  return refusal === NO_COMMIT && folder && !(await sharesBranches(root, folder)) ? undefined : refusal;
}

/** Another worktree of the repository may well have the default branch checked out. */
async function sharesBranches(root: string, folder: string): Promise<boolean> {
  // The same command may be about to make it.
  if (!existsSync(folder)) return isInside(root, realPath(folder));
  const store = async (cwd: string): Promise<string> =>
    (await tryGit(cwd, ["rev-parse", "--path-format=absolute", "--git-common-dir"])).stdout;
  return (await store(root)) === (await store(folder));
}

/** `gh api` posts as soon as it has a field, unless it is told to get. */
function writesByApi(words: string[]): boolean {
  if (words[1] !== "api") return false;
  const method = words.join(" ").match(/ (?:-X|--method)[ =]?(\w+)/)?.[1];
  return method ? method.toUpperCase() !== "GET" : words.some((it) => /^(-[fF]|--(raw-)?field|--input)/.test(it));
}
