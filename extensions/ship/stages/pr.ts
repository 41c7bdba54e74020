// GitHub is asked for the branch's pull request before one is opened, so a repeat never opens a second.

import { commandLine } from "../../../lib/base/shell/quote.ts";
import { messageOf } from "../../../lib/base/text.ts";
import { send } from "../../../lib/domain/github/api.ts";
import { faultOf } from "../../../lib/domain/github/faults.ts";
import type { Gh } from "../../../lib/domain/github/gh.ts";
import { headLabel, type Pull, pullsFrom } from "../../../lib/domain/github/pulls.ts";
import { reachGitHub } from "../github.ts";
import { type Result, skipped } from "../journey.ts";
import { permitPublishing } from "../publishing.ts";
import { pullRequestMarker, pullRequestText } from "../pull-request.ts";
import { pushRemote, withoutRemote } from "../remote.ts";
import type { Run } from "../run.ts";
import { updateText } from "../text/update.ts";

const NOT_SET_UP: Record<string, string> = {
  "no-gh": "the GitHub CLI, gh, is not installed",
  "no-login": "gh has no login",
  "no-remote": "the repository has no GitHub remote",
};

export async function pr(run: Run): Promise<Result> {
  const { dock, journey } = run;
  if (!journey.pushed) return skipped("nothing was pushed");
  try {
    return await openOrUpdatePullRequest(run, await reachGitHub(dock, journey.root, run.signal));
  } catch (error) {
    const lack = NOT_SET_UP[faultOf(error) ?? ""];
    if (lack && !journey.pr) return skipped(lack);
    throw error;
  }
}

async function openOrUpdatePullRequest(run: Run, gh: Gh): Promise<Result> {
  const { journey } = run;
  const base = await withoutRemote(journey.root, journey.base ?? "");
  const head = await headLabel(gh, `${await pushRemote(journey)}`, journey.branch ?? "");
  const pulls = await pullsFrom(gh, head, "all");
  const isOurs = ({ number, body }: Pull): boolean =>
    number === journey.pr?.number || !!body?.includes(pullRequestMarker(journey));
  const open = pulls.filter(({ state }) => state === "open");
  // One into another base is other work, unless it is ours and somebody has moved it.
  let pull = open.find(isOurs) ?? open.find((it) => it.base.ref === base) ?? pulls.find(isOurs);
  if (pull && pull.state !== "open")
    throw new Error(`${pull.html_url} was closed or merged. /ship opens no second one.`);
  if (!pull && journey.pr) throw new Error(`GitHub no longer lists ${journey.pr.url}. /ship opens no second one.`);
  const text = await pullRequestText(run);
  const { title, body } = text;
  if (!pull) {
    await permitPublishing(
      run,
      commandLine("gh", "pr", "create", "--draft", "--title", title),
      "Open a draft pull request?",
      text,
    );
    const fields = { title, body, head, base, draft: true };
    pull = await send<Pull>(gh, "POST", "pulls", fields).catch((error) => {
      throw faultOf(error) === "refused"
        ? new Error(`${messageOf(error)} If you open it yourself, /ship takes it up.`, { cause: error })
        : error;
    });
  }
  const pr = { ...journey.pr, number: pull.number, url: pull.html_url };
  const remark = pull.body === body ? undefined : await updateText(run, gh, pull.number, pull.body);
  await run.save({ pr });
  return { text: [pr.url, remark].filter(Boolean).join(", ") };
}
