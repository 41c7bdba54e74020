// What a scope is, and which paths lie in it.

import { join, resolve } from "node:path";
import picomatch from "picomatch";
import {
  isInside,
  realPath,
  relativeWithSlashes,
  toolPath,
  tryLstat,
  withoutMention,
  withSlashes,
} from "../../lib/base/paths.ts";
import { oneLine } from "../../lib/base/text.ts";
import { worktreeOf } from "../../lib/domain/dev/servers.ts";
import { onWindows } from "../../lib/host/windows.ts";

/** Paths start at the project's root, so that a scope means the same in a lane's worktree. */
export interface Scope {
  /** For messages, and for the footer. */
  label: string;
  short: string;
  patterns: Pattern[];
  files: string[];
}

interface Pattern {
  /** A real path, fixed when the scope was set: a link that is made later does not move it. */
  base: string;
  /** Below `base`. Empty for all of it. */
  glob: string;
  except: boolean;
}

const PROTECTED = ["node_modules", ".pnpm-store", ".git"];
const MAX_GLOBS = 200;
const MAX_GLOB_CHARS = 1000;

/** The work tree around a folder, or that folder outside git. It starts no process. */
export function rootOf(cwd: string): string {
  return realPath(worktreeOf(cwd, cwd));
}

export function scopeOfGlobs(globs: string[], cwd: string): Scope {
  if (globs.length > MAX_GLOBS || globs.some((glob) => glob.length > MAX_GLOB_CHARS)) {
    throw new Error(`A scope takes up to ${MAX_GLOBS} globs of ${MAX_GLOB_CHARS} characters. Name their folders.`);
  }
  const root = rootOf(cwd);
  const patterns = globs.map((given): Pattern => {
    const except = /^![^(]/.test(given);
    const text = withoutMention(withSlashes(except ? given.slice(1) : given), cwd);
    // `app/[id]` is a folder's name, if there is such a folder.
    const { base, glob } = tryLstat(toolPath(text, cwd))
      ? { base: text, glob: "" }
      : picomatch.scan(text, { unescape: true });
    return { base: relativeWithSlashes(root, realPath(toolPath(base, cwd))), glob: glob.replace(/\/$/, ""), except };
  });
  if (patterns.every(({ except }) => except)) patterns.push({ base: "", glob: "", except: false });
  const short = oneLine(globs[0] ?? "", 20) + (globs.length > 1 ? ` and ${globs.length - 1} more` : "");
  return { label: oneLine(globs.join(" "), 1000), short, patterns, files: [] };
}

/** Gives the test of whether an absolute, real path is in the scope. */
export function scopeTest({ patterns, files }: Scope, root: string): (path: string) => boolean {
  const named = new Set(files.map((file) => join(root, file)));
  const tests = patterns.map(({ base, glob, except }) => {
    const folder = resolve(root, base);
    // A folder that matches brings its files, but `src/*` stops at that level.
    const globs = /(^|\/)\*$/.test(glob) ? [glob] : [glob, `${glob}/**`];
    const below = glob ? picomatch(globs, { dot: true, nocase: onWindows() }) : () => true;
    return { except, matches: (path: string) => isInside(folder, path) && below(relativeWithSlashes(folder, path)) };
  });
  return (path) => {
    const hits = tests.filter(({ matches }) => matches(path));
    return named.has(path) || (hits.length > 0 && !hits.some(({ except }) => except));
  };
}

function isProtectedName(name: string): boolean {
  return PROTECTED.includes(name.toLowerCase());
}

/** The protected folder that a real path lies in. Folders above the project do not count; a linked one does. */
export function protectedFolder(root: string, path: string): string | undefined {
  const named = relativeWithSlashes(root, path).split("/").find(isProtectedName);
  const holds = (folder: string): boolean => isInside(folder, path) && !isInside(folder, root);
  return named?.toLowerCase() ?? PROTECTED.find((name) => holds(realPath(join(root, name))));
}
