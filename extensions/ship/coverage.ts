// Which of a journey's own calls the yes in its first dialog covers.

import type { Dock } from "../../lib/session/dock.ts";
import { git } from "../../lib/work/git/git.ts";
import { stripUrlCredentials } from "../../lib/work/git/repo.ts";
import { secretGuard } from "../../lib/work/secrets/guard.ts";
import { isTrustedByUser } from "../../lib/work/trust/trusted.ts";
import { flowDigest } from "./flow-digests.ts";
import type { Journey } from "./journey.ts";
import { pushRemote } from "./remote.ts";
import { digest } from "./saved.ts";

interface Caller {
  dock: Dock;
  journey: Journey;
  plannedBranch?: string;
}

/** The commands of git and gh are all spelt by our code, so for those only where they lead can differ. */
export async function coversCommand(run: Caller, command: string): Promise<boolean> {
  const { consent, check } = run.journey;
  if (!consent) return false;
  if (command === check || !/^(git|gh) /.test(command)) return consent.check === digestOf(run, command);
  return consent.destination === (await destinationOf(run.journey, run.plannedBranch));
}

/** Of the other features' tools only the dev server takes a command, and only the probe a flow. */
export function coversTool(run: Caller, name: string, input: object): boolean {
  const { consent } = run.journey;
  if (name === "dev" && "command" in input) return consent?.dev === digestOf(run, `${input.command}`);
  // A flow acts on pages, and the dialog showed only its name. So it must be the one from then, in a trusted project.
  if (name === "probe" && "flow" in input) {
    const flow = `${input.flow}`;
    return isTrustedByUser(run.dock) && consent?.flows?.[flow] === flowDigest(run.journey.root, flow);
  }
  return consent !== undefined;
}

/** The conversation keeps it, and a short password could be guessed from a digest of the whole command. */
export function digestOf({ dock }: Caller, command = ""): string {
  return digest(secretGuard(dock).mask(command));
}

export async function destinationOf(journey: Journey, planned?: string): Promise<string> {
  const branch = journey.branch ?? planned;
  const [listed, remote] = await Promise.all([
    git(journey.root, ["remote", "--verbose"]),
    pushRemote({ ...journey, branch }),
  ]);
  return digest([stripUrlCredentials(listed), remote, branch].join("\n"));
}
