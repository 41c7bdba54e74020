// What a file is for, judged by its path.

export type FileKind = "source" | "test" | "settings" | "prose" | "data";

const TEST_FOLDER = /(^|\/)(tests?|specs?|__tests__|e2e|t)\//i;
const TEST_NAME = /(^|\/)test_[^/]*$|[._-](test|spec)s?\.\w+$|[a-z]Tests?\.\w+$/;
const DATA_FOLDER = /(^|\/)(__fixtures__|__snapshots__|(?<!(^|\/)src\/)test[-_]?data)\//i;
/** An application may have such folders of its own, so code in them is data only under tests. */
const MAYBE_DATA_FOLDER = /(^|\/)(fixtures?|snapshots?|cassettes|golden|corpus|test[-_]?data)\//i;
/** In such a folder: a program's recorded input or output. */
const SAMPLE_NAME = /\/[^./]+$|\.(in|out|expected|html?|bin)$/i;
const DATA_NAME = /\.(csv|tsv|jsonl|ndjson|snap|golden|svg|har|geojson|log|dat|po|xlf)$/i;
const SETTINGS_NAME = /\.(json[c5]?|ya?ml|toml|xml|ini|properties)$/i;
const PROSE_NAME = /\.(mdx?|rst|adoc|txt)$/i;
const CODE_NAME =
  /\.([cm]?[jt]sx?|vue|svelte|astro|py[iw]?|rb|php|p[lm]|lua|r|jl|go|rs|zig|[ch](c|h|pp|xx)?|mm?|swift|java|kts?|scala|groovy|gradle|clj[sc]?|[cf]s|vb|dart|exs?|erl|hs|ml|sol|sql|tf|nix|(ba|z|fi)?sh|ps1|bat|cmd|cmake|mk)$/i;
/** A build or CI runs what these say. */
const BUILD_NAME =
  /(^|\/)(makefile|dockerfile|jenkinsfile|package\.json|pom\.xml|action\.ya?ml|\.gitlab-ci\.yml)$|^\.(github\/workflows|circleci)\/.*\.ya?ml$/i;

/** Whatever folder it is in, and whatever else its name says. */
export function isNamedAsCode(path: string): boolean {
  return CODE_NAME.test(path) || BUILD_NAME.test(path);
}

export function kindOf(path: string): FileKind {
  const isCode = !SETTINGS_NAME.test(path) && !PROSE_NAME.test(path);
  const inTests = TEST_FOLDER.test(path);
  if (DATA_NAME.test(path) || DATA_FOLDER.test(path)) return "data";
  if (MAYBE_DATA_FOLDER.test(path) && (!isCode || SAMPLE_NAME.test(path) || (inTests && !isNamedAsTest(path))))
    return "data";
  if (!isCode) return PROSE_NAME.test(path) && !path.endsWith("CMakeLists.txt") ? "prose" : "settings";
  return inTests || isNamedAsTest(path) ? "test" : "source";
}

/** A file that only lies in a folder such as `spec/` may be a helper, or a part of the product. */
export function isNamedAsTest(path: string): boolean {
  return TEST_NAME.test(path);
}

/** What a source file and its tests have in common: `cart` for `src/cart.ts` and `tests/test_cart.py`. */
export function subjectOf(path: string): string {
  const name = path.slice(path.lastIndexOf("/") + 1).replace(/(?<=.)\..*/, "");
  return name.replace(/^test_|[_-](test|spec)s?$|(?<=[a-z])Tests?$/, "").toLowerCase();
}
