// Files that should not be committed: dependencies, build output, logs.
import picomatch from "picomatch";
import { tryGit } from "../work/git/git.ts";

/** A file with one of these names is a script, not output. */
const FOLDERS_ONLY = new Set(["dist", "build", "coverage"]);

/**
 * Gives a function that finds the junk in a path from the repository's root: the file itself, or the innermost junk
 * folder around it. A pattern with no slash matches a name at any depth. Letter case is ignored.
 */
export function junkFinder(patterns: readonly string[]): (path: string) => string | undefined {
  const given = patterns.map((pattern) => pattern.trim().replace(/\/(\*\*)?$/, "")).filter(Boolean);
  const matcher = (globs: string[]): ((text: string) => boolean) =>
    picomatch(globs, { dot: true, nocase: true, nonegate: true });
  const byName = matcher(given.filter((it) => !it.includes("/")));
  const byPath = matcher(given.filter((it) => it.includes("/")).map((it) => it.replace(/^\.?\//, "")));
  return (path) => {
    const names = path.split("/");
    for (let depth = names.length; depth > 0; depth--) {
      const name = names[depth - 1] ?? "";
      if (!name || (depth === names.length && FOLDERS_ONLY.has(name.toLowerCase()))) continue;
      const part = names.slice(0, depth).join("/");
      if (byName(name) || byPath(part)) return part;
    }
    return undefined;
  };
}

/**
 * The junk among these paths, which are relative to `root`. A file is not junk if HEAD tracks it, or tracks the junk
 * folder that it is in.
 */
export async function junkAmong(
  root: string,
  paths: string[],
  patterns: readonly string[],
  head = "HEAD",
): Promise<string[]> {
  const junkIn = junkFinder(patterns);
  const suspects = paths.flatMap((path) => {
    const part = junkIn(path);
    return part ? [{ path, part }] : [];
  });
  if (suspects.length === 0) return [];
  // git reads one name per line, so a name with a line break cannot be looked up and counts as junk.
  const parts = [...new Set(suspects.map(({ part }) => part))].filter((part) => !part.includes("\n"));
  const input = parts.map((part) => `${head}:${part}\n`).join("");
  const { code, stdout, stderr } = await tryGit(root, ["cat-file", "--batch-check=tracked"], { input });
  if (code !== 0) throw new Error(`git cannot read ${root}: ${stderr.trim()}`);
  const answers = stdout.split("\n");
  const tracked = new Set(parts.filter((_, at) => answers[at] === "tracked"));
  return suspects.filter(({ part }) => !tracked.has(part)).map(({ path }) => path);
}
