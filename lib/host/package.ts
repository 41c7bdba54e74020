import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const PACKAGE = fileURLToPath(new URL("../..", import.meta.url));

export const manifest: { name: string; version: string; pi: { extensions: string[] } } = JSON.parse(
  readFileSync(join(PACKAGE, "package.json"), "utf8"),
);
