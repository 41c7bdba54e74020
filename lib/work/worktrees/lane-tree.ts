import { git } from "../git/git.ts";
import { snapshot, withPresentFiles } from "../git/snapshot.ts";

/** A worktree's present files as a tree, without the dependencies that we copied in, even if git no longer ignores them. */
export function laneTree({ path, dependencies = [] }: { path: string; dependencies?: string[] }): Promise<string> {
  if (dependencies.length === 0) return snapshot(path);
  return withPresentFiles(path, "content", async (env) => {
    const drop = ["--literal-pathspecs", "rm", "-r", "--cached", "--force", "--quiet", "--sparse", "--ignore-unmatch"];
    await git(path, [...drop, "--pathspec-from-file=-", "--pathspec-file-nul"], {
      env,
      input: dependencies.join("\0"),
    });
    return git(path, ["write-tree"], { env });
  });
}
