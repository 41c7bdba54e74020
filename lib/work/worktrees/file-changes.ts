// A lane's changes file by file, for the user who is asked to accept them.
import type { FileChange } from "../gate/call.ts";
import { git, splitNul, tryGit } from "../git/git.ts";

/** Files beyond these limits are listed with their counts only. docs/reference/permissions.md states them. */
const MAX_COMPARED_FILES = 50;
const MAX_COMPARED_BYTES = 256 * 2 ** 10;
const ABSENT = "000000";
const SUBMODULE = "160000";
const KINDS: Record<string, string> = {
  100644: "file",
  100755: "executable file",
  120000: "link",
  [SUBMODULE]: "submodule",
};

/** From one tree or commit to another. With `only`, just that file. */
export async function fileChanges(repo: string, from: string, to: string, only?: string): Promise<FileChange[]> {
  const args = ["--literal-pathspecs", "diff-tree", "-r", "-z", "--raw", "--numstat", from, to, "--"];
  // First come the modes and ids and then the path of each file, and after them the counts of each.
  const parts = splitNul(await git(repo, only ? [...args, only] : args));
  const total = parts.length / 3;
  const changes: FileChange[] = [];
  for (let at = 0; at < total; at++) {
    const path = parts[2 * at + 1] ?? "";
    if (only && path !== only) continue;
    const [oldMode = "", newMode = "", oldId = "", newId = ""] = (parts[2 * at] ?? "").slice(1).split(" ");
    const [added, removed] = (parts[2 * total + at] ?? "").split("\t");
    const facts = [...kindChange(oldMode, newMode), added === "-" ? "binary" : `+${added} -${removed}`];
    if (added === "-" || oldId === newId || [oldMode, newMode].includes(SUBMODULE)) {
      changes.push({ path, facts });
      continue;
    }
    const hasRoom = changes.length < MAX_COMPARED_FILES;
    const [before, after] = hasRoom ? await Promise.all([textOf(repo, oldId), textOf(repo, newId)]) : [];
    if (before !== undefined && after !== undefined) changes.push({ path, facts, text: { before, after } });
    else changes.push({ path, facts: [...facts, hasRoom ? "too large to show" : "too many files to show"] });
  }
  return changes;
}

function kindChange(oldMode: string, newMode: string): string[] {
  if (oldMode === newMode) return [];
  if (newMode === ABSENT) return ["deleted"];
  return [oldMode === ABSENT ? `new ${KINDS[newMode]}` : `${KINDS[oldMode]} → ${KINDS[newMode]}`];
}

/** Nothing for a file that is too large. */
async function textOf(repo: string, id: string): Promise<string | undefined> {
  if (/^0+$/.test(id)) return "";
  if (Number(await git(repo, ["cat-file", "-s", id])) > MAX_COMPARED_BYTES) return undefined;
  const { stdout } = await tryGit(repo, ["cat-file", "blob", id]);
  return stdout;
}
