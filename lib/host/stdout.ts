import { Writable } from "node:stream";

/** Writes to the real stdout. In print mode pi points `process.stdout.write` at stderr. */
export function writeToStdout(text: string): Promise<void> {
  return new Promise((done) => Writable.prototype.write.call(process.stdout, text, "utf8", () => done()));
}
