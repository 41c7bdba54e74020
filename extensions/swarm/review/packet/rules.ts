// The project's written rules: AGENTS.md files, and REVIEW.md at a repository's root.

import { existsSync, readdirSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { getAgentDir, loadProjectContextFiles } from "@earendil-works/pi-coding-agent";
import { isInside, realPath } from "../../../../lib/base/paths.ts";
import { isSecretPath } from "../../../../lib/base/secrets/files.ts";
import { listSome, messageOf } from "../../../../lib/base/text.ts";
import { readUtf8 } from "../../../../lib/base/utf8.ts";
import type { ContextFile } from "../../../../lib/work/lanes/types.ts";
import type { Change } from "../change.ts";
import { type Evidence, truncateEvidence } from "./evidence.ts";

export const NAMES = ["AGENTS.override.md", "AGENTS.md", "AGENTS.MD", "CLAUDE.md", "CLAUDE.MD"];
/** For the AGENTS.md files of one part's folders together. */
export const MAX_NESTED_CHARS = 40_000;
export const MAX_REVIEW_CHARS = 20_000;

export interface Instructions {
  files: ContextFile[];
  leftOut: string[];
}

export interface Rules {
  review: Evidence;
  instructionsOf(paths: string[]): Instructions;
  /** For a target: the files of rules and settings that it changes. */
  changed?: string[];
}

/**
 * Gives the AGENTS.md files for some changed paths: those that pi would load here and in each repository, and those of
 * the folders above the paths. With no `cwd`, only files inside the change's own folder count.
 */
export function instructionsFor({ root, repos, withholds }: Change, cwd?: string): (paths: string[]) => Instructions {
  const load = (folder: string): ContextFile[] => loadProjectContextFiles({ cwd: folder, agentDir: getAgentDir() });
  const starts = [...(cwd ? [cwd] : []), ...repos.map((repo) => repo.root)];
  const loaded = starts.flatMap(load).filter(({ path }) => cwd || isInside(root, path));
  const general = [...new Map(loaded.map((file) => [realPath(file.path), file])).values()];
  return (paths) => {
    const folders = new Set(paths.map(dirname));
    for (const folder of folders) folders.add(dirname(folder));
    const nested = [...folders]
      .sort()
      .map((folder) => join(root, folder))
      .filter((folder) => NAMES.some((name) => existsSync(join(folder, name))))
      .flatMap((folder) => load(folder).filter(({ path }) => dirname(path) === folder))
      .filter(({ path }) => !general.some((it) => realPath(it.path) === realPath(path)));
    let size = 0;
    // Your own files, and those above the project, are the conversation's rules, which pi sends in any case.
    const withheld = [...general, ...nested].filter(
      ({ path }) => isInside(root, realPath(dirname(path))) && withholds?.(path),
    );
    const { given = [], named = [] } = Object.groupBy(
      nested.filter((it) => !withheld.includes(it)),
      ({ content }) => {
        if (size + content.length > MAX_NESTED_CHARS) return "named";
        size += content.length;
        return "given";
      },
    );
    const names = [...named, ...withheld].map(({ path }) => relative(root, path));
    return {
      files: [...general.filter((it) => !withheld.includes(it)), ...given],
      leftOut: names.length > 0 ? [`the rules in ${listSome(names, 50)}`] : [],
    };
  };
}

export function reviewRules({ repos, withholds }: Change): Evidence {
  const all = repos.flatMap(({ root, prefix }): Evidence[] => {
    const name = readdirSync(root)
      .sort()
      .find((it) => it.toLowerCase() === "review.md");
    if (!name) return [];
    const unread = (why: string): Evidence[] => [{ text: "", leftOut: [`${prefix}${name} (${why})`] }];
    const why = withholds?.(join(root, name));
    if (why) return unread(why);
    const path = realPath(join(root, name));
    if (!isInside(root, path) || isSecretPath(path)) return unread("a link that leaves the repository's own files");
    try {
      const rules = readUtf8(path, "it").trim();
      return [truncateEvidence(prefix ? `For ${prefix}:\n${rules}` : rules, MAX_REVIEW_CHARS, prefix + name)];
    } catch (error) {
      return unread(messageOf(error));
    }
  });
  return {
    text: all
      .map(({ text }) => text)
      .join("\n\n")
      .trim(),
    leftOut: all.flatMap(({ leftOut }) => leftOut),
  };
}
