import { execFileSync } from "node:child_process";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { PACKAGE, writeFiles } from "../../scripts/scripted/home.ts";

/** Earlier commits need `write-file-atomic`, which is not installed here. No figure depends on how they write a file. */
const WRITER = `const { renameSync, writeFileSync } = require("node:fs");
module.exports = async (path, data, options) => {
  writeFileSync(path + ".new", data, options);
  renameSync(path + ".new", path);
};
`;

/** Puts the package as it was at `commit` into `folder/earlier`, and gives that path. It needs the repository's history. */
export function unpack(commit: string, folder: string): string {
  const input = execFileSync("git", ["archive", "--prefix=earlier/", commit], { cwd: PACKAGE, maxBuffer: 1 << 28 });
  execFileSync("tar", ["-x"], { cwd: folder, input });
  symlinkSync(join(PACKAGE, "node_modules"), join(folder, "earlier/node_modules"));
  writeFiles(folder, { "node_modules/write-file-atomic/index.js": WRITER });
  return join(folder, "earlier");
}
