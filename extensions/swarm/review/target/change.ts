// Reads a target's change out of git's objects. The user's files and index play no part in it.
import { join } from "node:path";
import { toolPath } from "../../../../lib/base/paths.ts";
import type { Dock } from "../../../../lib/session/dock.ts";
import type { Withholds } from "../../../../lib/work/gate/rule.ts";
import { git } from "../../../../lib/work/git/git.ts";
import type { Request } from "../../schema.ts";
import { type Change, filesOf, refuseTooMany, textPatches } from "../change.ts";
import { type Patch, readPatches } from "../diff.ts";
import { type FileNow, generatedByAttribute, HEAD_BYTES, hasGeneratedMark } from "../omit.ts";
import { withoutHiddenCode } from "./hidden-code.ts";
import { fetchMissingFiles, siteAt } from "./remote.ts";
import { resolveTarget } from "./resolve.ts";
import { sweepScratch, withScratch } from "./scratch.ts";
import { CommitTree } from "./tree.ts";

const MAX_CHANGED_MB = 512;

export async function readTarget(
  dock: Dock,
  name: string,
  request: Request,
  { signal, withholds }: { signal?: AbortSignal; withholds: Withholds },
): Promise<Change> {
  const [folder = ".", ...more] = request.repos ?? [];
  if (more.length > 0 || request.scope === "uncommitted" || request.since)
    throw new Error("A target is committed work in one repository. Leave out `target`, or `scope` and `repos`.");
  const [site] = await Promise.all([siteAt(dock, toolPath(folder.trim(), dock.ctx.cwd), signal), sweepScratch()]);
  const { root } = site;
  const { target, description } = await resolveTarget(site, name, request.base?.trim() || undefined);
  const tree = new CommitTree(root, target.head);
  const rulesTree = new CommitTree(root, target.rulesFrom);
  const [{ args: gitOptions, env }] = await Promise.all([
    tree.withoutCheckout(),
    tree.entries(),
    rulesTree.entries(),
    fetchMissingFiles(site, target.head),
  ]);
  const options = { to: target.head, gitOptions, env, signal };
  const first = await readPatches(root, target.base, options);
  refuseTooMany(root, first);
  const now = await filesIn(tree, first, signal);
  const patches = await textPatches(root, target.base, first, now, options);
  const generated = await generatedInBase(rulesTree, patches, now);
  // A file is passed over as generated only on the base's word, since a change could say that of any file.
  const isGenerated = (path: string): boolean => generated.has(path);
  const files = filesOf({ root, prefix: "" }, patches, { now, withholds, isGenerated }).map((file, at) =>
    file.omitted && !isGenerated(file.path) && !withholds(join(root, file.path))
      ? withoutHiddenCode(file, patches[at] as Patch, now(file.path))
      : file,
  );
  const repos = [{ root, head: target.head, from: target.base, prefix: "" }];
  return { root, repos, files, scope: "branch", target, tree, rulesTree, description, withholds };
}

async function filesIn(
  tree: CommitTree,
  patches: Patch[],
  signal?: AbortSignal,
): Promise<(path: string) => FileNow | undefined> {
  const files = new Map<string, FileNow>();
  let bytes = 0;
  for await (const [path, { size, content = Buffer.alloc(0) }] of tree.blobs(
    patches.map(({ path }) => path),
    signal,
  )) {
    bytes += content.length;
    if (bytes > MAX_CHANGED_MB << 20)
      throw new Error(`The changed files hold more than the limit of ${MAX_CHANGED_MB} MB. Review a smaller range.`);
    const head = (): string => content.toString("utf8", 0, HEAD_BYTES);
    files.set(path, { size, isFile: true, head, text: () => content.toString() });
  }
  return (path) => files.get(path);
}

/** The files that the base marks as generated: in .gitattributes, or by a comment that the file still has. */
async function generatedInBase(
  base: CommitTree,
  patches: Patch[],
  now: (path: string) => FileNow | undefined,
): Promise<Set<string>> {
  const marked = patches.map(({ path }) => path).filter((path) => hasGeneratedMark(now(path)?.head() ?? ""));
  const generated = new Set<string>();
  for await (const [path, { content }] of base.blobs(marked))
    if (hasGeneratedMark(content?.toString("utf8", 0, HEAD_BYTES) ?? "")) generated.add(path);
  const lists = [...(await base.entries())].filter(([path]) => /(^|\/)\.gitattributes$/.test(path));
  if (lists.length === 0) return generated;
  // Before 2.40 git reads a commit's attributes only through an index.
  return withScratch(async (folder) => {
    const env = { GIT_INDEX_FILE: join(folder, "index"), GIT_ATTR_SOURCE: undefined };
    const input = lists.map(([path, { mode, id }]) => `${mode} ${id}\t${path}\0`).join("");
    await git(base.root, ["update-index", "-z", "--index-info"], { env, input });
    return generated.union(await generatedByAttribute(base.root, patches, env));
  });
}
