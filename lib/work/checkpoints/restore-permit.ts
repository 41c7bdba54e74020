// Puts a restore that the user typed through the gate. Deny patterns and the sandbox hold for it.
import { dirname } from "node:path";
import { type ByteString, textOf } from "../../base/byte-string.ts";
import type { Dock } from "../../session/dock.ts";
import { permit } from "../gate/permit.ts";
import { refusalOf } from "../gate/refusal.ts";
import { diskPath, statAt } from "./contents.ts";
import { type Account, foldersOf, isRewrite, planRestore, type Restoring } from "./restore-plan.ts";

/** With more refused paths than this, the restore is refused as a whole. */
const MAX_REFUSED = 50;

/**
 * `planRestore`, with each path that the gate refuses left as `not-allowed`. Throws the refusal if that leaves nothing
 * to do. `tool` names the restore to the rules and in the refusal.
 */
export async function planPermitted(
  dock: Dock,
  tool: string,
  restoring: Omit<Restoring, "allows">,
): Promise<Account[]> {
  const wanted = await planRestore(restoring);
  const refused = new Map<ByteString, unknown>();
  // The gate answers for a call as a whole, so the refused paths are found by halving.
  async function ask(paths: ByteString[]): Promise<void> {
    try {
      const effects = { writes: [...new Set(paths.map(judgedPath))], restores: true };
      await permit(dock, { tool, input: {}, effects }, { typed: true });
    } catch (error) {
      if (!refusalOf(error) || refused.size === MAX_REFUSED) throw error;
      if (paths.length === 1) return void refused.set(paths[0] as ByteString, error);
      const middle = paths.length >> 1;
      for (const half of [paths.slice(0, middle), paths.slice(middle)]) await ask(half);
    }
  }
  const paths = wanted.filter(isRewrite).map(({ path }) => path);
  if (paths.length > 0) await ask(paths);
  if (refused.size === 0) return wanted;
  const allowed = new Set(paths.filter((path) => !refused.has(path)));
  const accounts = await planRestore({ ...restoring, allows: (path) => allowed.has(path) });
  if (!accounts.some(isRewrite)) throw [...refused.values()][0];
  return accounts;
}

/** The gate follows links, which a restore never does, so a link is judged by its folder. */
function judgedPath(path: ByteString): string {
  const link = [path, ...foldersOf(path)].findLast((it) => statAt(diskPath(it))?.isSymbolicLink());
  return link ? dirname(textOf(link)) : textOf(path);
}
