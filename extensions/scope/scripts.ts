// The two shell scripts behind hooks.ts.
import { singleQuoted } from "../../lib/base/shell/quote.ts";
import { HOOK_UNANSWERED } from "./prompt.ts";

export const CALL_VARIABLE = "DRYDOCK_SCOPE_CALL";

/** git's subcommands that make commits. */
export const COMMITTING = ["commit", "merge", "pull", "rebase", "cherry-pick", "revert", "am"];

/** Every hook of the client side, since git looks for all of them in one folder. */
export const HOOK_NAMES = `applypatch-msg pre-applypatch post-applypatch pre-commit pre-merge-commit prepare-commit-msg
commit-msg post-commit pre-rebase post-checkout post-merge pre-push reference-transaction pre-auto-gc post-rewrite
sendemail-validate post-index-change`.split(/\s/);

/** In steps of 0.02 s: for pi to take the question, and for the user to answer it. */
const MAX_POLLS = { pi: 1500, user: 180_000 };

/** How `-c core.hooksPath=…` appears in GIT_CONFIG_PARAMETERS. git quotes as a shell does, and escapes `!` too. */
export function hooksSetting(folder: string): string {
  return `'core.hooksPath'=${singleQuoted(`${folder}/hooks`).replaceAll("!", "'\\!'")}`;
}

/** Runs the real git. For a commit or an alias our setting goes last among git's own options, so that it wins. */
export function gitScript(folder: string): string {
  return `#!/bin/sh
home=${singleQuoted(folder)}
rest=$PATH: kept=
while [ -n "$rest" ]; do
  [ "\${rest%%:*}" = "$home/bin" ] || kept=$kept\${rest%%:*}:
  rest=\${rest#*:}
done
PATH=\${kept%:}
action= value=
for word do
  shift
  if [ -n "$action$value" ]; then value=
  else
    case $word in
      -c | -C | --git-dir | --work-tree | --namespace | --config-env) value=1 ;;
      -*) ;;
      status | diff | log | show | add | config | rev-parse | ls-files | cat-file) action=1 ;;
      ${COMMITTING.join(" | ")})
        action=1
        set -- "$@" -c "core.hooksPath=$home/hooks" ;;
      *)
        action=1
        if git config "alias.$word" >/dev/null 2>&1; then
          set -- "$@" -c "core.hooksPath=$home/hooks"
        fi ;;
    esac
  fi
  set -- "$@" "$word"
done
exec git "$@"
`;
}

/**
 * The check is in prepare-commit-msg: `--no-verify` does not skip it, and it sees what pre-commit has staged. `git am`
 * has only pre-applypatch. The letter lists the staged paths that differ from HEAD. For a merge or a rebase it also lists
 * those that differ from each other side, and from what git makes of the two sides unaided.
 */
export function hookScript(folder: string): string {
  return `#!/bin/sh
home=${singleQuoted(folder)} ours=${singleQuoted(hooksSetting(folder))} name=\${0##*/}
settings=" $GIT_CONFIG_PARAMETERS"
while :; do
  case $settings in
    *" $ours"*) settings=\${settings%%" $ours"*}\${settings#*" $ours"} ;;
    *) break ;;
  esac
done
export GIT_CONFIG_PARAMETERS="\${settings# }"
staged() { git diff --cached --name-only -z --no-renames --no-relative --ignore-submodules=none "$@" -- && printf '\\0'; }
unaided() {
  tree=$(git merge-tree --write-tree --allow-unrelated-histories "$1" "$2" 2>/dev/null | head -n 1)
  [ -z "$tree" ] || staged "$tree"
}
replayed() {
  cat "$state/rebase-apply/original-commit" ||
    tail -n 1 "$state/rebase-merge/done" | sed -nE 's/^(p|pick|r|reword|e|edit|s|squash|f|fixup)( -[cC])? ([0-9a-f]+).*/\\3/p'
}
sides() {
  state=$(git rev-parse --git-dir)
  if [ -f "$state/MERGE_HEAD" ]; then
    for side in $(cat "$state/MERGE_HEAD"); do staged "$side" && unaided HEAD "$side" || return; done
  elif side=$(replayed 2>/dev/null) && [ -n "$side" ]; then
    staged "$side" || return
    # HEAD's files on the replayed commit's parent, so that this parent is the base of the merge.
    here=$(git -c user.name=scope -c user.email=scope@localhost commit-tree --no-gpg-sign -m base -p "$side^" 'HEAD^{tree}' 2>/dev/null) || return 0
    unaided "$here" "$side"
  fi
}
if [ "$name" = prepare-commit-msg ] || [ "$name" = pre-applypatch ]; then
  letter=$(mktemp "$home/mail/XXXXXXXX") || exit 1
  { printf '%s\\0' "$${CALL_VARIABLE}" "$(pwd -P)" && staged && sides; } >"$letter" && mv "$letter" "$letter.ask" || exit 1
  waited=0
  until [ -e "$letter.answer" ]; do
    waited=$((waited + 1))
    if [ ! -d "$home" ] || [ $waited -gt ${MAX_POLLS.user} ] || { [ $waited -gt ${MAX_POLLS.pi} ] && [ -e "$letter.ask" ]; }; then
      echo ${singleQuoted(HOOK_UNANSWERED)} >&2
      exit 1
    fi
    sleep 0.02
  done
  if [ -s "$letter.answer" ]; then
    cat "$letter.answer" >&2
    exit 1
  fi
fi
own=$(git rev-parse --git-path hooks)/$name
[ -f "$own" ] && [ -x "$own" ] || exit 0
exec "$own" "$@"
`;
}
