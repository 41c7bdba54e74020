// Calls that a guard cannot judge, and so asks about.
import { oneLine } from "../../base/text.ts";
import { onWindows, windowsPathDoubt } from "../../host/windows.ts";
import type { Facts } from "./call.ts";
import type { Ask } from "./rule.ts";

export const isPowerShell = ({ tool }: Facts): boolean => tool === "powershell";

/** The question about a path that may stand for another file than it seems to. */
export function doubtAboutPaths({ named, cwd }: Facts): Ask | undefined {
  if (!onWindows()) return undefined;
  for (const path of [...named.reads, ...named.writes]) {
    const doubt = windowsPathDoubt(path, cwd);
    if (doubt) return { outcome: "ask", reason: `${oneLine(path, 200)} ${doubt}, so it cannot be checked.` };
  }
  return undefined;
}

/** The question about such a path or a PowerShell command. `guard` is what cannot judge it, as in "the scope". */
export function doubtAbout(facts: Facts, guard: string): Ask | undefined {
  if (!isPowerShell(facts)) return doubtAboutPaths(facts);
  return { outcome: "ask", reason: `A PowerShell command cannot be checked against ${guard}.` };
}
