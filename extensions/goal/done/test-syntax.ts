// Finds the test cases in a source file, and the marks that keep a case from running. It matches patterns and parses nothing.
import { basename, extname } from "node:path";

/** A test case, or a mark on one. Two are the same test if they have the same name or the same body. */
export interface Item {
  name: string;
  /** Its words and signs, without its name. */
  body: string[];
  /** For a mark: its text, such as `it.skip`. */
  mark?: string;
  /** It stands for a whole file that declares no cases, such as a shell script. */
  wholeFile?: true;
}

interface Language {
  extensions: RegExp;
  /** Strings and comments. */
  asides: RegExp;
  /** The group `name` is the case's name. With the group `suite` it only holds cases. */
  cases: RegExp[];
  marks: RegExp;
}

const QUOTED = /"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'/.source;
const SLASHES = new RegExp(`"""[^]*?"""|${QUOTED}|\`(?:\\\\.|[^\`\\\\])*\`|(?<!\\\\)/(?:/.*|\\*[^]*?\\*/)`, "g");
const HASHES = new RegExp(`"""[^]*?"""|'''[^]*?'''|${QUOTED}|(?<!\\S)#.*`, "g");
const TITLED =
  /(?<![\w.$])(?:Deno\.|t\.)?(?:(?<suite>[xf]?(?:describe|context|suite)|test\.describe|group)|[xf]?(?:it|test|specify|scenario)|testWidgets)(?:\.\w+(?:\((?:[^()]|\([^()]{0,500}\)){0,5000}\)(?=\s*\()|`[^`]*`)?){0,4}\s*\(?\s*(?<quote>["'`])(?<name>(?:\\.|(?!\k<quote>).){1,500})\k<quote>/g;

const LANGUAGES: Language[] = [
  {
    extensions: /^\.([cm]?[jt]sx?|dart)$/,
    asides: SLASHES,
    cases: [TITLED],
    marks:
      /(?<![\w.$])(?:(?:it|test|describe|context|suite|specify|this|t|ctx|Deno)(?:\.\w+){0,2}\.(?:skip|skipIf|runIf|only|todo|fixme|failing|fails|ignore)\b|(?:x(?:it|test|describe|context|specify)|f(?:it|describe))(?=(?:\.each)?\s*\(\s*["'`[]))|(?<=["'`],\s{0,20}\{[^{}]{0,100})\b(?:skip|only|todo)(?=\s*:\s*(?!false\b)\S)/g,
  },
  {
    extensions: /^\.py$/,
    asides: HASHES,
    cases: [/\b(?:async )?def (?<name>test\w*)/g, /\b(?<suite>class) (?<name>\w+)/g],
    marks:
      /@(?:\w+\.){0,2}(?:skip\w*|xfail|expectedFailure)\b|\bpytest\.(?:mark\.)?(?:skip\w*|xfail|importorskip)\b|\b(?:skipTest|SkipTest)\b|\b__test__\s*=\s*False/g,
  },
  {
    extensions: /^\.rs$/,
    asides: SLASHES,
    cases: [/#\[(?:\w+::)?(?:test|rstest)\b[^{}]{0,500}?\bfn (?<name>\w+)/g],
    marks: /#\[ignore\b|#\[cfg_attr\(.{0,200}\bignore\b|#\[cfg\((?:any\(\)|false|FALSE)\)/g,
  },
  {
    extensions: /^\.go$/,
    asides: SLASHES,
    cases: [/\bfunc (?:\([^()]*\) )?(?<name>(?:Test|Fuzz|Example)\w*)/g, /\b(?:t\.Run|[XFP]?It)\("(?<name>[^"\n]+)"/g],
    marks: /\b(?:[tbf]|tb|T\(\))\.Skip(?:f|Now)?\b|\b[XFP](?:It|Describe)\b|\/\/go:build ignore/g,
  },
  {
    extensions: /^\.(java|kt|groovy|scala|cs|php|swift|cc?|cpp|cxx)$/,
    asides: SLASHES,
    cases: [
      /(?:@(?:Test|ParameterizedTest|RepeatedTest)|\[(?:Fact|Theory|Test|TestMethod|TestCase))\b[^;]{0,1000}?\b(?:void|fun|func|function|Task) (?<name>\w+|`[^`\n]+`)/g,
      /\b(?:void|func|function) (?<name>test\w+)/g,
      /\bTEST(?:_F|_P|_CASE)?\((?<name>[^()\n]+)\)/g,
      /\b(?<suite>class) (?<name>\w+)/g,
      TITLED,
    ],
    marks:
      /@(?:[a-z.]+\.)?(?:Disabled\w*|Ignore)\b|\[(?:Ignore|Explicit)\b|\bSkip(?=\s*=\s*")|\benabled\s*=\s*false|\bassume(?:True\(false|False\(true)\)|\b(?:Assert\.Ignore|markTest(?:Skipped|Incomplete)|XCTSkip\w*|GTEST_SKIP|DISABLED_)/g,
  },
  {
    extensions: /^\.(rb|exs|bats|sh)$/,
    asides: HASHES,
    cases: [TITLED, /\bdef (?<name>test_\w+)/g],
    marks:
      /(?<=^[ \t]*)(?:skip|pending|[xf](?:it|describe|context))\b(?! *=)|@(?:module)?tag :skip|\b(?:skip|focus): true/gm,
  },
];

const TEST_NAME =
  /^(?:tests?|spec)\.\w+$|^test[_-].*\.\w+$|[._-](?:tests?|spec|cy)\.\w+$|(?:Tests?|Spec|IT)\.\w+$|\.bats$/;
const TEST_FOLDER = /(?:^|\/)(?:tests?|__tests__|specs?|e2e)\//i;
const ASSERTS = /\b(?:assert\w*|expect|exit)[ (.!]|\b(?:throw|raise) /;
const WORDS = /[\w$]+|[^\s\w"'`;,(){}]/g;

/** Rust keeps its tests in any source file. */
export function mayHoldTests(name: string): boolean {
  return languageOf(name) !== undefined && (isTestPath(name) || name.endsWith(".rs"));
}

export function isTestPath(name: string): boolean {
  return TEST_NAME.test(basename(name)) || TEST_FOLDER.test(name);
}

function languageOf(name: string): Language | undefined {
  return LANGUAGES.find(({ extensions }) => extensions.test(extname(name)));
}

export function testsIn(name: string, source: string): { cases: Item[]; marks: Item[] } {
  const language = languageOf(name);
  if (!language) return { cases: [], marks: [] };
  const blank = (text: string): string => " ".repeat(text.length);
  const isComment = (text: string): boolean => /^[/#]/.test(text) && !text.startsWith("//go:build");
  const code = source.replace(language.asides, (it) => (isComment(it) ? blank(it) : it));
  const outsideStrings = source.replace(language.asides, (it) => (it.startsWith("//go:build") ? it : blank(it)));
  const find = (pattern: RegExp): RegExpExecArray[] =>
    [...code.matchAll(pattern)].filter(({ index }) => outsideStrings[index] !== " ");
  const endOf = (match: RegExpExecArray): number => match.index + match[0].length;
  const heads = language.cases
    .flatMap(find)
    .sort((a, b) => a.index - b.index)
    .filter((head, at, all) => at === 0 || head.index >= endOf(all[at - 1] as RegExpExecArray));
  const items = heads.map((head, at) => ({
    name: head.groups?.name ?? "",
    body: bodyOf(
      code.slice(code.lastIndexOf("\n", head.index) + 1, head.index),
      code.slice(endOf(head), heads[at + 1]?.index),
    ),
  }));
  const marks = find(language.marks).map(({ 0: mark, index }): Item => {
    // An annotation stands before its case. Any other mark is in it.
    const isAnnotation = /^[@#[]/.test(mark);
    const at = isAnnotation
      ? heads.findIndex((it) => endOf(it) > index)
      : heads.findLastIndex((it) => it.index <= index);
    return { ...(items[at] ?? { name: "", body: [] }), mark: mark.startsWith("#[") ? `${mark}]` : mark };
  });
  const cases = items.filter((_item, at) => !heads[at]?.groups?.suite);
  const body = code.match(WORDS);
  const isScript = cases.length === 0 && body && isTestPath(name) && (ASSERTS.test(code) || name.endsWith(".sh"));
  return { cases: isScript ? [{ name: basename(name), body, wholeFile: true }] : cases, marks };
}

/** A body ends at the first line that is indented no deeper than the case, but for a brace that opens it. */
function bodyOf(lead: string, rest: string): string[] {
  const depth = lead.length - lead.trimStart().length;
  const end = rest.search(new RegExp(`\\n[ \\t]{0,${depth}}[^\\s{]`));
  return rest.slice(0, end < 0 ? undefined : end).match(WORDS) ?? [];
}
