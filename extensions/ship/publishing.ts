// The user reads the pull request's text, and agrees, before anything is published.

import { count, fenced, stripControls } from "../../lib/base/text.ts";
import { listPaths } from "../../lib/domain/commit/staged.ts";
import { diffStat } from "../../lib/work/git/snapshot.ts";
import { sendMasked } from "../../lib/work/secrets/send.ts";
import { openItems } from "./journey.ts";
import { type PullRequestText, pullRequestText } from "./pull-request.ts";
import { commitSubjects, forkPoint } from "./remote.ts";
import type { Run } from "./run.ts";
import { digest } from "./saved.ts";
import { type Permit, permit } from "./shell.ts";

function digestOf({ title, body }: PullRequestText): string {
  return digest(`${title}\n${body}`);
}

/** Puts the text into the conversation, unless this run has shown it already. */
export function showText(run: Run, text: PullRequestText): void {
  if (run.shownText === digestOf(text)) return;
  run.shownText = digestOf(text);
  const content = `The pull request's text:\n${fenced(`${text.title}\n\n${text.body}`, "text")}`;
  sendMasked(run.dock, { customType: "ship-pull-request", content, display: true }, { triggerTurn: false });
  if (!run.dock.ctx.hasUI) console.error(stripControls(content));
}

/**
 * `permit` for a command that publishes the work. The first such command of a journey asks the user to confirm. So
 * does a later one if the text has changed before there is a pull request.
 */
export async function permitPublishing(
  run: Run,
  command: string,
  heading: string,
  given?: PullRequestText,
): Promise<Permit> {
  const { journey } = run;
  if (journey.approved && journey.pr) return permit(run, command);
  const text = given ?? (await pullRequestText(run));
  showText(run, text);
  if (journey.approvedText === digestOf(text)) return permit(run, command);
  const [subjects, stat] = await Promise.all([
    commitSubjects(journey),
    diffStat(journey.root, await forkPoint(journey), "HEAD"),
  ]);
  const open = openItems(journey).length;
  const detail = [
    `${count(subjects.length, "commit")}, ${count(stat.files.length, "file")}, +${stat.added} -${stat.removed}: ${listPaths(stat.files, 5)}`,
    open > 0 ? `Left open: ${count(open, "point")}. Say no to read them.` : "Nothing is left open.",
    "Its text is above. An open pull request is taken up. Repairs for CI are pushed too.",
  ];
  const allowed = await permit(run, command, { heading, detail: detail.join("\n") });
  await run.save({ approved: true, approvedText: digestOf(text) });
  return allowed;
}
