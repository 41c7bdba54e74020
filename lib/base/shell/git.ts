// Parses a git command line, and tells whether it only reads and which files it names.
import { hasOption, oneOf, parseOptions } from "./options.ts";

export interface GitCall {
  /** Empty when there is none. */
  verb: string;
  words: string[];
  /** The verb's place among the words that were given. */
  verbAt: number;
  /** The options ahead of the verb. `at` is the place of the word that holds the value. */
  globals: { name: string; value?: string; at: number }[];
  /** The values of `-C`, in order. */
  folders: string[];
  /** An option ahead of the verb changes git's configuration or where it finds the repository. */
  redirected: boolean;
}

const PLAIN_GLOBAL =
  /^(-[CP]|--no-pager|--no-optional-locks|--(literal|glob|noglob|icase)-pathspecs|--no-replace-objects)$/;
const GLOBAL_WITH_VALUE = /^(-[cC]|--(git-dir|work-tree|namespace|config-env|super-prefix|attr-source|shallow-file))$/;

/** Reads the words after `git`. */
export function gitCall(words: string[]): GitCall {
  const globals: GitCall["globals"] = [];
  let at = 0;
  for (; /^-(?!-version$|-help$)/.test(words[at] ?? ""); at++) {
    const [, name = "", attached] = words[at]?.match(/^([^=]*)(?:=(.*))?$/s) ?? [];
    const value = attached ?? (GLOBAL_WITH_VALUE.test(name) ? (words[++at] ?? "") : undefined);
    globals.push({ name, value, at });
  }
  return {
    verb: (words[at] ?? "").replace(/^--/, ""),
    words: words.slice(at + 1),
    verbAt: at,
    globals,
    folders: globals.flatMap(({ name, value = "" }) => (name === "-C" ? [value] : [])),
    redirected: globals.some(({ name }) => !PLAIN_GLOBAL.test(name)),
  };
}

const READ_ONLY_VERBS =
  oneOf(`status diff log show blame annotate grep shortlog describe whatchanged version cherry range-diff
  ls-files ls-tree cat-file rev-parse rev-list merge-base name-rev show-ref show-branch for-each-ref count-objects
  diff-tree diff-files diff-index check-ignore check-attr check-ref-format merge-tree`);
const SIDE_EFFECT_OPTIONS = "--output --ext-diff --textconv --filters --open-files-in-pager --help";
/** Harmless options that would be mistaken for abbreviations of `--textconv` and `--filters`. */
const LOOKALIKE = /^--(text|filter)(=|$)/;

const FILTER_OPTIONS = "--list|--(no-)?(contains|merged)|--points-at";
const FORMAT_OPTIONS = "--(sort|format)(=.*)?|--(no-)?(color|column|abbrev)(=.*)?|--ignore-case";
const LISTS = new RegExp(`^(-l|(${FILTER_OPTIONS})(=.*)?)$`);
const listing = (flags: string): ((words: string[]) => boolean) => {
  const allowed = new RegExp(`^(-l|${flags}|(${FILTER_OPTIONS})(=.*)?|${FORMAT_OPTIONS})$`);
  return (words) => {
    const rest = words.filter((_, at) => !/^--(sort|format)$/.test(words[at - 1] ?? ""));
    const options = words.filter((word) => word.startsWith("-"));
    // Without an option that selects, an operand is the name of something to create.
    const lists = rest.some((word) => LISTS.test(word)) || rest.every((word) => word.startsWith("-"));
    return lists && options.every((word) => allowed.test(word));
  };
};
const matching =
  (pattern: RegExp) =>
  (words: string[]): boolean =>
    pattern.test(words.join(" "));

const READ_ONLY_FORMS = new Map<string, (words: string[]) => boolean>(
  Object.entries({
    branch: listing("-[arv]+|--(all|remotes|verbose|show-current)"),
    tag: listing(String.raw`-n\d*`),
    stash: matching(/^(list|show)( |$)/),
    remote: matching(/^((-v|--verbose)?$|get-url )/),
    reflog: (words: string[]) => !words.some((word) => /^(expire|delete|drop|write)$/.test(word)),
    submodule: matching(/^status( --recursive)?$/),
    apply: matching(/^(--(check|stat|numstat) )+[^-\s]\S*$/),
    fsck: (words: string[]) => !hasOption(words, "--lost-found"),
    worktree: matching(/^list( |$)/),
    notes: matching(/^(list|show)( |$)/),
    "symbolic-ref": matching(/^((--short|-q|--quiet) )*HEAD( --short)?$/),
    clean: (words: string[]) =>
      hasOption(words, "-n --dry-run") && words.every((word) => /^([^-]|-[ndxXfq]+$|--dry-run$)/.test(word)),
    config(words: string[]): boolean {
      const options = words.filter((word) => word.startsWith("-"));
      if (
        !options.every((word) =>
          /^(-[lz]|--(get(-all|-regexp)?|list|show-(origin|scope)|name-only|bool|int))$/.test(word),
        )
      )
        return false;
      const { operands } = parseOptions(words);
      return (
        /^(-l|--list|--get\S*|get|list)$/.test(words[0] ?? "") ||
        operands.length === 0 ||
        (operands.length === 1 && words.join().includes("."))
      );
    },
  }),
);

export function isReadOnlyGit({ verb, words, redirected }: GitCall): boolean {
  const options = words.filter((word) => !LOOKALIKE.test(word));
  if (
    redirected ||
    verb.includes(" ") ||
    hasOption(options, verb === "grep" ? `${SIDE_EFFECT_OPTIONS} -O` : SIDE_EFFECT_OPTIONS, "-e")
  )
    return false;
  return READ_ONLY_VERBS.test(verb) || READ_ONLY_FORMS.get(verb)?.(words) === true;
}

const TEXT_OPTIONS = "--grep --author --committer --format --pretty --since --until --message --exclude";
const TEXT_BY_VERB: Record<string, string> = {
  log: "-S -G",
  diff: "-S -G",
  grep: "-e",
  commit: "-m",
  tag: "-m",
  stash: "-m",
  merge: "-m",
};

/** The words that may name files: no messages or search patterns, and `HEAD:a` also as `a`. */
export function gitFiles({ verb, words, globals, redirected }: GitCall): string[] {
  // With other settings any verb may be an alias, so every word counts.
  if (redirected) return [...globals.flatMap(({ value }) => value ?? []), ...words].flatMap(withoutRevision);
  if (/^(check-ignore|config)$/.test(verb)) return [];
  const text = `${TEXT_OPTIONS} ${Object.hasOwn(TEXT_BY_VERB, verb) ? TEXT_BY_VERB[verb] : ""}`.trim();
  const paths = verb === "grep" ? "-f" : verb === "commit" ? "-F -t" : verb === "log" ? "-L -O" : "-o -O";
  const { operands, values } = parseOptions(words, `${text} ${paths}`);
  if (verb === "grep" && !hasOption(words, "-e -f")) operands.shift();
  const named = values.filter(({ option }) => !text.split(" ").includes(option)).map(({ value }) => value);
  return [...operands, ...named].filter((word) => !/^:([!^]|\(exclude\))/.test(word)).flatMap(withoutRevision);
}

function withoutRevision(word: string): string[] {
  return word.includes(":") ? [word, word.slice(word.lastIndexOf(":") + 1).replace(/^\(.*?\)/, "")] : [word];
}
