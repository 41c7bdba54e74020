import { readFileSync, statSync } from "node:fs";
import { isSecretFile } from "./files.ts";

/** No file of settings or keys is larger, so such a file is judged by its name alone. */
const MAX_BYTES = 1 << 20;

/** `isSecretFile` for a file that may be missing or unreadable. `name` is its path as text. */
export function isSecretOnDisk(name: string, path: string | Buffer = name): boolean {
  return isSecretFile(name, () => {
    try {
      const file = statSync(path);
      return file.isFile() && file.size <= MAX_BYTES ? readFileSync(path, "utf8") : "";
    } catch {
      return "";
    }
  });
}
