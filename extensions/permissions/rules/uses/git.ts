// The git commands that change the repository and lose nothing, and `git fetch` from a configured remote.
import { resolve } from "node:path";
import { gitCall } from "../../../../lib/base/shell/git.ts";
import { hasOption, parseOptions } from "../../../../lib/base/shell/options.ts";
import { tryGit } from "../../../../lib/work/git/git.ts";
import { readGitConfig } from "../../../../lib/work/git/read-config.ts";
import { inRoots } from "../paths.ts";
import type { Use, Where } from "../types.ts";
import { abortLosesNothing, holdsUncommitted } from "./git-losses.ts";
import { isGiven, knownOptions, type Options, valuesOf } from "./words.ts";

interface Verb {
  /** All the options that it may be given. */
  flags: string;
  valued?: string;
  /** The operands are files that it reads, or that it writes. */
  files?: "reads" | "writes";
  /** `holds` looks at the files as they are now, so nothing may change them earlier in the line. */
  first?: true;
  holds?(parsed: Options, folder: string, words: string[]): boolean | Promise<boolean>;
}

const REF = /^(-|[\w@][\w@/.~^-]*)$/;
const refs = ({ operands }: Options, most: number): boolean =>
  operands.length <= most && operands.every((it) => REF.test(it));

async function namesFiles(word: string, folder: string): Promise<boolean> {
  const { code, stdout } = await tryGit(folder, ["ls-files", "--", word]);
  if (code === 0 && stdout === "") return false;
  return (await tryGit(folder, ["show-ref", "--verify", "--quiet", `refs/heads/${word}`])).code !== 0;
}

async function fetchesConfigured({ operands: [remote, ...refspecs] }: Options, folder: string): Promise<boolean> {
  const config = await readGitConfig(folder);
  const remotes = config.flatMap(({ key }) => /^remote\.(.+)\.url$/.exec(key)?.[1] ?? []);
  const tracking = config.every(
    ({ key, value }) => !/^remote\..+\.fetch$/.test(key) || !/:(?!refs\/remotes\/)/.test(value),
  );
  return tracking && (remote ? remotes.includes(remote) : remotes.length > 0) && refspecs.every((it) => REF.test(it));
}

const aborting = (verb: string): Verb => ({
  flags: "--abort",
  first: true,
  holds: (_, folder, words) => words.join(" ") === "--abort" && abortLosesNothing(verb, folder),
});

const VERBS: Record<string, Verb> = {
  add: { flags: "-A -u -v -n -N --all --update --verbose --dry-run --intent-to-add --renormalize", files: "reads" },
  commit: {
    flags: "-a -q -s -v -o --all --quiet --signoff --verbose --only --allow-empty --no-edit --dry-run",
    valued: "-m -F --message --file --author --date --fixup --trailer",
    files: "reads",
    // Without a message it opens an editor.
    holds: (parsed) => isGiven(parsed, "-m -F --message --file --fixup --no-edit --dry-run"),
  },
  mv: { flags: "-v -k -n", files: "writes" },
  branch: { flags: "-q -t --track --no-track", holds: (parsed) => refs(parsed, 2) },
  switch: {
    flags: "-q -t -d --quiet --track --no-track --detach",
    valued: "-c --create",
    holds: (parsed) => refs(parsed, 1),
  },
  checkout: {
    flags: "-q -t --quiet --track --no-track --detach",
    valued: "-b",
    holds: async (parsed, folder, words) =>
      !words.includes("--") &&
      refs(parsed, 1) &&
      !(parsed.operands[0] && (await namesFiles(parsed.operands[0], folder))),
  },
  stash: {
    flags: "-u -k -q --include-untracked --keep-index --quiet --staged --index",
    valued: "-m --message",
    files: "reads",
    holds: ({ operands }) => /^(push|save|pop|apply)$/.test(operands[0] ?? "push"),
  },
  merge: aborting("merge"),
  rebase: aborting("rebase"),
  "cherry-pick": aborting("cherry-pick"),
  revert: aborting("revert"),
  fetch: {
    flags: "-p -t -q -v -n --all --prune --tags --no-tags --quiet --verbose --unshallow --dry-run",
    valued: "--depth --deepen",
    holds: fetchesConfigured,
  },
};

export async function gitUse([, ...all]: string[], where: Where): Promise<Use | undefined> {
  const { verb, words, folders, redirected } = gitCall(all);
  const row = Object.hasOwn(VERBS, verb) ? VERBS[verb] : undefined;
  const parsed = row && knownOptions(words, row.flags, row.valued);
  const folder = resolve(where.folder, ...folders);
  if (
    verb === "rm" &&
    !redirected &&
    inRoots(folder, where.context) &&
    !hasOption(words, "-n --cached --dry-run") &&
    (await holdsUncommitted(parseOptions(words).operands, folder))
  )
    return { kind: "floor", reason: "destructive", rule: "git-rm" };
  if (row?.first && !where.first) return undefined;
  if (!row || !parsed || redirected || folders.join().includes("..") || !inRoots(folder, where.context))
    return undefined;
  if ((await row.holds?.(parsed, folder, words)) === false) {
    const [path] = parsed.operands;
    const discards = verb === "checkout" && path && (await namesFiles(path, folder));
    return discards ? { kind: "floor", reason: "destructive", rule: "git-checkout-paths" } : undefined;
  }
  const files = [...(row.files ? parsed.operands : []), ...valuesOf(parsed, "-F --file")];
  return { kind: "proven", rule: `git-${verb}`, [row.files ?? "reads"]: files.map((file) => resolve(folder, file)) };
}
