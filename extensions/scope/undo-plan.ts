// Works out what `/scope undo` would do to each path. It changes none of them.
import type { ByteString } from "../../lib/base/byte-string.ts";
import { tryLstat } from "../../lib/base/paths.ts";
import type { Dock } from "../../lib/session/dock.ts";
import { type Account, isRewrite, planRestore } from "../../lib/work/checkpoints/restore-plan.ts";
import { isCovered } from "../../lib/work/checkpoints/state.ts";
import type { PathChange } from "../../lib/work/checkpoints/types.ts";
import { isFolderChange, type Stray, straysOf } from "./strays.ts";

type Planner = typeof planRestore;

/** For one work tree. */
export interface Plan {
  root: string;
  /** The out-of-scope paths. */
  paths: ByteString[];
  changes: PathChange[];
  staying: PathChange[];
  accounts: Account[];
  /** Those of the accounts for which no copy was kept. */
  uncovered: Account[];
  /** The paths that are or were files. Folders come and go with them, and are not named. */
  files: Set<ByteString>;
}

export function isReported({ files }: Plan, { path, outcome }: Account): boolean {
  return files.has(path) && outcome !== "already";
}

/** The worktree of a lane that has been cleaned has no plan. */
export function plansOf(dock: Dock, planner: Planner = planRestore): Promise<Plan[]> {
  const strays = straysOf(dock);
  const trees = [...Map.groupBy(strays.all(), ({ root }) => root)].filter(([root]) => tryLstat(root));
  return Promise.all(trees.map(([root, some]) => planFor(root, some, strays.staying, planner)));
}

/** A scope has ignored files copied too, so they can be restored like any other. */
function asTracked({ ignored: _ignored, ...change }: PathChange): PathChange {
  return change;
}

async function planFor(root: string, strays: Stray[], others: PathChange[], planner: Planner): Promise<Plan> {
  const sources = new Set(strays.flatMap(({ sources }) => sources));
  const own = strays.map(({ change }) => asTracked(change));
  const changes = [...[...sources].map(asTracked), ...own];
  const staying = others.filter((change) => !sources.has(change));
  const first = await planner({ changes, staying });
  // A file that was moved out of the scope, and perhaps changed on the way, goes only if its source comes back.
  const back = new Set(first.filter(({ outcome }) => outcome !== "left").map(({ path }) => path));
  const needed = new Set(
    strays.filter((it) => it.sources.some(({ path }) => !back.has(path))).map((it) => it.change.path),
  );
  const held = first.map((account): Account => {
    const { path } = account;
    return isRewrite(account) && needed.has(path) ? { outcome: "left", path, why: "only-copy" } : account;
  });
  const uncovered = own
    .filter((it) => !isCovered(it))
    .map(({ path }): Account => ({ outcome: "left", path, why: "no-copy" }));
  const files = new Set(changes.filter((change) => !isFolderChange(change)).map(({ path }) => path));
  const paths = own.map(({ path }) => path);
  return { root, paths, changes, staying, accounts: [...held, ...uncovered], uncovered, files };
}
