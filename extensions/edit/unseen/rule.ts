// The rule that keeps `write` from replacing uncommitted work of the user's that the model has not seen.
import { isUtf8 } from "node:buffer";
import { readFile, stat } from "node:fs/promises";
import { DEFAULT_MAX_BYTES } from "@earendil-works/pi-coding-agent";
import { isInside, tryLstat } from "../../../lib/base/paths.ts";
import type { Dock } from "../../../lib/session/dock.ts";
import type { Facts } from "../../../lib/work/gate/call.ts";
import { gateOf } from "../../../lib/work/gate/gate.ts";
import type { Verdict } from "../../../lib/work/gate/rule.ts";
import { committedText, isStoredIn } from "../../../lib/work/git/stored-file.ts";
import { enclosingLaneRoot } from "../../../lib/work/sandbox/lane-folders.ts";
import { projectOf } from "../../../lib/work/sandbox/project.ts";
import { isTrustedByUser } from "../../../lib/work/trust/trusted.ts";
import { cannotBeRead, readItFirst, wouldLoseBytes } from "../prompt.ts";
import { historyOf } from "./history.ts";
import { unseenLines } from "./lines.ts";
import { CLOCK_LAG_MS, isAbout, originOf } from "./origin.ts";

/** Reading more than this would fill much of the model's context, so the user is asked instead. */
const MAX_BYTES_TO_READ = 256 << 10;
const MAX_BYTES_TO_COMPARE = 8 << 20;

export async function judgeWrite(dock: Dock, facts: Facts): Promise<Verdict | undefined> {
  const [path] = facts.writes;
  if (path && (await losesBytes(path, String(facts.input.content))))
    return { outcome: "block", reason: wouldLoseBytes(String(facts.input.path)) };
  if (!path || inOwnWorktree(dock, facts)) return undefined;
  const judged = stampOf(path);
  const verdict = await verdictOn(dock, facts, path);
  const remember = ({ isError }: { isError: boolean }): undefined =>
    void (isError || written(dock).set(path, stampOf(path)));
  return { ...verdict, changedMeanwhile: () => stampOf(path) !== judged, decided: () => ({ after: remember }) };
}

/** `read` shows U+FFFD for a byte that is not UTF-8, and a model copies what it was shown. */
async function losesBytes(path: string, content: string): Promise<boolean> {
  const stats = content.includes("\ufffd") ? await stat(path).catch(() => undefined) : undefined;
  if (!stats?.isFile() || stats.size > MAX_BYTES_TO_COMPARE) return false;
  return !isUtf8(await readFile(path).catch(() => Buffer.alloc(0)));
}

/** A lane's worktree holds only copies of the user's files. */
function inOwnWorktree(dock: Dock, { lane }: Facts): boolean {
  if (!lane?.writeRoot) return false;
  const project = projectOf(dock.ctx.cwd);
  return !isInside(project, lane.writeRoot) || enclosingLaneRoot(lane.writeRoot) !== enclosingLaneRoot(project);
}

/** The files as `write` left them. A lane and the conversation do not have each other's calls in their history. */
function written(dock: Dock): Map<string, string> {
  return dock.service("whole-writes", () => new Map());
}

function stampOf(path: string): string {
  const { ino, size, mtimeMs, ctimeMs } = tryLstat(path) ?? {};
  return `${ino} ${size} ${mtimeMs} ${ctimeMs}`;
}

async function verdictOn(dock: Dock, facts: Facts, path: string): Promise<Verdict> {
  const run: Verdict = { outcome: "run" };
  const stats = tryLstat(path);
  if (!stats?.isFile() || stats.size === 0 || written(dock).get(path) === stampOf(path)) return run;
  if (await isStoredIn("last commit", path, isTrustedByUser(dock))) return run;
  const history = historyOf(facts.entries?.() ?? []);
  const origin = await originOf(dock, facts, history, { path, mtimeMs: stats.mtimeMs });
  if (origin.by === "agent") return run;

  const name = String(facts.input.path);
  const ask = (why: string): Verdict => ({ outcome: "ask", reason: cannotBeRead(name, why), risky: true });
  if (stats.size > MAX_BYTES_TO_COMPARE) return ask("it is too large");
  const bytes = await readFile(path).catch(() => undefined);
  if (!bytes) return ask("it is not readable");
  const sinceSave = history.shown.filter(({ time }) => time > stats.mtimeMs + CLOCK_LAG_MS);
  const reads = history.shown.filter(
    ({ call }) => call?.tool === "read" && !call.failed && isAbout(call, path, facts.cwd),
  );
  // An image is seen by reading it, and has no lines to compare.
  if (bytes.includes(0) && reads.some((read) => read.hasImage && sinceSave.includes(read))) return run;
  const [text, content] = [bytes.toString(), String(facts.input.content)];
  // A script that adds to a text which it has read loses none of it.
  if (facts.parent ? content.includes(text) : content === text) return run;

  const calls = history.calls.filter((call) => !call.failed && isAbout(call, path, facts.cwd));
  const unseen = unseenLines({ text, stored: await committedText(path), origin }, { history, sinceSave, reads, calls });
  if (unseen.length === 0) return run;
  const sizes = unseen.map((line) => Buffer.byteLength(line.text));
  if (bytes.includes(0)) return ask("it is binary");
  if (sizes.some((size) => size > DEFAULT_MAX_BYTES)) return ask("a line is too long");
  if (sizes.reduce((sum, size) => sum + size) > MAX_BYTES_TO_READ) return ask("it is too large");
  if ((await gateOf(dock).withholds())(path)) return ask("its text is withheld");
  const lines = { first: unseen[0]?.number ?? 1, last: unseen.at(-1)?.number ?? 1 };
  const savedSinceRead = reads.length > 0 && !reads.some((read) => sinceSave.includes(read));
  return { outcome: "block", reason: readItFirst(name, savedSinceRead ? undefined : lines) };
}
