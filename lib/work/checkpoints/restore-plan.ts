// Works out what taking recorded changes back would do to each path. It writes only to the store of contents.
import { readdirSync } from "node:fs";
import { basename, dirname } from "node:path";
import { asByteString, type ByteString } from "../../base/byte-string.ts";
import { addContent, diskPath, holdFile, readContent, sha256Of, statAt } from "./contents.ts";
import { mergeBack } from "./merge-back.ts";
import { pacer } from "./nodes.ts";
import { ABSENT, isCovered, isSameState, netChanges } from "./state.ts";
import type { PathChange, State, Unheld } from "./types.ts";

export type Held = Exclude<State, Unheld>;

export type WhyLeft =
  /** Someone has changed it since, and the two changes cannot be told apart. */
  | "changed-since"
  /** No copy can be made of what is there now. */
  | "no-copy"
  /** Its earlier content has left the store. */
  | "expired"
  /** A file is where its folder was, or a folder with other files is where it was. */
  | "in-the-way"
  /** It may be all that is left of a file that does not come back, as after a move. */
  | "only-copy"
  /** The caller's `allows` said no. */
  | "not-allowed";

/** `restored`: it is as it was, to the byte. `merged`: it keeps a change that someone else made. */
export type Rewrite = { outcome: "restored" | "merged"; path: ByteString; now: Held; to: Held; background: boolean };

/** `already`: it is as it was before, with nothing to do. */
export type Account =
  Rewrite | { outcome: "already"; path: ByteString } | { outcome: "left"; path: ByteString; why: WhyLeft };

export interface Restoring {
  /** Oldest first. One that is not covered has no account: it counts as `staying`. */
  changes: PathChange[];
  /** Changes of the same calls that are not taken back. They show which files are the other half of a move. */
  staying?: PathChange[];
  allows?: (path: ByteString) => boolean;
}

const EMPTY = sha256Of(Buffer.alloc(0));

export function isRewrite(account: Account): account is Rewrite {
  return account.outcome === "restored" || account.outcome === "merged";
}

/** One account for each path, folders included, sorted by path. A copy is kept of all that would be replaced. */
export async function planRestore({ changes, staying = [], allows }: Restoring): Promise<Account[]> {
  const histories = Map.groupBy(netChanges(changes.filter(isCovered)), ({ path }) => path);
  const accounts = new Map<ByteString, Account>();
  const pace = pacer();
  for (const path of [...histories.keys()].sort()) {
    const account = await accountFor(path, histories.get(path) as PathChange[]);
    accounts.set(path, isRewrite(account) && allows?.(path) === false ? left(path, "not-allowed") : account);
    await pace();
  }
  const others = [...staying, ...changes.filter((change) => !isCovered(change))];
  // A path that is left can put another in the way, or make another the only copy.
  for (let settled = false; !settled; ) {
    const all = [...accounts.values()];
    const lost = all.flatMap(({ path, outcome }) => (outcome === "left" ? (histories.get(path) ?? []) : []));
    const isOnlyCopy = onlyCopyTest([...others, ...lost], accounts);
    settled = true;
    for (const rewrite of all.filter(isRewrite)) {
      const why = isOnlyCopy(rewrite) ? "only-copy" : isBlocked(rewrite, accounts) && "in-the-way";
      if (!why) continue;
      accounts.set(rewrite.path, left(rewrite.path, why));
      settled = false;
    }
  }
  return [...accounts.values()];
}

function left(path: ByteString, why: WhyLeft): Account {
  return { outcome: "left", path, why };
}

/** The folders that an absolute path lies in, innermost first. */
export function foldersOf(path: ByteString): ByteString[] {
  const folders: ByteString[] = [];
  for (let up = dirname(path); up !== "/"; up = dirname(up)) folders.push(asByteString(up));
  return folders;
}

async function accountFor(path: ByteString, history: PathChange[]): Promise<Account> {
  const isBehindLink = foldersOf(path).some((folder) => statAt(diskPath(folder))?.isSymbolicLink());
  const now = isBehindLink ? ABSENT : holdFile(path);
  if (now.kind === "unheld") return left(path, "no-copy");
  const first = (history[0] as PathChange).before;
  if (isSameState(now, first)) return { outcome: "already", path };
  let to: Held = now;
  for (const { before, after } of history.toReversed()) {
    const earlier: Held | WhyLeft = await stepBack(to, before as Held, after as Held);
    if (typeof earlier === "string") return left(path, earlier);
    to = earlier;
  }
  if (isSameState(now, to)) return { outcome: "already", path };
  if (to.kind === "file" && !readContent(to.sha256)) return left(path, "expired");
  const background = history.some((change) => change.background);
  return { outcome: isSameState(to, first) ? "restored" : "merged", path, now, to, background };
}

async function stepBack(now: Held, before: Held, after: Held): Promise<Held | WhyLeft> {
  if (isSameState(now, after) || isSameState(now, before)) return before;
  if (now.kind === "folder" && before.kind === "folder") return now;
  if (now.kind === "folder" && after.kind === "folder") return before;
  if (now.kind !== "file" || before.kind !== "file" || after.kind !== "file") return "changed-since";
  // Each permission bit that has changed since stays as it is now.
  const since = now.mode ^ after.mode;
  const mode = (now.mode & since) | (before.mode & ~since);
  if (now.sha256 === after.sha256 || now.sha256 === before.sha256) return { ...before, mode };
  if (before.sha256 === after.sha256) return { ...now, mode };
  const [present, old, changed] = [now, before, after].map(({ sha256 }) => readContent(sha256));
  if (!present || !old || !changed) return "expired";
  const merged = await mergeBack({ now: present, before: old, after: changed });
  return merged ? { kind: "file", mode, sha256: addContent(merged) } : "changed-since";
}

/** `big.log` and `old/big.log.gz` have the same stem. */
function stemOf(path: ByteString): string {
  return basename(path).replace(/(?<=.)\..*/s, "");
}

/**
 * A file is taken for the only copy if it has the earlier content of a path that stays changed. Where that content is
 * gone from our store too, or never was there, a new file of a like name is taken for it.
 */
function onlyCopyTest(staying: PathChange[], accounts: Map<ByteString, Account>): (rewrite: Rewrite) => boolean {
  const contents = new Set(staying.flatMap(({ before }) => (before.kind === "file" ? [before.sha256] : [])));
  contents.delete(EMPTY);
  for (const account of accounts.values()) {
    if (isRewrite(account) && account.to.kind === "file") contents.delete(account.to.sha256);
  }
  const isGone = ({ path, before, after }: PathChange): boolean => {
    const account = accounts.get(path);
    const hasExpired = account?.outcome === "left" && account.why === "expired";
    return after.kind === "absent" && (before.kind === "unheld" || hasExpired);
  };
  const stems = new Set(staying.filter(isGone).map(({ path }) => stemOf(path)));
  return ({ path, now, to }) => {
    if (now.kind !== "file" || (to.kind === "file" && to.sha256 === now.sha256)) return false;
    return contents.has(now.sha256) || (to.kind === "absent" && stems.has(stemOf(path)));
  };
}

function isBlocked({ path, now, to }: Rewrite, accounts: Map<ByteString, Account>): boolean {
  const wanted = (at: ByteString): Held["kind"] | undefined => {
    const account = accounts.get(at);
    return account && isRewrite(account) ? account.to.kind : undefined;
  };
  const canBeFolder = (folder: ByteString): boolean => {
    const kind = wanted(folder);
    if (kind) return kind === "folder" || kind === "absent";
    return statAt(diskPath(folder))?.isDirectory() ?? true;
  };
  const isEmptied = (folder: ByteString): boolean =>
    namesIn(folder)?.every((name) => {
      const inner = asByteString(`${folder}/${name}`);
      return wanted(inner) === "absent" && (!statAt(diskPath(inner))?.isDirectory() || isEmptied(inner));
    }) ?? false;
  if (now.kind === "folder" && to.kind !== "folder" && !isEmptied(path)) return true;
  return to.kind !== "absent" && !foldersOf(path).every(canBeFolder);
}

/** Nothing if the folder cannot be read. */
function namesIn(folder: ByteString): string[] | undefined {
  try {
    return readdirSync(diskPath(folder), "latin1");
  } catch {
    return undefined;
  }
}
