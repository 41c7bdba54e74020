// The pull requests of a branch.

import { tryGit } from "../../work/git/git.ts";
import { apiPath, get, list } from "./api.ts";
import type { Gh } from "./gh.ts";

export interface Pull {
  number: number;
  html_url: string;
  state: "open" | "closed";
  body: string | null;
  draft: boolean;
  head: { ref: string; label: string };
  base: { ref: string };
}

/** `OWNER:BRANCH`. The owner is that of the remote that was pushed to, which for a fork does not get the pull request. */
export async function headLabel(gh: Gh, remote: string, branch: string): Promise<string> {
  const url = (await tryGit(gh.cwd, ["remote", "get-url", "--push", "--", remote])).stdout.trim();
  const named = url.match(/^(?!file:|[/.]).*[:/]([\w.-]+)\/[\w.-]+\/?$/)?.[1];
  return `${named ?? (await get<{ owner: { login: string } }>(gh, "")).owner.login}:${branch}`;
}

/** One branch can have an open pull request into each base. */
export async function pullsFrom(gh: Gh, label: string, state: "open" | "all"): Promise<Pull[]> {
  const pulls = await list<Pull>(gh, apiPath`pulls?state=${state}&head=${label}`);
  // GitHub ignores a filter that it cannot use, and then lists everybody's.
  return pulls.filter(({ head }) => head.ref === label.slice(label.indexOf(":") + 1));
}
