import { MASK } from "../../../lib/base/secrets/found.ts";
import { commandLine } from "../../../lib/base/shell/quote.ts";
import { count, slugify } from "../../../lib/base/text.ts";
import { keysInBranch, parseKey } from "../../../lib/domain/card.ts";
import { listPaths } from "../../../lib/domain/commit/staged.ts";
import { startBranch } from "../../../lib/work/git/branch.ts";
import { revParse } from "../../../lib/work/git/git.ts";
import { defaultBranch, mergeBase, openRepo, USUAL_DEFAULTS } from "../../../lib/work/git/repo.ts";
import { diffStat, snapshot } from "../../../lib/work/git/snapshot.ts";
import { mayRunGit } from "../../../lib/work/git/unconfined.ts";
import { sandboxOf } from "../../../lib/work/sandbox/state.ts";
import { wasUntracked } from "../changes.ts";
import { askForConsent } from "../consent.ts";
import { isNewWork, type Journey, type Result } from "../journey.ts";
import { withoutRemote } from "../remote.ts";
import type { Run } from "../run.ts";
import { permit, runGit } from "../shell.ts";
import { settleUntracked } from "../untracked.ts";

export async function branch(run: Run): Promise<Result> {
  const { root } = run.journey;
  const known = await defaultBranch(root);
  if (!known) throw new Error("git cannot tell the default branch. Run `git remote set-head REMOTE --auto`.");
  const { text, base = known } = await (isNewWork(run.journey) ? forNewWork(run, known) : forPresentWork(run, known));
  const { branch: name } = await openRepo(root);
  if (!name || (await isShared(root, name, base)))
    throw new Error(`/ship makes no commit on ${name}. Switch to a branch of your own.`);
  await run.save({ branch: name, base });
  await settleUntracked(run);
  const changed = isNewWork(run.journey) ? (await diffStat(root, "HEAD", await snapshot(root))).files : [];
  const along = changed.filter((path) => !wasUntracked(run.journey, path));
  return {
    text: `${name}${text}${along.length > 0 ? `; uncommitted changes came along: ${listPaths(along, 5)}` : ""}`,
  };
}

function askToStart(run: Run, name: string, base: string): Promise<void> {
  run.plannedBranch = name;
  return askForConsent(run, name, base);
}

async function isShared(root: string, name: string, base: string): Promise<boolean> {
  return [...USUAL_DEFAULTS, await withoutRemote(root, base)].includes(name);
}

function nameFor({ id, card, issue, key, description = "" }: Journey): string {
  const words = (card?.restricted ? "" : (card?.summary ?? description)).replaceAll(MASK, "");
  const parts = [issue?.number ?? parseKey(card?.key ?? key ?? ""), /[a-z0-9]/i.test(words) && slugify(words)];
  return parts.filter(Boolean).join("-") || `ship-${id.slice(0, 6)}`;
}

async function forNewWork(run: Run, known: string): Promise<{ text: string; base?: string }> {
  const { root, card, issue } = run.journey;
  const wanted = nameFor(run.journey);
  const name = (await isShared(root, wanted, known)) ? `ship-${wanted}` : wanted;
  const isSame = (other: string): boolean =>
    other === name ||
    (issue ? other.startsWith(`${issue.number}-`) : card !== undefined && keysInBranch(other)[0] === card.key);
  const { branch: current = "" } = await openRepo(root);
  await askToStart(run, isSame(current) ? current : name, known);
  if (isSame(current)) return { text: "" };
  if (!(await mayRunGit(run.dock, root))) {
    const exists = await revParse(root, `refs/heads/${name}`);
    await runGit(run, "switch", "--no-overwrite-ignore", ...(exists ? [name] : ["--no-track", "-c", name, known]));
    return { text: exists ? "" : `, from ${known} as last fetched` };
  }
  const { notesOn } = await permit(run, `git fetch && ${commandLine("git", "switch", "--no-track", "-c", name)}`);
  const { how, base, leftBehind } = await startBranch(root, name, {
    isSame,
    signal: run.signal,
    sandbox: sandboxOf(run.dock),
  });
  await notesOn({ text: "", isError: false });
  const left = leftBehind > 0 ? `; ${count(leftBehind, "commit")} stayed on the previous branch` : "";
  return how === "created" ? { text: `, from ${base}${left}`, base } : { text: `, which was there${left}` };
}

/** Work that lies on the default branch, or on none, moves to a branch of its own. */
async function forPresentWork(run: Run, known: string): Promise<{ text: string; base?: string }> {
  const { root, id } = run.journey;
  const { branch: current } = await openRepo(root);
  const { files } = await diffStat(root, (await mergeBase(root, known)).commit, await snapshot(root));
  if (files.length === 0)
    throw new Error(`Nothing here differs from ${known}. Name a card or describe the work: /ship KEY`);
  const name = current && !(await isShared(root, current, known)) ? current : `ship-${id.slice(0, 6)}`;
  await askToStart(run, name, known);
  if (name === current) return { text: "" };
  await runGit(run, "switch", "--no-track", "-c", name);
  return { text: `, with the work that was on ${current ?? "a detached HEAD"}` };
}
