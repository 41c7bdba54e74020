// The files and folders that a tool's options tell it to replace.
import { resolve } from "node:path";
import { tryLstat } from "../../../../lib/base/paths.ts";
import { tryGit } from "../../../../lib/work/git/git.ts";
import type { Use, Where } from "../types.ts";
import { holdsNoWork } from "./files.ts";
import { buildsOverWork } from "./output-folders.ts";

const WRITES_FILE =
  /^(-o|--?(\w+-)*(out(put)?|junit|log|report|results?|html|xml|coverage|export|(cover|cpu|mem|block|mutex)profile|trace)([-_.]?\w+)?([-.]\w+)*)$/i;
/** Tools empty these folders first. */
const CLEARS_FOLDER =
  /^--(basetemp|coverage\.reportsDirectory|coverageDirectory|coverage-(html|xml)|cov-report|reports?-dir|site-dir|output)$/;
/** Short or shared spellings, which name such a folder only for these tools. */
const CLEARS_BY_TOOL: Record<string, RegExp> = {
  coverage: /^(-d|--directory)$/,
  mdbook: /^(-d|--dest-dir)$/,
  parcel: /^--dist-dir$/,
  storybook: /^(-o|--output-dir)$/,
  docusaurus: /^--out-dir$/,
  vitepress: /^--outDir$/,
  astro: /^--outDir$/,
  ng: /^--output-path$/,
  mkdocs: /^-d$/,
  vite: /^--outDir$/,
  tsup: /^(-d|--out-dir)$/,
  tsdown: /^(-d|--out-dir)$/,
  typedoc: /^--out$/,
  cargo: /^--(target|output)-dir$/,
};
const GENERATED = /\.(o|a|so|dylib|exe|wasm|jar|out|prof|cov|info|lcov|log|xml|sarif|map)$/;

function valuesOf(words: string[], options: RegExp): string[] {
  return words.flatMap((word, at) => {
    const [, option = "", value = words[at + 1]] =
      /^(-[od])([\w.]*[./].*)$/s.exec(word) ?? /^(-[^=]*)(?:=(.*))?$/s.exec(word) ?? [];
    // A report's format may come ahead of its path, as in `html:out`.
    return value && options.test(option) ? value.replace(/^[a-z]+:(?=.)/, "") : [];
  });
}

/** The existing files that the tool would write over, other than untracked programs and reports, which it can make again. */
export async function replacedFiles(words: string[], folder: string): Promise<string[]> {
  const replaced: string[] = [];
  for (const path of valuesOf(words, WRITES_FILE)) {
    const entry = tryLstat(resolve(folder, path));
    if (!entry?.isFile()) continue;
    const looksBuilt = entry.mode & 0o100 || GENERATED.test(path);
    if (!looksBuilt || (await tryGit(folder, ["ls-files", "--", path])).stdout !== "") replaced.push(path);
  }
  return replaced;
}

/** The floor, if the tool would empty a folder that holds work, or build into one. */
export async function clearingUse(name: string, words: string[], where: Where): Promise<Use | undefined> {
  const { folder } = where;
  const folders = [CLEARS_FOLDER, CLEARS_BY_TOOL[name] ?? []]
    .flat()
    .flatMap((options) => valuesOf(words, options))
    .filter((path) => tryLstat(resolve(folder, path))?.isDirectory());
  const clears = folders.length > 0 && !(await holdsNoWork(folders, folder));
  if (!clears && !(await buildsOverWork(name, words, where))) return undefined;
  return { kind: "floor", reason: "destructive", rule: "cleared-folder" };
}
