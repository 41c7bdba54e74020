// Posts what a review has to add to its pull request.

import { commandLine } from "../../../lib/base/shell/quote.ts";
import { count, messageOf } from "../../../lib/base/text.ts";
import { readDiscussion } from "../../../lib/domain/github/pull-discussion.ts";
import { ghFor, type PullAddress, readPull } from "../../../lib/domain/github/pull-lookup.ts";
import { hunksBetween, hunksOfPull } from "../../../lib/domain/github/pull-reviews.ts";
import type { Dock } from "../../../lib/session/dock.ts";
import { permitCommand } from "../../../lib/work/gate/permit.ts";
import { secretGuard } from "../../../lib/work/secrets/guard.ts";
import { ReviewedCode } from "../review/code.ts";
import { activeDismissals, dismissalOf } from "../review/memory/dismissals.ts";
import { needsPull } from "../review/observer.ts";
import { foldersOf, nothingReviewed, openFindings, type Report } from "../review/report.ts";
import { saveReport } from "../review/saved.ts";
import { confirmDrafts } from "./confirm.ts";
import { type Draft, draftOf } from "./draft.ts";
import { historyOf } from "./history.ts";
import type { Posting } from "./posting.ts";
import { markRaised } from "./raised.ts";
import { failure, failureFrom, sendReview } from "./send.ts";
import type { Contents } from "./summary.ts";

/** The findings beyond these go into the summary. */
const MAX_COMMENTS = 50;

/** A failure is a result. It is saved with the report. */
export async function postReport(
  dock: Dock,
  report: Report,
  {
    code = new ReviewedCode({ ...foldersOf(report), files: [] }),
    signal,
  }: { code?: ReviewedCode; signal?: AbortSignal } = {},
): Promise<Posting> {
  const { pull, base, head } = report.target ?? {};
  if (!pull || !base || !head) throw needsPull(dock);
  const posting = await post(dock, report, { pull, base, commit: head, code }, signal).catch(failureFrom);
  report.posting = posting;
  await saveReport(report).catch((error) => report.warnings.push(messageOf(error)));
  return posting;
}

async function post(
  dock: Dock,
  report: Report,
  { pull, base, commit, code }: { pull: PullAddress; base: string; commit: string; code: ReviewedCode },
  signal?: AbortSignal,
): Promise<Posting> {
  if (signal?.aborted) throw new Error("It was stopped.");
  if (nothingReviewed(report)) throw new Error("No finder finished.");
  const { root } = foldersOf(report);
  const gh = ghFor(dock, root, pull, signal);
  // A review takes minutes, in which another run may have posted.
  const [now, discussion] = await Promise.all([readPull(gh, pull.number), readDiscussion(gh, pull)]);
  const history = await historyOf(gh, discussion, code);
  const dismissals = await activeDismissals(code, history.dismissals);
  markRaised(report.findings, history);
  const fresh = openFindings(report).filter((it) => !it.raised && !dismissalOf(it, dismissals));
  const fixed = history.posted.filter(({ finding }) =>
    report.fixed.some((it) => it.raised?.key === finding.raised.key),
  );
  if (fresh.length + fixed.length === 0)
    return { status: "nothing-new", message: "Nothing was posted: no finding is new or fixed." };
  if (now.state !== "open") return failure("closed");
  if (discussion.hasPendingReview) return failure("pending-review");
  // The call that asked for this has been judged. A rule that denies the command still holds.
  const command = commandLine("gh", "pr", "review", `${pull.number}`, "--comment");
  await permitCommand(dock, { command }, { typed: true, signal });

  const headMoved = now.head.commit !== commit;
  const hunks = await (headMoved ? hunksBetween(gh, base, commit) : hunksOfPull(gh, pull.number));
  const { mask } = secretGuard(dock, root);
  const all: Draft[] = [];
  for (const finding of fresh) {
    const hasRoom = all.filter(({ lines }) => lines).length < MAX_COMMENTS;
    all.push(await draftOf(finding, { commit, code, mask, hunks: hasRoom ? hunks : new Map() }));
  }
  const contents: Contents = { report, commit, headMoved, drafts: all, fixed, mask };
  const where = `${pull.owner}/${pull.repo}#${pull.number}`;
  const drafts = dock.ctx.hasUI ? await confirmDrafts(dock, where, contents, signal) : all;
  if (!drafts) return { status: "declined", message: "Nothing was posted. /swarm offers it again." };

  const { url, onLines, inSummary } = await sendReview(gh, pull, { ...contents, drafts });
  for (const { finding, record } of [...onLines, ...inSummary]) finding.raised = { key: record.id, url };
  const left = drafts.length - onLines.length - inSummary.length;
  const tally = [
    onLines.length > 0 && `${count(onLines.length, "comment")} on lines`,
    inSummary.length > 0 && `${count(inSummary.length, "finding")} in the summary`,
    fixed.length > 0 && `${fixed.length} fixed`,
  ];
  const lines = [
    `Posted ${tally.filter(Boolean).join(", ")}: ${url}`,
    onLines.length === 0 && drafts.some((it) => it.lines) && "GitHub refused a line, so all are in the summary.",
    left > 0 && `${count(left, "finding")} found no room. Post again for those.`,
    headMoved && `The pull request has had a push since ${commit.slice(0, 8)}. Review it again for that.`,
  ];
  const counts = { onLines: onLines.length, inSummary: inSummary.length, fixed: fixed.length };
  return { status: "posted", url, ...counts, message: lines.filter(Boolean).join("\n") };
}
