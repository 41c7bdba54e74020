// What lay untracked in the project before new work began is the user's own, and stays out unless they take it in.

import { join } from "node:path";
import { tryLstat } from "../../lib/base/paths.ts";
import { count, oneLine } from "../../lib/base/text.ts";
import { listPaths } from "../../lib/domain/commit/staged.ts";
import { queueDialog } from "../../lib/ui/dialogs.ts";
import { git, splitNul } from "../../lib/work/git/git.ts";
import { wasUntracked } from "./changes.ts";
import { isNewWork, type Journey } from "./journey.ts";
import type { Run } from "./run.ts";

/** Every saved state holds the list. Above this, a folder with no tracked file is one entry. */
const MAX_FILES = 500;
const MAX_ENTRIES = 10_000;
const NAMED = 5;
const [LEAVE, TAKE, EACH] = ["Leave them out", "Take them in", "Decide for each"];
const [LEAVE_ONE, TAKE_ONE, LEAVE_REST] = ["Leave it out", "Take it in", "Leave out all the rest"];

/** For work that is there already, only what an earlier journey on the branch left out is in question. */
export async function olderUntracked(journey: Journey): Promise<string[]> {
  if (!isNewWork(journey) && !journey.untracked) return [];
  const list = async (...options: string[]): Promise<string[]> =>
    splitNul(await git(journey.root, ["ls-files", "-z", "--others", "--exclude-standard", ...options]))
      .map((path) => path.replace(/\/$/, ""))
      .filter((path) => isNewWork(journey) || wasUntracked(journey, path));
  let paths = await list();
  if (paths.length > MAX_FILES) paths = await list("--directory", "--no-empty-directory");
  if (paths.length > MAX_ENTRIES)
    throw new Error(`${count(paths.length, "file")} are untracked; the limit is 10,000. Ignore them in git.`);
  return paths;
}

export async function settleUntracked(run: Run): Promise<void> {
  if (!isNewWork(run.journey) && !run.journey.untracked) return;
  const paths = await olderUntracked(run.journey);
  const taken = paths.length > 0 && run.mayAsk && !run.leavesUntracked ? await askWhichToTake(run, paths) : [];
  await run.save({ untracked: { paths: paths.filter((path) => !taken.includes(path)), at: Date.now() } });
}

/** Only a file that a dialog has named is taken in. */
async function askWhichToTake(run: Run, paths: string[]): Promise<string[]> {
  const ask = async (title: string, choices: string[]): Promise<string> => {
    const choice = await queueDialog(run.dock, run.signal, (ui, signal) => ui.select(title, choices, { signal }));
    if (!choice) throw new Error(`You did not decide about ${listPaths(paths, NAMED)}.`);
    return choice;
  };
  const choices = [LEAVE, ...(paths.length <= NAMED ? [TAKE] : []), ...(paths.length > 1 ? [EACH] : [])];
  const choice = await ask(
    `These were untracked before this work. Ship them too?\n${listPaths(paths, NAMED)}`,
    choices,
  );
  if (choice !== EACH) return choice === TAKE ? paths : [];
  const taken: string[] = [];
  for (const path of paths) {
    const answer = await ask(`Ship ${oneLine(path, 120)} too?`, [LEAVE_ONE, TAKE_ONE, LEAVE_REST]);
    if (answer === LEAVE_REST) break;
    if (answer === TAKE_ONE) taken.push(path);
  }
  return taken;
}

/** Those that stay out although they were written to since, so that the work may depend on them. */
export function changedUntracked({ root, untracked }: Journey): string[] {
  const isNewer = (path: string, at: number): boolean => Math.floor(tryLstat(join(root, path))?.mtimeMs ?? 0) > at;
  return untracked?.paths.filter((path) => isNewer(path, untracked.at)) ?? [];
}
