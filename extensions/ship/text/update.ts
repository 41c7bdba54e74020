// Brings the text of an open pull request up to date, if /ship wrote it.

import { commandLine } from "../../../lib/base/shell/quote.ts";
import { listSome } from "../../../lib/base/text.ts";
import { get, send } from "../../../lib/domain/github/api.ts";
import type { Gh } from "../../../lib/domain/github/gh.ts";
import { permitPublishing } from "../publishing.ts";
import { isWrittenByShip, MAX_BODY_CHARS, updatedText } from "../pull-request.ts";
import type { Run } from "../run.ts";

const MAX_TRIES = 3;

/** Gives what the summary says of the text, if anything. */
export async function updateText(run: Run, gh: Gh, number: number, listed: string | null): Promise<string | undefined> {
  let body = listed ?? "";
  for (let tries = 0; tries < MAX_TRIES; tries++) {
    if (!isWrittenByShip(body)) return "whose text is not ours and was left as it is";
    const { edited, ...text } = await updatedText(run, body);
    const remark = edited.length > 0 ? `where edited parts stay as they are: ${listSome(edited)}` : undefined;
    if (text.body === body) return remark;
    if (text.body.length > MAX_BODY_CHARS) return "whose text is too long to be brought up to date";
    await permitPublishing(run, commandLine("gh", "pr", "edit", `${number}`), "Update the pull request's text?", text);
    // A dialog can stay open for long, and GitHub lets the last writer win.
    const now = (await get<{ body: string | null }>(gh, `pulls/${number}`)).body ?? "";
    if (now === body) {
      await send(gh, "PATCH", `pulls/${number}`, { body: text.body });
      return remark;
    }
    body = now;
  }
  return "whose text is being edited and was left as it is";
}
