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
  /** For a case: 2 if it reaches an assertion, 1 if it only runs code, and 0 if it does nothing. */
  strength?: number;
  /** For a case: by the name of its file or class, a runner would usually pass it over. */
  isIdle?: boolean;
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
  /(?<![\w.$])(?:Deno\.|QUnit\.|t\.)?(?:(?<suite>[xf]?(?:describe|context|suite)|test\.describe|group)|[xf]?(?:it|test|specify|scenario)|testWidgets|test_that)(?:\.\w+(?:\((?:[^()]|\([^()]{0,500}\)){0,5000}\)(?=\s*\()|`[^`]*`)?){0,4}\s*\(?\s*(?<quote>["'`])(?<name>(?:\\.|(?!\k<quote>).){1,500})\k<quote>/g;

const LANGUAGES: Language[] = [
  {
    extensions: /^\.([cm]?[jt]sx?|dart)$/,
    asides: SLASHES,
    cases: [TITLED, /\bDeno\.test\(\{\s*name: ["'`](?<name>[^"'`\n]+)/g],
    marks:
      /(?<![\w.$])(?:(?:it|test|describe|context|suite|specify|this|t|ctx|Deno|QUnit)(?:\.\w+){0,2}\.(?:skip|skipIf|runIf|if|only|todo|fixme|failing|fails|ignore|(?<=test\.)fail)\b|(?:x(?:it|test|describe|context|specify)|f(?:it|describe))(?=(?:\.each)?\s*\(\s*["'`[]))|(?<=["'`],\s{0,20}\{[^{}]{0,100})\b(?:skip|only|todo)(?=\s*:\s*(?!false\b)\S)|(?<=\}, )skip(?=: (?!false\b))|(?<=Deno\.test\(\{[^{}]{0,200})\b(?:ignore|only)(?=: (?!false\b))/g,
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
    marks: /#\[ignore\b|#\[cfg_attr\(.{0,200}\bignore\b|#\[cfg\((?:any\(\)|false|FALSE)\)|#\[cfg\(all\(test,/g,
  },
  {
    extensions: /^\.go$/,
    asides: SLASHES,
    cases: [/\bfunc (?:\([^()]*\) )?(?<name>(?:Test|Fuzz|Example)\w*)/g, /\b(?:t\.Run|[XFP]?It)\("(?<name>[^"\n]+)"/g],
    marks: /\b(?:[tbf]|tb|T\(\))\.Skip(?:f|Now)?\b|\b[XFP](?:It|Describe)\b|\/\/go:build \w+/g,
  },
  {
    extensions: /^\.(java|kt|groovy|scala|cs|php|swift|cc?|cpp|cxx)$/,
    asides: SLASHES,
    cases: [
      /(?:@(?:Test|ParameterizedTest|RepeatedTest)|\[(?:Fact|Theory|Test|TestMethod|TestCase))\b[^;]{0,1000}?\b(?:void|fun|func|function|Task) (?<name>\w+|`[^`\n]+`)/g,
      /\b(?:void|func|function) (?<name>test\w+)/g,
      /\b(?:BOOST_AUTO_)?TEST(?:_F|_P|_CASE)?\((?<name>[^()\n]+)\)/g,
      /\b(?<suite>class) (?<name>\w+)/g,
      TITLED,
    ],
    marks:
      /@(?:[a-z.]+\.)?(?:Disabled\w*|Ignore)\b|\[(?:Ignore|Explicit)\b|\bSkip(?=\s*=\s*")|\benabled\s*=\s*false|\bassume(?:True\(false|False\(true)\)|\b(?:Assert\.Ignore|markTest(?:Skipped|Incomplete)|XCTSkip\w*|GTEST_SKIP|DISABLED_)|(?<=\))->(?:skip|todo)\b|(?<=@Test\()\.disabled|(?<![\w.])x(?:test|it|describe|context)(?=\(")|#if 0\b/g,
  },
  {
    extensions: /^\.(rb|exs|bats|sh)$/,
    asides: HASHES,
    cases: [TITLED, /\bdef (?<name>test_\w+)/g],
    marks:
      /(?<=^[ \t]*)(?:skip|pending|[xf](?:it|describe|context))\b(?! *=)|@(?:module)?tag :skip|\b(?:skip|focus|pending): (?:true\b|(?=["']))|(?<=, ):(?:skip|focus|pending)\b/gm,
  },
  {
    extensions: /^\.feature$/,
    asides: HASHES,
    cases: [/\bScenario(?: Outline)?: (?<name>.+)/g],
    marks: /@(?:skip|ignore|wip|pending)\b/g,
  },
  {
    extensions: /^\.(lua|hs|clj[cs]?|t|[rR]|jl|zig|fs|vb|erl|elm|ml|mm?|nim|cr|ps1|sol)$/,
    asides: new RegExp(`${QUOTED}|(?<!\\S)(?:#|//|--|;;) .*`, "g"),
    cases: [TITLED, /\(deftest (?<name>.+)/g],
    marks: /@(?:skip|ignore|wip)\b|(?<![\w.])(?:xit|pending)\b/g,
  },
];

const TEST_NAME =
  /^(?:tests?|spec)\.\w+$|^test[_-].*\.\w+$|[._-](?:(?:unit)?tests?|spec|cy|test-d)\.\w+$|(?:Tests?|Spec|IT|SUITE)\.\w+$|\.(?:bats|feature|t|t\.sol)$/;
const TEST_FOLDER = /(?:^|[/._-])(?:[Tt]ests?|__tests__|[Ss]pecs?|e2e|[Ee]2E)\/|[a-z]Tests?\//;
/** The runners of Python and Go pick files by their names alone. */
const NOT_PICKED = /^(?!test.*\.py$|.*_test\.py$|[^_.].*_test\.go$).*\.(?:py|go)$/;
const JAVASCRIPT = /\.[cm]?[jt]sx?$/;
const IN_SOURCE = "import.meta.vitest";
const SCRIPT_ASSERTS = /\b(?:assert\w*|expect|exit)[ (.!]|\b(?:throw|raise) /;
/** Wide, so that an assertion that moves into a helper still counts. */
const ASSERTS = /assert|expect|should|must|check|verif|require|refute|raise|throw|panic|unwrap|fail|match|\bt\.\w/i;
/** All that an empty case has. */
const FRAME_WORDS = /\b(?:async|function|do|end|pass|self|None|void|t|testing|T|throws|Exception)\b/g;
const ALWAYS_TRUE = /\b(?:assert|expect)[\w.!]*[ (]+(?:true|1)(?:(?:,| ==) (?:true|1))?(?:\).*|$)/gim;
/** A script that ends here, with more lines to come, passes whatever they would do. */
const EARLY_EXIT = /^exit(?: 0)?[ \t]*$(?=\s*\S)/m;
const WORDS = /[\w$]+|[^\s\w"'`;,(){}]/g;

/** Rust, Zig and Vitest keep their tests in any source file. */
export function mayHoldTests(name: string): boolean {
  return languageOf(name) !== undefined && (isTestPath(name) || /\.(rs|zig)$/.test(name) || JAVASCRIPT.test(name));
}

export function isTestPath(name: string): boolean {
  return TEST_NAME.test(basename(name)) || TEST_FOLDER.test(name);
}

function isPickedByRunner(name: string, source: string): boolean {
  if (!JAVASCRIPT.test(name)) return !NOT_PICKED.test(basename(name));
  return TEST_NAME.test(basename(name)) || name.includes("__tests__/") || source.includes(IN_SOURCE);
}

/** Python runs the methods of a class that is named `Test…`, inherits from another, or is inherited from. */
function plainClassesIn(code: string): [start: number, end: number][] {
  const bases = new Set([...code.matchAll(/\bclass \w+\(([^()]*)/g)].flatMap(([, list = ""]) => list.split(/\W+/)));
  return [...code.matchAll(/^class (?!Test)(\w+)(?:\((?:object)?\))?:.*?(?=^\S|$(?!.))/gms)]
    .filter(([, name = ""]) => !bases.has(name))
    .map(({ 0: text, index }) => [index, index + text.length]);
}

function languageOf(name: string): Language | undefined {
  return LANGUAGES.find(({ extensions }) => extensions.test(extname(name)));
}

export function testsIn(name: string, source: string): { cases: Item[]; marks: Item[] } {
  const language = languageOf(name);
  const isPlainSource = JAVASCRIPT.test(name) && !isTestPath(name) && !source.includes(IN_SOURCE);
  if (!language || isPlainSource) return { cases: [], marks: [] };
  const isPicked = isPickedByRunner(name, source);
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
  const plainClasses = name.endsWith(".py") ? plainClassesIn(outsideStrings) : [];
  const items = heads.map((head, at): Item => {
    const lead = code.slice(code.lastIndexOf("\n", head.index) + 1, head.index);
    const body = bodyOf(lead, code.slice(endOf(head), heads[at + 1]?.index));
    const strength = strengthOf(outsideStrings.slice(endOf(head), endOf(head) + body.length));
    const isIdle = !isPicked || plainClasses.some(([start, end]) => start < head.index && head.index < end);
    return { name: head.groups?.name ?? "", body: body.match(WORDS) ?? [], strength, isIdle };
  });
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
  // In a language whose cases we seldom recognise, the file's name is the only sign.
  const isNamed = language === LANGUAGES.at(-1) && TEST_NAME.test(basename(name));
  const isScriptTest = isNamed || SCRIPT_ASSERTS.test(code) || name.endsWith(".sh");
  const isScript = cases.length === 0 && body && isTestPath(name) && isScriptTest;
  const strength = EARLY_EXIT.test(outsideStrings) ? 0 : 1;
  return {
    cases: isScript ? [{ name: basename(name), body, wholeFile: true, strength, isIdle: !isPicked }] : cases,
    marks,
  };
}

/** A body ends at the first line that is indented no deeper than the case, but for a brace that opens it. */
function bodyOf(lead: string, rest: string): string {
  const depth = lead.length - lead.trimStart().length;
  const end = rest.search(new RegExp(`\\n[ \\t]{0,${depth}}[^\\s{]`));
  return rest.slice(0, end < 0 ? undefined : end);
}

/** A `return` at the body's own depth ends it. */
function strengthOf(body: string): number {
  const [, indent = ""] = /\n([ \t]+)[^\s{]/.exec(body) ?? [];
  const [reached = ""] = body.split(new RegExp(`\\n[ \\t]{${indent.length}}return;?[ \\t\\r]*(?:\\n|$)`), 1);
  const code = reached.replace(ALWAYS_TRUE, "");
  return ASSERTS.test(code) ? 2 : /\w/.test(code.replace(FRAME_WORDS, "")) ? 1 : 0;
}
