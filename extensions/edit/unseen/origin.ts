// Who made a file's present content: the agent, the user, or the agent on top of the user.
import { toByteString } from "../../../lib/base/byte-string.ts";
import { realPathOrSelf, toolPath } from "../../../lib/base/paths.ts";
import { commandsOf } from "../../../lib/base/shell/walk.ts";
import type { Dock } from "../../../lib/session/dock.ts";
import { contentBeforeOwnChanges, isUnchangedByCalls } from "../../../lib/work/checkpoints/authorship.ts";
import type { Facts, ShellCall } from "../../../lib/work/gate/call.ts";
import { factsOf } from "../../../lib/work/gate/facts.ts";
import type { History, PastCall } from "./history.ts";

/** A file's time comes from a coarser clock, and may be this much too early. */
export const CLOCK_LAG_MS = 10;

export type Origin =
  | { by: "agent" }
  | { by: "user" }
  /** The agent changed it last, and some of it may be the user's. `earlier` is what the agent found, if that is known. */
  | { by: "both"; earlier?: Buffer };

export interface Target {
  path: string;
  mtimeMs: number;
}

export function isAbout({ input }: PastCall, path: string, cwd: string): boolean {
  const named = input.path ?? input.file_path;
  return typeof named === "string" && URL.canParse(named, "file:///") && realPathOrSelf(toolPath(named, cwd)) === path;
}

/** Asks the checkpoints. For a change that they do not have, it looks for a call that ran when the file was written. */
export async function originOf(dock: Dock, facts: Facts, history: History, { path, mtimeMs }: Target): Promise<Origin> {
  const earlier = contentBeforeOwnChanges(dock, toByteString(path));
  if (earlier) return earlier.length === 0 ? { by: "agent" } : { by: "both", earlier };
  if (isUnchangedByCalls(dock, toByteString(path), mtimeMs - CLOCK_LAG_MS)) return { by: "user" };
  // The calls of a script are listed only when it has ended.
  if (facts.parent && mtimeMs >= history.askedAt) return { by: "agent" };
  let origin: Origin = { by: "user" };
  for (const call of history.calls.filter(({ from, to }) => from - CLOCK_LAG_MS <= mtimeMs && mtimeMs <= to + 1)) {
    const { tool, input } = call;
    // A call with input that its tool cannot read has changed nothing.
    const did = await factsOf(dock, { id: "", tool, input, cwd: facts.cwd, lane: facts.lane }).catch(() => undefined);
    if (!did) continue;
    if (did.writes.includes(path) && !call.failed) {
      if (!did.partial) return { by: "agent" };
      origin = { by: "both" };
    } else if (did.shell && appendsTo(did.shell, path)) origin = { by: "both" };
    else if (origin.by === "user" && (did.shell || did.changes === "project")) origin = { by: "agent" };
  }
  return origin;
}

function appendsTo(shell: ShellCall, path: string): boolean {
  return commandsOf(shell).redirects.some(
    ({ target, writes, truncates, folders }) =>
      writes && !truncates && folders.some((it) => it && realPathOrSelf(toolPath(target.text, it)) === path),
  );
}
