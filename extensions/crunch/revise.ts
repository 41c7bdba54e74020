// The two ways to approve something other than what the model proposed.
import type { ExtensionUIContext } from "@earendil-works/pi-coding-agent";
import { oneLine, stripControls } from "../../lib/base/text.ts";
import { changeRows } from "../../lib/ui/change-rows.ts";
import type { DialogUI } from "../../lib/ui/question.ts";
import type { Text } from "./change.ts";
import { type Hunk, hunksOf, linesOf, withHunks } from "./hunks.ts";
import { AMENDED, hunksPicked } from "./prompt.ts";

const [TAKE, LEAVE, APPLY] = ["Apply this hunk", "Leave it out", "Apply with my amendments"];
const TAB = "    ";

export interface Revision {
  hunks: Hunk[];
  /** For the model. */
  note: string;
}

export async function pickHunks(ui: DialogUI, signal: AbortSignal, text: Text): Promise<Revision | undefined> {
  const hunks: Hunk[] = [];
  const leftOutAt: number[] = [];
  for (const [n, hunk] of text.hunks.entries()) {
    const title = `Hunk ${n + 1} of ${text.hunks.length}`;
    const rows = changeRows(text.before, withHunks(text.before, [hunk]));
    const answer = await ui.choose({ title, rows, choices: [TAKE, LEAVE] }, { signal });
    if (answer === undefined) return undefined;
    if (answer === 0) hunks.push(hunk);
    else leftOutAt.push(hunk.at + 1);
  }
  return { hunks, note: hunksPicked(hunks.length, text.hunks.length, leftOutAt) };
}

/** A write's text is amended whole, and an edit's hunk by hunk. */
export async function amend(
  ui: ExtensionUIContext,
  signal: AbortSignal,
  text: Text,
  { whole, terminal }: { whole: boolean; terminal: boolean },
): Promise<Revision | undefined> {
  const tabs = terminal && /^\t/m.test(text.after);
  const retype = async (old: string): Promise<string | undefined> => {
    const typed = await ui.editor("Amend the new text", textForEditor(old, terminal).replace(/\n$/, ""));
    return typed === undefined || signal.aborted ? undefined : restoreWhitespace(old, typed, { terminal, tabs });
  };
  if (whole) {
    const after = await retype(text.after);
    return after === undefined ? undefined : { hunks: hunksOf(text.before, after), note: AMENDED };
  }
  const hunks = [...text.hunks];
  for (;;) {
    const labels = hunks.map(({ at, added }) => `Line ${at + 1}: ${oneLine(added.join(""), 50) || "(removed)"}`);
    const label = hunks.length > 1 ? await ui.select("Amend which hunk?", [...labels, APPLY], { signal }) : labels[0];
    if (label === APPLY) break;
    const at = labels.indexOf(label ?? "");
    const hunk = hunks[at];
    if (!hunk) return undefined;
    const added = await retype(hunk.added.join(""));
    if (added !== undefined) hunks[at] = { ...hunk, added: linesOf(added) };
    if (hunks.length > 1) continue;
    if (added === undefined) return undefined;
    break;
  }
  return { hunks, note: AMENDED };
}

function textForEditor(text: string, terminal: boolean): string {
  const safe = stripControls(text).replace(/^\ufeff/, "");
  return terminal ? safe.replaceAll("\t", TAB) : safe;
}

/** pi's editor trims its text, turns tabs into spaces and drops CRs. None of that is the user's amendment. */
export function restoreWhitespace(
  old: string,
  typed: string,
  { terminal, tabs }: { terminal: boolean; tabs: boolean },
): string {
  if (typed === "") return old.trim() === "" ? old : "";
  const seen = textForEditor(old, terminal);
  const [lead, tail] = [seen.slice(0, seen.length - seen.trimStart().length), seen.slice(seen.trimEnd().length)];
  const body = typed.replaceAll("\r\n", "\n");
  const end = old === "" || (old.endsWith("\n") && (!body.endsWith("\n") || seen === `${body}\n`)) ? "\n" : "";
  const full = terminal && seen.trim() !== "" ? lead + body.trim() + tail : body + end;
  const originals = linesOf(old.replace(/^\ufeff/, ""));
  const seenLines = originals.map((line) => textForEditor(line, terminal));
  const ending = old.includes("\r\n") ? "\r\n" : "\n";
  const inStyle = (line: string): string =>
    (tabs ? line.replace(/^( {4})+/, (run) => run.replaceAll(TAB, "\t")) : line).replace("\n", ending);
  const lines = [...originals];
  for (const { at, removed, added } of hunksOf(seenLines.join(""), full).toReversed()) {
    lines.splice(at, removed.length, added.map(inStyle).join(""));
  }
  return (old.startsWith("\ufeff") ? "\ufeff" : "") + lines.join("");
}
