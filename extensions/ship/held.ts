// A secret or junk is committed or pushed only after a yes in a dialog that names it. `--yes` is no such yes.

import { listSome } from "../../lib/base/text.ts";
import { unstagedFiles } from "../../lib/domain/commit/stage-all.ts";
import { describeHeld, listPaths, readStaged, type Staged } from "../../lib/domain/commit/staged.ts";
import { junkAmong } from "../../lib/domain/junk.ts";
import { queueDialog } from "../../lib/ui/dialogs.ts";
import { git, splitNul } from "../../lib/work/git/git.ts";
import { secretGuard } from "../../lib/work/secrets/guard.ts";
import { secretsToPush } from "../../lib/work/secrets/in-commits.ts";
import { isAmong, wasUntracked } from "./changes.ts";
import { forkPoint } from "./remote.ts";
import { MAX_LISTED } from "./report.ts";
import type { Run } from "./run.ts";
import { runGit } from "./shell.ts";

const [LEAVE, TAKE] = ["Leave them out", "Commit them too"];

/** Only a file with a secret has `versions`. */
export interface Held {
  path: string;
  what: string;
  versions?: string[];
}

/** Stages all changes but the older untracked files and those that are `held`. */
export async function stageTheWork(run: Run): Promise<{ staged?: Staged; held: Held[] }> {
  const { dock, journey, signal } = run;
  const { root } = journey;
  const untracked = journey.untracked?.paths ?? [];
  const changed = await unstagedFiles(root, signal, (path) => wasUntracked(journey, path));
  if (changed.length > 0) await runGit(run, "add", "--all");
  await unstage(root, untracked);
  const read = (): Promise<Staged | undefined> => readStaged(dock, root, signal, journey.agreed);
  const all = await read();
  const junk = (all?.junk ?? []).filter((path) => journey.strays?.[path] !== true);
  const suspects: Held[] = [...(all?.secrets ?? []), ...junk.map((path) => ({ path, what: "junk" }))];
  const taken = run.mayAsk ? await askWhichToCommit(run, suspects) : [];
  const held = suspects.filter((it) => !taken.includes(it));
  const paths = held.map(({ path }) => path);
  // Half a rename would delete the file.
  const oldNames = all?.files.flatMap(({ path, from }) => (from && isAmong(paths, path) ? from : [])) ?? [];
  await unstage(root, [...paths, ...oldNames]);
  const staged = held.length > 0 ? await read() : all;
  const leftOut = [...new Set([...untracked, ...paths, ...oldNames])];
  const stuck = staged?.files.filter(({ path }) => isAmong(leftOut, path)).map(({ path }) => path) ?? [];
  if (stuck.length > 0) throw new Error(`git cannot leave out ${listPaths(stuck)}. Rename it, or ignore it in git.`);
  await run.save({ leftOut });
  return { staged, held };
}

async function unstage(root: string, paths: string[]): Promise<void> {
  if (paths.length === 0) return;
  const input = paths.map((path) => `:(literal)${path}\0`).join("");
  await git(root, ["reset", "--quiet", "--pathspec-from-file=-", "--pathspec-file-nul"], { input });
}

/** Each answer is saved, and decides about five files at most. */
function perDialog(files: Held[]): Held[][] {
  return [...Map.groupBy(files, (_, at) => Math.floor(at / 5)).values()];
}

/** A no holds for the rest of the journey. */
async function askWhichToCommit(run: Run, suspects: Held[]): Promise<Held[]> {
  const taken: Held[] = [];
  for (const some of perDialog(suspects.filter(({ path }) => run.journey.strays?.[path] !== false))) {
    const title = `These look like secrets or junk:\n${some.map(describeHeld).join("\n")}`;
    const choice = await queueDialog(run.dock, run.signal, (ui, signal) => ui.select(title, [LEAVE, TAKE], { signal }));
    if (!choice) throw new Error(`You did not decide about ${listPaths(some.map(({ path }) => path))}.`);
    await saveAnswer(run, some, choice === TAKE);
    if (choice === TAKE) taken.push(...some);
  }
  return taken;
}

function saveAnswer(run: Run, files: Held[], isYes: boolean): Promise<void> {
  const { strays, agreed, untracked } = run.journey;
  const answers = { strays: { ...strays, ...Object.fromEntries(files.map(({ path }) => [path, isYes])) } };
  if (!isYes) return run.save(answers);
  const versions = new Map(Object.entries(agreed ?? {}));
  for (const file of files)
    if (file.versions) versions.set(file.path, [...(versions.get(file.path) ?? []), ...file.versions]);
  const paths = untracked?.paths.filter((path) => !files.some((it) => it.path === path)) ?? [];
  return run.save({
    ...answers,
    agreed: Object.fromEntries(versions),
    untracked: untracked && { ...untracked, paths },
  });
}

/** Commits that we did not make, or that a hook added to, may hold what we would have left out. */
export async function confirmHeldInCommits(run: Run, head: string, known: string[]): Promise<void> {
  const { dock, signal } = run;
  const held = await heldInCommits(run, head, known);
  const describe = (some: Held[]): string =>
    `The branch's commits hold what looks like secrets or junk: ${listSome(some.map(describeHeld), MAX_LISTED)}.`;
  const advice = "Take them out of its history, or use /ship resume in pi's terminal to agree to each.";
  if (held.length > 0 && !run.mayAsk) throw new Error(`${describe(held)} ${advice}`);
  for (const some of perDialog(held)) {
    if (
      !(await queueDialog(dock, signal, (ui, signal) =>
        ui.confirm("Push these too?", describe(some), { signal, risky: true }),
      ))
    )
      throw new Error(`${describe(some)} ${advice}`);
    await saveAnswer(run, some, true);
  }
}

/** What any commit up to `head` adds counts, even if a later one removes it. */
async function heldInCommits({ dock, journey, signal }: Run, head: string, known: string[]): Promise<Held[]> {
  const { root, agreed, strays = {} } = journey;
  const log = ["log", "-z", "--format=", "--no-show-signature", "--name-only", "--no-renames", "--diff-filter=d"];
  const accepted = Object.keys(strays).filter((path) => strays[path]);
  const changed = new Set(splitNul(await git(root, [...log, head, "--not", ...known, "--"], { signal })));
  const paths = [...changed].filter((path) => !isAmong(accepted, path));
  const junk = await junkAmong(root, paths, dock.settings.scope.junk, await forkPoint(journey));
  const older = paths.filter((path) => wasUntracked(journey, path) && !junk.includes(path));
  return [
    ...(await secretsToPush(secretGuard(dock), root, { head, known, agreed }, signal)),
    ...junk.map((path) => ({ path, what: "junk" })),
    ...older.map((path) => ({ path, what: "untracked before this work" })),
  ];
}
