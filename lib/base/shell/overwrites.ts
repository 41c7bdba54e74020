// The files whose content a command would replace whole, as far as its words tell.
import { readdirSync } from "node:fs";
import { basename, isAbsolute } from "node:path";
import { realPath, tryLstat } from "../paths.ts";
import { type Arg, programName } from "./expand.ts";
import { expandGlob } from "./globs.ts";
import { hasOption, parseOptions } from "./options.ts";
import { HARMLESS_DEVICES } from "./reads.ts";
import type { Walk } from "./walk-result.ts";

export interface Overwrite {
  /** The real path. The file may not exist yet. */
  path: string;
  /** The command is `mv`, so the new content is the only copy of another file. */
  moved: boolean;
}

interface Writer {
  /**
   * Which files it writes. With `copies` the last operand is the file or folder that gets the others. With `operands`
   * it writes each operand. Any other value lists the options that name the file.
   */
  to: "copies" | "operands" | `-${string}`;
  valued?: string;
  only?: string;
  unless?: string;
}

const TARGET = "-t --target-directory";
const COPYING = `${TARGET} -S --suffix`;
const WRITERS = new Map<string, Writer>([
  ["cp", { to: "copies", valued: COPYING, unless: "-n --no-clobber" }],
  ["mv", { to: "copies", valued: COPYING, unless: "-n --no-clobber" }],
  ["ln", { to: "copies", valued: COPYING, only: "-f --force" }],
  ["install", { to: "copies", valued: `${COPYING} -m --mode -o --owner -g --group`, unless: "-d --directory" }],
  ["tee", { to: "operands", unless: "-a --append" }],
  ["git", { to: "--output", valued: "--output" }],
  ["sort", { to: "-o --output", valued: "-o --output -k -t -S -T" }],
]);

/** Keeps `..` in the path, because the system resolves it only after following links. */
export const joinUnresolved = (folder: string, path: string): string => (isAbsolute(path) ? path : `${folder}/${path}`);
const isFolder = (path: string): boolean => tryLstat(realPath(path))?.isDirectory() === true;

/** The words as the program would get them. */
export function expandGlobs(args: Arg[], folder: string): string[] {
  return args.flatMap(({ text, glob }) => {
    const found = glob ? expandGlob(glob, folder) : undefined;
    return found?.length ? found : [text];
  });
}

/** A folder that is copied onto another replaces the files that both have. */
function* filesReplacedByCopy(source: string, target: string): Generator<string> {
  if (!isFolder(target)) yield target;
  else if (tryLstat(source)?.isDirectory()) {
    for (const name of readdirSync(source)) yield* filesReplacedByCopy(`${source}/${name}`, `${target}/${name}`);
  }
}

function* targetsOf({ to, valued, only, unless }: Writer, words: string[], folder: string): Generator<string> {
  const options = words.includes("--") ? words.slice(0, words.indexOf("--")) : words;
  if ((only && !hasOption(options, only, valued)) || hasOption(options, unless, valued)) return;
  const { operands, values } = parseOptions(words, valued);
  const valuesOf = (names: string): string[] =>
    values.filter(({ option }) => hasOption([option], names)).map(({ value }) => value);
  if (to !== "copies")
    return yield* (to === "operands" ? operands : valuesOf(to)).map((file) => joinUnresolved(folder, file));
  const target = joinUnresolved(
    folder,
    valuesOf(TARGET)[0] ?? (operands.length > 1 ? operands.pop() : undefined) ?? ".",
  );
  const into = isFolder(target) && !hasOption(options, "-T --no-target-directory", valued);
  for (const source of operands) {
    const name = hasOption(options, "--parents") ? source : basename(source);
    yield* filesReplacedByCopy(joinUnresolved(folder, source), into ? `${target}/${name}` : target);
  }
}

export function* overwritesOf({ commands, redirects }: Walk): Generator<Overwrite> {
  for (const { target, truncates, folders } of redirects) {
    if (!truncates || !target.known || HARMLESS_DEVICES.test(target.text)) continue;
    for (const folder of folders.filter((it) => it !== undefined)) {
      for (const file of expandGlobs([target], folder))
        yield { path: realPath(joinUnresolved(folder, file)), moved: false };
    }
  }
  for (const { words, args, folders } of commands) {
    const program = programName(words[0] ?? "");
    const writer = WRITERS.get(program);
    if (!writer) continue;
    for (const folder of folders.filter((it) => it !== undefined)) {
      for (const path of targetsOf(writer, expandGlobs(args.slice(1), folder), folder)) {
        if (!HARMLESS_DEVICES.test(path)) yield { path: realPath(path), moved: program === "mv" };
      }
    }
  }
}
