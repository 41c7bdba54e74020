// Makes the commit as the user's own `git commit` would: with their hooks, identity and signing.
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { truncateTail } from "@earendil-works/pi-coding-agent";
import { duration, stripControls } from "../../base/text.ts";
import { type GitOptions, git, prepareGit, RAN_CONFINED, revParse, tryGit } from "../../work/git/git.ts";
import { runForeground } from "../../work/process/foreground.ts";
import { HOOK_GRACE_MS } from "../../work/process/tree.mjs";
import { positionOf, type Staged } from "./staged.ts";

const TIMEOUT_MS = 30 * 60_000;
const SHOWN = { maxLines: 60, maxBytes: 8000 };
const NO_GPG_TTY = "If GnuPG must ask for a passphrase here, run `export GPG_TTY=$(tty)` before you start pi.";
const HOOK_UNFINISHED = `A hook did not end within ${HOOK_GRACE_MS / 1000} s of being interrupted. If unstaged changes are missing, look in \`git stash list\`.`;

/** `output` is the end of what git and the hooks printed. */
export type Outcome =
  | { kind: "committed"; id: string; subject: string; output: string }
  | { kind: "failed"; output: string }
  | { kind: "stopped"; warning?: string }
  | { kind: "moved"; what: string };

/** Whether git will sign, and so may ask for a passphrase on the terminal. */
export async function signsCommits(root: string): Promise<boolean> {
  return (await tryGit(root, ["config", "--type=bool", "commit.gpgSign"])).stdout.trim() === "true";
}

/**
 * Commits `staged`, unless HEAD or the index has changed since it was read. Pass `terminal` only after pi's screen has
 * been stopped.
 */
export async function commitStaged(
  staged: Staged,
  message: string,
  { signal, terminal, sandbox }: { signal: AbortSignal; terminal?: boolean; sandbox: GitOptions["sandbox"] },
): Promise<Outcome> {
  const { root } = staged;
  const now = await positionOf(root);
  if (now.head !== staged.head || now.branch !== staged.branch || now.mergeHead !== staged.mergeHead) {
    return { kind: "moved", what: "HEAD moved" };
  }
  if (now.tree !== staged.tree) return { kind: "moved", what: "The staged files changed" };
  const folder = await mkdtemp(join(tmpdir(), "drydock-commit-"));
  try {
    const file = join(folder, "message");
    await writeFile(file, `${message}\n`);
    const deadline = AbortSignal.timeout(TIMEOUT_MS);
    // The user confirmed this exact message, so git must not strip a line such as `#12` as a comment.
    const args = ["commit", "--quiet", "--cleanup=whitespace", "--file", file];
    const command = await prepareGit(root, args, { sandbox, writes: [root] });
    const ran = await runForeground(command.program, command.args, {
      cwd: root,
      env: command.env,
      signal: AbortSignal.any([signal, deadline]),
      // A program that shares the terminal can type commands into it.
      terminal: terminal && !command.confined,
    }).finally(command.sweep);
    const confined = command.confined && ran.code !== 0 && RAN_CONFINED;
    const tail = truncateTail(stripControls(ran.output).trim(), SHOWN);
    const late = deadline.aborted && `git did not finish within ${duration(TIMEOUT_MS)}.`;
    const noPrompt = ran.code !== 0 && /\bgpg\b/.test(tail.content) && !process.env.GPG_TTY && NO_GPG_TTY;
    const warning = ran.hookUnfinished ? HOOK_UNFINISHED : undefined;
    const output = [tail.truncated && "[earlier output is cut]", tail.content, late, warning, noPrompt, confined]
      .filter(Boolean)
      .join("\n");
    // If git was stopped during a post-commit hook, the commit has already been made.
    const interrupted = ran.code === null || signal.aborted;
    if (ran.code !== 0 && !(interrupted && (await revParse(root, "HEAD")) !== staged.head)) {
      return signal.aborted ? { kind: "stopped", warning } : { kind: "failed", output };
    }
    const made = await git(root, ["log", "-1", "--no-show-signature", "--encoding=UTF-8", "--format=%h%n%s"]);
    const [id = "", subject = ""] = made.split("\n");
    return { kind: "committed", id, subject, output };
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
