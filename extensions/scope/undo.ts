// `/scope undo`: takes the out-of-scope changes back, in one transaction for each work tree.
import { relative } from "node:path";
import type { ExtensionCommandContext } from "@earendil-works/pi-coding-agent";
import { type ByteString, textOf } from "../../lib/base/byte-string.ts";
import { realPath } from "../../lib/base/paths.ts";
import { count, listSome, messageOf, oneLine } from "../../lib/base/text.ts";
import type { Dock } from "../../lib/session/dock.ts";
import { queueDialog } from "../../lib/ui/dialogs.ts";
import { noteOwnChanges } from "../../lib/work/checkpoints/checkpoints.ts";
import { restore } from "../../lib/work/checkpoints/restore.ts";
import { planPermitted } from "../../lib/work/checkpoints/restore-permit.ts";
import { type Account, isRewrite, type Rewrite, type WhyLeft } from "../../lib/work/checkpoints/restore-plan.ts";
import { now } from "../../lib/work/checkpoints/state.ts";
import { straysOf } from "./strays.ts";
import { isReported, type Plan, plansOf } from "./undo-plan.ts";

const WHY_LEFT: Record<WhyLeft, string> = {
  "changed-since": "changed again since",
  "no-copy": "no copy was kept",
  expired: "its copy has expired",
  "in-the-way": "something else is in its way",
  "only-copy": "it may be the only copy",
  "not-allowed": "a rule forbids changing it",
};

function actionOf({ outcome, to }: Rewrite): string {
  return outcome === "merged" ? "restore, keeping later changes" : to.kind === "absent" ? "remove" : "restore";
}

export async function undo(dock: Dock, ctx: ExtensionCommandContext): Promise<string> {
  const planned = now();
  const plans = await plansOf(dock, (restoring) => planPermitted(dock, "scope undo", restoring));
  const shown = plans.flatMap((plan) => plan.accounts.filter((account) => isReported(plan, account)));
  if (shown.length === 0) return "Nothing to undo: no out-of-scope change is on record.";
  if (!ctx.hasUI) throw new Error("/scope undo asks first, so it needs pi's terminal or RPC mode.");
  const cwd = realPath(ctx.cwd);
  const name = (path: ByteString): string => oneLine(relative(cwd, textOf(path)));
  const leftAlone = (accounts: Account[]): string[] => {
    const left = accounts.flatMap((it) => (it.outcome === "left" ? `${name(it.path)} (${WHY_LEFT[it.why]})` : []));
    return left.length > 0 ? [`Left alone: ${listSome(left)}.`] : [];
  };
  const offered = shown.filter(isRewrite).map((rewrite) => `${name(rewrite.path)} (${actionOf(rewrite)})`);
  if (offered.length > 0) {
    const title = `Undo ${count(offered.length, "out-of-scope change")}?`;
    const detail = [
      "These files go back to how they were before the agent changed them:",
      ...offered,
      ...leftAlone(shown),
    ].join("\n");
    const agreed = await queueDialog(dock, undefined, (ui, signal) =>
      ui.confirm(title, detail, { signal, risky: true }),
    );
    if (!agreed) return "Nothing was restored.";
  }
  let accounts: Account[] = [];
  const notes: string[] = [];
  const report = (): string =>
    [`Restored ${count(accounts.filter(isRewrite).length, "file")}.`, ...leftAlone(accounts), ...notes].join(" ");
  for (const plan of plans) {
    const done = await carryOut(dock, plan, cwd).catch((cause) => {
      throw accounts.length > 0 ? new Error(`${report()} ${messageOf(cause)}`, { cause }) : cause;
    });
    straysOf(dock).forget(plan.paths, planned);
    accounts = accounts.concat(done.accounts.filter((account) => isReported(plan, account)));
    notes.push(...done.notes);
  }
  return report();
}

async function carryOut(dock: Dock, plan: Plan, cwd: string): Promise<{ accounts: Account[]; notes: string[] }> {
  const { root, changes, staying, accounts: shown, uncovered } = plan;
  if (!shown.some(isRewrite)) return { accounts: shown, notes: [] };
  const { accounts, notes } = await restore({
    root,
    changes,
    staying,
    shown,
    cwd,
    label: "scope undo",
    signal: dock.closing,
    record(written) {
      noteOwnChanges(dock, written);
      straysOf(dock).noteUndo(written);
    },
  });
  return { accounts: [...accounts, ...uncovered], notes };
}
