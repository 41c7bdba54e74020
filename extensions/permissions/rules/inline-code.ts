// Inline Python and JavaScript that only computes and prints. Words cannot prove that, so such code goes to the model
// step, which sees it whole. All other inline code keeps its floor. Strings and comments are searched too.
import { programName } from "../../../lib/base/shell/expand.ts";
import { oneOf } from "../../../lib/base/shell/options.ts";

const MAX_CODE = 8000;
const anyWord = (words: string): RegExp =>
  new RegExp(`(?<![\\w$])(?:${words.trim().split(/\s+/).join("|")})(?![\\w$])`);
const SECRET_WORD = /secret|passw|token|credential|api_?key|private_?key|environ|getenv|dotenv/i;

interface Language {
  programs: RegExp;
  options: RegExp;
  prints: RegExp;
  /** Harmless forms of banned words. A group named `file` is a file that is read. */
  allowed: RegExp;
  banned: RegExp;
  /** The modules that the code loads, in the first group that matches. */
  imports: RegExp;
  pure: RegExp;
  /** All that may be called by code that loads any other module. */
  looks: RegExp;
}

const LANGUAGES: Language[] = [
  {
    programs: /^python[\d.]*$/,
    options: /^-c$/,
    prints: /\bp?print\(/,
    allowed:
      /(?<![\w.])open\((['"])(?<file>[\w./ -]+)\1(, *['"]rb?['"])?(, *encoding=['"][\w-]+['"])?\)|\bsys\.(std(in|out|err)|argv|exit|version(_info)?|path|platform|executable)\b|\b__(version|name|file|doc)__\b|\bre\.compile\b/g,
    banned:
      anyWord(String.raw`open eval exec compile [gs]etattr delattr globals locals vars breakpoint help input \w*__\w*
      _?os _?sys(?!\s*([,;\n]|$)) (?<=\.)_?sys _?builtins bltns modules subprocess shutil pathlib socket ctypes importlib pickle codecs
      system popen _\w+(?=\s*\() \w*getter methodcaller (f|gi|tb|cr|ag)_(frame|back|globals|builtins|locals|code)`),
    imports: /\bfrom\s+([\w.]+)\s+import\b|\bimport\b([^;\n]*)/g,
    pure: oneOf(`sys ast json re math cmath statistics decimal fractions itertools functools collections string textwrap datetime
      time calendar base64 binascii hashlib struct unicodedata csv difflib pprint heapq bisect copy uuid tomllib`),
    looks: /^(print|type|dir|len|repr|str|sorted|list|hasattr|isinstance)$/,
  },
  {
    programs: /^node$/,
    options: /^(-e|--eval|-p|--print)$/,
    prints: /\bconsole\.(log|table|dir)\(|^-p|^--print/,
    allowed:
      /\b(require\(['"](node:)?fs['"]\)|fs)\.readFileSync\((['"])(?<file>[\w./ -]+)\3|\bconst fs = require\(['"](node:)?fs['"]\)(?=;|\n\s*\w)|\brequire\(['"](?<json>\.[\w./-]+\.json)['"]\)|\brequire\(['"](?!(node:)?fs['"])[\w@./-]+['"]\)|\bprocess\.(std(in|out)|argv|versions?|platform|arch|exit)\b/g,
    banned:
      anyWord(String.raw`require import module process global globalThis this eval Function constructor prototype \w*__\w* Reflect
      fetch WebSocket EventSource fs os vm v8 net tls dns dgram https? http2 child_process cluster worker_threads inspector repl
      sqlite wasi test util sys with`),
    imports: /\brequire\(['"](?!\.[\w./-]+\.json['"]|(?:node:)?fs['"])([^'"]*)/g,
    pure: oneOf("path url querystring assert"),
    looks: /^(require|log|keys|join|stringify)$/,
  },
];

/** The files that the code reads, if the command runs inline code that seems only to print. */
export function printingCode([name = "", ...words]: string[], input: string | undefined): string[] | undefined {
  const language = LANGUAGES.find(({ programs }) => programs.test(programName(name)));
  if (!language) return undefined;
  const [option = "-", inline] = words;
  const given =
    words.length === 2 && language.options.test(option) ? inline : words.length < 2 && option === "-" && input;
  if (!given || given.length > MAX_CODE) return undefined;
  // Python reads look-alike letters as plain ones, and JavaScript reads escapes in names.
  const code = given.normalize("NFKC");
  if (/\\(u|\r?\n)|coding[:=]\s*\w|\r/.test(code) || SECRET_WORD.test(code)) return undefined;
  if (!language.prints.test(`${option} ${code}`)) return undefined;
  if (language.banned.test(code.replace(language.allowed, " 0 "))) return undefined;
  const modules = [...code.replace(/(\bfrom\s+[\w.]+\s+import\b)/g, "$1;").matchAll(language.imports)]
    .flatMap(([, first, second]) => (first ?? second ?? "").split(","))
    .map((module) => module.trim());
  const calls = [...code.matchAll(/([\w$]*)\s*[(`]/g)].map(([, called = ""]) => called);
  const isPure = modules.every((module) => language.pure.test(module));
  // Without a call, an assignment or a decorator, another module's code runs only as it loads.
  const onlyLooks =
    calls.every((called) => language.looks.test(called)) &&
    !/(?<!const \w+ )=|^\s*@|\b(as|def|class|del|for)\b/m.test(code);
  if (!isPure && !onlyLooks) return undefined;
  return [...code.matchAll(language.allowed)].flatMap(({ groups }) => groups?.file ?? groups?.json ?? []);
}
