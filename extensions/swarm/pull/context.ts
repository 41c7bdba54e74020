// All that a review takes from its pull request, read once before the first request.

import { readDiscussion } from "../../../lib/domain/github/pull-discussion.ts";
import { ghFor, readPull } from "../../../lib/domain/github/pull-lookup.ts";
import type { Dock } from "../../../lib/session/dock.ts";
import { splitNul, tryGit } from "../../../lib/work/git/git.ts";
import type { SecretGuard } from "../../../lib/work/secrets/guard.ts";
import type { Change } from "../review/change.ts";
import type { ReviewedCode } from "../review/code.ts";
import { evidenceOf, type PullEvidence } from "./evidence.ts";
import { type History, historyOf } from "./history.ts";

export interface PullContext extends History {
  head: string;
  evidence: PullEvidence;
  /** By the commit of an earlier post: the files that differ now. */
  editedSince: Map<string, Set<string>>;
  /** The review is to be posted, so the judge may propose fixes. */
  suggests: boolean;
  guard: SecretGuard;
}

/** Undefined for any other change. It throws if GitHub cannot be read: posted findings would silently stop counting. */
export async function pullContext(
  dock: Dock,
  change: Change,
  { code, guard, comment = false }: { code: ReviewedCode; guard: SecretGuard; comment?: boolean },
  signal?: AbortSignal,
): Promise<PullContext | undefined> {
  if (!change.target?.pull) return undefined;
  const { pull: address, head } = change.target;
  const gh = ghFor(dock, change.root, address, signal);
  const [pull, discussion] = await Promise.all([readPull(gh, address.number), readDiscussion(gh, address)]);
  const history = await historyOf(gh, discussion, code);
  const editedSince = new Map<string, Set<string>>();
  for (const commit of new Set(history.posted.map((it) => it.commit))) {
    const args = ["diff-tree", "-r", "-z", "--name-only", commit, head, "--"];
    const { code, stdout } = await tryGit(change.root, args, { signal, env: { GIT_NO_LAZY_FETCH: "1" } });
    // After a forced push that commit may be gone, and then any file may have been edited.
    editedSince.set(commit, new Set(code === 0 ? splitNul(stdout) : change.files.map(({ path }) => path)));
  }
  const evidence = await evidenceOf(gh, pull, history, guard.mask);
  return { ...history, head, evidence, editedSince, suggests: comment, guard };
}
