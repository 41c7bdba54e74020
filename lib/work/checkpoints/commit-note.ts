// The note on a commit of the agent's that takes files which only the user has changed.
import { asByteString, type ByteString, textOf, toByteString } from "../../base/byte-string.ts";
import { asData, count, oneLine } from "../../base/text.ts";
import type { Dock } from "../../session/dock.ts";
import { git, splitNul, tryGit } from "../git/git.ts";
import { touchedTest } from "./authorship.ts";
import { diskPath, statAt } from "./contents.ts";
import type { RefMove } from "./types.ts";

const MAX_NAMED = 30;
/** How many moves of HEAD in one call are searched for a commit. */
const MAX_REFLOG = 200;
const SUBMODULE = "160000";

/** Call it when the call's own changes are in the record. It is empty if there is nothing to say. */
export async function commitNote(dock: Dock, refs: RefMove[], root: string): Promise<string> {
  const taken = new Set<ByteString>();
  for (const move of refs) if (await madeCommit(move)) for (const path of await takenFromDisk(move)) taken.add(path);
  const isTouched = touchedTest(dock);
  const paths = [...taken].filter((path) => !isTouched(path));
  if (paths.length === 0) return "";
  const names = paths.slice(0, MAX_NAMED).map((path) => oneLine(textOf(path).slice(root.length + 1), 300));
  if (paths.length > MAX_NAMED) names.push(`and ${paths.length - MAX_NAMED} more`);
  return [
    `This commit includes ${count(paths.length, "file")} that the user had changed or left untracked, and that you never touched:`,
    asData("files", names.join("\n")),
    "Unless the user asked you to commit that work, tell them, and do not push it.",
  ].join("\n");
}

/** The reflog tells a commit, also an amended one or one on a new branch, from a reset, a switch or a pull. */
async function madeCommit({ kind, repository, from, to }: RefMove): Promise<boolean> {
  if ((kind !== "commit" && kind !== "head") || !to || from === to) return false;
  const format = ["--no-show-signature", "--format=%H %gs"];
  const { stdout } = await tryGit(repository, ["log", "--walk-reflogs", `-${MAX_REFLOG}`, ...format, "HEAD", "--"]);
  if (!stdout) return kind === "commit";
  const lines = stdout.split("\n");
  const start = lines.findIndex((line) => line.startsWith(`${from} `));
  return (start < 0 ? lines : lines.slice(0, start)).some((line) => /^\w+ commit\b/.test(line));
}

/** The paths that differ between the two commits, where the disk sides with the later one. */
async function takenFromDisk({ repository, from, to = "" }: RefMove): Promise<ByteString[]> {
  const base = from ?? (await git(repository, ["hash-object", "-t", "tree", "--stdin"]));
  const raw = splitNul(
    await git(repository, ["diff-tree", "-r", "-z", "--no-renames", base, to], { encoding: "latin1" }),
  );
  return raw.flatMap((name, at) => {
    const entry = raw[at - 1] ?? "";
    if (at % 2 === 0 || entry.slice(1).split(" ", 2).includes(SUBMODULE)) return [];
    const path = asByteString(`${toByteString(repository)}/${name}`);
    // `git rm --cached` leaves the file, and a sparse checkout lacks what a merge brings.
    return entry.endsWith("D") === !statAt(diskPath(path)) ? [path] : [];
  });
}
