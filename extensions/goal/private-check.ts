// A check that holds a secret is masked in the conversation, which people share. It is kept whole in a private file, since
// it must run after a restart.
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { MASK } from "../../lib/base/secrets/found.ts";
import type { Goal } from "../../lib/domain/goal.ts";
import { dataPath } from "../../lib/host/data-path.ts";

function pathOf({ id }: Goal): string {
  return dataPath("goal", "checks", encodeURIComponent(id));
}

export function keepCheck(goal: Goal, check: string): void {
  mkdirSync(dirname(pathOf(goal)), { recursive: true, mode: 0o700 });
  writeFileSync(pathOf(goal), check, { mode: 0o600 });
}

export function forgetCheck(goal: Goal): void {
  rmSync(pathOf(goal), { force: true });
}

export function wholeCheck(goal: Goal, check: string): string {
  if (!check.includes(MASK)) return check;
  if (existsSync(pathOf(goal))) return readFileSync(pathOf(goal), "utf8");
  throw new Error("The check held a secret, which is no longer kept. Ask the user to give it again with /goal check.");
}
