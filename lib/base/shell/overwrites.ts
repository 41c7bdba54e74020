// The files whose content a command would replace whole, as far as its words tell.
import { readdirSync } from "node:fs";
import { basename, isAbsolute } from "node:path";
import { realPath, tryLstat } from "../paths.ts";
import { type Arg, programName } from "./expand.ts";
import { expandGlob } from "./globs.ts";
import { hasOption, parseOptions } from "./options.ts";
import { FREE_FILES } from "./reads.ts";
import type { Walk } from "./walk.ts";

export interface Overwrite {
  /** Real. The file may not exist yet. */
  path: string;
  /** What arrives is another file's only copy. */
  moved: boolean;
}

interface Writer {
  /** `copies`: sources, then a file or folder to put them in. `operands`: each one. Otherwise the options that name it. */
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
  ["sort", { to: "-o --output", valued: "-o --output -k -t -S -T" }],
]);

/** `..` stays, since the system takes it only after following links. */
const from = (folder: string, path: string): string => (isAbsolute(path) ? path : `${folder}/${path}`);
const isFolder = (path: string): boolean => tryLstat(realPath(path))?.isDirectory() === true;

function expanded(args: Arg[], folder: string): string[] {
  return args.flatMap(({ text, glob }) => {
    const found = glob ? expandGlob(glob, folder) : undefined;
    return found?.length ? found : [text];
  });
}

/** A folder that is copied onto another replaces the files that both have. */
function* copied(source: string, target: string): Generator<string> {
  if (!isFolder(target)) yield target;
  else if (tryLstat(source)?.isDirectory()) {
    for (const name of readdirSync(source)) yield* copied(`${source}/${name}`, `${target}/${name}`);
  }
}

function* targetsOf({ to, valued, only, unless }: Writer, words: string[], folder: string): Generator<string> {
  const options = words.includes("--") ? words.slice(0, words.indexOf("--")) : words;
  if ((only && !hasOption(options, only, valued)) || hasOption(options, unless, valued)) return;
  const { operands, values } = parseOptions(words, valued);
  const valuesOf = (names: string): string[] =>
    values.filter(({ option }) => hasOption([option], names)).map(({ value }) => value);
  if (to !== "copies") return yield* (to === "operands" ? operands : valuesOf(to)).map((file) => from(folder, file));
  const target = from(folder, valuesOf(TARGET)[0] ?? (operands.length > 1 ? operands.pop() : undefined) ?? ".");
  const into = isFolder(target) && !hasOption(options, "-T --no-target-directory", valued);
  for (const source of operands) {
    const name = hasOption(options, "--parents") ? source : basename(source);
    yield* copied(from(folder, source), into ? `${target}/${name}` : target);
  }
}

export function* overwritesOf({ commands, redirects }: Walk): Generator<Overwrite> {
  for (const { target, truncates, folders } of redirects) {
    if (!truncates || !target.known || FREE_FILES.test(target.text)) continue;
    for (const folder of folders.filter((it) => it !== undefined)) {
      for (const file of expanded([target], folder)) yield { path: realPath(from(folder, file)), moved: false };
    }
  }
  for (const { words, args, folders } of commands) {
    const program = programName(words[0] ?? "");
    const writer = WRITERS.get(program);
    if (!writer) continue;
    for (const folder of folders.filter((it) => it !== undefined)) {
      for (const path of targetsOf(writer, expanded(args.slice(1), folder), folder)) {
        if (!FREE_FILES.test(path)) yield { path: realPath(path), moved: program === "mv" };
      }
    }
  }
}
