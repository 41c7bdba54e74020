// The folders that a build is told to write into. It replaces the files there that have its outputs' names, and cleans them.
import { basename, resolve } from "node:path";
import { tryLstat } from "../../../../lib/base/paths.ts";
import { hasOption, oneOf, parseOptions } from "../../../../lib/base/shell/options.ts";
import { tryGit } from "../../../../lib/work/git/git.ts";
import { inRoots } from "../paths.ts";
import type { Where } from "../types.ts";
import { holdsNoWork } from "./files.ts";

type FolderFinder = (words: string[], folder: string) => string[];

/** The name of an option or a property, such as `--outDir` or `project.build.directory`. */
const NAMES_OUTPUT =
  /(out(put)?|dest(ination)?|dist|build|target|publish|artifacts|reports?|cache|scratch|derivedData)[-_.]?(dir(ectory)?|path|folder|base)$/i;
/** What git does not track in a folder of this name is taken for an earlier build, even if git does not ignore it. */
const NAMED_AS_BUILD = /^(_?build(dir|[-_].+)?|cmake-build-.+|dist|out|target)$/;
/** These write nothing but scripts, so other files in the folder are safe. */
const TYPESCRIPT = oneOf("tsc tsgo vue-tsc");
const SCRIPTS = ["*.js", "*.jsx", "*.[cm]js", "*.d.ts"];
const PROPERTY =
  /^(?:-[DP]|--(?:define|project-prop|system-prop)=|--?p(?:roperty)?:|\/p(?:roperty)?:)?([\w.-]+)=(.+)$/s;

const optionValues = (words: string[], options: string): string[] =>
  parseOptions(words, options).values.flatMap(({ option, value }) =>
    options.split(" ").includes(option) ? value.replace(/^=/, "") : [],
  );

const byOption =
  (options: string): FolderFinder =>
  (words) =>
    optionValues(words, options);

/** The build file decides what a property means, so with `clean` any of them may name what is removed. */
const byProperty: FolderFinder = (words) => {
  const cleans = words.some((word) => /(^|:)clean$/.test(word));
  return words
    .flatMap((word) => word.split(";"))
    .flatMap((word) => {
      const [, name = "", value] = PROPERTY.exec(word) ?? [];
      return value && !name.startsWith("-") && (cleans || NAMES_OUTPUT.test(name)) ? value : [];
    });
};

const sphinx: FolderFinder = (words) => {
  const valued =
    "-M -b -d -j -c -D -A -t -w --builder --doctree-dir --jobs --conf-dir --define --html-define --tag --warning-file";
  return [...parseOptions(words, valued).operands.slice(1, 2), ...optionValues(words, "-d --doctree-dir")];
};

/** Without `-B` it generates its files in the working folder. */
const cmake: FolderFinder = (words, folder) => {
  const named = words.flatMap((word, at) =>
    word.startsWith("-B") ? word.replace(/^-B=?/, "") || (words[at + 1] ?? []) : [],
  );
  if (named.length > 0 || hasOption(words, "--build --install --preset --list-presets --version --help")) return named;
  const generates = !words.some((word) => /^-[EP]$/.test(word));
  return generates && ["Makefile", "build.ninja"].some((name) => tryLstat(resolve(folder, name))) ? ["."] : [];
};

const meson: FolderFinder = ([verb, ...words]) =>
  verb === "setup" && hasOption(words, "--wipe")
    ? parseOptions(words, "-D --buildtype --prefix --backend --cross-file --native-file").operands.slice(0, 1)
    : [];

const FINDERS = Object.entries<FolderFinder>({
  "sphinx(-build)?": sphinx,
  cmake,
  meson,
  "mvnw? mvnd gradlew? sbt": byProperty,
  dotnet: (words, folder) => [...optionValues(words, "-o"), ...byProperty(words, folder)],
  "babel swc rollup": byOption("-d --dir"),
  "webpack rspack poetry uv mix": byOption("-o"),
  pdm: byOption("-d --dest"),
  tox: byOption("--workdir"),
  nox: byOption("--envdir"),
}).map(([names, find]) => ({ names: oneOf(names), find }));

function byOptionName(words: string[]): string[] {
  return words.flatMap((word, at) => {
    const [, option = "", value = words[at + 1]] = /^(-[\w.-]+)(?:=(.*))?$/s.exec(word) ?? [];
    return value && NAMES_OUTPUT.test(option) ? value : [];
  });
}

/** Whether the tool is told to build into a folder of the project that holds work, or into one that only the tool can name. */
export async function buildsOverWork(name: string, words: string[], { folder, context }: Where): Promise<boolean> {
  const own = FINDERS.find(({ names }) => names.test(name))?.find(words, folder) ?? [];
  for (const path of new Set([...own, ...byOptionName(words)])) {
    if (/\$[{(](project\.|base|Project|MSBuild)/.test(path)) return true;
    const full = resolve(folder, path);
    if (!tryLstat(`${full}/`)?.isDirectory() || !inRoots(full, context)) continue;
    const isFree = NAMED_AS_BUILD.test(basename(full))
      ? (await tryGit(full, ["ls-files"])).stdout === ""
      : await holdsNoWork(TYPESCRIPT.test(name) ? SCRIPTS : ["."], full);
    if (!isFree) return true;
  }
  return false;
}
