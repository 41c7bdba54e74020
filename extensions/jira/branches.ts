// The card's branch in each repository, for `/jira start`.

import { isInside, realPath, shortPath } from "../../lib/base/paths.ts";
import { singleQuoted } from "../../lib/base/shell/quote.ts";
import { count, messageOf, oneLine } from "../../lib/base/text.ts";
import { keysInBranch } from "../../lib/domain/card.ts";
import type { Dock } from "../../lib/session/dock.ts";
import { permitCommand } from "../../lib/work/gate/permit.ts";
import { type StartedBranch, startBranch } from "../../lib/work/git/branch.ts";
import { mayRunGit } from "../../lib/work/git/unconfined.ts";
import { sandboxOf } from "../../lib/work/sandbox/state.ts";

export interface Branched {
  /** A line for each repository that was tried. */
  report: string[];
  /** The repositories in which we may not run git, so that the agent must make the branch with bash. */
  left: string[];
}

/** One at a time, so that a dialog of the gate is about one repository. A failure in one stops no other. */
export async function branchAll(dock: Dock, roots: string[], key: string, name: string): Promise<Branched> {
  const branched: Branched = { report: [], left: [] };
  for (const root of roots) {
    if (await mayRunGit(dock, root)) {
      const outcome = await branchOne(dock, root, key, name).then(describe, (it) => `stopped. ${messageOf(it)}`);
      branched.report.push(oneLine(`${shortPath(root)}: ${outcome}`, 1500));
    } else branched.left.push(root);
    dock.closing.throwIfAborted();
  }
  return branched;
}

async function branchOne(dock: Dock, root: string, key: string, name: string): Promise<StartedBranch> {
  // The user's rules for these commands hold for us as for the model.
  const { cwd } = dock.ctx;
  const enter = isInside(root, realPath(cwd)) ? "" : `cd ${singleQuoted(root)} && `;
  await permitCommand(
    dock,
    { command: `${enter}git fetch && git switch --no-track -c ${name}` },
    { signal: dock.closing },
  );
  // A later key is only part of a summary, as in `APP-2-revert-app-1`.
  return startBranch(root, name, {
    isSame: (branch) => keysInBranch(branch)[0] === key,
    signal: dock.closing,
    sandbox: sandboxOf(dock),
  });
}

function describe({ branch, how, base, remote, leftBehind }: StartedBranch): string {
  const from = base ? `, from ${remote ? `freshly fetched ${base}` : `${base} (no remote branch to fetch)`}` : "";
  const left = leftBehind > 0 ? ` Left on the previous branch: ${count(leftBehind, "commit")}.` : "";
  return `on the ${how === "created" ? "new" : "existing"} branch ${branch}${from}.${left}`;
}
