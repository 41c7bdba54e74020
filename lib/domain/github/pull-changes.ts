// Tells whether a pull request has changed. GitHub does not count the request if it has not.

import { getIfChanged } from "./api.ts";
import type { Gh } from "./gh.ts";

interface Glance {
  updated_at: string;
  state: string;
  mergeable_state: string;
  head: { sha: string };
}

/** The function's first answer is yes. Resolving a thread, or a check that ends, may leave no trace here. */
export function pullChanges(gh: Gh, number: number): () => Promise<boolean> {
  let [etag, last] = ["", ""];
  return async () => {
    const reply = await getIfChanged<Glance>(gh, `pulls/${number}`, etag);
    if (!reply) return false;
    // The reply also holds the repository's counts of stars and issues, which say nothing of the pull request.
    const { updated_at, state, mergeable_state, head } = reply.body;
    const before = last;
    [etag, last] = [reply.etag, JSON.stringify([updated_at, state, mergeable_state, head.sha])];
    return last !== before;
  };
}
