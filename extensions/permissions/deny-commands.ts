import { basename } from "node:path";
import { gitCall } from "../../lib/base/shell/git.ts";
import { oneOf } from "../../lib/base/shell/options.ts";
import { fileUseOf } from "../../lib/base/shell/reads.ts";
import { commandsOf, resolvedCommandsOf } from "../../lib/base/shell/walk.ts";
import type { ShellCall } from "../../lib/work/gate/call.ts";

const MAX_DEPTH = 12;
const MAX_WRAPPED = 1000;

/** What follows one of these is text, also behind a wrapper. */
const TAKES_TEXT = oneOf("echo printf [ef]?grep rg ag ack man which whereis tldr");
/** These run none of their arguments. The walk lists what `find` runs. */
const RUNS_NOTHING = oneOf(`sed jq yq find cat tee cp mv rm ln mkdir rmdir touch chmod chown cd test \\[ type help
  export local declare read curl wget gh glab pgrep pkill killall tar zip unzip`);
/** These run a command only after one of `RUNNING_VERBS`, so `docker rm` is not `rm`. */
const HAS_SUBCOMMANDS = oneOf(`npm cargo go pip[\\d.]* uv poetry gem bundle brew apt(-get)? dnf apk conda docker podman
  kubectl helm aws gcloud gsutil az terraform systemctl hg svn jj`);
const RUNNING_VERBS = /^(run|exec|x|explore|watch|debug|ssh)$/;
/** The git subcommands that run a command, and the word after which it stands. */
const GIT_RUNS = new Map([
  ["bisect", /^run$/],
  ["submodule", /^foreach$/],
  ["rebase", /^(-i?x|--exec)/],
  ["difftool", /^(-x|--extcmd)/],
  ["filter-branch", /^--\w+-filter/],
]);
/** The text that an awk program gives to the shell. */
const AWK_RUNS = /(?<=(?:\bsystem ?\(|\|) ?")[^"]+/g;
/** Their first operand is a file or a host, whatever it is called. */
const OPERAND_FIRST = oneOf("flock ssh chroot su runuser");
/** A shell that takes its script from standard input, so that what the line prints may run. */
const READS_SCRIPT = /^(ba|z|da|k)?sh( -[a-bd-z]*)*$/;
const TEXT_OPTION = /^(-m|--(message|body|title|description|grep|text|prompt))(=|$)/;

/** `mayStart` picks the words at which a denied command could begin. It throws past a limit, which refuses the call. */
export function commandsRunBy(shell: ShellCall, mayStart: (word: string) => boolean): string[][] {
  const found: string[][] = [];
  const seen = new Set<string>();
  let wrapped = 0;
  const addScript = (command: string, cwd: string, depth: number): void => {
    const key = `${cwd}\0${command}`;
    if (seen.has(key)) return;
    if (depth > MAX_DEPTH) throw new Error(`the command is nested over ${MAX_DEPTH} deep. Write it more plainly`);
    seen.add(key);
    const walks = command.includes("$") ? [commandsOf, resolvedCommandsOf] : [commandsOf];
    const commands = walks.flatMap((walk) => walk({ command, cwd }).commands);
    const feedsShell = commands.some(({ words }) => READS_SCRIPT.test(words.map((word) => basename(word)).join(" ")));
    for (const { words, input, cwd: folder = cwd } of commands) {
      found.push(words);
      if (input && (feedsShell || words[0] === "ssh")) addScript(input, folder, depth + 1);
      if (feedsShell && /^(echo|printf)$/.test(words[0] ?? ""))
        addScript(words.slice(1).join(" ").replaceAll("\\n", "\n"), folder, depth + 1);
      const inner = possibleCommandWords(words);
      for (const [at, word] of inner.entries()) {
        if (mayStart(word)) {
          if (++wrapped > MAX_WRAPPED) throw new Error("the command has too many parts to check. Split it");
          found.push(inner.slice(at));
        }
        const isText = TEXT_OPTION.test(word) || /^(-m|--[a-z]+)$/.test(inner[at - 1]?.match(TEXT_OPTION)?.input ?? "");
        if (/[\s;|&]/.test(word) && !isText)
          addScript(word.replace(/^([\w.-]+=|-[a-zA-Z](?=\w))?!?/, ""), folder, depth + 1);
      }
    }
  };
  addScript(shell.command, shell.cwd, 0);
  return found;
}

/** The arguments among which the program may find a command to run. */
function possibleCommandWords(words: string[]): string[] {
  const [program, args] = [basename(words[0] ?? ""), words.slice(1)];
  if (program === "git") {
    const { verb, words: rest, globals } = gitCall(args);
    const start = rest.findIndex((word) => GIT_RUNS.get(verb)?.test(word));
    return [
      ...globals.flatMap(({ value }) => value?.match(/^alias\..*/s) ?? []),
      ...(start < 0 ? [] : rest.slice(start)),
    ];
  }
  if (/^[gm]?awk$/.test(program)) return args.flatMap((word) => word.match(AWK_RUNS) ?? []);
  const looksUp = program === "command" && /^-[vV]$/.test(args[0] ?? "");
  if (looksUp || TAKES_TEXT.test(program) || RUNS_NOTHING.test(program) || fileUseOf(words).reads) return [];
  const start = HAS_SUBCOMMANDS.test(program) ? args.findIndex((word) => RUNNING_VERBS.test(word)) : 0;
  if (start < 0 || (program === "npm" && args[start] === "run")) return [];
  const rest = args.slice(start);
  const first = OPERAND_FIRST.test(program) ? rest.findIndex((word) => !word.startsWith("-")) : -1;
  const text = rest.findIndex(
    (word, at) => at > first && !/\s/.test(word) && TAKES_TEXT.test(word) && !/^-(?!-$)/.test(rest[at - 1] ?? ""),
  );
  // Some wrappers join their arguments into a script, in which the text ends at the next separator.
  return text < 0 || rest.some((word) => /^(;|&&|\|\|?)$/.test(word)) ? rest : rest.slice(0, text + 1);
}
