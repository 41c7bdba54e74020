import { type ExtensionCommandContext, type SessionInfo, SessionManager } from "@earendil-works/pi-coding-agent";
import { realPath } from "../../lib/base/paths.ts";
import { count, oneLine } from "../../lib/base/text.ts";
import type { Dock } from "../../lib/session/dock.ts";
import { say } from "../../lib/ui/presenter.ts";
import { switchSession } from "../../lib/ui/switch-session.ts";

const MAX_LISTED = 20;

/** A first message may have several lines, which nobody types again as they were. */
const normalizeTitle = (text: string): string => text.normalize("NFC").replace(/\s+/g, " ").trim().toLowerCase();
/** A session that a command named is also found without the command's own word. */
const titlesOf = ({ name = "", firstMessage }: SessionInfo): string[] =>
  [name, name.replace(/^\/\S+ /, ""), firstMessage].map(normalizeTitle);

export async function resumeTitle(dock: Dock, args: string, ctx: ExtensionCommandContext): Promise<void> {
  const wanted = normalizeTitle(args);
  if (!wanted) throw new Error("Name a session: /resume-title TEXT. /resume lists them all.");
  const listed = await SessionManager.list(ctx.cwd, ctx.sessionManager.getSessionDir());
  if (dock.closing.aborted) return;
  // pi keeps `a/b` and `a-b` in one folder. Old sessions name no folder.
  const sessions = listed.filter(({ cwd }) => !cwd || realPath(cwd) === realPath(ctx.cwd));
  const titled = (title: string): SessionInfo[] =>
    sessions.filter((it) => it.id === title || titlesOf(it).includes(title));
  const exact = titled(wanted);
  // People quote a title that has spaces, as they would in a shell.
  const matches = exact.length > 0 ? exact : titled(wanted.replace(/^["'“] ?(\S.*?) ?["'”]$/, "$1"));
  const [match] = matches;
  const quoted = `"${oneLine(args, 60)}"`;
  if (!match) {
    const near = sessions.filter((it) => titlesOf(it).some((title) => title.includes(wanted)));
    const next = near.length > 0 ? `These contain it; use /resume-title ID:\n${list(near)}` : "/resume lists them all.";
    throw new Error(`No session in this folder has the name or first message ${quoted}. ${next}`);
  }
  if (matches.length > 1) {
    const lead = `${count(matches.length, "session")} match ${quoted}. Use /resume-title ID:`;
    return say(ctx, `${lead}\n${list(matches)}`, "warning");
  }
  if (match.id === ctx.sessionManager.getSessionId()) return say(ctx, "You are in that session already.");
  if (!ctx.isIdle()) throw new Error("The agent is working. Wait for it or stop it, then switch.");
  await switchSession(dock, ctx, match.path, `Resumed "${oneLine(match.name ?? match.firstMessage, 60)}".`);
}

/** The latest first, with local times. */
function list(sessions: SessionInfo[]): string {
  const rows = sessions.slice(0, MAX_LISTED).map(({ id, modified, name, firstMessage }) => {
    const when = modified.toLocaleString("sv-SE", { dateStyle: "short", timeStyle: "short" });
    return `${id}  ${when}  ${oneLine(name ?? firstMessage, 22)}`;
  });
  const more = sessions.length - rows.length;
  return [...rows, ...(more > 0 ? [`and ${more} older`] : [])].join("\n");
}
