// Which changed files are named to the lanes, and not pasted.
import { closeSync, openSync, readFileSync, readSync } from "node:fs";
import { tryLstat } from "../../../lib/base/paths.ts";
import { isSecretFile } from "../../../lib/base/secrets/files.ts";
import { git, splitNul } from "../../../lib/work/git/git.ts";
import { BIG_FILE_MB, changedChars, changedLines, type Patch, SUBMODULE } from "./diff.ts";
import { kindOf } from "./file-kind.ts";

/** A file as the change leaves it. */
export interface FileNow {
  size: number;
  isFile: boolean;
  /** Its first `HEAD_BYTES`. */
  head(): string;
  text(): string;
}

export const MAY_HOLD_SECRETS = "may hold secrets";
export const OTHER_REPOSITORY = "a repository of its own; name it in repos";
/** The reasons that save tokens, and protect nothing. */
export const MACHINE_MADE = { lock: "lock file", generated: "generated", bulk: "bulk data" };

const LOCK_FILE =
  /(\.lockb?|\.lockfile|[-.]lock\.(json|ya?ml|hcl)|(^|\/)(go(\.work)?\.sum|npm-shrinkwrap\.json|Package\.resolved))$/i;
const GENERATED_NAME =
  /\.min\.(js|css)$|\.(m?js|css)\.map$|\.pb\.(go|cc|h)$|_pb2(_grpc)?\.pyi?$|\.(generated|gen)\.\w+$|\.g\.(cs|dart)$|(^|\/)node_modules\//i;
/** A comment line, so that code which merely mentions these words is still reviewed. */
const GENERATED_MARK =
  /^\W*[/#*;<-]\W*(@generated\b|(code|this (file|code) (is|was|has been))? ?(auto-?|automatically )?generated\b.*do not (edit|modify))/im;
const BINARY_NAME =
  /\.(png|jpe?g|gif|webp|avif|ico|pdf|woff2?|[ot]tf|mp[34]|wav|zip|gz|jar|class|pyc|wasm|so|dll|exe)$/i;
export const HEAD_BYTES = 500;

/** In changed characters. A small fixture helps to read its test, and a file of settings is code until it is huge. */
const BULK = { oneFixture: 4000, allFixtures: 12_000, settings: 60_000 };
const BULK_SETTINGS_LINES = 1000;

export function fileOnDisk(path: string): FileNow | undefined {
  const file = tryLstat(path);
  return (
    file && { size: file.size, isFile: file.isFile(), head: () => head(path), text: () => readFileSync(path, "utf8") }
  );
}

export function reasonToOmit({ path, oldPath, modes, binary, rows }: Patch, file?: FileNow): string | undefined {
  const isBig = file !== undefined && file.size > BIG_FILE_MB << 20;
  // The rows hold what was removed, and the file what the rows do not reach.
  const text = (): string => [...rows.map((row) => row.text), file?.isFile && !isBig ? file.text() : ""].join("\n");
  if ([path, oldPath].some((name) => name && isSecretFile(name, text))) return MAY_HOLD_SECRETS;
  if (modes.includes(SUBMODULE) && !file?.isFile) return OTHER_REPOSITORY;
  if (LOCK_FILE.test(path)) return MACHINE_MADE.lock;
  if (binary) return isBig ? `over ${BIG_FILE_MB} MB` : "binary";
  return GENERATED_NAME.test(path) ? MACHINE_MADE.generated : undefined;
}

export function hasGeneratedMark(head: string): boolean {
  return GENERATED_MARK.test(head);
}

/** Files that nobody writes, going by the name alone. */
export function isMachineMade(path: string): boolean {
  return LOCK_FILE.test(path) || GENERATED_NAME.test(path);
}

/** The data files that would crowd the source out. Of the fixtures, the smallest are pasted. */
export function bulkData(patches: Patch[]): Map<string, string> {
  const sized = patches.flatMap(({ path, rows }) => {
    const kind = kindOf(path);
    if (kind !== "data" && kind !== "settings") return [];
    return [{ path, kind, size: changedChars(rows), lines: changedLines(rows) }];
  });
  let pasted = 0;
  const bulk = sized
    .sort((a, b) => a.size - b.size)
    .filter(({ kind, size, lines }) => {
      if (kind === "settings") return size > BULK.settings || lines > BULK_SETTINGS_LINES;
      pasted += size;
      return size > BULK.oneFixture || pasted > BULK.allFixtures;
    });
  return new Map(bulk.map(({ path }) => [path, MACHINE_MADE.bulk]));
}

/** Source code may hold a stray NUL or a byte of another encoding. In a binary file they are common. */
export function isText(text: string): boolean {
  const odd = text.match(/[^\P{Cc}\s]|\ufffd/gu)?.length ?? 0;
  return odd * 10 < text.length;
}

export function mayBeText(file?: FileNow): boolean {
  return file?.isFile === true && file.size <= BIG_FILE_MB << 20 && isText(file.head());
}

/** The same for a file that the change has deleted or emptied, by what it held in `commit`. */
export async function wasText(root: string, commit: string, { path, status }: Patch, now?: FileNow): Promise<boolean> {
  const isGone = status === "D" || (status === "M" && now?.size === 0);
  if (!isGone || BINARY_NAME.test(path)) return false;
  const blob = `${commit}:${path}`;
  if (Number(await git(root, ["cat-file", "-s", blob])) > BIG_FILE_MB << 20) return false;
  return isText((await git(root, ["cat-file", "blob", blob])).slice(0, HEAD_BYTES));
}

function head(path: string): string {
  const buffer = Buffer.alloc(HEAD_BYTES);
  const fd = openSync(path, "r");
  try {
    return buffer.toString("utf8", 0, readSync(fd, buffer));
  } finally {
    closeSync(fd);
  }
}

/** The files that .gitattributes marks `linguist-generated`. With `env`, only the attributes in its index count. */
export async function generatedByAttribute(
  root: string,
  files: Patch[],
  env?: NodeJS.ProcessEnv,
): Promise<Set<string>> {
  const input = files.map(({ path }) => `${path}\0`).join("");
  const answer = splitNul(
    await git(root, ["check-attr", ...(env ? ["--cached"] : []), "-z", "--stdin", "linguist-generated"], {
      input,
      env,
    }),
  );
  return new Set(answer.filter((_, at) => at % 3 === 0 && /^(set|true)$/.test(answer[at + 2] ?? "")));
}
