// A proof of a target runs someone else's code, which only the user can allow.
import { lazy } from "../../../lib/base/lazy.ts";
import { oneLine } from "../../../lib/base/text.ts";
import type { Dock } from "../../../lib/session/dock.ts";
import { git } from "../../../lib/work/git/git.ts";
import { reviewCommand } from "../review/observer.ts";
import type { Target } from "../review/target/target.ts";
import type { Request } from "../schema.ts";

/** A symbol, because a model's arguments are JSON and cannot hold one. */
const TYPED_PROVE = Symbol.for("pi-drydock.typed-prove");

/** Marks a request that the user spelt out, so that its `--prove` counts as their yes. */
export function asTyped(request: Request): Request {
  return request.prove === true ? Object.assign({ [TYPED_PROVE]: true }, request) : request;
}

/** Why the target's code may not be run, if it may not. It asks the user where that is needed. */
export async function whyNoProofs(
  dock: Dock,
  { root, target }: { root: string; target: Target },
  request: Request,
  signal?: AbortSignal,
): Promise<string | undefined> {
  const { whyNotUntrusted } = await lazy(() => import("../../../lib/work/sandbox/untrusted.ts"));
  const lacking = await whyNotUntrusted(dock);
  if (lacking) return `No proof was tried: ${lacking}`;
  if (TYPED_PROVE in request) return undefined;
  const name = oneLine(target.pull?.url ?? target.name, 200);
  const next = `To allow it: ${reviewCommand(dock, { target: name, option: "--prove" })}`;
  if (!dock.ctx.hasUI)
    return `No proof was tried: it would run someone else's code, and nobody is there to ask. ${next}`;
  const author = await git(root, ["log", "-1", "--no-show-signature", "--format=%an <%ae>", target.head, "--"]);
  const detail = `Proofs run the code of commit ${target.head.slice(0, 8)}, which names ${oneLine(author, 120)} as its author. They run in the strict sandbox, with no network and none of your credentials.`;
  const { queueDialog } = await lazy(() => import("../../../lib/ui/dialogs.ts"));
  const yes = await queueDialog(dock, signal, (ui, signal) =>
    ui.confirm(`Run the code of ${name}?`, detail, { signal, risky: true }),
  );
  return yes ? undefined : `No proof was tried: you did not agree to run this code. ${next}`;
}
