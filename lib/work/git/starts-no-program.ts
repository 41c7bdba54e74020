// The git calls that start no program, once hooks, the file monitor and fetching are off. Any other call may start one.
import { gitCall } from "../../base/shell/git.ts";

const ALWAYS = new Set(
  `version init config rev-parse rev-list merge-base for-each-ref symbolic-ref update-ref check-ref-format check-attr
  check-ignore ls-tree stripspace`.split(/\s+/),
);
/** By the verb and its words. The other forms of these verbs compare, check out, sign, fetch or open an editor. */
const FORMS = [
  /^ls-files( (-z|-v|--(others|ignored|exclude-standard|directory|stage|unmerged|debug)))*$/,
  /^cat-file --batch(-check --buffer)?$/,
  /^branch (--show-current$|--quiet -D )/,
  /^remote( --verbose$| get-url |$)/,
  /^commit-tree --no-gpg-sign /,
  /^worktree (list|add --no-checkout|remove --force) /,
];

export function startsNoProgram(args: string[]): boolean {
  const { verb, words } = gitCall(args);
  return ALWAYS.has(verb) || FORMS.some((form) => form.test([verb, ...words].join(" ")));
}
