// Checks what a script passed to `agent`, before anything is spent on it.
import { relative, sep } from "node:path";
import type { TSchema } from "typebox";
import { isInside, realPath, toolPath, tryLstat } from "../../lib/base/paths.ts";
import { equalsIgnoringCase, isRecord } from "../../lib/base/schema.ts";
import { oneLine } from "../../lib/base/text.ts";
import { READ_TOOLS, WRITE_TOOLS } from "../../lib/work/lanes/tools.ts";

/** All but the label decides the answer, and so whether a resumed run may replay it. */
export interface LaneCall {
  label: string;
  prompt: string;
  model?: string;
  schema?: TSchema;
  tools: string[];
  /** A real path. */
  cwd: string;
  isolated: boolean;
}

const OPTIONS = ["model", "schema", "tools", "cwd", "isolation", "label"];
const TYPES: unknown[] = ["object", "array", "string", "number", "integer", "boolean", "null"];
const SHAPES = ["type", "properties", "items", "enum", "const", "anyOf", "oneOf", "allOf", "not", "if", "$ref"];

export function readCall(prompt: unknown, given: unknown, project: string, available: string[]): LaneCall {
  if (typeof prompt !== "string" || !prompt.trim()) throw new Error("agent needs a prompt as its first argument.");
  const options = given ?? {};
  if (!isRecord(options)) throw new Error(`agent's second argument is an object with any of: ${OPTIONS.join(", ")}.`);
  const unknown = Object.keys(options).find((key) => !OPTIONS.includes(key));
  if (unknown) throw new Error(`agent has no option "${oneLine(unknown, 40)}". It has: ${OPTIONS.join(", ")}.`);
  const text = (key: string): string | undefined => {
    const value = options[key] ?? "";
    if (typeof value === "object") throw new Error(`agent's ${key} must be text.`);
    return String(value).trim() || undefined;
  };
  const isolation = text("isolation");
  if (isolation && !equalsIgnoringCase(isolation, "worktree"))
    throw new Error('isolation is "worktree", or is left out.');
  const usual = isolation ? [...READ_TOOLS, ...WRITE_TOOLS] : READ_TOOLS;
  return {
    label: oneLine(text("label") ?? prompt.slice(0, 400), 40),
    prompt,
    model: text("model"),
    schema: readSchema(options.schema),
    tools: readTools(options.tools ?? usual, available),
    cwd: readFolder(text("cwd") ?? ".", project),
    isolated: isolation !== undefined,
  };
}

function readSchema(schema: unknown): TSchema | undefined {
  if (schema === undefined || schema === null) return undefined;
  if (schema === true) return {};
  // `{ title: "string" }` is a valid schema that anything fits, which is never what its writer meant.
  const shaped = isRecord(schema) && (Object.keys(schema).length === 0 || SHAPES.some((key) => key in schema));
  if (shaped && [schema.type ?? []].flat().every((type) => TYPES.includes(type))) return schema;
  throw new Error('schema must be a JSON schema, such as { type: "array", items: { type: "string" } }.');
}

function readTools(given: unknown, available: string[]): string[] {
  const names = [given].flat().map((name) => {
    const known = available.find((tool) => equalsIgnoringCase(tool, String(name)));
    if (known) return known;
    throw new Error(`Lanes have no tool "${oneLine(String(name), 40)}". They can have: ${available.join(", ")}.`);
  });
  return [...new Set(names)].sort();
}

function readFolder(given: string, project: string): string {
  const folder = realPath(toolPath(given, project));
  if (!isInside(project, folder) || relative(project, folder).toLowerCase().split(sep).includes(".git")) {
    throw new Error(`cwd "${oneLine(given)}" is not among the project's files. Name a folder inside ${project}.`);
  }
  if (!tryLstat(folder)?.isDirectory()) throw new Error(`cwd "${oneLine(given)}" is not a folder. Check the path.`);
  return folder;
}
