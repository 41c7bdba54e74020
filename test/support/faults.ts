// Lets a test step in before each synchronous call of `node:fs`, to fail it, to stop there, or to save a file.
import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";

export const TAKES_SPACE = ["writeSync", "writeFileSync", "copyFileSync", "mkdirSync", "symlinkSync", "linkSync"];
export const CHANGES = [
  ...TAKES_SPACE,
  ...["openSync", "renameSync", "unlinkSync", "rmSync", "rmdirSync"],
  ...["chmodSync", "fchmodSync", "chownSync", "ftruncateSync", "fsyncSync"],
];
const READS = ["lstatSync", "readSync", "readlinkSync", "readdirSync", "readFileSync", "closeSync"];

/**
 * `before(name, args)` may throw in the call's place, and its own calls are not seen. A `writeSync` writes only half of
 * what it is given, so that faults also fall in the middle of a file, and nothing is flushed. Gives the undo function.
 */
export function interceptFs(before) {
  const real = Object.fromEntries([...CHANGES, ...READS].map((name) => [name, fs[name]]));
  let inside = false;
  for (const name of Object.keys(real)) {
    fs[name] = (...args) => {
      if (inside) return real[name](...args);
      inside = true;
      try {
        before(name, args);
        if (name === "writeSync" && args[3] > 8) args[3] >>= 1;
        return name === "fsyncSync" ? undefined : real[name](...args);
      } finally {
        inside = false;
      }
    };
  }
  syncBuiltinESMExports();
  return () => {
    Object.assign(fs, real);
    syncBuiltinESMExports();
  };
}
