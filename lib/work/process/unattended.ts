// Keeps a command that nobody sits at from waiting. It has no terminal, so what is left is vim and whatever opens a window.
import { fileURLToPath } from "node:url";
import { nameAt } from "./marks.mjs";
import type { Pipe } from "./pipes.mjs";
import { processes, signal } from "./tree.mjs";

/**
 * git's editor. It runs the one that the command itself names. Otherwise it accepts a rebase's plan and a message that
 * exists already, and refuses the rest. It travels as text, because the sandbox may hide this package.
 */
const EDITOR_SCRIPT = String.raw`given() { git config --show-scope --get "$1" 2>/dev/null | sed -n 's/^command.//p'; }
own=; [ "$0" = plan ] && own=$(given sequence.editor)
for it in "$GIT_EDITOR" "$(given core.editor)" "$VISUAL" "$EDITOR"; do
case $it in false|*PI_DRYDOCK_EDITOR*) ;; *) [ -n "$own" ] || own=$it;; esac; done
[ -z "$own" ] || exec sh -c "$own \"\$@\"" "$own" "$@"
keep() { echo "No editor opens here: $1 was kept as it is." >&2; exit 0; }
[ "$0" = plan ] && keep "the plan (set GIT_SEQUENCE_EDITOR to change it)"
first=$(sed -n 1p "$1"); dir=$(git rev-parse --git-dir)
case $1:$first in *:\#[!\ ]*) ;; *COMMIT_EDITMSG:?*|*MERGE_MSG:?*)
if [ -f "$dir/MERGE_MSG" ] || [ -f "$dir/SQUASH_MSG" ] || [ -f "$dir/rebase-merge/message" ] || [ "$first" = "$(git log -1 --no-show-signature --format=%B 2>/dev/null | sed -n 1p)" ]; then
case $(git config commit.cleanup) in verbatim|whitespace) text=$(git stripspace -s <"$1") && printf '%s\n' "$text" >"$1";; esac
keep "the message"; fi;; esac
echo "No editor opens here. Give the text with -m, -F or -C, keep it with --no-edit, or set GIT_EDITOR for this command." >&2; exit 1`;

const EDITORS = {
  EDITOR: "false",
  VISUAL: "false",
  GIT_EDITOR: `sh -c "\${PI_DRYDOCK_EDITOR:-false}" text`,
  GIT_SEQUENCE_EDITOR: `sh -c "\${PI_DRYDOCK_EDITOR:-false}" plan`,
};
/** Without these, their programs use `EDITOR`. */
const OWN_EDITORS = ["SUDO", "KUBE", "SYSTEMD", "SOPS", "BUNDLER", "PSQL", "HOMEBREW"].map((it) => `${it}_EDITOR`);
const ASKPASS = fileURLToPath(new URL("./askpass.sh", import.meta.url));

/** For after pi's `shellCommandPrefix`, which may read a profile that names the user's editor. */
export const RESET_EDITORS = `export ${Object.entries(EDITORS)
  .map(([name, value]) => `${name}='${value}'`)
  .join(" ")};`;

export function unattended(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const usersAskpass = (name: string): string | undefined =>
    env[name] === ASKPASS ? env[`PI_DRYDOCK_${name}`] : env[name];
  return {
    ...env,
    ...EDITORS,
    PI_DRYDOCK_EDITOR: EDITOR_SCRIPT,
    ...Object.fromEntries(OWN_EDITORS.map((name) => [name, undefined])),
    GH_EDITOR: "false",
    HGEDITOR: "false",
    SVN_EDITOR: "false",
    JJ_EDITOR: "false",
    npm_config_editor: "false",
    PAGER: "cat",
    GIT_PAGER: "cat",
    GIT_TERMINAL_PROMPT: "0",
    GCM_INTERACTIVE: "never",
    GIT_ASKPASS: ASKPASS,
    PI_DRYDOCK_GIT_ASKPASS: usersAskpass("GIT_ASKPASS"),
    SSH_ASKPASS: ASKPASS,
    PI_DRYDOCK_SSH_ASKPASS: usersAskpass("SSH_ASKPASS"),
    // gpg's agent would ask on that terminal, which is pi's.
    GPG_TTY: undefined,
    DEBIAN_FRONTEND: "noninteractive",
    COREPACK_ENABLE_DOWNLOAD_PROMPT: "0",
  };
}

export const EDITOR_ENDED = "\n[An editor waited for keys, and was ended. Nobody can type here.]\n";
const VIM = /^([gnr]?vi(m|ew)?(diff)?|ex|editor)\b/;
/** vim warns, and is silent for two seconds before it reads. */
const SILENT_MS = 2500;

/**
 * At the end of its stdin, vim reads keys from its stderr instead, and would wait there for ever. So when output has
 * stopped, this ends a vim that has the pipe as its stdin. It gives the function that stops the watch.
 */
export function endWaitingEditors({ mark, output }: Pipe): () => { hasEnded: boolean } {
  let hasEnded = false;
  const timer = setTimeout(() => {
    for (const { pid } of processes().filter(({ pid, name }) => VIM.test(name) && nameAt(pid, 0).startsWith(mark))) {
      signal(pid, "SIGTERM");
      hasEnded = true;
    }
  }, SILENT_MS).unref();
  const restart = (): void => void timer.refresh();
  output.on("data", restart);
  return () => {
    output.off("data", restart);
    clearTimeout(timer);
    return { hasEnded };
  };
}
