// Cargo compiles a file only if it is the root of a crate, or something near it names it.
import { globSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { presentText } from "./changes.ts";

const CRATE_ROOT = /\/(?:lib|main|(?:tests|examples|benches|bin)\/(?!mod\.rs)[^/]+)\.rs$/;

export function isUncompiledRust(path: string): boolean {
  if (!path.endsWith(".rs") || CRATE_ROOT.test(path)) return false;
  const module = path.replace(/(?:\/mod)?\.rs$/, "");
  const [folder, name] = [dirname(module), basename(module).replace(/\W/g, ".")];
  const naming = new RegExp(`^[^/\\n]*(?:\\bmod (?:r#)?${name};|"(?:.*/)?${name}(?:/mod)?\\.rs")`, "m");
  return !globSync(["*.rs", "../*.rs", "{.,..}/Cargo.toml"], { cwd: folder }).some((it) =>
    naming.test(presentText(join(folder, it)) ?? ""),
  );
}
