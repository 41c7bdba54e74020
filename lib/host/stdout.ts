import { Writable } from "node:stream";

/** Writes to the real stdout, and gives the error if that fails. In print mode pi points `process.stdout.write` at stderr. */
export function writeToStdout(text: string): Promise<Error | undefined> {
  return new Promise((done) =>
    Writable.prototype.write.call(process.stdout, text, "utf8", (error) => done(error ?? undefined)),
  );
}
