// pi under Bun, and as the standalone binary that its makers build.
import { execFileSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, renameSync, rmSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { PACKAGE, PI } from "./world.ts";

export const BUN = join(PACKAGE, ".tools/bun/node_modules/.bin/bun");

/** Built once for each version of pi and Bun, with the options of pi's own `build:binary` script. */
export function standalonePi() {
  const source = realpathSync(join(PI, "../../.."));
  const { version, scripts } = JSON.parse(readFileSync(join(source, "package.json"), "utf8"));
  const bun = execFileSync(BUN, ["--version"], { encoding: "utf8" }).trim();
  const folder = join(PACKAGE, ".tools/bun", `pi-${version}-bun-${bun}`);
  if (existsSync(folder)) return join(folder, "pi");
  const draft = mkdtempSync(`${folder}-`);
  const options = scripts["build:binary"].match(/bun build((?: --\S+)+)/)[1].trim();
  const entries = ["bun/cli.js", "utils/image-resize-worker.js", "extensions/codemode/worker.js"];
  const words = [...options.split(" "), ...entries.map((it) => join(source, "dist", it))];
  execFileSync(BUN, ["build", ...words, "--outfile", join(draft, "pi")], { cwd: draft, stdio: "pipe" });
  const photon = dirname(createRequire(join(source, "package.json")).resolve("@silvia-odwyer/photon-node"));
  mkdirSync(join(draft, "theme"));
  cpSync(join(source, "dist/modes/interactive/theme"), join(draft, "theme"), { recursive: true });
  cpSync(join(source, "package.json"), join(draft, "package.json"));
  cpSync(join(photon, "photon_rs_bg.wasm"), join(draft, "photon_rs_bg.wasm"));
  // Another test may have been first.
  if (existsSync(folder)) rmSync(draft, { recursive: true });
  else renameSync(draft, folder);
  return join(folder, "pi");
}
