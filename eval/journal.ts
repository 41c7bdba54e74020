// Every trial that ended, one a line, so that a run which was stopped or killed goes on where it was.
import { appendFileSync, mkdirSync, readFileSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { lock } from "proper-lockfile";
import { messageOf } from "../lib/base/text.ts";
import type { Spend } from "../lib/work/models/spend.ts";
import type { Row } from "./suite.ts";

const VERSION = 1;
/** The wait is longer than the lock of a killed run takes to go stale. */
const LOCK = { stale: 5000, retries: { retries: 14, factor: 1, minTimeout: 500 }, onCompromised: (): void => {} };

export interface Entry {
  /** Changes with the case and with the package's code, so that old results are never mixed with new ones. */
  key: string;
  case: string;
  step: string;
  repeat: number;
  spend: Spend;
  ms: number;
  rows?: Row[];
  /** A trial with neither rows nor an error was stopped. */
  error?: string;
}

export interface Journal {
  entries: Entry[];
  add(entry: Entry): void;
  close(): Promise<void>;
}

/** `run` names the suite and the model. A folder holds the results of one. */
export async function openJournal(folder: string, run: string): Promise<Journal> {
  const path = join(folder, "trials.jsonl");
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    appendFileSync(path, "", { mode: 0o600 });
  } catch (error) {
    throw new Error(`Results cannot be saved in ${folder} (${messageOf(error)}). Name another folder with --out.`, {
      cause: error,
    });
  }
  const close = await lock(path, LOCK).catch((error) => {
    if (error.code !== "ELOCKED") throw error;
    throw new Error(`Another pi-drydock-eval is writing to ${folder}. Wait for it, or name another with --out.`, {
      cause: error,
    });
  });
  try {
    const entries = read(path, run);
    const add = (entry: Entry): void => {
      appendFileSync(path, `${JSON.stringify({ version: VERSION, run, ...entry })}\n`);
      entries.push(entry);
    };
    return { entries, add, close };
  } catch (error) {
    await close();
    throw error;
  }
}

function read(path: string, wanted: string): Entry[] {
  const bytes = readFileSync(path);
  // A kill may have cut the last line short.
  const whole = bytes.lastIndexOf("\n") + 1;
  const lines = new TextDecoder().decode(bytes.subarray(0, whole)).split("\n");
  const entries = lines.flatMap((line, at): Entry[] => {
    if (!line.trim()) return [];
    const { version, run, ...entry } = parse(line);
    if (version !== VERSION) {
      throw new Error(`Line ${at + 1} of ${path} is damaged or from a newer release. Remove it, or use another --out.`);
    }
    if (run !== wanted) throw new Error(`${path} holds results of ${run}, not ${wanted}. Use another --out.`);
    return [entry as Entry];
  });
  truncateSync(path, whole);
  return entries;
}

function parse(line: string): Partial<Entry> & { version?: number; run?: string } {
  try {
    return JSON.parse(line) ?? {};
  } catch {
    return {};
  }
}
