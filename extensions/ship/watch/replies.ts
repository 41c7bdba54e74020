// Shows the replies of a round, asks, and posts each once.

import { commandLine } from "../../../lib/base/shell/quote.ts";
import { count, fenced, stripControls } from "../../../lib/base/text.ts";
import { inertMarkdown } from "../../../lib/domain/github/inert.ts";
import { commentOnPull, replyInThread } from "../../../lib/domain/github/pull-writes.ts";
import { git } from "../../../lib/work/git/git.ts";
import { sendMasked } from "../../../lib/work/secrets/send.ts";
import { isRejection } from "../refusals.ts";
import type { Run } from "../run.ts";
import { permit } from "../shell.ts";
import { answeredKeys, replyMarker } from "./asks.ts";
import { clockOf, type Look } from "./look.ts";
import { type Reply, saveWatch } from "./state.ts";

/** GitHub asks for this much time between writes. */
const PAUSE_MS = 1000;

/** Ends the round. With nobody to ask, its replies stay saved. */
export async function postReplies(run: Run, { gh, pull }: Look): Promise<void> {
  const { dock, journey } = run;
  const { root, pushed = "", watch: { round, replied = [], handed } = {} } = journey;
  // pi may have been killed after it sent a reply, and a reviewer may have resolved a thread meanwhile.
  const answered = [...replied, ...answeredKeys(pull)];
  const waiting = [...pull.threads, ...pull.requests].map(({ id }) => id);
  const due = round?.replies?.filter((it) => !answered.includes(it.key) && waiting.includes(it.thread ?? it.key)) ?? [];
  const fix = await git(root, ["rev-list", "-1", "--first-parent", "--no-merges", `${round?.commit}..${pushed}`, "--"]);
  const handOver = (some: Reply[], why: string): Promise<void> =>
    saveWatch(run, { handed: { ...journey.watch?.handed, ...Object.fromEntries(some.map(({ key }) => [key, why])) } });
  const unfixed = due.filter(({ fixed }) => fixed && !fix);
  if (unfixed.length > 0) await handOver(unfixed, "its fix is in no pushed commit");
  const replies = due.filter((it) => !unfixed.includes(it) && !handed?.[it.key]);
  const bodyOf = ({ key, text, fixed }: Reply): string => {
    const review = pull.requests.find(({ id }) => id === key);
    const lead = review ? `On [the requested changes](${review.url}): ` : "";
    return `${lead}${fixed ? `Fixed in ${fix}.` : `Not changed, as of ${pushed}.`} ${inertMarkdown(text)}`.trim();
  };
  if (replies.length > 0) {
    show(run, replies.map((it) => `To ${it.label}\n${bodyOf(it)}`).join("\n\n"));
    if (!run.yes && !dock.ctx.hasUI) return;
    if (!(await mayPost(run, replies.length))) await handOver(replies, "you declined the reply");
  }
  for (const [at, reply] of replies.filter(({ key }) => !journey.watch?.handed?.[key]).entries()) {
    if (at > 0) await clockOf(dock).sleep(PAUSE_MS, run.signal);
    const body = `${bodyOf(reply)}\n\n<sub>Written by a model, through /ship.</sub>\n${replyMarker(reply.key)}`;
    if (!reply.thread) await commentOnPull(gh, pull.id, body);
    if (reply.thread && !(await replyInThread(gh, reply.thread, body)))
      await handOver([reply], "the reply is in your pending review; submit that");
    else await saveWatch(run, { replied: [...(journey.watch?.replied ?? []), reply.key] });
  }
  await saveWatch(run, { round: undefined });
}

function show({ dock }: Run, text: string): void {
  const content = `The replies to reviewers:\n${fenced(text, "text")}`;
  sendMasked(dock, { customType: "ship-replies", content, display: true }, { triggerTurn: false });
  if (!dock.ctx.hasUI) console.error(stripControls(content));
}

async function mayPost(run: Run, replies: number): Promise<boolean> {
  const heading = `Post ${count(replies, "reply", "replies")} to reviewers?`;
  const question = { heading, detail: "The text is above. After a no, the answers are yours to write." };
  try {
    await permit(run, commandLine("gh", "pr", "comment", `${run.journey.pr?.number}`), question);
    return true;
  } catch (error) {
    if (isRejection(error)) return false;
    throw error;
  }
}
