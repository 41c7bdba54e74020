// Hides a case's labels from its reviewers. The gate rule here restricts the file tools, and the sandbox restricts a
// proof's commands.

import { isInside } from "../../lib/base/paths.ts";
import type { Dock } from "../../lib/session/dock.ts";
import { gateOf } from "../../lib/work/gate/gate.ts";
import { sandboxOf } from "../../lib/work/sandbox/state.ts";
import { scratchRoot } from "../files.ts";
import { OUT_OF_BOUNDS } from "../prompt.ts";

export function confineTo(dock: Dock, repo: string, secrets: string[]): void {
  // Another trial may hold a later commit. Trials come and go, so the folder of them all is hidden.
  sandboxOf(dock).hidden.push(...secrets, scratchRoot());
  // With no network, the fix cannot be fetched either.
  sandboxOf(dock).mode = "strict";
  gateOf(dock).addRule({
    name: "eval",
    judge({ reads, lane }) {
      const isOwn = (path: string): boolean => isInside(repo, path) || isInside(lane?.writeRoot ?? repo, path);
      return reads.every(isOwn) ? undefined : { outcome: "block", reason: OUT_OF_BOUNDS };
    },
  });
}
