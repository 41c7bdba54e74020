// Matches a command against a deny pattern whatever the order, grouping and spelling of its options.
import { basename } from "node:path";
import { gitCall } from "../../lib/base/shell/git.ts";
import { oneOf } from "../../lib/base/shell/options.ts";
import { matchesWildcard, matchesWords } from "./patterns.ts";

/** By program or git subcommand: spellings of one option are joined by `,`, and `=` ends one that takes a value. */
const OPTIONS: Record<string, string> = {
  rm: "-r,-R,--recursive -f,--force -d,--dir -v,--verbose",
  cp: "-r,-R,--recursive -f,--force -a,--archive -t,--target-directory=",
  mv: "-f,--force -t,--target-directory=",
  ln: "-s,--symbolic -f,--force",
  chmod: "-R,--recursive",
  chown: "-R,--recursive",
  sed: "-i,--in-place -e,--expression=",
  rsync: "-a,--archive -r,--recursive -e,--rsh=",
  curl: "-X,--request= -d,--data= -F,--form= -T,--upload-file= -H,--header= -o,--output= -k,--insecure -L,--location",
  npm: "-g,--global -f,--force -D,--save-dev",
  pnpm: "-g,--global -r,--recursive -D,--save-dev",
  docker: "-f,--force -a,--all -v,--volumes",
  kubectl: "-n,--namespace= -A,--all-namespaces -f,--filename=",
  gh: "-X,--method= -R,--repo= -b,--body= -t,--title=",
  "git add": "-A,--all,--no-ignore-removal -u,--update -f,--force -p,--patch",
  "git commit": "-a,--all -n,--no-verify -m,--message= -F,--file= --amend",
  "git push": "-f,--force -d,--delete -u,--set-upstream -o,--push-option= --mirror --no-verify",
  "git reset": "--hard",
  "git clean": "-f,--force -n,--dry-run -e,--exclude=",
  "git checkout": "-f,--force -b= -B=",
  "git switch": "-f,--force,--discard-changes -c,--create= -C,--force-create=",
  "git restore": "-S,--staged -W,--worktree -s,--source=",
  "git branch": "-d,--delete -f,--force -m,--move",
  "git tag": "-d,--delete -f,--force -m,--message=",
  "git stash": "-u,--include-untracked -a,--all -m,--message=",
  "git rebase": "-i,--interactive -x,--exec=",
  "git rm": "-f,--force",
};
/** Options that stand for several others. */
const SHORTHANDS: Record<string, string[]> = { "git branch -D": ["-d", "-f"], "git branch -M": ["-m", "-f"] };
/** Their long options have one dash, so `-delete` is no group of letters. */
const ONE_DASH = oneOf("find go java terraform tofu openssl ffmpeg xcodebuild gcc clang");
/** An option after the first operand belongs to the script that they run. */
const RUNS_SCRIPT = oneOf("(ba|z|da|k)?sh python[\\d.]* node ruby perl php");
/** They treat each operand alike, so a pattern for one file holds among others. */
const TAKES_FILES = oneOf("rm rmdir unlink shred cat head tail less more git_(add|rm)");
const MAX_GROUP = 5;

interface Parsed {
  program: string;
  /** In their first spelling, and as `-X=value` too. */
  options: string[];
  operands: string[];
  /** The operands that follow no option, and so are surely no option's value. */
  sure: string[];
}

function parse([path = "", ...args]: string[], isPattern: boolean): Parsed {
  const program = basename(path);
  const git = program === "git" ? gitCall(args) : undefined;
  const [name, words] = git ? [`git ${git.verb}`, git.words] : [program, args];
  const known = (Object.hasOwn(OPTIONS, name) ? (OPTIONS[name] ?? "") : "")
    .split(" ")
    .map((entry) => ({ spellings: entry.replace(/=$/, "").split(","), valued: entry.endsWith("=") }));
  const lookUp = (option: string): (typeof known)[number] | undefined =>
    known.find(({ spellings }) => spellings.includes(option)) ??
    known.find(({ spellings }) => /^--../.test(option) && spellings.some((it) => it.startsWith(option)));
  const verb = git ? [git.verb] : [];
  const { options, operands, sure }: Omit<Parsed, "program"> = { options: [], operands: [...verb], sure: [...verb] };
  const add = (option: string, value?: string): void => {
    const first = lookUp(option)?.spellings[0] ?? option;
    options.push(...(SHORTHANDS[`${name} ${first}`] ?? [first]), ...(value ? [`${first}=${value}`] : []));
  };
  let ended = false;
  for (let at = 0; at < words.length; at++) {
    const word = words[at] ?? "";
    if (ended || !/^-./.test(word)) {
      operands.push(word);
      if (ended || !/^-[^=]+$/.test(words[at - 1] ?? "")) sure.push(word);
      if (name === "git push" && word.startsWith("+") && !isPattern) add("-f");
      ended ||= RUNS_SCRIPT.test(program);
    } else if (word === "--") {
      ended = true;
      // In `git checkout -- *` it is what the pattern is about.
      options.push(word);
    } else if (word.startsWith("--") || ONE_DASH.test(program) || (isPattern && word.length > MAX_GROUP + 1)) {
      const [option = "", ...value] = (ONE_DASH.test(program) ? word.replace(/^--/, "-") : word).split("=");
      add(option, value.length > 0 ? value.join("=") : lookUp(option)?.valued ? words[++at] : undefined);
    } else {
      const letters = word.slice(1).split("");
      const valued = letters.findIndex((letter) => lookUp(`-${letter}`)?.valued);
      for (const letter of valued < 0 ? letters : letters.slice(0, valued)) add(`-${letter}`);
      if (valued >= 0) add(`-${letters[valued]}`, word.slice(valued + 2) || words[++at]);
      if (!isPattern) options.push(word);
    }
  }
  return { program, options, operands, sure };
}

/** The lists of operands that a pattern is tried on. */
function operandLists({ program, operands, sure }: Parsed): string[][] {
  const verb = operands.slice(0, program === "git" ? 1 : 0);
  const files = TAKES_FILES.test([program, ...verb].join(" ")) ? operands.slice(verb.length) : [];
  return [
    operands,
    sure,
    ...files.flatMap((file) => [file, file.replace(/^\.\/(?=.)/, "")]).map((file) => [...verb, file]),
  ];
}

/** The test for commands that have the pattern's program and operands, and at least its options. */
export function optionsTest(subject: string): (words: string[]) => boolean {
  const written = subject.trim().replace(/:\*$/, " *").split(/\s+/);
  // A pattern for a whole line, or for git's own options, is matched only as it is written.
  if (/[|;&<>]|^git\s+-/.test(subject)) return () => false;
  const last = written.at(-1) ?? "";
  const stem = /^(--?\w[\w-]*)\*$/.exec(last)?.[1];
  const pattern = parse(stem ? written.with(-1, stem) : written, true);
  const isOpen = stem !== undefined || last === "*";
  const operands = ["_", ...pattern.operands, ...(isOpen && pattern.operands.at(-1) !== "*" ? ["*"] : [])].join(" ");
  const longStem = stem?.startsWith("--") ? parse([...written.slice(0, -1), stem], true).options.at(-1) : undefined;
  return (words) => {
    if (!matchesWildcard(pattern.program, basename(words[0] ?? ""))) return false;
    const command = parse(words, false);
    const has = (wanted: string): boolean =>
      command.options.some((it) => matchesWildcard(wanted, it) || (wanted === longStem && matchesWildcard(last, it)));
    // `git push` alone means no further argument.
    if (pattern.options.length === 0 && command.options.length > 0 && !last.endsWith("*")) return false;
    return (
      pattern.options.every(has) &&
      operandLists(command).some((list) => matchesWords(operands, ["_", ...list].join(" ")))
    );
  };
}
