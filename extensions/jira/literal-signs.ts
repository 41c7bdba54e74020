// Hides from Markdown the signs that belong to a pattern, a path, a name or a sum, as in `*.log` and `C:\dir\_x`.

const SIGNS = "*_\\>";
/** Unicode keeps these four for a program's own use. */
const STAND_INS = "\ufdd0\ufdd1\ufdd2\ufdd3";
const ANY_STAND_IN = /[\ufdd0-\ufdd3]/g;

const LITERAL = new RegExp(
  [
    // __init__, _x_.py
    /(?<!\w)__[a-z\d]\w{0,80}__(?!\w)|(?<!_)_+(?=\.[a-z\d]|\/)/,
    // tmp/*, src/**/a, /_build, and **/*.ts; but not the slash in **a**/**b**.
    /(?<=\/)(?<![*_]\/(?=[*_]+\p{L}))(?:\*+|_+)/u,
    /(?<!\*)(?:\*(?=\/)|(?<!\w)\*\*(?=\/\*))/,
    // *.log, .*x, test_*, count(*), *_test.go
    /(?<!\*)\*(?=\.[\w*{[])|(?<=\.|[a-z\d]_)\*(?=\w)|(?<=[(=-]|[a-z\d]_)\*(?![*\p{L}\d])|(?<!\S)\*(?=[_,;)-])/u,
    // 2*3, (a+b)*(c+d), x**2
    /(?<=[a-z\d)\]])\*(?=[a-z\d(])|(?<=\d)\*\*(?=[a-z\d(])|(?<=[a-z)\]])\*\*(?=\d)/,
  ]
    .map(({ source }) => source)
    .join("|"),
  "giu",
);
/** A word whose backslashes escape nothing: C:\*, .\_x, \\server\share, dir\_x, \d+\.js, s/\_/x/ */
const BACKSLASHED = /\\[\p{L}\d]|(?<![a-z])[a-z]:\\|(?<!\d)\\\.|[./]\\[*_]\S|\p{L}\\(?:_[\p{L}\d]|\*\.\w)/iu;
/** The five fields of a crontab's line, which Markdown would take for nested lists or a rule. */
const SCHEDULE = /(?<!\S)\*(?=[ \d/,-]{1,40}\*)(?: [\d*/,-]{1,40}){4}(?!\S)/g;
/** What only looks like a quote: `>= 3`, `>5` and Python's prompt. */
const NO_QUOTE = /(?<=^ {0,3})(?:>>>|>+(?=[=\d]))/gm;
/** A shell command that goes on in the next line. */
const CONTINUATION = /(?<= )\\$/gm;

const hide = (text: string): string => text.replace(/[*_\\>]/g, (sign) => STAND_INS.charAt(SIGNS.indexOf(sign)));

export function hideLiteralSigns(markdown: string): string {
  return markdown
    .replace(ANY_STAND_IN, "\ufffd")
    .replace(SCHEDULE, hide)
    .replace(NO_QUOTE, hide)
    .replace(CONTINUATION, hide)
    .replace(/\S+/g, (word) => {
      if (BACKSLASHED.test(word)) return word.replace(/\\(?!\|)[*_]*/g, hide).replace(LITERAL, hide);
      // An escaped sign is Markdown's to read.
      return word
        .split(/(\\.)/)
        .map((part, at) => (at % 2 === 1 ? part : part.replace(LITERAL, hide)))
        .join("");
    });
}

export function showLiteralSigns(text: string): string {
  return text.replace(ANY_STAND_IN, (standIn) => SIGNS.charAt(STAND_INS.indexOf(standIn)));
}
