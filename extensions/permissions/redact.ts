// Calls that may run, but whose result could quote a file that a `read` pattern names.
import { tryLstat } from "../../lib/base/paths.ts";
import type { Dock } from "../../lib/session/dock.ts";
import type { Facts } from "../../lib/work/gate/call.ts";
import { withoutMatchesIn } from "../../lib/work/gate/grep-result.ts";
import type { Terms } from "../../lib/work/gate/rule.ts";
import { deniedFiles } from "./deny.ts";
import { EDIT_FAILED, EDIT_MADE, editResultWithheld, matchesWithheld } from "./prompt.ts";

export function redactionFor(dock: Dock, { tool, reads, writes, named, partial, lane }: Facts): Terms | undefined {
  if (tool === "grep") {
    const denied = deniedFiles(dock, "grep");
    if (!denied || !reads.some((path) => tryLstat(path)?.isDirectory())) return undefined;
    return {
      redact: (text) => withoutMatchesIn(text, [...reads, ...named.reads], denied, matchesWithheld, lane?.offDisk),
    };
  }
  // An edit that does not fit answers with the nearest lines of the file.
  const denied = partial ? deniedFiles(dock) : undefined;
  const why = denied && [...writes, ...named.writes].map(denied).find(Boolean);
  if (!why) return undefined;
  return { redact: () => editResultWithheld(why), after: ({ isError }) => (isError ? EDIT_FAILED : EDIT_MADE) };
}
