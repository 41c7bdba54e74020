// Checks a plan against the disk, and turns it into steps in a safe order. Nothing is written here.
import { randomBytes } from "node:crypto";
import { readdirSync } from "node:fs";
import { asByteString, type ByteString, fsPath, toByteString } from "../../base/byte-string.ts";
import { withSlashes } from "../../base/paths.ts";
import type { FileStep, FolderStep, Journal } from "./journal.ts";
import { type Applied, changedMeanwhile, nameOf, writeError } from "./outcome.ts";
import { ABSENT, asFound, type Change, isSame, look, parentsOf, statOf, type Wanted } from "./state.ts";

export interface Prepared {
  journal: Journal;
  wanted: Map<ByteString, Wanted>;
  changes: Applied["changed"];
}

function isLeaf({ kind }: { kind: string }): boolean {
  return kind === "file" || kind === "link";
}

function blocked(path: ByteString, why: string): Error {
  return writeError("blocked", `${nameOf(path)} cannot be written: ${why}. Move that away, then try again.`, { path });
}

function wantedByPath(plan: Change[]): Map<ByteString, Wanted> {
  const wanted = new Map(plan.map(({ path, to }) => [path, to]));
  if (wanted.size < plan.length) throw new Error("The plan names a path twice.");
  for (const path of wanted.keys()) {
    const leavesRoot = path.split("/").some((part) => ["", ".", ".."].includes(part));
    if (leavesRoot || /[\0\u0100-\uffff]/.test(path)) {
      throw new Error(`${JSON.stringify(path)} is not a byte string that names a path inside the working tree.`);
    }
  }
  return wanted;
}

/** The changes that have something to do. Throws if a path is not as planned. */
function checkedChanges(root: string, plan: Change[]): Applied["changed"] {
  return plan.flatMap((change) => {
    const { path } = change;
    const [planned, from, to] = [asFound(change.from), look(root, path), asFound(change.to)];
    // To a caller that knows only files, as git does, a folder is absent.
    const unseenFolder = planned.kind === "absent" && from.kind === "folder";
    if (from.kind === "special") throw blocked(path, "it is a pipe, socket or device");
    if (!unseenFolder && !isSame(planned, from)) throw changedMeanwhile(path);
    return isSame(from, to) || (unseenFolder && to.kind === "absent") ? [] : [{ path, from, to }];
  });
}

/** `inUse` has the real paths of folders that must stay. */
export function prepare(root: string, label: string, plan: Change[], inUse: string[]): Prepared {
  const wanted = wantedByPath(plan);
  const changes = checkedChanges(root, plan);
  const id = randomBytes(6).toString("hex");
  const going = new Set(changes.filter((it) => isLeaf(it.from) && !isLeaf(it.to)).map((it) => it.path));
  const usedPaths = inUse.map((folder) => `${withSlashes(toByteString(folder))}/`);
  const isInUse = (path: ByteString): boolean =>
    usedPaths.some((it) => it.startsWith(`${withSlashes(toByteString(fsPath(root, path)))}/`));

  const removed = new Map<ByteString, FolderStep>();
  const removeFolder = (folder: ByteString, forPath: ByteString): void => {
    if (isInUse(folder)) throw blocked(forPath, "pi is running in that folder");
    for (const name of readdirSync(fsPath(root, folder), "latin1")) {
      const inner = asByteString(`${folder}/${name}`);
      if (statOf(fsPath(root, inner))?.isDirectory()) removeFolder(inner, forPath);
      else if (!going.has(inner)) throw blocked(forPath, `it is a folder that holds ${nameOf(inner)}`);
    }
    removed.set(folder, { action: "remove folder", path: folder, mode: statOf(fsPath(root, folder))?.mode });
  };

  const made = new Map<ByteString, FolderStep>();
  const needFolder = (folder: ByteString, forPath: ByteString): void => {
    const to = wanted.get(folder);
    if (to && isLeaf(to)) throw blocked(forPath, `${nameOf(folder)} is not a folder`);
    if (made.has(folder)) return;
    const stats = parentsOf(folder).some((it) => made.has(it)) ? undefined : statOf(fsPath(root, folder));
    if (stats?.isDirectory()) return;
    if (stats && !going.has(folder)) throw blocked(forPath, `${nameOf(folder)} is not a folder`);
    made.set(folder, { action: "make folder", path: folder, mode: to?.kind === "folder" ? to.mode : undefined });
  };

  for (const { path, from, to } of changes) {
    if (from.kind === "folder" && isLeaf(to)) removeFolder(path, path);
    if (to.kind !== "absent") for (const parent of parentsOf(path)) needFolder(parent, path);
    if (to.kind === "folder") needFolder(path, path);
  }

  const files = changes
    .filter(({ from, to }) => isLeaf(from) || isLeaf(to))
    .map(({ path, from, to }, number): FileStep => {
      const near = parentsOf(path).findLast((it) => !made.has(it) && !removed.has(it));
      const stage = asByteString(`${near ? `${near}/` : ""}.drydock-${id}`);
      return { action: "swap", number, path, stage, from: isLeaf(from) ? from : ABSENT, to: isLeaf(to) ? to : ABSENT };
    });
  const isInTheWay = ({ path }: FileStep): boolean => made.has(path) || parentsOf(path).some((it) => removed.has(it));
  const deletions = files.filter(({ to }) => to.kind === "absent");
  // Other deletions come last, so that a file that moves has its new name before it loses the old one.
  const steps = [
    ...deletions.filter(isInTheWay),
    ...removed.values(),
    ...made.values(),
    ...files.filter(({ to }) => to.kind !== "absent"),
    ...deletions.filter((step) => !isInTheWay(step)),
  ];

  const emptied = changes
    .filter(({ to }) => to.kind === "absent")
    .flatMap(({ path, from }) => [...parentsOf(path), ...(from.kind === "folder" ? [path] : [])]);
  const prune = [...new Set(emptied)]
    .filter((folder) => wanted.get(folder)?.kind !== "folder" && !isInUse(folder))
    .sort((a, b) => b.length - a.length);
  return { journal: { id, phase: "idle", root, label, steps, prune }, wanted, changes };
}
