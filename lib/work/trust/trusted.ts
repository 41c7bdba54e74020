import { getAgentDir, ProjectTrustStore, parseArgs } from "@earendil-works/pi-coding-agent";
import type { Dock } from "../../session/dock.ts";
import { recordTrustedContent, trustOf } from "./answer.ts";
import type { HashCache } from "./content.ts";

/** What `--approve` or `--no-approve` said, for this run. */
export function trustFlag(): boolean | undefined {
  return parseArgs(process.argv.slice(2)).projectTrustOverride;
}

/**
 * Whether the user said yes to this project as it is now. pi also calls a folder trusted when it has nothing that pi
 * gates. Each call stats the project's resources.
 */
export function isTrustedByUser(dock: Dock): boolean {
  const { ctx, pi } = dock;
  if (!ctx.isProjectTrusted()) return false;
  const flag = trustFlag();
  if (flag !== undefined) return flag;
  const always = pi.getSettings().defaultProjectTrust === "always";
  // With the trust feature off nothing would ask the user again, so a changed project could never regain trust. pi's
  // saved answer decides instead.
  if (!dock.features.has("trust")) return new ProjectTrustStore(getAgentDir()).get(ctx.cwd) ?? always;
  const cache = dock.service<HashCache>("trust-hashes", () => new Map());
  const trust = trustOf(ctx.cwd, cache);
  if (trust.state === "unrecorded") {
    dock
      .hold(recordTrustedContent(ctx.cwd, trust.content))
      .catch((error) => dock.problems.push(`Trust was not saved: ${error}`));
    return true;
  }
  return trust.state === "unanswered" ? always : trust.state === "valid";
}
