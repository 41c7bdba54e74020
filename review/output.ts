// A result in each format, for stdout and for the files of `--out`.
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { stripControls } from "../lib/base/text.ts";
import type { Format } from "./options.ts";
import type { Result } from "./result.ts";
import { sarifOf } from "./sarif.ts";
import { jsonWithoutCommands, withoutCommands } from "./streams.mjs";
import { summaryOf } from "./summary.ts";

export function render(result: Result, format: Format): string {
  const { report, text, error } = result;
  if (format === "text") return text && `${withoutCommands(stripControls(text))}\n`;
  if (format === "sarif") return jsonWithoutCommands(sarifOf(result));
  return jsonWithoutCommands({ ...(report ?? { version: 1, state: "failed" }), error });
}

export async function writeAllFormats(result: Result, folder: string): Promise<void> {
  const files = {
    "report.json": render(result, "json"),
    "report.sarif": render(result, "sarif"),
    "summary.md": summaryOf(result),
  };
  await Promise.all(Object.entries(files).map(([name, text]) => writeFile(join(folder, name), text)));
}
