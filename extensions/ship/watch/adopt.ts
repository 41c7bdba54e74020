// Finds the pull request that `/ship watch` means, and the journey that looks after it.

import { randomUUID } from "node:crypto";
import { oneLine } from "../../../lib/base/text.ts";
import { get } from "../../../lib/domain/github/api.ts";
import type { Gh } from "../../../lib/domain/github/gh.ts";
import { readPullState } from "../../../lib/domain/github/pull-state.ts";
import { headLabel, type Pull, pullsFrom } from "../../../lib/domain/github/pulls.ts";
import type { Dock } from "../../../lib/session/dock.ts";
import { git } from "../../../lib/work/git/git.ts";
import { defaultBranch, remotesOf, USUAL_DEFAULTS } from "../../../lib/work/git/repo.ts";
import { reachGitHub } from "../github.ts";
import type { Journey } from "../journey.ts";
import { pushRemote, withoutRemote } from "../remote.ts";
import { requireNoUnknownChanges } from "./take-up.ts";

/** The journey that `/ship watch` goes on with. `typed` is a number or a URL, and `old` the latest journey. */
export async function journeyToWatch(dock: Dock, root: string, typed?: string, old?: Journey): Promise<Journey> {
  const gh = await reachGitHub(dock, root);
  const blank = { id: randomUUID(), root, repairs: {}, outcomes: {}, spent: { tokens: 0, cost: 0 } };
  const pull = await (typed ? namedPull(gh, typed) : presentPull(gh, blank, old));
  const { number, html_url: url, head } = pull;
  const { state, viewerDidAuthor } = await readPullState(gh, url);
  if (state !== "OPEN") throw new Error(`${url} is ${state.toLowerCase()}, so there is nothing to watch.`);
  if (!viewerDidAuthor) throw new Error(`${url} is somebody else's. /ship watch looks after your own pull requests.`);
  if (old?.pr?.url === url) return watchedAgain(dock, old);
  const branch = head.ref;
  if ([...USUAL_DEFAULTS, await withoutRemote(root, (await defaultBranch(root)) ?? "")].includes(branch))
    throw new Error(`${url} comes from ${branch}, and /ship makes no commit there.`);
  const remote = await pushRemote({ ...blank, branch });
  if (!remote || (await headLabel(gh, remote, branch)).toLowerCase() !== head.label.toLowerCase())
    throw new Error(
      `${url} comes from ${oneLine(head.label)}, where this clone does not push. Name that remote: git config remote.pushDefault NAME`,
    );
  const base = `${(await remoteOf(root, url)) ?? remote}/${pull.base.ref}`;
  return { ...blank, stage: "watch", branch, base, pr: { number, url }, watch: { on: true, adopted: true } };
}

/** The limits start anew. Work that was cut short goes on where it was; otherwise the pull request is taken up afresh. */
async function watchedAgain(dock: Dock, old: Journey): Promise<Journey> {
  const isCutShort = old.stage && (old.watch?.round || !["threads", "ci", "mergeable", "comment"].includes(old.stage));
  const watch = { ...old.watch, on: true, seen: undefined, demands: 0, ended: undefined };
  const journey: Journey = { ...old, stage: isCutShort ? old.stage : "watch", forgiven: old.repairs, watch };
  if (journey.stage !== "watch") await requireNoUnknownChanges({ dock, journey });
  return journey;
}

async function namedPull(gh: Gh, typed: string): Promise<Pull> {
  const [, page, number] = typed.match(/^(?:#?|(https?:\/\/[^/]+\/[^/]+\/[^/]+\/pull\/))(\d{1,9})(?:[/?#].*)?$/) ?? [];
  if (!number) throw new Error(`${oneLine(typed, 80)} is no pull request. Give its number or its URL.`);
  const pull = await get<Pull>(gh, `pulls/${number}`);
  if (page && `${page}${number}`.toLowerCase() !== pull.html_url.toLowerCase())
    throw new Error(`${oneLine(typed, 120)} is in another repository. Start pi in a clone of that one.`);
  return pull;
}

/** The checked-out branch's, else the latest journey's. */
async function presentPull(gh: Gh, blank: Journey, old?: Journey): Promise<Pull> {
  const branch = await git(blank.root, ["branch", "--show-current"]);
  const remote = branch && (await pushRemote({ ...blank, branch }));
  const pulls = remote ? await pullsFrom(gh, await headLabel(gh, remote, branch), "open") : [];
  const pull = pulls.length > 1 ? pulls.find(({ number }) => number === old?.pr?.number) : pulls[0];
  if (pull) return pull;
  if (pulls.length === 0 && old?.pr) return get<Pull>(gh, `pulls/${old.pr.number}`);
  const has = pulls.length > 0 ? "several open pull requests" : "no open pull request";
  throw new Error(`${oneLine(branch) || "A detached HEAD"} has ${has}. Name one: /ship watch NUMBER`);
}

/** The remote of the repository that has the pull request, which for a fork is not the one that is pushed to. */
async function remoteOf(root: string, url: string): Promise<string | undefined> {
  const repository = new URL(url).pathname.split("/").slice(1, 3).join("/").toLowerCase();
  for (const remote of await remotesOf(root)) {
    const address = (await git(root, ["remote", "get-url", "--", remote])).toLowerCase();
    if (
      address
        .replace(/(\.git)?\/?$/, "")
        .split(/[:/]/)
        .slice(-2)
        .join("/") === repository
    )
      return remote;
  }
  return undefined;
}
