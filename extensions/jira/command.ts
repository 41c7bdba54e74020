import type { ExtensionCommandContext } from "@earendil-works/pi-coding-agent";
import { isInside, realPath } from "../../lib/base/paths.ts";
import { asData, listSome, oneLine, slugify } from "../../lib/base/text.ts";
import { usageText } from "../../lib/base/usage/usage.ts";
import type { TicketMessage } from "../../lib/contracts/ticket.ts";
import { keysInBranch, parseKey } from "../../lib/domain/card.ts";
import { describeRatings, verifyCriteria } from "../../lib/domain/criteria/verify.ts";
import type { Dock } from "../../lib/session/dock.ts";
import { turnLimitOf } from "../../lib/session/turn-limit.ts";
import { noteCommand } from "../../lib/session/user-input.ts";
import { setStatus } from "../../lib/ui/footer.ts";
import { printOut, say, showError } from "../../lib/ui/presenter.ts";
import { activityOf } from "../../lib/work/activity/activity.ts";
import { permitTool } from "../../lib/work/gate/permit.ts";
import { toolsOf } from "../../lib/work/gate/toolbox.ts";
import { git } from "../../lib/work/git/git.ts";
import { repositoriesOf } from "../../lib/work/git/workspace.ts";
import { resolveModel } from "../../lib/work/models/resolve.ts";
import { sendMasked } from "../../lib/work/secrets/send.ts";
import { keyOf } from "./actions.ts";
import { authenticate } from "./auth.ts";
import { branchAll } from "./branches.ts";
import { getCard, type ShownCard } from "./card.ts";
import { Jira } from "./client.ts";
import { isNotFound } from "./errors.ts";
import help from "./help.json" with { type: "json" };
import { readLogin } from "./login.ts";
import { CARD_LEAD, startWork } from "./prompt.ts";

export async function jiraCommand(dock: Dock, args: string, ctx: ExtensionCommandContext): Promise<void> {
  const typed = args.trim();
  const word = typed.match(/^(auth|start|verify)(?=\s|$)/i)?.[0].toLowerCase() ?? "";
  const given = typed.slice(word.length).trim();
  const run = async (): Promise<void> => {
    if (!typed) return say(ctx, usageText(help.jira));
    if (word === "auth") return say(ctx, await authenticate(dock, ctx));
    const jira = new Jira(dock, readLogin());
    if (word === "verify") return verify(dock, ctx, jira, given);
    if (!given) throw new Error("Name the card: /jira start ABC-123");
    const key = keyOf(jira, given);
    if (word === "start") return start(dock, ctx, jira, key);
    const { text } = await addCardToConversation(dock, ctx, jira, key);
    if (ctx.mode === "print") await printOut(text);
  };
  const work = dock.hold(run().catch((error) => showError(dock, error)));
  // The terminal reads no further input while a command's handler runs, and a lane or a fetch can take minutes.
  if (ctx.mode !== "tui" || (word !== "verify" && word !== "start")) await work;
  if (ctx.mode !== "tui" && word === "start") await ctx.waitForIdle();
}

async function readCard(...[dock, ctx, jira, key, options]: Parameters<typeof getCard>): Promise<ShownCard> {
  await permitTool(dock, "jira", { action: "get", key }, { typed: true });
  return getCard(dock, ctx, jira, key, options);
}

async function addCardToConversation(
  dock: Dock,
  ctx: ExtensionCommandContext,
  jira: Jira,
  key: string,
): Promise<ShownCard> {
  setStatus(dock, "jira", `reading ${key}…`, "reading Jira…");
  const card = await readCard(dock, ctx, jira, key).finally(() => setStatus(dock, "jira", undefined));
  dock.closing.throwIfAborted();
  if (toolsOf(dock).own("jira")) toolsOf(dock).declare("jira");
  const content = [{ type: "text" as const, text: CARD_LEAD }, ...card.content];
  const message: TicketMessage = { customType: "jira-card", details: { text: card.text }, display: true };
  sendMasked(dock, { ...message, content }, { triggerTurn: false });
  return card;
}

async function start(dock: Dock, ctx: ExtensionCommandContext, jira: Jira, key: string): Promise<void> {
  const [roots] = await Promise.all([repositoriesOf(ctx.cwd), resolveModel(ctx)]);
  // Files must not change under an agent that is at work.
  await ctx.waitForIdle();
  // A card that was moved answers with its new key.
  const card = (await addCardToConversation(dock, ctx, jira, key)).data;
  const name = parseKey(card.key) ?? key;
  const branch = /[a-z0-9]/i.test(card.summary) ? `${name}-${slugify(card.summary)}` : name;
  noteCommand(dock, `/jira start ${key}`);
  setStatus(dock, "jira", "making the branch…");
  const { report, left } = await branchAll(dock, roots, name, branch).finally(() => setStatus(dock, "jira", undefined));
  if (report.length > 0) await say(ctx, report.join("\n"));
  turnLimitOf(dock).restart();
  const list = (tag: string, lines: string[]): string => (lines.length > 0 ? asData(tag, lines.join("\n")) : "");
  const content = startWork(name, branch, list("branches", report), list("repositories", left));
  sendMasked(dock, { customType: "jira", content, display: false }, { triggerTurn: true, deliverAs: "followUp" });
}

async function verify(dock: Dock, ctx: ExtensionCommandContext, jira: Jira, given: string): Promise<void> {
  const read = (key: string): Promise<ShownCard> => readCard(dock, ctx, jira, key, { download: false });
  const { data, text } = await (given ? read(keyOf(jira, given)) : cardOfBranch(ctx.cwd, read));
  const { key, summary, criteria } = data;
  // A criterion may be met anywhere in the repository, wherever in it pi was started.
  const [root = ctx.cwd] = await repositoriesOf(ctx.cwd).catch(() => []);
  const cwd = isInside(root, realPath(ctx.cwd)) ? root : ctx.cwd;
  const ratings = await verifyCriteria(dock, { source: "jira", title: `verify ${key}`, task: text, criteria, cwd });
  const derived = criteria.length > 0 ? "" : "\n\nThe card states no acceptance criteria; these come from its text.";
  await activityOf(dock).deliver({
    type: "jira",
    text: `${key} ${summary}: ${describeRatings(ratings)}${derived}`,
    details: { key, ratings },
  });
}

/** In a workspace the branches must agree on one card. */
async function cardOfBranch(cwd: string, read: (key: string) => Promise<ShownCard>): Promise<ShownCard> {
  const roots = await repositoriesOf(cwd);
  const branches = [...new Set(await Promise.all(roots.map((root) => git(root, ["branch", "--show-current"]))))];
  const cards = new Map<string, ShownCard>();
  for (const branch of branches) {
    for (const key of keysInBranch(branch)) {
      const card = await read(key).catch((error) => (isNotFound(error) ? undefined : Promise.reject(error)));
      if (!card) continue;
      cards.set(card.data.key, card);
      break;
    }
  }
  const [card, other] = cards.values();
  if (card && !other) return card;
  const names = listSome(branches.map((branch) => oneLine(branch) || "a detached HEAD"));
  const cause = card ? `The branches name several cards (${names})` : `No card that you can see is named by ${names}`;
  throw new Error(`${cause}. Name one: /jira verify ABC-123`);
}
