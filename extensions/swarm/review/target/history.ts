// Parents and merge bases, also in a shallow checkout, which is deepened until the answer is certain.
import { messageOf } from "../../../../lib/base/text.ts";
import { git, tryGit } from "../../../../lib/work/git/git.ts";
import { deepen, isShallow, type Remote, remotesAt, type Site } from "./remote.ts";

/** Generations fetched in each round. */
const STEPS = [1, 8, 32, 128, 512, 2048, 8192];

/** The commits behind `tips` whose parents a shallow checkout lacks. */
async function cutCommits(root: string, tips: string[]): Promise<string[]> {
  if (!(await isShallow(root))) return [];
  const cut: string[] = [];
  for (const commit of (await git(root, ["rev-list", "--max-parents=0", ...tips, "--"])).split("\n"))
    if ((await parentsOf(root, commit)).length > 0) cut.push(commit);
  return cut;
}

/** Read from the commit itself, since git takes the oldest commit of a shallow checkout for one without parents. */
export async function parentsOf(root: string, commit: string): Promise<string[]> {
  const [header = ""] = (await git(root, ["cat-file", "--batch"], { input: `${commit}\n` })).split("\n\n", 1);
  return [...header.matchAll(/^parent (\w+)$/gm)].map(([, parent = ""]) => parent);
}

/** Deepens the history of `tips` until `find` is content. `cut` are the commits at which that history ends too early. */
export async function withHistory<T>(
  site: Site | Remote,
  tips: string[],
  find: () => Promise<{ found: T; isCertain(cut: string[]): Promise<boolean> } | undefined>,
): Promise<T | undefined> {
  const { root } = site;
  let before = "";
  for (let round = 0; ; round++) {
    const [answer, cut] = await Promise.all([find(), cutCommits(root, tips)]);
    if (cut.length === 0 || (await answer?.isCertain(cut))) return answer?.found;
    const remote = "name" in site ? site : (await remotesAt(site))[0];
    const tooShallow = (why: string): Error =>
      new Error(
        `This checkout is too shallow to tell where the change starts, and ${why} Run \`git fetch --unshallow${remote ? ` ${remote.name}` : ""}\`, or check out with \`fetch-depth: 0\`.`,
      );
    const step = STEPS[round];
    if (!remote) throw tooShallow("it has no remote.");
    if (!step || before === cut.join()) throw tooShallow("deepening it did not help.");
    before = cut.join();
    await deepen(remote, cut, step).catch((error: unknown) => {
      site.signal?.throwIfAborted();
      throw tooShallow(`deepening it failed: ${messageOf(error).replace(/ Run `.*/s, "")}`);
    });
  }
}

/** The latest commit that `head` shares with any of `bases`. */
export function mergeBaseOf(site: Site | Remote, head: string, bases: string[]): Promise<string | undefined> {
  const { root } = site;
  return withHistory(site, [head, ...bases], async () => {
    const found = (await tryGit(root, ["merge-base", head, ...bases])).stdout.trim();
    // Where history is cut off after that commit, a later one may be hidden behind the cut.
    const isCertain = async (cut: string[]): Promise<boolean> => {
      const later = new Set((await git(root, ["rev-list", head, ...bases, `^${found}`, "--"])).split("\n"));
      return !cut.some((commit) => later.has(commit));
    };
    return found ? { found, isCertain } : undefined;
  });
}
