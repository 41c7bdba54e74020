// The one shape that the model is shown, and the folding into it of the shapes that models send.
import { refuseUnknownNames } from "../../lib/base/schema.ts";
import type { Edit } from "../../lib/domain/edit/plan.ts";

export interface EditRequest {
  path: string;
  edits: Edit[];
}

type Fields = Record<string, unknown>;

/** Throws where it would have to guess. pi's validation would turn a null newText into text. */
export function normalizeArguments(input: unknown): EditRequest {
  const top = fieldsOf(input);
  const items = [parseIfJson(top.edits) ?? []].flat().map((item) => fieldsOf(parseIfJson(item)));
  for (const [at, fields] of [top, ...items].entries()) {
    const { file_path, old_string, new_string, ...rest } = fields;
    // Models that know another agent's tool send its default, which is what this one does.
    for (const name of ["replace_all", "replaceAll"]) if (rest[name] === false) delete rest[name];
    if (at === 0) refuseUnknownNames(rest, ["path", "edits", "oldText", "newText"]);
    else refuseUnknownNames(rest, ["oldText", "newText", "path"], `edits[${at - 1}].`);
  }
  const edits = items.map((item, at) => editOf(item, `edits[${at}].`));
  if (items.length === 0 || (top.oldText ?? top.old_string) || (top.newText ?? top.new_string)) {
    const edit = editOf(top, "");
    if (!edits.some(({ oldText, newText }) => oldText === edit.oldText && newText === edit.newText)) edits.push(edit);
  }
  const [path, ...others] = new Set([top, ...items].flatMap((it) => [it.path, it.file_path]).filter(Boolean));
  if (typeof path !== "string") throw argumentError("path is missing.");
  if (others.length > 0) throw argumentError("The edits name different files. Make one call for each file.");
  return { path, edits };
}

function fieldsOf(value: unknown): Fields {
  return typeof value === "object" && value !== null ? (value as Fields) : {};
}

function editOf(fields: Fields, label: string): Edit {
  const text = (name: string, alias: string): string => {
    const value = fields[name] ?? fields[alias];
    if (fields[alias] && fields[alias] !== value) throw argumentError(`${label}${name} and ${alias} differ.`);
    if (typeof value === "string" || typeof value === "number" || typeof value === "boolean") return String(value);
    throw argumentError(`${label}${name} is missing or is not a string.`);
  };
  return { oldText: text("oldText", "old_string"), newText: text("newText", "new_string") };
}

/** Reads a string as JSON in which strings may hold raw line breaks and tabs. */
function parseIfJson(value: unknown): unknown {
  if (typeof value !== "string") return value;
  if (value.trim() === "") return undefined;
  let inString = false;
  const json = value.replace(/\\.|["\n\r\t]/gs, (token) => {
    if (token === '"') inString = !inString;
    return inString && /^\s$/.test(token) ? JSON.stringify(token).slice(1, -1) : token;
  });
  try {
    return JSON.parse(json);
  } catch (cause) {
    throw argumentError("edits is a string that is cut off or is not JSON.", { cause });
  }
}

function argumentError(problem: string, options?: ErrorOptions): Error {
  return new Error(
    `${problem} Nothing was changed. Send { path, edits: [{ oldText, newText }] }; newText "" deletes.`,
    options,
  );
}
