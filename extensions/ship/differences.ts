// The checks run in the user's folder. This finds what they had there that a checkout of the branch will not have.

import { basename, extname, join } from "node:path";
import { isInside, realPath, relativeWithSlashes, toolPath, tryLstat } from "../../lib/base/paths.ts";
import { isSecretPath } from "../../lib/base/secrets/files.ts";
import { codeSpan } from "../../lib/base/text.ts";
import { junkFinder } from "../../lib/domain/junk.ts";
import { git, splitNul, tryGit } from "../../lib/work/git/git.ts";
import { diffStat } from "../../lib/work/git/snapshot.ts";
import { isAmong } from "./changes.ts";
import type { Held } from "./held.ts";
import { forkPoint } from "./remote.ts";
import type { Run } from "./run.ts";
import { changedUntracked } from "./untracked.ts";

/** Names of output folders that are also plain words, so that source may lie in one. */
const PLAIN_WORD = /^[a-z]+$/i;
const MAX_SEARCHED = 500;
const MAX_NAMED = 3;

/** The files that HEAD holds otherwise than the checks saw them, such as after a commit hook. */
async function unlikeTested({ dock, journey }: Run): Promise<string[]> {
  const { root, tested, leftOut = [] } = journey;
  if (!tested) return [];
  const { files } = await diffStat(root, tested, "HEAD");
  const differing = files.filter((path) => !isAmong(leftOut, path));
  const junkIn = junkFinder(dock.settings.scope.junk);
  // Junk that has gone since the checks, or that a hook wrote, is in no commit and was never staged.
  const committed = new Set(differing.some(junkIn) ? splitNul(await git(root, ["ls-files", "-z"])) : []);
  return differing.filter((path) => !junkIn(path) || committed.has(path));
}

/** A point to leave open for each. A file such as `.env` belongs in no commit, and is none. */
export async function differences(run: Run, held: Held[]): Promise<string[]> {
  const { journey } = run;
  const missing = new Set([
    ...held.filter(({ versions }) => versions).map(({ path }) => path),
    ...(await Promise.all(held.map((it) => sourceIn(run, it)))).flat(),
    ...(await namedByTheWork(run, [...(journey.leftOut ?? []), ...(await ignoredAndWritten(run))])),
  ]);
  const files = new Set([...[...missing].filter((path) => !isSecretPath(path)), ...changedUntracked(journey)]);
  return [
    ...[...files].map((path) => `Not committed, though the tests and ratings had it: ${codeSpan(path)}`),
    ...(await unlikeTested(run)).map((path) => `Committed otherwise than it was tested: ${codeSpan(path)}`),
    ...(await submodulePoints(run)),
  ];
}

/** What lies in a junk folder such as `coverage`, unless the checks wrote it themselves and so will write it anywhere. */
async function sourceIn({ journey: { root, checkedFrom } }: Run, { path, versions }: Held): Promise<string[]> {
  if (versions || !checkedFrom || !PLAIN_WORD.test(basename(path))) return [];
  const files = splitNul(
    await git(root, ["ls-files", "-z", "--others", "--exclude-standard", "--", `:(literal)${path}`]),
  );
  const older = files.filter((file) => (tryLstat(join(root, file))?.mtimeMs ?? checkedFrom) < checkedFrom);
  return older.length > MAX_NAMED ? [path] : older;
}

/** What the conversation's model wrote with its file tools, and git ignores. */
async function ignoredAndWritten({ dock, journey: { root } }: Run): Promise<string[]> {
  const written = dock.ctx.sessionManager
    .getBranch()
    .flatMap((entry) => (entry.type === "message" && entry.message.role === "assistant" ? entry.message.content : []))
    .flatMap((part) => (part.type === "toolCall" && /^(write|edit)$/.test(part.name) ? [part.arguments.path] : []))
    .flatMap((path) => (typeof path === "string" ? [realPath(toolPath(path, dock.ctx.cwd))] : []))
    .filter((path) => isInside(root, path) && tryLstat(path));
  if (written.length === 0) return [];
  const paths = [...new Set(written)]
    .slice(-MAX_SEARCHED)
    .map((path) => `:(literal)${relativeWithSlashes(root, path)}`);
  return splitNul(await git(root, ["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--", ...paths]));
}

/** Those of `paths` that the branch's changed files name, as an import or a path does, and that the checks did not write. */
async function namedByTheWork({ journey, signal }: Run, paths: string[]): Promise<string[]> {
  const { root, checkedFrom = Number.POSITIVE_INFINITY } = journey;
  const older = paths.filter((path) => (tryLstat(join(root, path))?.mtimeMs ?? checkedFrom) < checkedFrom);
  const files = older.filter((path) => extname(path) && !path.endsWith(".log")).slice(0, MAX_SEARCHED);
  if (files.length === 0) return [];
  const diff = ["diff-tree", "-r", "-p", "-U0", await forkPoint(journey), "HEAD", "--", ".", ":!*.gitignore"];
  const added = (await git(root, diff, { signal })).match(/^\+(?!\+\+ ).*/gm)?.join("\n") ?? "";
  const words = new Set(added.match(/(?<=[/"'`])[^\s/"'`]+(?=["'`])|(?<=^\+\s*(?:from|import) [\w.]*)\w+/gm));
  return files.filter((path) => words.has(basename(path)) || words.has(basename(path, extname(path))));
}

/** A commit holds only a submodule's commit id: not the edits in it, and not a commit that its remote lacks. */
async function submodulePoints({ journey, signal }: Run): Promise<string[]> {
  const { root } = journey;
  if (!tryLstat(join(root, ".gitmodules"))) return [];
  const status = ["status", "--porcelain=v2", "-z", "--no-renames", "--ignore-submodules=none", "-unormal"];
  const edited = splitNul(await git(root, status, { signal })).flatMap(
    (entry) => entry.match(/^1 \S+ S.(?:M.|.U) (?:\S+ ){5}(.*)/s)?.[1] ?? [],
  );
  const diff = ["diff-tree", "-r", "-z", "--ignore-submodules=none", await forkPoint(journey), "HEAD"];
  const points = edited.map(
    (path) => `Not committed, though the tests had them: edits in the submodule ${codeSpan(path)}`,
  );
  for (const [, id, path = ""] of (await git(root, diff)).matchAll(/:\d+ 160000 \w+ (\w+) \w\0([^\0]*)\0/g)) {
    if (!tryLstat(join(root, path, ".git"))) continue;
    const { stdout } = await tryGit(join(root, path), ["rev-list", "-1", `${id}`, "--not", "--remotes"]);
    if (stdout) points.push(`The submodule ${codeSpan(path)} is at a commit that has not been pushed`);
  }
  return points;
}
