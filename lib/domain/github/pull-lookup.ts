// Looks a pull request up by its number or the address of its page.

import type { Dock } from "../../session/dock.ts";
import { get, openGitHub, possibleHosts } from "./api.ts";
import { faultOf, ghError } from "./faults.ts";
import type { Gh } from "./gh.ts";

const NUMBER = /^#([1-9]\d{0,8})$/;
const PAGE = /^https?:\/\/(?:www\.)?([\w.-]+)\/(\w[\w.-]*)\/([\w.-]+)\/pull\/([1-9]\d{0,8})(?:[/?#]\S*)?$/i;

export interface PullAddress {
  host: string;
  owner: string;
  repo: string;
  number: number;
  url: string;
}

export interface FoundPull {
  /** In the base repository, which has `refs/pull/N/head` for a fork's pull request too. */
  address: PullAddress;
  title: string;
  body: string;
  state: "open" | "closed" | "merged";
  /** A bot's ends in `[bot]`. None for a deleted account. */
  author?: string;
  /** The commit is where the branch stood at the pull request's last update, and need not be the merge base. */
  base: { branch: string; commit: string };
  head: { branch: string; commit: string };
  isFork: boolean;
}

interface Side {
  ref: string;
  sha: string;
  /** Null once a fork is deleted. */
  repo: { full_name: string } | null;
}

interface PullJson {
  html_url: string;
  title: string;
  body: string | null;
  state: "open" | "closed";
  merged?: boolean;
  user: { login: string } | null;
  base: Side;
  head: Side;
}

/** Whether this is `#123` or a pull request's page. */
export function namesPull(name: string): boolean {
  return NUMBER.test(name) || PAGE.test(name);
}

function addressIn(url: string): PullAddress | undefined {
  const [, given, owner = "", repo = "", number] = url.match(PAGE) ?? [];
  const host = given?.toLowerCase();
  if (!host) return undefined;
  return { host, owner, repo, number: Number(number), url: `https://${host}/${owner}/${repo}/pull/${number}` };
}

/** gh for the pull request's own repository, whichever remote gh would have chosen. */
export function ghFor(dock: Dock, cwd: string, { host, owner, repo }: PullAddress, signal?: AbortSignal): Gh {
  return { dock, cwd, signal, host, repo: { owner, name: repo } };
}

/** `name` is `#123` or the pull request's page. */
export async function findPull(dock: Dock, folder: string, name: string, signal?: AbortSignal): Promise<FoundPull> {
  const address = addressIn(name);
  const number = address?.number ?? Number(name.match(NUMBER)?.[1]);
  if (!number) throw new Error(`${name} names no pull request. Give #123, or the address of its page.`);
  // gh would send an enterprise token to any host that it is given.
  if (address && !(await possibleHosts(folder)).includes(address.host))
    throw new Error(`No remote of this repository is on ${address.host}. Run this in a clone of that repository.`);
  const gh = address ? ghFor(dock, folder, address, signal) : await openGitHub(dock, folder, signal);
  return readPull(gh, number);
}

export async function readPull(gh: Gh, number: number): Promise<FoundPull> {
  const { html_url, title, body, state, merged, user, base, head } = await get<PullJson>(gh, `pulls/${number}`).catch(
    (cause) => {
      if (faultOf(cause) !== "not-found") throw cause;
      const repo = gh.repo ? `${gh.repo.owner}/${gh.repo.name}` : "";
      throw Object.assign(ghError("not-found", `no pull request ${repo}#${number}`), { cause });
    },
  );
  const address = addressIn(html_url ?? "");
  if (!address || !head?.sha || !base?.sha) throw ghError("unreachable", "the reply was no pull request");
  return {
    ...{ address, title, body: body ?? "", author: user?.login },
    state: merged ? "merged" : state,
    base: { branch: base.ref, commit: base.sha },
    head: { branch: head.ref, commit: head.sha },
    isFork: head.repo?.full_name !== base.repo?.full_name,
  };
}
