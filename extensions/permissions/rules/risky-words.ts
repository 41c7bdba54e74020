// No table can list every program, but programs name their subcommands and options alike. So a command that nothing
// else has settled asks if its own words say that it destroys, ships, installs or handles a secret.
import { basename } from "node:path";
import { oneOf, subcommands } from "../../../lib/base/shell/options.ts";
import { READERS } from "../../../lib/base/shell/readers.ts";
import type { RuleMatch } from "./types.ts";
import { partsOf } from "./uses/names.ts";
import { TOOLS } from "./uses/tool-rows.ts";

/** A script's path is not counted. */
const MAX_SUBCOMMAND_WORDS = 4;

interface Row extends RuleMatch {
  /** Parts of a subcommand, so `drop` is found in `db drop`, `sql-drop` and `db:dropAll`. */
  verbs?: string;
  options?: string;
  /** Any one argument. */
  word?: RegExp;
}

const ROWS: Row[] = [
  {
    reason: "destructive",
    rule: "destructive-command",
    verbs: `delete del remove rm rmi drop dropdb destroy reset purge prune wipe flush(all|db)? erase truncate expunge teardown nuke
      gc forget kill terminate stop restart down reload revoke cancel retire decommission empty undefine rollback downgrade backwards restore migrate
      seed backfill reindex clear(sessions)? flash`,
    options: "--(delete|drop|destroy|purge|prune|wipe|expunge|overwrite|reset)(-\\S+)?",
    word: /\b(delete from|drop (table|database|schema)|truncate table|alter table|update \S+ set|insert into)\b/i,
  },
  {
    reason: "network",
    rule: "deploy-command",
    verbs:
      "(un|re)?deploys? (un)?publish push upload release promote provision apply sync submit send(\\w*mail)? launch bump",
    options: "--(deploy|publish|push|upload)",
  },
  {
    reason: "network",
    rule: "live-system",
    word: /^(--|\S*[=/:.])?(prod|production|staging)$|^(-[\w-]+=)?(?!file:|sqlite)[a-z][a-z\d+]*:\/\/(?!([^/]*@)?(localhost|127\.[\d.]+|\[::1\]|0\.0\.0\.0)?([:/]|$))/,
  },
  {
    reason: "network",
    rule: "install-command",
    verbs: "(un|re|b)?install upgrade (auto|self)update",
    options: "--(global|uninstall)",
  },
  {
    reason: "secrets",
    rule: "secret-command",
    verbs: "login logout secrets? tokens? credentials? (change)?passwords? decrypt unlock unseal sign createsuperuser",
    options: "--(\\S+[.-])?(token|password|api-key|secrets?)",
  },
  // The program itself would have asked.
  {
    reason: "destructive",
    rule: "skips-confirmation",
    verbs: "force",
    options: "-y --(yes|assume-yes|auto-approve|(no-?)?confirm|no-?input|force)",
  },
];

/** With one of these a subcommand only looks, or clears what is made again, whatever else it names. */
const LOOKS = oneOf("status list ls show logs help diff (cache|config|view|route|optimize)_clear");
/** What follows one of these is the name of a test, a target or a new file. Its place counts: `drop test` is risky. */
const MAKES = oneOf("tests? spec lint check validate build compile generate gen g new init startapp makemigrations");
/** Their operands are text, files or the goals of a build. */
const NO_SUBCOMMANDS = oneOf(
  ["mvnw? mvnd gradlew?", ...TOOLS.flatMap((tool) => (tool.verbs || tool.goals ? [] : tool.names))].join(" "),
);
/** The value of one of these names a kind of build or a sample, as in `-configuration Release`. */
const NAMING_OPTION = /^--?(configuration|example)$/;
const TEST_SCRIPT = /(^|\/)(run[_-]?)?tests?\.\w+$/;
/** Stands in for a command whose words were judged elsewhere, so that its arguments are only checked as paths. */
export const UNKNOWN_PROGRAM = "forge-subcommand";
/** None of their words says what they do. */
const TAKES_TEXT = oneOf(
  `ag ack ast-grep [mp]?locate man apropos tldr info pydoc3? sdiff mkdir touch cp mv ln tee chmod g?tar (un)?zip ${UNKNOWN_PROGRAM}`,
);

const NOTHING = /(?!)/;
const rows = ROWS.map(({ verbs, options, word = NOTHING, ...match }) => ({
  match,
  word,
  verbs: verbs ? oneOf(verbs) : NOTHING,
  options: options ? oneOf(options) : NOTHING,
}));

/** The words of the subcommand, and ahead of them those of a name such as `pip-sync`. */
function subcommandParts(program: string, words: string[], exists: (word: string) => boolean): string[] {
  if (NO_SUBCOMMANDS.test(program) || [program, words[0] ?? ""].some((it) => TEST_SCRIPT.test(it))) return [];
  const isName = (word: string): boolean => /^[a-z][\w:-]*$/i.test(word) && !exists(word);
  const names = subcommands(
    words.filter((word, at) => !/\s/.test(word) && !NAMING_OPTION.test(words[at - 1] ?? "")),
  ).flatMap((line) => line.split(" ").filter(isName).slice(0, MAX_SUBCOMMAND_WORDS));
  const own = partsOf(/^\w+-[\w-]+$/.test(program) ? program : "");
  return [
    ...own.filter((part) => rows.some(({ verbs }) => verbs.test(part))),
    // Laravel's word for `generate`.
    ...names.flatMap((name) => partsOf(name.replace(/^make:/, "generate:"))),
  ];
}

/** `exists` tells whether a word is a path, which is then no subcommand. */
export function riskyWordsRule(
  [path = "", ...words]: string[],
  exists: (word: string) => boolean,
): RuleMatch | undefined {
  const program = basename(path);
  if (READERS.has(program) || TAKES_TEXT.test(program)) return undefined;
  if (words.some((word) => /^--(help|dry-?run)$/.test(word))) return undefined;
  const all = subcommandParts(program, words, exists);
  const makes = all.findIndex((part) => MAKES.test(part));
  const parts = makes < 0 ? all : all.slice(0, makes);
  const looksAt = parts.findIndex((_, at) => LOOKS.test(parts.slice(at).join(" ")));
  const looks = looksAt >= 0;
  // With a number after it, `-y` is a coordinate.
  const given = words.filter((word, at) => word !== "-y" || !/^-?[\d.]+$/.test(words[at + 1] ?? ""));
  return rows.find(({ match, verbs, options, word: text }) => {
    const at = parts.findIndex((part) => verbs.test(part));
    // `secrets list` may show them.
    if (at >= 0 && (!looks || (match.reason === "secrets" && at < looksAt))) return true;
    // A build may be told to push what it made. Its other options only say how to build.
    if (looks || (makes >= 0 && match.rule !== "deploy-command")) return false;
    return given.some((word) => options.test(word.replace(/=.*/s, "")) || (text.test(word) && !exists(word)));
  })?.match;
}
