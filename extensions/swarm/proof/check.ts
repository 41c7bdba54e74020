// Code, not a model, decides whether a proof holds: it runs it in fresh copies of the change and of the base.
import type { Dock } from "../../../lib/dock.ts";
import { oneLine, plain } from "../../../lib/text.ts";
import { runLaneCommand } from "../../../lib/worktrees/lane-command.ts";
import { withThrowaway } from "../../../lib/worktrees/throwaway.ts";
import { type Proof, type ProofFile, placeFiles } from "./proof.ts";

export interface Attempt {
  command: string;
  files: ProofFile[];
}

export interface Ran {
  passed: boolean;
  code: number | null;
  output: string;
}

/** The commits that a proof runs on. */
export interface Sides {
  repo: string;
  change: string;
  base: string;
}

export const PROOF_SECONDS = 600;
const SHOWN_LINES = 8;
/** How compilers and runtimes say that a name or a file is not there. */
const MISSING =
  /cannot find|could not (find|resolve)|(module|file|command|package)[ _]?not[ _]?found|no such file|no module named|cannot import|failed to (load|resolve)|does not provide an export|no matching export|has no (attribute|exported member|field or method|member)|unexpected keyword|is not (a function|a constructor|defined|exported)|undefined(:| reference| method| symbol| subroutine)|undeclared|unresolved|no (method|function|field|variant)[\w ]* named|uninitialized constant|can't locate|no rule to make|missing script/i;
/** The proof itself is broken, whatever the code under review does. */
const BROKEN = /SyntaxError|IndentationError|syntax error|no tests? (files? )?(found|ran|to run)/i;
const FAILURE = /assert|error|fail|expect|actual|received|panic|exception|not ok|\bgot\b|\bwant|✖|×/i;

/** Throws why it could not be run to its end. */
export function runProof(
  dock: Dock,
  { command, files }: Attempt,
  where: { repo: string; commit: string; label: string; signal: AbortSignal },
): Promise<Ran> {
  return withThrowaway(dock, where, async (cwd) => {
    await placeFiles(cwd, files);
    const ran = await runLaneCommand(dock, {
      command,
      cwd,
      label: where.label,
      signal: where.signal,
      seconds: PROOF_SECONDS,
    });
    if (!ran.ran) throw new Error(`it was not run: ${ran.reason}`);
    if (ran.stopped) throw new Error(`it ${ran.stopped}`);
    const output = plain(ran.output).replaceAll(`file://${cwd}/`, "").replaceAll(`${cwd}/`, "");
    return { passed: ran.code === 0, code: ran.code, output };
  });
}

export async function checkProof(
  dock: Dock,
  attempt: Attempt,
  sides: Sides,
  label: string,
  signal: AbortSignal,
): Promise<Proof> {
  const run = (commit: string): Promise<Ran> => runProof(dock, attempt, { repo: sides.repo, commit, label, signal });
  const onChange = await run(sides.change);
  if (onChange.passed) return { result: "failed", why: "its command passes on the change" };
  const onBase = await run(sides.base);
  const output = failingLines(onChange.output);
  if (onBase.passed) return { result: "proven", ...attempt, output };
  if (isTooNew(onChange, onBase)) return { result: "reproduced", ...attempt, output };
  return { result: "failed", why: `its command fails on the base too: ${oneLine(failingLines(onBase.output))}` };
}

/** The base lacks something that the proof needs, while on the change the proof ran and failed for another cause. */
function isTooNew(onChange: Ran, onBase: Ran): boolean {
  if (onChange.code === 126 || onChange.code === 127 || BROKEN.test(onChange.output)) return false;
  const missing = ({ output }: Ran): Set<string> => new Set(output.split("\n").filter((line) => MISSING.test(line)));
  const notLoaded = /cannot find (module|package)|no module named|module_not_found/i.test(onChange.output);
  return !notLoaded && missing(onBase).difference(missing(onChange)).size > 0;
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
