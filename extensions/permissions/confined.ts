// Whether the sandbox and a checkpoint hold a command so well that no model needs to judge it.
import { basename, resolve } from "node:path";
import { toByteString } from "../../lib/base/byte-string.ts";
import { isInside, realPath, tryLstat } from "../../lib/base/paths.ts";
import { expandGlob } from "../../lib/base/shell/globs.ts";
import { oneOf } from "../../lib/base/shell/options.ts";
import { fileUseOf } from "../../lib/base/shell/reads.ts";
import { commandsOf } from "../../lib/base/shell/walk.ts";
import type { Dock } from "../../lib/session/dock.ts";
import { projectRoot, watchCall } from "../../lib/work/checkpoints/watch.ts";
import type { Facts, ShellCall } from "../../lib/work/gate/call.ts";
import { toolsOf } from "../../lib/work/gate/toolbox.ts";
import { tryGit } from "../../lib/work/git/git.ts";
import { backendOf } from "../../lib/work/sandbox/backend.ts";
import { enclosingLaneRoot } from "../../lib/work/sandbox/lane-folders.ts";
import { planFor } from "../../lib/work/sandbox/plan.ts";
import { accessTo, layersOf } from "../../lib/work/sandbox/policy.ts";
import type { RuleContext } from "./rules/types.ts";

const MAX_NAMED = 200;
const MAX_PATH_LENGTH = 255;
/** These change a repository's history, or a database behind a Unix socket. A checkpoint holds neither. */
const BEYOND_FILES = oneOf(`git jj hg svn psql pg_\\w+ (drop|create)(db|user) mysql\\w* mariadb\\S* (redis|valkey)-cli
  mongo\\w* clickhouse\\S*`);
const DATABASE_TASK = /^(db:|migrat(e|ion)|flush$|dbshell$)/;
/** What a tool can make again, so that a folder which holds one is not the worse covered for it. */
const REMADE = /\/(node_modules|__pycache__|\.\w+_cache|\.DS_Store)(\/|$)/;

export async function isConfined(dock: Dock, facts: Facts, shell: ShellCall, context: RuleContext): Promise<boolean> {
  // Our own features run some of their commands under other limits.
  if (facts.source || !(facts.lane || toolsOf(dock).own(facts.tool))) return false;
  const plan = await planFor(dock, facts.lane?.writeRoot);
  if (!plan || plan.policy.network || !context.vouched || "fix" in (await backendOf(dock))) return false;
  const named = pathsChangedBy(shell, plan.root);
  if (!named) return false;
  const layers = layersOf(plan.policy);
  const writable = named.filter((path) => accessTo(layers, path) === "write");
  const isExtra = (path: string): boolean => context.extraRoots.some((root) => isInside(root, path));
  if (writable.some((path) => !isInside(plan.root, path) && (isExtra(path) || tryLstat(path)))) return false;
  // A lane's worktree is a copy, from which nothing reaches the user's files before a merge.
  if (enclosingLaneRoot(plan.root) !== enclosingLaneRoot(projectRoot(dock))) return true;
  const existing = writable.filter((path) => path !== plan.root && tryLstat(path));
  return isCheckpointed(dock, facts, existing);
}

/** The real paths that the command names and may change. Nothing if they cannot be told, or if it acts beyond files. */
function pathsChangedBy(shell: ShellCall, root: string): string[] | undefined {
  const { commands, complete, redirects } = commandsOf(shell);
  const acting = commands.filter(({ words }) => !fileUseOf(words).reads);
  const isBeyondFiles = (word: string): boolean => BEYOND_FILES.test(basename(word)) || DATABASE_TASK.test(word);
  if (!complete || acting.some(({ words, fed }) => fed || words.some(isBeyondFiles))) return undefined;
  const uses = [
    ...acting.map(({ args, folders }) => ({ args: args.slice(1), folders })),
    ...redirects.filter(({ writes }) => writes).map(({ target, folders }) => ({ args: [target], folders })),
  ];
  const paths = new Set<string>();
  for (const { args, folders } of uses) {
    for (const folder of folders) {
      if (!folder || !isInside(root, realPath(folder))) return undefined;
      for (const { text, known, glob } of args) {
        const matches = glob ? expandGlob(glob, folder) : [];
        if (!known || !matches) return undefined;
        const names = [...fileUseOf(["", text]).files, ...matches].filter((it) => it && it.length <= MAX_PATH_LENGTH);
        for (const name of names) paths.add(realPath(resolve(folder, name)));
      }
    }
  }
  return paths.size > MAX_NAMED ? undefined : [...paths];
}

export async function isCheckpointed(dock: Dock, facts: Facts, paths: string[]): Promise<boolean> {
  if (!dock.features.has("undo") || !dock.settings.undo.enabled) return false;
  // A copy of the facts gets a look of its own. The checkpoint's look must come after any dialog.
  const watch = await watchCall(dock, { ...facts });
  const unheld = watch.unheld();
  if (watch.blind || unheld.some(({ state }) => state.why === "not-stored" || state.why === "too-many")) return false;
  const meetsUnheld = (named: string): boolean =>
    unheld.some(({ path }) => isInside(path, named) || (isInside(named, path) && !REMADE.test(path)));
  if (paths.map(toByteString).some(meetsUnheld)) return false;
  // Under a scope ignored files are copied too, but `/undo` still leaves them.
  return paths.length === 0 || !(await tryGit(projectRoot(dock), ["check-ignore", "--", ...paths])).stdout.length;
}
