// What the work was for, as far as the conversation tells. A patch shows only what changed.

import type { SessionEntry } from "@earendil-works/pi-coding-agent";
import { oneLine } from "../../base/text.ts";
import type { Dock } from "../../session/dock.ts";
import { tryGit } from "../../work/git/git.ts";
import { secretGuard } from "../../work/secrets/guard.ts";
import { goalOn } from "../goal.ts";

const MAX_PROMPTS = 5;
const MAX_PROMPT_CHARS = 600;

export async function entriesSinceCommit(dock: Dock, root: string): Promise<SessionEntry[]> {
  const { stdout } = await tryGit(root, ["log", "-1", "--no-show-signature", "--format=%ct"]);
  return dock.ctx.sessionManager.getBranch().filter(({ timestamp }) => Date.parse(timestamp) >= Number(stdout) * 1000);
}

/** The goal and the user's prompts since the last commit: the first, which mostly states the task, and the latest. */
export async function purposeInConversation(dock: Dock, root: string): Promise<string> {
  const entries = await entriesSinceCommit(dock, root);
  const prompts = entries.flatMap((entry) => {
    if (entry.type !== "message" || entry.message.role !== "user") return [];
    const { content } = entry.message;
    return typeof content === "string" ? content : content.map((it) => (it.type === "text" ? it.text : "")).join(" ");
  });
  const [first, ...later] = prompts;
  // A goal's later lines may quote a card that is not for everybody.
  return [goalOn(entries)?.objective.split("\n")[0], first, ...later.slice(1 - MAX_PROMPTS)]
    .flatMap((text) => (text ? oneLine(secretGuard(dock, root).mask(text), MAX_PROMPT_CHARS) : []))
    .join("\n");
}
