// Where a project keeps the probe's saved flows. The probe writes and replays them, and goals and /ship name them.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { tryLstat } from "../base/paths.ts";
import { oneLine } from "../base/text.ts";
import { worktreeOf } from "./dev/servers.ts";

export const FLOWS = ".probe";
const NAME = /^[\p{L}\p{N}][\p{L}\p{M}\p{N}_. -]{0,63}$/u;

export function flowPath(cwd: string, name: string): string {
  if (NAME.test(name)) return join(worktreeOf(cwd), FLOWS, `${name}.json`);
  throw new Error(`"${oneLine(name, 80)}" is no name for a flow. Use up to 64 letters, digits and hyphens.`);
}

/** Also those with a bad name, so that replaying all of them leaves none out in silence. */
export function flowNames(cwd: string): string[] {
  const folder = join(worktreeOf(cwd), FLOWS);
  if (!tryLstat(`${folder}/`)?.isDirectory()) return [];
  return readdirSync(folder)
    .flatMap((file) => file.match(/^([^.].*)\.json$/s)?.[1] ?? [])
    .sort();
}

/** The flow that a check such as `flow:add-order` names. Any other check is a shell command. */
export function flowInCheck(check: string): string | undefined {
  return check.trim().match(/^flow:\s*(.*)$/is)?.[1];
}
