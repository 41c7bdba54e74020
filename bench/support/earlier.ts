import { execFileSync } from "node:child_process";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { PACKAGE } from "../../scripts/scripted/home.ts";

/** Puts the package as it was at `commit` into `folder/earlier`, and gives that path. It needs the repository's history. */
export function unpack(commit: string, folder: string): string {
  const input = execFileSync("git", ["archive", "--prefix=earlier/", commit], { cwd: PACKAGE, maxBuffer: 1 << 28 });
  execFileSync("tar", ["-x"], { cwd: folder, input });
  symlinkSync(join(PACKAGE, "node_modules"), join(folder, "earlier/node_modules"));
  return join(folder, "earlier");
}
