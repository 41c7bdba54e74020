// Which files the subject of a deny pattern names. Where it has two readings, both count.
import { homedir } from "node:os";
import { isAbsolute, relative, resolve, sep } from "node:path";
import picomatch from "picomatch";
import { fromWindowsShell, isInside, realPath, realPathOrSelf, withSlashes } from "../../lib/base/paths.ts";
import { onWindows } from "../../lib/host/windows.ts";
import { inCheckout } from "../../lib/work/sandbox/lane-folders.ts";
import { projectOf } from "../../lib/work/sandbox/project.ts";
import { normalizeLookalikes } from "./patterns.ts";

/** Takes an absolute path, and follows no link in it. */
export type PathTest = (path: string) => boolean;

/** Only a name in capitals is a variable, so that `routes/$id.tsx` is a file. */
const VARIABLE = /(?<!\\)\$(?:([A-Z][A-Z\d_]*)\b|\{(\w+)\})|%([A-Z][A-Z\d_]+)%/g;
const WILDCARD = /[*?[{\\]|[@+!]\(/;

/** The folders that a relative or rooted pattern starts from: where pi runs, and the project's root. */
export function rootsOf(cwd: string): string[] {
  return [...new Set([realPath(cwd), projectOf(cwd), cwd].flatMap((root) => [root, inCheckout(root)]))];
}

/** Why this subject cannot name the files that were meant. */
export function pathFault(subject: string): string | undefined {
  const expanded = withVariables(subject);
  const [unset] = expanded.match(VARIABLE) ?? [];
  if (unset) return `${unset} is not set. Write the path out, or \\$ for a dollar sign`;
  if (/^!(?!\()/.test(subject)) return "a pattern cannot make an exception. List what is refused";
  if (/^\^|[^\\]\$$|\.\*\\\./.test(subject)) return "it is a regular expression. Write a glob, such as *.env";
  if (/^~[\w.-]+\//.test(subject)) return "only your own home has a short form. Write the path out";
  if (sep === "/" && /^[a-z]:[\\/]/i.test(expanded)) return "this system has no drive letters. Write its own path";
  return undefined;
}

/** A folder stands for all that it holds, and a lane's worktree for the checkout that it was made from. */
export function pathTest(subject: string, roots: string[]): PathTest {
  const path = withVariables(subject)
    .replace(/^file:\/\//, "")
    .replace(/:\*$/, "");
  // A backslash is Windows' separator, or an escape.
  const readings = new Set([path.replaceAll("\\", "/"), path.replace(/\\([^*?])/g, "$1")]);
  if (onWindows()) readings.add(fromWindowsShell(path));
  const home = (): string => withSlashes(homedir());
  const tests = [...readings].flatMap((it) => testsOf(it.replace(/^~(?=\/|$)/, home), roots));
  return (path) => tests.some((test) => test(path));
}

function withVariables(subject: string): string {
  const known: NodeJS.ProcessEnv = { ...process.env, HOME: homedir(), USERPROFILE: homedir(), PWD: "." };
  return subject.replace(VARIABLE, (whole, bare, braced, windows) => known[bare ?? braced ?? windows] || whole);
}

function testsOf(path: string, roots: string[]): PathTest[] {
  const names = path.split("/").filter((name) => name && name !== ".");
  const firstWild = names.findIndex((name) => WILDCARD.test(name));
  const fixed = firstWild < 0 ? names : names.slice(0, firstWild);
  const starts = roots.map((root) => resolve(root, ...fixed));
  // Its first names may be a drive or a network share, which mean something else when they are taken one by one.
  if (onWindows() && isAbsolute(path)) starts.push(resolve(`${path.match(/^\/*/)?.[0]}${fixed.join("/")}/`));
  // `/x` is both an absolute path and one from the project's root, as in .gitignore.
  if (isAbsolute(path)) starts.push(resolve("/", ...fixed));
  // A pattern that names a link also holds for the link's target.
  const folders = [...new Set(starts.flatMap((start) => [start, realPathOrSelf(start)]))].map(comparable);
  const fitsRest = globTest(names.slice(fixed.length).join("/"));
  const fromStart: PathTest = (given) =>
    [...new Set([given, inCheckout(given)])].map(comparable).some((file) =>
      folders.some((folder) => {
        const prefix = folder.endsWith("/") ? folder : `${folder}/`;
        return `${file}/`.startsWith(prefix) && fitsRest(file.slice(prefix.length));
      }),
    );
  if (isAbsolute(path) || names.length === 0 || names.includes("..")) return [fromStart];
  const fitsAtAnyDepth = globTest(`**/${names.join("/")}`);
  return [fromStart, (given) => relativePaths(inCheckout(given), roots).some((it) => fitsAtAnyDepth(comparable(it)))];
}

/** The names of the folders above the project are left out: `read(work)` does not refuse all of `~/work/app`. */
function relativePaths(path: string, roots: string[]): string[] {
  const holding = roots.filter((root) => isInside(root, path));
  return (holding.length > 0 ? holding : roots.slice(0, 1)).map((root) =>
    relative(root, path).replace(/^(\.\.([\\/]|$))+/, ""),
  );
}

function comparable(path: string): string {
  return normalizeLookalikes(path).toLowerCase().replaceAll(sep, "/");
}

/** Brackets are tried as glob syntax and as part of a name, which they are in `app/(admin)/[id]`. */
function globTest(given: string): (path: string) => boolean {
  if (!given) return () => true;
  const glob = normalizeLookalikes(given).toLowerCase();
  const escaped = (characters: RegExp): string => glob.replace(characters, "\\$&");
  const extended = /[@+!?*]\(/.test(glob) ? glob : escaped(/[()|+"]/g);
  const globs = [...new Set([extended, escaped(/[()[\]|+"]/g), escaped(/[()[\]{}|+"]/g)])];
  const test = picomatch(
    globs.flatMap((it) => [it, `${it}/**`]),
    { dot: true, nonegate: true, flags: "s" },
  );
  return (path) => test(path);
}
