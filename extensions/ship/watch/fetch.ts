import { commandLine } from "../../../lib/base/shell/quote.ts";
import type { Run } from "../run.ts";
import { execute, outputTail, permit } from "../shell.ts";

/** Updates one remote-tracking branch. Gives git's words if it fails. */
export async function fetchBranch(run: Run, remote: string, name: string): Promise<string | undefined> {
  const refspec = `+refs/heads/${name}:refs/remotes/${remote}/${name}`;
  const command = commandLine("git", "fetch", "--quiet", "--no-recurse-submodules", "--", remote, refspec);
  const { text, isError } = await execute(run, await permit(run, command));
  return isError ? `git fetch failed:\n${outputTail(text)}` : undefined;
}
