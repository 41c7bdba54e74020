// What a call would do to its file, worked out by the code that will run it.

import { isUtf8 } from "node:buffer";
import { relative, resolve } from "node:path";
import { createEditToolDefinition, type ExtensionToolContext } from "@earendil-works/pi-coding-agent";
import { isInside, realPath, shortPath, tryLstat } from "../../lib/base/paths.ts";
import { isSecretPath } from "../../lib/base/secrets/files.ts";
import { count } from "../../lib/base/text.ts";
import { detailsOf } from "../../lib/domain/edit/details.ts";
import { readEditable } from "../../lib/domain/edit/file.ts";
import { type Edit, planEdits } from "../../lib/domain/edit/plan.ts";
import type { Dock } from "../../lib/session/dock.ts";
import { valueLines } from "../../lib/ui/value-lines.ts";
import type { Facts } from "../../lib/work/gate/call.ts";
import { gateOf } from "../../lib/work/gate/gate.ts";
import { toolsOf } from "../../lib/work/gate/toolbox.ts";
import { asEdits, type Hunk, hunksOf, isChanged, rowsOf, withHunks } from "./hunks.ts";

/** Tried in turn until the tool finds each hunk in one place. */
const CONTEXTS = [0, 1, 3, 12, 100, Number.POSITIVE_INFINITY];
const PI_EDIT = createEditToolDefinition(".").parameters;

type Input = Record<string, unknown>;
type Engine = (bytes: Buffer, edits: Edit[]) => Promise<{ before: string; after: string; diff: string }>;

export interface Change {
  /** For people and the model. */
  path: string;
  isNew: boolean;
  isSecret: boolean;
  /** Another package's tool will make it. */
  isForeign: boolean;
  summary: string;
  /** The diff; or the call's arguments, where their effect is unknown. */
  rows: string[];
  /** Missing where the user can only take or leave the whole call. */
  text?: Text;
  isStale(): Promise<boolean>;
  /** The diff from the reviewed file to the file as it is now. */
  rowsSince(): Promise<string[]>;
}

export interface Text {
  before: string;
  after: string;
  hunks: Hunk[];
  /** The arguments with which the tool makes just these hunks. Nothing, if it cannot. */
  inputFor(hunks: Hunk[]): Promise<Input | undefined>;
}

/** Throws if the call would fail. Another package's might not, so its arguments are then reviewed as they are. */
export async function changeOf(dock: Dock, facts: Facts): Promise<Change> {
  const { tool, input, cwd, lane } = facts;
  const [given = cwd] = facts.named.writes;
  const [real, root] = [facts.writes[0] ?? given, realPath(cwd)];
  const own = toolsOf(dock).own(tool)?.definition;
  const isForeign = !own && !lane;
  const read = async (): Promise<Buffer | undefined> =>
    tool === "write" && !tryLstat(real) ? undefined : (await readEditable(real)).bytes;
  const peek = (): Promise<Buffer | undefined> => read().catch(() => undefined);
  const bytes = await (isForeign ? peek() : read());
  const engine = own && own.parameters !== PI_EDIT ? ourEdit : piEdit;
  const preview = (): Promise<Preview> =>
    tool === "write" ? previewWrite(bytes, input) : previewEdit(engine, bytes ?? Buffer.alloc(0), input);
  const known = !isForeign ? await preview() : hasUsualShape(input) ? await preview().catch(() => {}) : undefined;
  const rows = known?.rows ?? valueLines(input);
  const path = isInside(root, real) ? relative(root, real) || "." : shortPath(real);
  const withholds = await gateOf(dock).withholds();
  const isNew = tool === "write" && !bytes;
  // Arguments that we do not understand may name further files.
  const named = known ? [] : rows.flatMap((row) => row.split(/[\s"'\\:,#[\]]+/));
  return {
    path,
    isNew,
    isForeign,
    isSecret: [given, real, ...named].some((it) => isSecretPath(it) || withholds(resolve(cwd, it))),
    summary: known ? summaryOf(tool, path, isNew, rows) : `Another package's ${tool} gets these arguments.`,
    rows,
    text: known?.text,
    isStale: async () => {
      const now = await peek();
      return realPath(given) !== real || (now && bytes ? !now.equals(bytes) : now !== bytes);
    },
    rowsSince: async () => {
      const before = bytes?.toString() ?? "";
      return rowsOf(before, hunksOf(before, (await read())?.toString() ?? ""));
    },
  };
}

type Preview = Pick<Change, "rows" | "text">;

async function previewWrite(bytes: Buffer | undefined, { content }: Input): Promise<Preview> {
  if (typeof content !== "string") throw new Error("content is missing.");
  const before = bytes?.toString() ?? "";
  const hunks = hunksOf(before, content);
  // Old lines that are not UTF-8 would not survive a trip through the call's text.
  const keepsOld = !bytes || isUtf8(bytes);
  const inputFor = async (chosen: Hunk[]): Promise<Input | undefined> => {
    const text = withHunks(before, chosen);
    return keepsOld || !text.includes("\ufffd") ? { content: text } : undefined;
  };
  return { rows: rowsOf(before, hunks), text: { before, after: content, hunks, inputFor } };
}

async function previewEdit(engine: Engine, bytes: Buffer, input: Input): Promise<Preview> {
  const { before, after, diff } = await engine(bytes, input.edits as Edit[]);
  const inputFor = async (chosen: Hunk[]): Promise<Input | undefined> => {
    for (const context of CONTEXTS) {
      const edits = asEdits(before, chosen, context);
      const tried = await engine(bytes, edits).catch(() => {});
      if (tried?.after === withHunks(before, chosen)) return { edits };
    }
    return undefined;
  };
  return { rows: diff.split("\n"), text: { before, after, hunks: hunksOf(before, after), inputFor } };
}

/** Both edit tools see to the BOM and the line endings themselves. */
const withoutBomAndCr = (text: string): string => text.replace(/^\ufeff/, "").replaceAll("\r\n", "\n");

const ourEdit: Engine = async (bytes, edits) => {
  const plan = planEdits(bytes, edits);
  return {
    before: withoutBomAndCr(plan.oldText),
    after: withoutBomAndCr(plan.newText),
    diff: detailsOf("", plan).diff,
  };
};

/** pi's own tool, on a file in memory. */
const piEdit: Engine = async (bytes, edits) => {
  let after = "";
  const operations = {
    access: async (): Promise<void> => {},
    readFile: async (): Promise<Buffer> => bytes,
    writeFile: async (_path: string, text: string): Promise<void> => {
      after = text;
    },
  };
  const tool = createEditToolDefinition(".", { operations });
  const { details } = await tool.execute(
    "",
    { path: "the file", edits },
    undefined,
    undefined,
    {} as ExtensionToolContext,
  );
  return { before: withoutBomAndCr(bytes.toString()), after: withoutBomAndCr(after), diff: details?.diff ?? "" };
};

/** Any further argument, such as `replaceAll`, could make a preview false. */
function hasUsualShape(input: Input): boolean {
  const keys = (value: unknown): string =>
    Object.keys(value ?? {})
      .sort()
      .join();
  if (keys(input) === "content,path") return true;
  const { edits } = input;
  return keys(input) === "edits,path" && Array.isArray(edits) && edits.every((it) => keys(it) === "newText,oldText");
}

function summaryOf(tool: string, path: string, isNew: boolean, rows: string[]): string {
  const changed = rows.filter(isChanged);
  const added = changed.filter((row) => row.startsWith("+")).length;
  if (isNew) return `Creates ${path} with ${count(added, "line")}.`;
  const verb = tool === "write" ? "Overwrites" : "Edits";
  return `${verb} ${path}: ${count(added, "line")} added, ${changed.length - added} removed.`;
}
