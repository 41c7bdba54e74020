// Reading cases, and laying them out in fresh folders.
import { createHash } from "node:crypto";
import { cpSync, existsSync, lstatSync, mkdirSync, readdirSync, readFileSync, readlinkSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, relative } from "node:path";
import type { Static, TSchema } from "typebox";
import { Value } from "typebox/value";
import { realPath, tryLstat } from "../lib/base/paths.ts";
import { coerceToSchema, findName, isRecord, type JsonSchema } from "../lib/base/schema.ts";
import { messageOf, oneLine } from "../lib/base/text.ts";
import { readUtf8 } from "../lib/base/utf8.ts";
import { git } from "../lib/work/git/git.ts";

export const MAX_CASES = 10_000;
/** The environment in which git ignores the user's configuration. */
export const NO_USER_CONFIG = { GIT_CONFIG_GLOBAL: "/dev/null", GIT_CONFIG_NOSYSTEM: "1" };
export const IDENTITY = ["-c", "user.name=Author", "-c", "user.email=author@example.com"];
const MAX_TEXT_MB = 16;

export function readText(path: string): string {
  const entry = statSync(path, { throwIfNoEntry: false });
  if (!entry?.isFile()) throw new Error(`${path} is ${entry ? "not a file" : "missing"}. See docs/reference/eval.md.`);
  if (entry.size > MAX_TEXT_MB << 20) throw new Error(`${path} is over the limit of ${MAX_TEXT_MB} MB. Split it.`);
  return readUtf8(path);
}

export function readData<S extends TSchema>(path: string, schema: S, parse: (text: string) => unknown): Static<S> {
  const text = readText(path);
  try {
    const data = coerceToSchema(schema as JsonSchema, withKeysOf(schema as JsonSchema, parse(text)));
    if (Value.Check(schema, data)) return data;
    const [first] = Value.Errors(schema, data);
    throw new Error(`${first?.instancePath || "its content"} ${first?.message}`);
  } catch (error) {
    throw new Error(`${path} cannot be read: ${oneLine(messageOf(error))}. docs/reference/eval.md has the format.`, {
      cause: error,
    });
  }
}

/** Spells keys as the schema does. An optional key in another letter case would be ignored without a word. */
function withKeysOf({ items, properties = {} }: JsonSchema, value: unknown): unknown {
  if (items) return Array.isArray(value) ? value.map((it) => withKeysOf(items, it)) : withKeysOf(items, value);
  if (!isRecord(value)) return value;
  const entries = Object.entries(value).map(([given, item]) => {
    const key = findName(Object.keys(properties), given) ?? given;
    return [key, withKeysOf(properties[key] ?? {}, item)];
  });
  // An optional value that was exported as null is absent.
  return Object.fromEntries(entries.filter(([, item]) => item !== null));
}

/** The folders in `source` that hold any of a case's `parts`, or `source` if it is one case. */
export function caseFolders(source: string, parts: string[]): string[] {
  if (!statSync(source, { throwIfNoEntry: false })?.isDirectory()) {
    throw new Error(`${source} is not a folder. Name a folder of cases, or none for those that ship.`);
  }
  const [main = ""] = parts;
  if (existsSync(join(source, main))) return [source];
  const all = readdirSync(source).sort();
  const found = all.map((name) => join(source, name)).filter((it) => parts.some((part) => existsSync(join(it, part))));
  if (found.length === 0)
    throw new Error(`No folder in ${source} has a ${main}. docs/reference/eval.md has the format.`);
  if (found.length > MAX_CASES) throw new Error(`${source} has over ${MAX_CASES} cases. Split it.`);
  return found;
}

/** Every file and link below a folder. Links are not followed. */
export function filesIn(folder: string): string[] {
  return readdirSync(folder, { withFileTypes: true })
    .flatMap((entry) => (entry.isDirectory() ? filesIn(join(folder, entry.name)) : join(folder, entry.name)))
    .sort();
}

export function digestOf(...parts: (string | Buffer)[]): string {
  const hash = createHash("sha256");
  for (const part of parts) hash.update(`${part.length}:`).update(part);
  return hash.digest("hex").slice(0, 16);
}

export function digestOfFiles(folder: string, files: string[] = filesIn(folder)): string {
  const content = (path: string): string | Buffer =>
    statSync(path, { throwIfNoEntry: false })?.isFile()
      ? readFileSync(path)
      : lstatSync(path).isSymbolicLink()
        ? readlinkSync(path)
        : "";
  return digestOf(...files.map((path) => digestOf(relative(folder, path), content(path))));
}

/** Copies a folder's content, if there is such a folder, over another. */
export function copyOver(from: string, to: string, filter?: (path: string) => boolean): void {
  mkdirSync(to, { recursive: true });
  if (existsSync(from)) cpSync(realPath(from), to, { recursive: true, verbatimSymlinks: true, filter });
}

/** Makes a folder a repository with one commit. `flags` are for `git add`. */
export async function commitAll(folder: string, flags: string[] = []): Promise<void> {
  const options = { env: NO_USER_CONFIG };
  await git(folder, ["init", "--quiet", "--initial-branch=main"], options);
  await git(folder, ["-c", "core.excludesFile=/dev/null", "add", "--all", ...flags], options);
  await git(folder, [...IDENTITY, "commit", "--quiet", "--allow-empty", "-m", "Start"], options);
}

/** Holds the folder of every trial of every evaluation that runs, so that one rule hides them from each other. */
export function scratchRoot(): string {
  const root = join(realPath(tmpdir()), `drydock-eval-${process.getuid?.()}`);
  mkdirSync(root, { recursive: true, mode: 0o700 });
  const entry = tryLstat(root);
  if (entry?.isDirectory() && entry.uid === process.getuid?.()) return root;
  throw new Error(`${root} is not a folder of yours. Remove it, or set TMPDIR to another folder.`);
}
