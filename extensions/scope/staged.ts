// Warns of the junk and out-of-scope files that a call stages.
import { tryLstat } from "../../lib/base/paths.ts";
import type { Dock } from "../../lib/session/dock.ts";
import { gitFoldersOf } from "../../lib/work/sandbox/project.ts";
import type { Commits } from "./commits.ts";
import { repoAt, type Step, stagedIn } from "./git-calls.ts";

type Staged = Map<string, string>;

/** Watches the index of each repository that the command adds in, and of `always` if that is one. */
export async function watchStaged(
  dock: Dock,
  steps: Step[],
  commits: Commits,
  always?: string,
): Promise<() => Promise<void>> {
  const folders = new Set(steps.flatMap(({ action, cwd }) => (action === "add" || action === "stage" ? cwd : [])));
  const read = async (): Promise<Map<string, Staged>> => {
    const indexes = new Map<string, Staged>();
    if (always && tryLstat(`${always}/.git`)) indexes.set(always, await cachedStaged(dock, always));
    for (const folder of folders) {
      const repo = indexes.has(folder) ? folder : await repoAt(folder);
      if (repo && !indexes.has(repo)) indexes.set(repo, await stagedIn(repo));
    }
    return indexes;
  };
  let before = await read();
  return async () => {
    const after = await read();
    for (const [repo, index] of after) await commits.noteStaged(repo, before.get(repo) ?? new Map(), index);
    before = after;
  };
}

/** git is asked only if the index or HEAD has changed since the last time. */
async function cachedStaged(dock: Dock, repo: string): Promise<Staged> {
  const own = gitFoldersOf(repo)?.own;
  if (!own) return stagedIn(repo);
  const stamp = ["index", "HEAD", "logs/HEAD"].map((name) => {
    const stats = tryLstat(`${own}/${name}`);
    return `${stats?.ino} ${stats?.size} ${stats?.ctimeMs}`;
  });
  const cache = dock.service("scope-staged", () => new Map<string, { stamp: string; staged: Staged }>());
  const known = cache.get(repo);
  const staged = known?.stamp === stamp.join() ? known.staged : await stagedIn(repo);
  cache.set(repo, { stamp: stamp.join(), staged });
  return staged;
}
