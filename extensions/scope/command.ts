import { resolve } from "node:path";
import type { ExtensionCommandContext } from "@earendil-works/pi-coding-agent";
import { tryLstat } from "../../lib/base/paths.ts";
import { count, listSome, messageOf, oneLine } from "../../lib/base/text.ts";
import { junkAmong } from "../../lib/domain/junk.ts";
import type { BranchState, Dock } from "../../lib/session/dock.ts";
import { say } from "../../lib/ui/presenter.ts";
import { revParse } from "../../lib/work/git/git.ts";
import { forkPoint, type NoBaseError, repoRoot } from "../../lib/work/git/repo.ts";
import { rootOf, type Scope, scopeOfGlobs } from "./scope.ts";
import { dirtyPaths, pathsChangedBetween } from "./status.ts";
import { undo } from "./undo.ts";
import { isReported, plansOf } from "./undo-plan.ts";

type State = BranchState<Scope | null>;

const MAX_BRANCH_FILES = 50_000;

export async function scopeCommand(
  dock: Dock,
  state: State,
  args: string,
  ctx: ExtensionCommandContext,
): Promise<void> {
  await say(ctx, await run(dock, state, args.trim(), ctx));
}

async function run(dock: Dock, state: State, args: string, ctx: ExtensionCommandContext): Promise<string> {
  const word = args.toLowerCase();
  const [, action] = /^(undo|off|branch|status)\s/.exec(word) ?? [];
  if (action) {
    throw new Error(`/scope ${action} takes nothing after it, so nothing was done. For a folder, write ./${action}.`);
  }
  if (word === "undo") return undo(dock, ctx);
  if (word === "off") await state.set(null);
  else if (word === "branch") await state.set(await branchScope(dock, ctx.cwd));
  else if (word && word !== "status") await state.set(scopeOfGlobs(globsIn(args), ctx.cwd));
  const scope = state.value;
  const root = rootOf(ctx.cwd);
  const missing = scope?.patterns.map(({ base }) => base).filter((base) => !tryLstat(resolve(root, base))) ?? [];
  const changes = (await plansOf(dock)).flatMap((plan) => plan.accounts.filter((it) => isReported(plan, it))).length;
  return [
    scope ? `Scope: ${scope.label}` : "No scope is set. /scope GLOB... or /scope branch sets one.",
    missing.length > 0 && `Not there yet: ${oneLine(listSome(missing), 600)}`,
    changes > 0 && `${count(changes, "file")} changed out of scope; see /scope undo.`,
  ]
    .filter(Boolean)
    .join("\n");
}

/** Words are split at spaces, except in quotes. A comma after one is the user listing them. */
function globsIn(args: string): string[] {
  const words = args.match(/(?:"[^"]*"|'[^']*'|\S)+/g) ?? [];
  const globs = words.map((word) => word.replace(/,$/, "").replace(/"([^"]*)"|'([^']*)'/g, "$1$2")).filter(Boolean);
  if (globs.length === 0) throw new Error("That names no path. Try /scope src, or /scope off.");
  return globs;
}

async function branchScope(dock: Dock, cwd: string): Promise<Scope> {
  const root = await repoRoot(cwd);
  const [head, dirty] = await Promise.all([revParse(root, "HEAD"), dirtyPaths(root)]);
  const left = async (): Promise<string> =>
    (
      await forkPoint(root).catch((cause: NoBaseError) => {
        throw new Error(`${cause.problem ?? messageOf(cause)} Name the paths instead: /scope GLOB...`, { cause });
      })
    ).commit;
  const committed = head ? await pathsChangedBetween(root, await left(), head) : [];
  const junk = new Set(await junkAmong(root, dirty, dock.settings.scope.junk));
  const files = [...new Set([...committed, ...dirty])].filter((path) => !junk.has(path)).sort();
  if (files.length === 0)
    throw new Error("This branch has changed no file, so the scope stays as it was. Try /scope GLOB...");
  if (files.length > MAX_BRANCH_FILES) {
    throw new Error(`This branch has changed over ${count(MAX_BRANCH_FILES, "file")}. Name folders: /scope GLOB...`);
  }
  const label = `this branch's ${count(files.length, "file")} (${oneLine(listSome(files, 20), 1500)})`;
  return { label, short: `this branch's ${count(files.length, "file")}`, patterns: [], files };
}
