// The answers of a run's finished lanes, one JSON line each. Appending, a crash can tear only the last line.
import { createHash } from "node:crypto";
import { appendFileSync, existsSync, readFileSync } from "node:fs";
import { runFolder } from "./records.ts";

export interface Entry {
  key: string;
  value: unknown;
  /** The path of the worktree that holds the lane's changes. */
  worktree?: string;
  /** A later lane may get the same path, but not the same id. */
  worktreeId?: string;
}

const VERSION = 1;
const pathOf = (runId: string): string => runFolder(runId, "journal.jsonl");

export class Journal {
  readonly #path: string;
  readonly #earlier = new Map<string, Entry>();
  readonly #seen = new Map<string, number>();

  /** All of the resumed run's entries are carried over at once, so that this run can be resumed in its turn. */
  constructor(runId: string, resumed?: string) {
    this.#path = pathOf(runId);
    if (!resumed || !existsSync(pathOf(resumed))) return;
    for (const line of readFileSync(pathOf(resumed), "utf8").split("\n")) {
      const entry = parse(line);
      if (!entry) continue;
      this.#earlier.set(entry.key, entry);
      this.add(entry);
    }
  }

  /** Equal calls are numbered: a script that asks three times wants three answers. */
  keyOf(call: unknown): string {
    const hash = createHash("sha256").update(JSON.stringify(call)).digest("base64url");
    const nth = (this.#seen.get(hash) ?? 0) + 1;
    this.#seen.set(hash, nth);
    return `${hash}/${nth}`;
  }

  replay(key: string): Entry | undefined {
    return this.#earlier.get(key);
  }

  add(entry: Entry): void {
    appendFileSync(this.#path, `${JSON.stringify({ version: VERSION, ...entry })}\n`, { mode: 0o600 });
  }
}

/** A line that cannot be read only means that its lane runs again. */
function parse(line: string): Entry | undefined {
  try {
    const entry = JSON.parse(line);
    return entry.version === VERSION && typeof entry.key === "string" ? entry : undefined;
  } catch {
    return undefined;
  }
}
