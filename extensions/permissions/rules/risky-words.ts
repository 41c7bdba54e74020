// No table can list every program, but programs name their subcommands and options alike. So a command that nothing
// else has settled asks if its own words say that it destroys, ships, installs or handles a secret.
import { basename } from "node:path";
import { oneOf, subcommands } from "../../../lib/base/shell/options.ts";
import { READERS } from "../../../lib/base/shell/readers.ts";
import type { RuleMatch } from "./types.ts";
import { partsOf } from "./uses/names.ts";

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
      gc forget kill terminate stop restart down reload revoke cancel retire undefine rollback downgrade backwards restore migrate
      seed backfill reindex clear(sessions)? flash`,
    options: "--(delete|drop|destroy|purge|prune|wipe|expunge|overwrite|reset)(-\\S+)?",
    word: /\b(delete from|drop (table|database|schema)|truncate table|alter table|update \S+ set|insert into)\b/i,
  },
  {
    reason: "network",
    rule: "deploy-command",
    verbs: "(un|re)?deploy (un)?publish push upload release promote provision apply sync submit send up bump",
    options: "--(deploy|publish|push|upload)",
  },
  {
    reason: "network",
    rule: "live-system",
    word: /^(--|\S*[=/:.])?(prod|production|staging)$|^(-[\w-]+=)?(?!file:|sqlite)[a-z+]+:\/\/(?!([^/]*@)?(localhost|127\.[\d.]+|\[::1\]|0\.0\.0\.0)?([:/]|$))/,
  },
  {
    reason: "network",
    rule: "install-command",
    verbs: "(un|re|b)?install upgrade (auto|self)update",
    options: "--global",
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

/** A subcommand with one of these only looks, builds or makes a new file, whatever else it names. */
const HARMLESS =
  oneOf(`status list ls show logs help diff tests? spec lint check validate build compile generate gen make:\\w+
  new init dev cache_clear (config|view|route|optimize)_clear`);
/** Their operands are text, files or the goals of a build. */
const NO_SUBCOMMANDS = oneOf("ag ack man tldr info mkdir touch cp mv ln tee chmod g?tar (un)?zip mvnw? mvnd");

const rows = ROWS.map(({ verbs, options, word, ...match }) => ({
  match,
  word,
  verbs: verbs === undefined ? undefined : oneOf(verbs),
  options: options === undefined ? undefined : oneOf(options),
}));

/** `exists` tells whether a word is a path, which is then no subcommand. */
export function riskyWordsRule(
  [path = "", ...words]: string[],
  exists: (word: string) => boolean,
): RuleMatch | undefined {
  const program = basename(path);
  if (READERS.has(program) || NO_SUBCOMMANDS.test(program)) return undefined;
  if (words.some((word) => /^--(help|dry-?run)$/.test(word))) return undefined;
  const isName = (word: string): boolean => /^[a-z][\w:-]*$/i.test(word) && !exists(word);
  const names = subcommands(words.filter((word) => !/\s/.test(word))).flatMap((line) =>
    line.split(" ").filter(isName).slice(0, MAX_SUBCOMMAND_WORDS),
  );
  const parts = names.flatMap(partsOf);
  const isHarmless = [...names, ...parts.map((_, at) => parts.slice(at).join(" "))].some((it) => HARMLESS.test(it));
  const saysSo = ({ verbs, options, word: text }: (typeof rows)[number]): boolean =>
    parts.some((part) => verbs?.test(part)) ||
    words.some((word) => options?.test(word.replace(/=.*/s, "")) || (text?.test(word) && !exists(word)));
  // Even a listing may show secrets, and a build may be told to push what it made.
  const holdsAlways = ({ match, verbs, options }: (typeof rows)[number]): boolean | undefined =>
    match.reason === "secrets"
      ? verbs?.test(parts[0] ?? "")
      : match.rule === "deploy-command" && words.some((word) => options?.test(word));
  return rows.find(isHarmless ? holdsAlways : saysSo)?.match;
}
