// Decides whether a proof shows its defect, by running it in fresh copies of the change and of the base. No model is
// asked.

import { listSome, oneLine, stripControls } from "../../../lib/base/text.ts";
import type { Dock } from "../../../lib/session/dock.ts";
import { git, splitNul } from "../../../lib/work/git/git.ts";
import { secretGuard } from "../../../lib/work/secrets/guard.ts";
import { runLaneCommand } from "../../../lib/work/worktrees/lane-command.ts";
import { type TemporaryWorktree, withTemporaryWorktree } from "../../../lib/work/worktrees/temporary.ts";
import { kindOf } from "../review/file-kind.ts";
import { type Proof, type ProofFile, placeFiles } from "./proof.ts";

export interface ProofAttempt {
  command: string;
  files: ProofFile[];
}

export interface ProofRun {
  passed: boolean;
  code: number | null;
  output: string;
  /** The tracked code that the command itself has changed. */
  edited: string[];
}

/** The commits that a proof runs on. */
export interface ProofCommits {
  repo: string;
  change: string;
  base: string;
  /** The change is someone else's. */
  untrusted?: boolean;
}

export const PROOF_SECONDS = 600;
const SHOWN_LINES = 8;
/** How compilers and runtimes say that a name or a file is not there. */
const MISSING =
  /cannot find|could not (find|resolve)|(module|file|command|package)[ _]?not[ _]?found|no such file|no module named|cannot import|failed to (load|resolve)|does not provide an export|no matching export|has no (attribute|exported member|field or method|member)|unexpected keyword|is not (a function|a constructor|defined|exported)|undefined(:| reference| method| symbol| subroutine)|undeclared|unresolved|no (method|function|field|variant)[\w ]* named|uninitialized constant|can't locate|no rule to make|missing script/i;
/** The proof itself is broken, whatever the code under review does. */
const BROKEN = /SyntaxError|IndentationError|syntax error|no tests? (files? )?(found|ran|to run)/i;
/**
 * Errors that come from using a name or a value wrongly. The stack trace shows whether the proof or the reviewed code
 * is at fault.
 */
const MISUSE_ERROR = /\b(Reference|Name|Type|Attribute|UnboundLocal)Error( \[\w+\])?:/;
const BUILT = /(^|\/)(dist|build|out)\//;
const FAILURE = /assert|error|fail|expect|actual|received|panic|exception|not ok|\bgot\b|\bwant|✖|×/i;

export function copyOf(
  { repo, base, untrusted }: ProofCommits,
  commit: string,
): Pick<TemporaryWorktree, "repo" | "commit" | "untrustedSince"> {
  return { repo, commit, untrustedSince: untrusted ? base : undefined };
}

/** Throws why it could not be run to its end. */
export function runProof(dock: Dock, { command, files }: ProofAttempt, where: TemporaryWorktree): Promise<ProofRun> {
  return withTemporaryWorktree(dock, where, async (cwd) => {
    await placeFiles(cwd, files);
    const modified = async (): Promise<Set<string>> =>
      new Set(splitNul(await git(cwd, ["ls-files", "-z", "--modified"])));
    const before = await modified();
    const ran = await runLaneCommand(dock, {
      command,
      cwd,
      label: where.label,
      signal: where.signal,
      seconds: PROOF_SECONDS,
    });
    if (!ran.ran) throw new Error(`it was not run: ${ran.reason}`);
    if (ran.stopped) throw new Error(`it ${ran.stopped}`);
    const printed = secretGuard(dock).mask(stripControls(ran.output));
    const output = printed.replaceAll(`file://${cwd}/`, "").replaceAll(`${cwd}/`, "");
    const edited = [...(await modified()).difference(before)].filter(
      (path) => ["source", "test"].includes(kindOf(path)) && !BUILT.test(path),
    );
    return { passed: ran.code === 0, code: ran.code, output, edited };
  });
}

/** `file` is the finding's. `earlier` is how the proof failed when it last held, if this is not its first run. */
export async function checkProof(
  dock: Dock,
  attempt: ProofAttempt,
  sides: ProofCommits,
  { file, earlier, label, signal }: { file: string; earlier?: string; label: string; signal: AbortSignal },
): Promise<Proof> {
  const run = (commit: string): Promise<ProofRun> =>
    runProof(dock, attempt, { ...copyOf(sides, commit), label, signal });
  const failed = (why: string): Proof => ({ result: "failed", why });
  const onChange = await run(sides.change);
  if (onChange.passed)
    return earlier === undefined ? failed("its command passes on the change") : { result: "now passes" };
  if (onChange.edited.length > 0) return failed(`its command edits ${listSome(onChange.edited)}`);
  const output = failingLines(onChange.output);
  // A fix may rename what the proof calls. Then the proof fails, but not for the defect.
  if (earlier !== undefined && isBroken(onChange, file) && !isBroken({ code: 1, output: earlier }, file))
    return failed(`it no longer fits the code: ${oneLine(output)}`);
  const onBase = await run(sides.base);
  if (onBase.passed) return { result: "proven", ...attempt, output };
  if (isBroken(onChange, file)) return failed(`it fails by a fault of its own: ${oneLine(output)}`);
  if (missingIn(onBase).difference(missingIn(onChange)).size > 0) return { result: "reproduced", ...attempt, output };
  return failed(`its command fails on the base too: ${oneLine(failingLines(onBase.output))}`);
}

/**
 * Whether the proof itself is at fault: it did not start, or it failed on a name or a type with no line of the
 * finding's file in the trace.
 */
function isBroken({ code, output }: Pick<ProofRun, "code" | "output">, file: string): boolean {
  if (code === 126 || code === 127 || BROKEN.test(output)) return true;
  const afterName = output.split(file.slice(file.lastIndexOf("/") + 1));
  const inFile = afterName.some(
    (text, at) => /^(:\d|", line \d)/.test(text) && /(^|[\s/("])$/.test(afterName[at - 1] ?? "-"),
  );
  return (MISSING.test(output) || MISUSE_ERROR.test(output)) && !inFile;
}

function missingIn({ output }: ProofRun): Set<string> {
  return new Set(output.split("\n").filter((line) => MISSING.test(line)));
}

/** The lines that say what went wrong, or else the last ones. Stack frames and counts of passed tests say little. */
export function failingLines(output: string): string {
  const lines = output
    .split("\n")
    .filter((line) => line.trim() && !/^\s*(at |node:|\^+$|throw )|\b(fail(ed)?:? 0|0 failed)\b/.test(line));
  const first = lines.findIndex((line) => FAILURE.test(line));
  const telling = lines.filter(
    (line, at) => FAILURE.test(line) || (first >= 0 && FAILURE.test(lines[at - 1] ?? "") && line.length < 100),
  );
  const shown = telling.length > 0 ? [...new Set(telling)].slice(0, SHOWN_LINES) : lines.slice(-SHOWN_LINES);
  return shown.map((line) => oneLine(line)).join("\n");
}
