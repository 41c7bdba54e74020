// The packet: all that code can gather about a change, gathered once. It is the first thing that a lane reads.

import { asData, count, listSome, oneLine } from "../../../../lib/base/text.ts";
import type { ContextFile } from "../../../../lib/work/lanes/types.ts";
import type { Change, ChangedFile } from "../change.ts";
import { changedLines } from "../diff.ts";
import type { Dismissal } from "../memory/dismissals.ts";
import { LEAD } from "../prompt.ts";
import type { Evidence } from "./evidence.ts";
import { namesIn } from "./names.ts";
import { nearChanges, numberedDiff, type Section, sizeOf } from "./numbered.ts";
import { type Piece, sectionsOf } from "./parts.ts";
import type { Instructions } from "./rules.ts";
import { findUses, listUses, MAX_NAMES } from "./uses.ts";

export interface Background {
  commits: Evidence;
  card: Evidence;
  notes?: string;
  rules: Evidence;
  pull?: Evidence;
}

export interface Part {
  id: string;
  pieces: Piece[];
  instructions: Instructions;
}

export interface Packet {
  part: Part;
  paths: Set<string>;
  /** The same bytes for every lane of this part. It starts with the opening. */
  text: string;
  context: ContextFile[];
  leftOut: string[];
}

const MAX_LIST_CHARS = 16_000;
const MAX_DISMISSED = 40;

/** What is the same for every part. It comes first, so that a provider's cache can hold it for all of them. */
export function openingOf(change: Change, { commits, card, notes, rules, pull }: Background): Evidence {
  const leftOut = [commits, card, rules, pull].flatMap((evidence) => evidence?.leftOut ?? []);
  const intent = [section("commits", commits.text), section("card", card.text)].filter(Boolean).join("\n");
  const text = paragraphs(
    `The ${oneLine(change.description, 400)}. ${LEAD.files}\n${asData("files", fileList(change.files))}`,
    intent && `${LEAD.intent}\n${intent}`,
    pull?.text ?? "",
    section("notes", notes?.trim(), LEAD.notes),
    section("review_rules", rules.text, LEAD.rules),
    leftOutLine(leftOut),
  );
  return { text, leftOut };
}

export async function packetsOf(
  change: Change,
  parts: Part[],
  { opening, dismissed, size }: { opening: string; dismissed: Dismissal[]; size: number },
  signal?: AbortSignal,
): Promise<Packet[]> {
  const planned = parts.map((part) => {
    const sections = sectionsOf(part.pieces);
    return { part, sections, names: namesIn(sections) };
  });
  const share = Math.ceil(MAX_NAMES / parts.length);
  const uses = await findUses(change, [...new Set(planned.flatMap(({ names }) => names.slice(0, share)))], signal);
  const changed = new Set(change.files.map(({ path }) => path));
  return planned.map(({ part, sections, names }) => {
    const paths = new Set(sections.map(({ file }) => file.path));
    const room = roomBeside(sections, size);
    const used = listUses(sections, names, uses, room / 3);
    const diff = numberedDiff(sections, room - used.text.length);
    const own = dismissed.filter(({ file }) => paths.has(file) || !changed.has(file));
    const leftOut = [...part.instructions.leftOut];
    if (own.length > MAX_DISMISSED) leftOut.push(count(own.length - MAX_DISMISSED, "older dismissal"));
    // A lane can look these up, so the report has no need of them.
    const toLookUp = [
      ...(diff.cut > 0 ? [`the rest of ${count(diff.cut, "function")}`] : []),
      ...(used.unlisted.length > 0 ? [`the uses of ${listSome(used.unlisted, 20)}`] : []),
      ...(uses.partial ? ["some uses of any name, as the search did not finish"] : []),
    ];
    const text = paragraphs(
      opening,
      section("change", diff.text, LEAD.change),
      section("uses", used.text, LEAD.uses),
      section("dismissed", own.slice(-MAX_DISMISSED).map(dismissalLine).join("\n"), LEAD.dismissed),
      leftOutLine([...leftOut, ...toLookUp]),
    );
    return { part, paths, text, context: part.instructions.files, leftOut };
  });
}

/** Characters for functions and uses. A small change can afford several times its size, and a large one a third. */
function roomBeside(sections: Section[], partSize: number): number {
  const sizes = sections.map(({ rows }) => {
    const shown = nearChanges(rows);
    return sizeOf(rows.filter((_, at) => shown[at]));
  });
  const diff = sizes.reduce((sum, size) => sum + size, 0);
  return Math.min(Math.max(diff / 3, 40_000 - diff * 0.75), partSize / 3);
}

/** One line a folder. Where the names do not fit, the folders are counted. */
function fileList(files: ChangedFile[]): string {
  const folderOf = ({ path }: ChangedFile): string => path.slice(0, path.lastIndexOf("/") + 1);
  const entry = ({ path, rows, note, omitted }: ChangedFile, from: number): string =>
    `${path.slice(from)} (${omitted ? `not shown: ${omitted}` : [note, changedLines(rows)].filter(Boolean).join(", ")})`;
  const folders = [...Map.groupBy(files, folderOf)];
  const lists = [
    () => files.map((file) => entry(file, 0)),
    () =>
      folders.map(([folder, own]) => `${folder || "./"}: ${own.map((file) => entry(file, folder.length)).join(", ")}`),
    () => folders.map(([folder, own]) => `${folder || "./"}: ${count(own.length, "file")}, too many to name`),
  ];
  let text = "";
  for (const list of lists) {
    text = list()
      .map((line) => oneLine(line, MAX_LIST_CHARS + 1))
      .join("\n");
    if (text.length <= MAX_LIST_CHARS) return text;
  }
  return `${text.slice(0, text.lastIndexOf("\n", MAX_LIST_CHARS))}\nand more, ${count(files.length, "file")} in all`;
}

function dismissalLine({ file, line, title, reason }: Dismissal): string {
  return `${oneLine(file)}:${line} ${oneLine(title, 500)}\n  Reason: ${oneLine(reason, 500) || "none given"}`;
}

function section(tag: string, text: string | undefined, lead?: string): string {
  return text ? [lead, asData(tag, text)].filter(Boolean).join("\n") : "";
}

function leftOutLine(items: string[]): string {
  return items.length > 0 ? `${LEAD.leftOut} ${oneLine(items.join("; "), 4000)}.` : "";
}

function paragraphs(...texts: string[]): string {
  return texts.filter(Boolean).join("\n\n");
}
