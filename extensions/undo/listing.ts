// The lists of an undo's question and of its report.
import { count } from "../../lib/base/text.ts";
import { diskPath, statAt } from "../../lib/work/checkpoints/contents.ts";
import { type Account, foldersOf, isRewrite, type WhyLeft } from "../../lib/work/checkpoints/restore-plan.ts";
import { withMoves, withoutImpliedFolders } from "./moves.ts";
import { isFolderChange, nameOf } from "./names.ts";

export interface Section {
  heading: string;
  rows: string[];
}

const WHY_LEFT: Record<WhyLeft, string> = {
  "changed-since": "changed since, and that cannot be merged",
  "no-copy": "no copy can be made of what is there now",
  expired: "its copy has expired",
  "in-the-way": "other files are in the way",
  "only-copy": "it may be the only copy of a file that was moved",
  "not-allowed": "a deny pattern, the sandbox or its owner forbids it",
};

/** What is done to each file. */
export function rewriteRows(root: string, accounts: Account[]): string[] {
  const changes = accounts
    .filter(isRewrite)
    .map(({ path, outcome, now, to }) => ({ path, outcome, before: now, after: to }));
  return withMoves(withoutImpliedFolders(changes)).map((change) => {
    const name = nameOf(root, change.path, isFolderChange(change));
    if (change.movedFrom) return `move     ${nameOf(root, change.movedFrom)} → ${name}`;
    if (change.outcome === "merged") return `merge    ${name} (keeps the changes made since)`;
    if (change.after.kind === "absent") return `remove   ${name}`;
    return change.before.kind === "absent" ? `recreate ${name}` : `restore  ${name}`;
  });
}

/** A folder that stays because of a file in it is not named beside that file. */
export function leftRows(root: string, accounts: Account[]): string[] {
  const left = accounts.filter((account) => account.outcome === "left");
  const parents = new Set(left.flatMap(({ path }) => foldersOf(path)));
  return left
    .filter(({ path }) => !parents.has(path))
    .map(({ path, why }) => `${nameOf(root, path, statAt(diskPath(path))?.isDirectory())} (${WHY_LEFT[why]})`);
}

/** A section with more than `most` rows is cut, and its heading says so. An empty one is left out. */
export function linesOf(sections: Section[], most = Infinity): string[] {
  return sections.flatMap(({ heading, rows }) => {
    const part = rows.length > most ? ` (${most} of ${count(rows.length, "entry", "entries")})` : "";
    return rows.length > 0 ? [`${heading}${part}:`, ...rows.slice(0, most).map((row) => `  ${row}`)] : [];
  });
}
