// `pi-drydock-eval mine`: review cases from a repository's own history.
import { mkdirSync, mkdtempSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { isInside, realPath, tryLstat } from "../../lib/base/paths.ts";
import { singleQuoted } from "../../lib/base/shell/quote.ts";
import { count, messageOf, oneLine } from "../../lib/base/text.ts";
import type { MineOptions } from "../options.ts";
import type { Output } from "../progress.ts";
import { type Commit, type History, latestCommits, openHistory } from "./history.ts";
import { labelsOf, overlap } from "./labels.ts";
import { isCosmetic, isFix, isRevert } from "./messages.ts";
import { type Bug, namedBy, type Traced, traceBlamed, traceNamed } from "./trace.ts";
import { treesOf, type Written, writeTrees } from "./trees.ts";

export interface Mined {
  /** How many commits were searched for fixes. */
  searched: number;
  /** `kept` is a folder of that name that was there already. */
  cases: { name: string; link: Bug["link"]; kept: boolean }[];
  /** How many fixes gave no case, by the reason. */
  passedOver: Map<string, number>;
  /** git's words for the first fix that it could not trace. */
  unreadable?: string;
  /** It stopped at the limit of cases. */
  full: boolean;
}

type Bugs = [Bug, ...Bug[]];

export async function mine(options: MineOptions, signal: AbortSignal, output: Output): Promise<Mined> {
  const history = await openHistory(options.source, signal);
  const { out } = options;
  if (isInside(realPath(history.gitDir), realPath(out))) {
    throw new Error(`${out} is inside the repository's git folder. Name another folder with --out.`);
  }
  const draft = draftFolderIn(out);
  try {
    const commits = await latestCommits(history, options.commits);
    const mined: Mined = { searched: commits.length, cases: [], passedOver: new Map(), full: false };
    output.write(`Searching ${count(commits.length, "commit")} for fixes.\n`);
    const written: Written = new Map();
    for (const bugs of await findBugs(history, commits, options.cases, mined)) {
      const [{ commit, link }] = bugs;
      const name = `${commit.day}-${commit.id.slice(0, 10)}`;
      const [folder, unfinished] = [join(out, name), join(draft, name)];
      const kept = tryLstat(folder) !== undefined;
      if (!kept) {
        const trees = await treesOf(history, commit);
        if (!trees) continue;
        const fresh = await writeTrees(history, trees, unfinished, written);
        const labels = JSON.stringify(await labelsOf(history, bugs, trees), null, 2);
        writeFileSync(join(unfinished, "case.json"), `${labels}\n`);
        renameSync(unfinished, folder);
        for (const [content, path] of fresh) written.set(content, join(folder, path));
      }
      mined.cases.push({ name, link, kept });
      output.write(`${name}  ${link.padEnd(6)}  ${oneLine(commit.subject, 48)}\n`);
    }
    return mined;
  } catch (error) {
    throw signal.aborted
      ? new Error(`Interrupted. The cases in ${out} are whole; run it again to go on.`, { cause: error })
      : error;
  } finally {
    rmSync(draft, { recursive: true, force: true });
  }
}

/** A case is written here and then moved, so that a kill leaves none that is half written. */
function draftFolderIn(out: string): string {
  try {
    mkdirSync(out, { recursive: true });
    return mkdtempSync(join(out, ".mining-"));
  } catch (error) {
    throw new Error(`Cases cannot be saved in ${out} (${messageOf(error)}). Name another folder with --out.`, {
      cause: error,
    });
  }
}

/**
 * Gives the bugs, grouped by commit. The most reliable kinds fill the limit first: named, then blamed, then reverts,
 * which often give no reason.
 */
async function findBugs(history: History, commits: Commit[], limit: number, mined: Mined): Promise<Bugs[]> {
  const found = new Map<string, Bugs>();
  const passOver = (why: string): void => void mined.passedOver.set(why, (mined.passedOver.get(why) ?? 0) + 1);
  const take = async (tracing: Promise<Traced>): Promise<void> => {
    try {
      const bug = await tracing;
      if (typeof bug === "string") return passOver(bug);
      const known = found.get(bug.commit.id);
      if (known?.some((it) => overlap(it, bug))) passOver("mended the same lines as another fix");
      else if (known) known.push(bug);
      else if (await treesOf(history, bug.commit)) found.set(bug.commit.id, [bug]);
      else passOver("led to a commit with a file that is too large or missing");
    } catch (error) {
      if (history.signal.aborted) throw error;
      mined.unreadable ??= messageOf(error);
      passOver("could not be read");
    }
  };
  const isFull = (): boolean => {
    mined.full = found.size >= limit;
    return mined.full;
  };
  /** Gives the fixes that name no commit. */
  const takeNamed = async (fixes: Commit[]): Promise<Commit[]> => {
    const unnamed: Commit[] = [];
    for (const fix of fixes) {
      if (isFull()) break;
      const named = await namedBy(history, fix);
      if (named.length === 0) unnamed.push(fix);
      for (const commit of named) if (!isFull()) await take(traceNamed(history, fix, commit));
    }
    return unnamed;
  };
  const candidates = commits.filter((it) => it.parents.length > 0 && !isCosmetic(it));
  const unnamed = await takeNamed(candidates.filter((it) => !isRevert(it)));
  for (const fix of unnamed.filter(isFix)) if (!isFull()) await take(traceBlamed(history, fix));
  await takeNamed(candidates.filter(isRevert));
  return [...found.values()];
}

export function describeMined({ searched, cases, passedOver, unreadable, full }: Mined, out: string): string {
  const named = cases.filter(({ link }) => link === "named").length;
  const kept = cases.filter((it) => it.kept).length;
  const reasons = [...passedOver].sort((a, b) => b[1] - a[1]).map(([why, times]) => `  ${times} ${why}`);
  const lines = [
    cases.length === 0
      ? `No case was found in ${count(searched, "commit")}. Search more with --commits, or deepen a shallow clone.`
      : `${count(cases.length, "case")} from ${count(searched, "commit")}: ${named} named by a fix, ${cases.length - named} blamed.`,
    kept > 0 && `${kept} of them were in the folder already, and were left as they are.`,
    full && "It stopped at the limit of cases. Raise it with --cases.",
    reasons.length > 0 && ["Fixes that gave no case:", ...reasons].join("\n"),
    unreadable && `A partial clone lacks old files; use a full one. ${unreadable}`,
    cases.length > 0 && "The labels are unverified: read each case.json, and delete the cases that are no bug.",
    cases.length > 0 && `Then run: pi-drydock-eval review ${singleQuoted(out)} --judge provider/model`,
  ];
  return lines.filter(Boolean).join("\n");
}
