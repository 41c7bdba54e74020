// The files that a call's steps hand to the page.
import { readFileSync } from "node:fs";
import { isInside, realPath, toolPath, tryLstat } from "../../lib/base/paths.ts";
import { isSecretOnDisk } from "../../lib/base/secrets/on-disk.ts";
import { oneLine } from "../../lib/base/text.ts";
import { worktreeOf } from "../../lib/domain/dev/servers.ts";
import type { SecretGuard } from "../../lib/work/secrets/guard.ts";
import type { Step } from "./schema.ts";

const MAX_MB = 20;

export function uploadPaths(steps: Step[], cwd: string): string[] {
  return steps.flatMap(({ action, value }) => (action === "upload" && value ? toolPath(value, cwd) : []));
}

function whyRefused(named: string, root: string, guard: SecretGuard): string | undefined {
  const path = realPath(named);
  if (!isInside(root, path) || isInside(`${root}/.git`, path)) return "is not a file of the project";
  if (isSecretOnDisk(named) || isSecretOnDisk(path)) return "is a secret file";
  const stats = tryLstat(path);
  if (!stats?.isFile()) return stats ? "is not a plain file" : "does not exist";
  if (stats.size > MAX_MB * 2 ** 20) return `is over the limit of ${MAX_MB} MB`;
  return guard.findCertain(readFileSync(path, "utf8")).length > 0 ? "holds a secret" : undefined;
}

/** The steps with the real path of each upload. It throws for a file that no page may have. */
export function withUploads(steps: Step[], cwd: string, guard: () => SecretGuard): Step[] {
  return steps.map((step, at) => {
    const [named] = uploadPaths([step], cwd);
    if (!named) return step;
    const why = whyRefused(named, realPath(worktreeOf(cwd)), guard());
    if (!why) return { ...step, value: realPath(named) };
    throw new Error(
      `Step ${at + 1} (upload): ${oneLine(step.value ?? "")} ${why}. Use a sample file in the project. Nothing was done.`,
    );
  });
}
