// The user reads the pull request's text, and agrees, before anything is published.

import { MASK } from "../../lib/base/secrets/found.ts";
import { count, fenced, oneLine, stripControls } from "../../lib/base/text.ts";
import { listPaths } from "../../lib/domain/commit/staged.ts";
import { diffStat } from "../../lib/work/git/snapshot.ts";
import { sendMasked } from "../../lib/work/secrets/send.ts";
import { choose } from "./choose.ts";
import { coversCommand } from "./coverage.ts";
import { openItems } from "./journey.ts";
import { type PullRequestText, pullRequestText } from "./pull-request.ts";
import { commitSubjects, forkPoint } from "./remote.ts";
import type { Run } from "./run.ts";
import { digest } from "./saved.ts";
import { type Permit, permit } from "./shell.ts";
import { withoutMarkers } from "./text/blocks.ts";

const MAX_MASKED_LINES = 5;

function digestOf({ title, body }: PullRequestText): string {
  return digest(`${title}\n${body}`);
}

/** Puts the text into the conversation, unless this run has shown it already. */
function showText(run: Run, text: PullRequestText): void {
  if (run.shownText === digestOf(text)) return;
  run.shownText = digestOf(text);
  const content = `The pull request's text:\n${fenced(`${text.title}\n\n${withoutMarkers(text.body)}`, "text")}`;
  sendMasked(run.dock, { customType: "ship-pull-request", content, display: true }, { triggerTurn: false });
  if (!run.dock.ctx.hasUI) console.error(stripControls(content));
}

/** A masked text is asked about whatever was agreed before: a secret was in it, and the guard may have missed another. */
async function confirmMasked(run: Run, { title, body }: PullRequestText): Promise<void> {
  const lines = `${title}\n${body}`.split("\n").filter((line) => line.includes(MASK));
  const { masked } = run.journey;
  const now = digest(lines.join("\n"));
  const wasShown = masked?.digest === now;
  if (lines.length === 0 || (wasShown && masked.agreed)) return;
  await run.save({ masked: { digest: now, agreed: false } });
  const what = "A secret was masked in the pull request's text.";
  if (run.dock.ctx.hasUI) {
    const rows = [...lines.slice(0, MAX_MASKED_LINES).map((line) => oneLine(line, 150)), "The whole text is above."];
    if ((await choose(run, `${what} Publish it?`, rows, ["Yes", "No"])) !== "Yes")
      throw new Error(`${what} You did not agree to publish it.`);
  } else if (!wasShown || !run.yes) throw new Error(`${what} Read it; /ship resume --yes then publishes it.`);
  await run.save({ masked: { digest: now, agreed: true } });
}

/**
 * `permit` for a command that publishes the work, or the text that is given. The text is shown first. Where the first
 * dialog does not cover the command, the first one of a journey asks the user to confirm, and so does a later one if
 * the text has changed before there is a pull request.
 */
export async function permitPublishing(
  run: Run,
  command: string,
  heading: string,
  given?: PullRequestText,
): Promise<Permit> {
  const { journey } = run;
  const covered = await coversCommand(run, command);
  // Once there is a consent, only another remote leaves a command uncovered, and no earlier yes was about that one.
  const isSettled = covered || (journey.approved && !journey.consent);
  if (isSettled && journey.pr && !given) return permit(run, command);
  const text = given ?? (await pullRequestText(run));
  showText(run, text);
  await confirmMasked(run, text);
  if (covered || (isSettled && (journey.pr || journey.approvedText === digestOf(text)))) return permit(run, command);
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
