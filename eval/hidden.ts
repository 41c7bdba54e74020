import { isInside, realPath } from "../lib/base/paths.ts";
import { gitFoldersOf, projectOf } from "../lib/work/sandbox/project.ts";

/** Folders of cases, and the git histories that hold them. */
export function withHistories(folders: string[]): string[] {
  return [...folders, ...folders.flatMap((folder) => gitFoldersOf(projectOf(folder))?.common ?? [])];
}

/** The real paths, less those that lie within another. */
export function outermost(paths: string[]): string[] {
  const kept: string[] = [];
  for (const path of paths.map((it) => realPath(it)).sort((a, b) => a.length - b.length)) {
    if (!kept.some((it) => isInside(it, path))) kept.push(path);
  }
  return kept;
}
