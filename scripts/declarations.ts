// pi compiles every TypeScript file that an entry imports, and that is most of what a first start costs. JSON needs no
// compiling, so the tools' declarations and the settings' defaults are also kept as JSON, written from their schemas.
import { globSync } from "node:fs";
import { dirname, join } from "node:path";
import { defaultSettings } from "../lib/session/settings/schema.ts";
import { PACKAGE } from "./scripted/home.ts";

/** The text of each such file, by its path in the package. */
export async function declarations(): Promise<Map<string, string>> {
  const values = new Map<string, unknown>([["lib/session/settings/defaults.json", defaultSettings()]]);
  for (const schema of globSync("extensions/*/schema.ts", { cwd: PACKAGE })) {
    const { DECLARATION } = await import(join(PACKAGE, schema));
    if (DECLARATION) values.set(join(dirname(schema), "declaration.json"), DECLARATION);
  }
  return new Map([...values].map(([path, value]) => [path, `${JSON.stringify(value, null, 2)}\n`]));
}
