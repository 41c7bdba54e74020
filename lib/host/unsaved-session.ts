// pi writes no file for a session until it has a prompt or an answer, so one of slash commands alone is lost at exit.
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";

type Manager = ExtensionContext["sessionManager"];

/** The private parts of pi's `SessionManager`. Once `flushed` is set, it appends each entry to the file. */
interface Writer {
  flushed?: boolean;
  _rewriteFile?(): void;
}

/** Whether the session is meant to have a file, and has none yet. */
export function isUnsaved(manager: Manager): boolean {
  return manager.getSessionFile() !== undefined && (manager as Writer).flushed === false;
}

export function saveNow(manager: Manager): void {
  const writer = manager as Writer;
  if (!writer._rewriteFile) return;
  writer._rewriteFile();
  writer.flushed = true;
}
