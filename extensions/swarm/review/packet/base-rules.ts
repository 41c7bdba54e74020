// A target's rules are those of its base branch. Neither the target nor the user's own branch has a say.
import { dirname, join, posix } from "node:path";
import { getAgentDir, loadProjectContextFiles } from "@earendil-works/pi-coding-agent";
import { isInside, realPath } from "../../../../lib/base/paths.ts";
import { isSecretFile } from "../../../../lib/base/secrets/files.ts";
import { listSome } from "../../../../lib/base/text.ts";
import type { ContextFile } from "../../../../lib/work/lanes/types.ts";
import type { Change } from "../change.ts";
import { LINK } from "../diff.ts";
import type { CommitTree } from "../target/tree.ts";
import { truncateEvidence } from "./evidence.ts";
import { MAX_NESTED_CHARS, MAX_REVIEW_CHARS, NAMES, type Rules } from "./rules.ts";

const RULES_OR_SETTINGS =
  /(^|\/)((review|(agents|claude|gemini)(\.\w+)?|copilot-instructions)\.md$|\.(cursorrules|mcp\.json)$|\.(pi|codex|agents|claude|cursor)(\/|$))/i;
/** `@docs/style.md`, or a Markdown link to a Markdown file. */
const REFERENCE = /(?<!\S)@([\w./-]*\w)|\]\(([^\s():#]+\.md)(?:#[^\s)]*)?\)/gi;
const MAX_DEPTH = 5;
const MAX_FILES = 500;

export async function rulesOfBase(
  change: Pick<Change, "root" | "files" | "withholds">,
  tree: CommitTree,
): Promise<Rules> {
  const { root, files, withholds } = change;
  const entries = await tree.entries();
  const changed = new Set(files.flatMap(({ path, oldPath }) => [path, oldPath ?? path]));
  const ruleFiles = new Set<string>();
  const unread: string[] = [];

  /** The file and what it imports. A file that it only links to is added if the change has altered it. */
  const read = async (path: string, seen: Set<string>, depth = 0): Promise<string> => {
    if (seen.has(path)) return "";
    seen.add(path);
    ruleFiles.add(path);
    const mayRead = depth <= MAX_DEPTH && ruleFiles.size <= MAX_FILES && !withholds?.(join(root, path));
    const text = mayRead ? (await tree.blob(path))?.content?.toString() : undefined;
    if (text === undefined || isSecretFile(path, () => text)) {
      unread.push(path);
      return "";
    }
    const beside = (name: string): string => posix.join(posix.dirname(path), name);
    if (entries.get(path)?.mode === LINK) return read(beside(text), seen, depth + 1);
    const texts = [text];
    for (const [, imported, linked = ""] of text.matchAll(REFERENCE)) {
      const other = beside(imported ?? linked);
      if (changed.has(other)) ruleFiles.add(other);
      const more = entries.has(other) && (imported || changed.has(other)) && (await read(other, seen, depth + 1));
      if (more) texts.push(`${other}, as it was before the change:\n${more}`);
    }
    return texts.join("\n\n");
  };

  const byFolder = new Map<string, ContextFile>();
  for (const folder of foldersAbove([".", ...changed])) {
    const path = NAMES.map((name) => posix.join(folder, name)).find((it) => entries.has(it));
    const content = path && (await read(path, new Set()));
    if (path && content) byFolder.set(folder, { path: join(root, path), content });
  }
  const name = [...entries.keys()].find((it) => it.length === "review.md".length && it.toLowerCase() === "review.md");
  const review = truncateEvidence(name ? (await read(name, new Set())).trim() : "", MAX_REVIEW_CHARS, name ?? "");
  if (unread.length > 0) review.leftOut.push(`the rules in ${listSome([...new Set(unread)], 50)}`);
  const usersOwn = loadProjectContextFiles({ cwd: dirname(root), agentDir: getAgentDir() }).filter(
    ({ path }) => !isInside(root, realPath(path)),
  );
  return {
    review,
    changed: [...changed].filter((path) => RULES_OR_SETTINGS.test(path) || ruleFiles.has(path)).sort(),
    instructionsOf(paths) {
      const [given, named] = [[...usersOwn], [] as string[]];
      let room = MAX_NESTED_CHARS;
      for (const folder of foldersAbove([".", ...paths])) {
        const file = byFolder.get(folder);
        const size = folder === "." ? 0 : (file?.content.length ?? 0);
        if (file && size > room) named.push(file.path.slice(root.length + 1));
        else if (file) {
          given.push(file);
          room -= size;
        }
      }
      return { files: given, leftOut: named.length > 0 ? [`the rules in ${listSome(named, 50)}`] : [] };
    },
  };
}

/** The outermost first. */
function foldersAbove(paths: string[]): string[] {
  const folders = new Set(paths.map((path) => posix.dirname(path)));
  for (const folder of folders) folders.add(posix.dirname(folder));
  folders.delete(".");
  return [".", ...[...folders].sort()];
}
