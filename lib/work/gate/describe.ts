// What a call will do, for the user who is asked about it.
import { readFileSync } from "node:fs";
import { relative } from "node:path";
import { isInside, realPath, shortPath, tryLstat } from "../../base/paths.ts";
import { isSecretFile } from "../../base/secrets/files.ts";
import { withMasks } from "../../base/secrets/found.ts";
import { listSome, messageOf, oneLine } from "../../base/text.ts";
import type { Dock } from "../../session/dock.ts";
import { changeRows } from "../../ui/change-rows.ts";
import { type Row, revealed, textRows } from "../../ui/question-rows.ts";
import { valueLines } from "../../ui/value-lines.ts";
import { secretGuard } from "../secrets/guard.ts";
import { acceptedRows } from "./accepted-rows.ts";
import type { Facts } from "./call.ts";
import { commandLimits } from "./command-limits.ts";
import { toolsOf } from "./toolbox.ts";

/** A larger file is not compared with the text that replaces it. */
const MAX_COMPARED_BYTES = 2 * 2 ** 20;
/** Parameters of our bash that change nothing about what runs, or that the subject already shows. */
const BESIDE_COMMAND = ["working_dir", "title", "yield_time_ms", "timeout"];

export interface Description {
  /** What will happen, in a sentence. */
  does: string;
  /** The command or path, and the other arguments. */
  subject: string;
  /** What a file tool changes in its file. */
  change(): Row[];
  /** The lanes' changes that a yes accepts. */
  accepted: Row[];
  /** Whether the sandbox or those changes are no longer as described. */
  isStale(): Promise<boolean>;
}

export async function describe(dock: Dock, facts: Facts): Promise<Description> {
  const { tool, shell, writes, reads, input, lane, effects, parent } = facts;
  const root = realPath(facts.cwd);
  const shown = (path: string): string =>
    (isInside(root, path) ? relative(root, path) || "." : shortPath(path)).replaceAll("\n", "\\n");
  const info = dock.pi.getAllTools().find(({ name }) => name === tool);
  const isKnown = Boolean(lane || effects || toolsOf(dock).own(tool) || info?.sourceInfo.source === "builtin");
  const path = !shell && ("path" in input || "file_path" in input) ? (writes[0] ?? reads[0]) : undefined;
  const drawsChange = path !== undefined && writes.length > 0 && hasPiShape(input);
  const told = [
    ...(shell ? ["command", ...(isKnown ? BESIDE_COMMAND : [])] : []),
    ...(path ? ["file_path" in input && !("path" in input) ? "file_path" : "path"] : []),
    ...(drawsChange ? ["content", "edits"] : []),
  ];
  const folder = shell ? shown(realPath(shell.cwd)) : ".";
  const state = await stateOf(dock, facts);
  const subject = [
    ...(shell ? [shell.command] : path ? [shown(path)] : []),
    ...(folder === "." ? [] : [`(in ${folder})`]),
    ...valueLines(Object.fromEntries(Object.entries(input).filter(([key]) => !told.includes(key)))),
  ];
  const about = oneLine(info?.description ?? "", 200);
  const foreign = `Runs ${tool}, a tool of another package or server.${about && ` It describes itself: "${about}"`}`;
  const does = facts.says ? oneLine(facts.says, 400) : isKnown ? sentenceOf(facts, shown) : foreign;
  return {
    does: revealed(
      [does, state.limits, parent && "A script of the agent's makes this call."].filter(Boolean).join(" "),
    ),
    subject: revealed(subject.join("\n")),
    change: () => (drawsChange ? changeOf(dock, path, input) : []),
    accepted: state.accepted,
    isStale: async () => JSON.stringify(await stateOf(dock, facts)) !== JSON.stringify(state),
  };
}

/** What the question says that does not follow from the call alone. */
async function stateOf(dock: Dock, facts: Facts): Promise<{ limits?: string; accepted: Row[] }> {
  const accepted = await facts.accepts?.().then(
    (changes) => acceptedRows(dock, changes, facts.done === true),
    (error) => textRows(`(The changes could not be read: ${oneLine(messageOf(error), 400)})`),
  );
  return { limits: facts.shell && (await commandLimits(dock, facts)), accepted: accepted ?? [] };
}

/** For pi's tools, and for those of ours that have nothing to add. */
function sentenceOf(facts: Facts, shown: (path: string) => string): string {
  const { tool, shell, writes, reads, hosts, lane, done, partial, recursive } = facts;
  const place = lane?.writeRoot ? " in the lane's own copy of the project" : "";
  if (shell) return `Runs this command${place || ` in ${shortPath(realPath(shell.cwd)).replaceAll("\n", "\\n")}`}.`;
  if (done) return "Keeps this change of the lane's, for a later merge. After a no, none of the lane's work is merged.";
  if (writes[0] && partial) return `Edits this file${place}.`;
  if (writes[0]) return `${tryLstat(writes[0]) ? "Replaces all the text of" : "Creates"} this file${place}.`;
  if (tool === "ls") return "Lists this folder for the model.";
  if (recursive) return `Searches ${listSome(reads.map(shown))} and all below it. The model gets what is found.`;
  if (reads[0]) return "Reads this file, and sends it to the model.";
  return hosts[0] ? `Connects to ${listSome(hosts)}.` : `Runs the ${tool} tool.`;
}

/** Another package's tool of that name may take other arguments, which are then listed as they are. */
function hasPiShape({ content, edits }: Facts["input"]): boolean {
  if (edits === undefined) return typeof content === "string";
  const isEdit = (it: Facts["input"] | null): boolean =>
    typeof it?.oldText === "string" && typeof it.newText === "string" && Object.keys(it).length === 2;
  return content === undefined && Array.isArray(edits) && edits.every(isEdit);
}

function changeOf(dock: Dock, path: string, { content, edits }: Facts["input"]): Row[] {
  if (Array.isArray(edits)) {
    const rows = edits.map((edit) => changeRows(`${edit.oldText}\n`, `${edit.newText}\n`, false));
    return rows.flatMap((some, at) => (at > 0 ? [...textRows("  ...", "toolDiffContext"), ...some] : some));
  }
  const [before, after] = [textAt(path), String(content)];
  const uncompared = (why: string): Row[] => [
    ...textRows(`(The present text ${why}. This replaces it.)`),
    ...changeRows("", after),
  ];
  if (before === undefined) return uncompared("is too large or not readable");
  if (before && isSecretFile(path, () => before)) return uncompared("holds secrets, and is not shown");
  // A secret that the call itself has is on the screen anyway, and its line must not seem to change.
  const secrets = secretGuard(dock)
    .find(before)
    .filter(({ start, end }) => !after.includes(before.slice(start, end)));
  return changeRows(withMasks(before, secrets), after);
}

function textAt(path: string): string | undefined {
  try {
    const stats = tryLstat(path);
    if (!stats) return "";
    const bytes = stats.isFile() && stats.size <= MAX_COMPARED_BYTES ? readFileSync(path) : undefined;
    return bytes?.includes(0) ? undefined : bytes?.toString();
  } catch {
    return undefined;
  }
}
