// The files and folders that a tool's options tell it to replace.
import { resolve } from "node:path";
import { tryLstat } from "../../../../lib/base/paths.ts";
import type { Use, Where } from "../types.ts";
import { holdsNoWork } from "./files.ts";

const WRITES_FILE =
  /^(-o|--?(out(put)?([-_]?file(\.\w+)?)?|junit-?xml|log-?file|report-?file|(cover|cpu|mem)profile))$/i;
/** Tools empty these folders first. */
const CLEARS_FOLDER = /^--(basetemp|coverage\.reportsDirectory|coverageDirectory|reports?-dir|site-dir|output)$/;
/** Short or shared spellings, which name such a folder only for these tools. */
const CLEARS_BY_TOOL: Record<string, RegExp> = {
  mkdocs: /^-d$/,
  vite: /^--outDir$/,
  tsup: /^(-d|--out-dir)$/,
  tsdown: /^(-d|--out-dir)$/,
  typedoc: /^--out$/,
  cargo: /^--target-dir$/,
};
const GENERATED = /\.(o|a|so|dylib|exe|wasm|jar|out|prof|cov|info|lcov|log|xml|sarif|map)$/;

function valuesOf(words: string[], options: RegExp): string[] {
  return words.flatMap((word, at) => {
    const [, option = "", value = words[at + 1]] = /^(-[^=]*)(?:=(.*))?$/s.exec(word) ?? [];
    return value && options.test(option) ? value : [];
  });
}

/** The existing files that the tool would write over, other than programs and reports, which it can make again. */
export function replacedFiles(words: string[], { folder }: Where): string[] {
  return valuesOf(words, WRITES_FILE).filter((path) => {
    const entry = tryLstat(resolve(folder, path));
    return entry?.isFile() && !(entry.mode & 0o100) && !GENERATED.test(path);
  });
}

/** The floor, if the tool would empty a folder that holds work. */
export async function clearingUse(name: string, words: string[], { folder }: Where): Promise<Use | undefined> {
  const folders = [CLEARS_FOLDER, CLEARS_BY_TOOL[name] ?? []]
    .flat()
    .flatMap((options) => valuesOf(words, options))
    .filter((path) => tryLstat(resolve(folder, path))?.isDirectory());
  if (folders.length === 0 || (await holdsNoWork(folders, folder))) return undefined;
  return { kind: "floor", reason: "destructive", rule: "cleared-folder" };
}
