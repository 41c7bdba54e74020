// Takes recorded changes back, in one transaction of the writer.
//
//   const shown = await planPermitted(dock, "undo", { changes, staying });   // restore-permit.ts; it changes no file
//   …ask the user…
//   const { accounts, notes } = await restore({ changes, staying, shown, root, cwd, label: "undo", record });
//
// To take a restore back in turn, restore the `written` that `record` was given.
import { chmodSync } from "node:fs";
import { dirname } from "node:path";
import { asByteString, type ByteString, textOf, toByteString } from "../../base/byte-string.ts";
import { isInside } from "../../base/paths.ts";
import { describeKept, describeRecovery } from "../files/outcome.ts";
import type { Change, Wanted } from "../files/state.ts";
import { changeFiles } from "../files/transaction.ts";
import { contentPath, diskPath, statAt } from "./contents.ts";
import { type Account, foldersOf, type Held, isRewrite, planRestore, type Restoring } from "./restore-plan.ts";
import type { PathChange } from "./types.ts";

export interface Restore extends Omit<Restoring, "allows"> {
  /** The plan that the gate and the user agreed to. It is made again under the lock, and no other path is changed. */
  shown: Account[];
  /** The project's real path. A path may lie outside it. */
  root: string;
  cwd: string;
  /** A noun for messages, such as "undo". */
  label: string;
  signal?: AbortSignal;
  /** Runs when the files are in place. If it throws, they are taken back. Both sides of each change are in the store. */
  record(written: PathChange[]): unknown;
}

export interface Restored {
  /** What happened to each path. */
  accounts: Account[];
  /** Rare things that the user must be told, as sentences. */
  notes: string[];
}

export async function restore({ changes, staying, shown, cwd, label, signal, ...given }: Restore): Promise<Restored> {
  const agreed = new Set(shown.filter(isRewrite).map(({ path }) => path));
  const earlier = new Map(shown.map((account) => [account.path, account]));
  let root = given.root;
  for (const path of agreed) while (!isInside(root, dirname(textOf(path)))) root = dirname(root);
  const notes: string[] = [];
  let accounts: Account[] = [];
  const { kept } = await changeFiles({
    root,
    cwd,
    label,
    signal,
    onRecovery: (recovery) => notes.push(describeRecovery(recovery)),
    async plan() {
      accounts = await planRestore({ changes, staying, allows: (path) => agreed.has(path) });
      return changesFor(root, accounts);
    },
    async record() {
      const rewrites = accounts.filter(isRewrite);
      await given.record(rewrites.map(({ path, now, to }) => ({ path, before: now, after: to })));
    },
  });
  if (kept.length > 0) notes.push(describeKept(kept));
  const happened = (account: Account): Account => {
    if (isRewrite(account)) return settleFolder(account);
    const before = earlier.get(account.path);
    return account.outcome === "left" && account.why === "not-allowed" && before ? before : account;
  };
  // Inner folders come first, since a folder's mode may close it.
  return { accounts: accounts.toReversed().map(happened).reverse(), notes };
}

/** The writer sets no mode on a folder that is there, and removes only a folder that is empty. */
function settleFolder(account: Account & { to: Held }): Account {
  const { path, to } = account;
  if (to.kind === "absent" && statAt(diskPath(path))?.isDirectory()) {
    const isBehindLink = foldersOf(path).some((folder) => statAt(diskPath(folder))?.isSymbolicLink());
    return isBehindLink ? account : { outcome: "left", path, why: "in-the-way" };
  }
  try {
    if (to.kind === "folder") chmodSync(diskPath(path), to.mode);
    return account;
  } catch {
    return { outcome: "left", path, why: "not-allowed" };
  }
}

function changesFor(root: string, accounts: Account[]): Change[] {
  const start = root === "/" ? 1 : toByteString(root).length + 1;
  const inRoot = (path: ByteString): ByteString => asByteString(path.slice(start));
  const rewrites = accounts.filter(isRewrite);
  const plan = new Map<ByteString, Change>(
    rewrites.map(({ path, now, to }) => [path, { path: inRoot(path), from: now, to: wantedFor(to) }]),
  );
  // The writer removes each folder that it empties, unless the plan wants it. These were there before the changes.
  const folder = { kind: "folder" } as const;
  for (const { path } of rewrites.filter(({ to }) => to.kind === "absent")) {
    for (const up of foldersOf(path).filter((it) => it.length > start && !plan.has(it))) {
      plan.set(up, { path: inRoot(up), from: folder, to: folder });
    }
  }
  return [...plan.values()];
}

function wantedFor(state: Held): Wanted {
  return state.kind === "file" ? { kind: "file", mode: state.mode, source: contentPath(state.sha256) } : state;
}
