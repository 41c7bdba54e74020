// The format of pi's session files. We read them here because pi's own reader parses every line of every file.
import { createReadStream, mkdirSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { dirname } from "node:path";
import { parseSkillBlock, type SessionEntry, type SessionManager } from "@earendil-works/pi-coding-agent";
import { writeWholeFile } from "../base/replace-file.ts";
import { isRecord } from "../base/schema.ts";
import { oneLine } from "../base/text.ts";

export interface Header {
  id: string;
  cwd: string;
}

type Entry = Record<string, unknown>;

const TITLE_CHARS = 100;
/** pi writes an entry's type first, so a line's start tells whether it is worth parsing. */
const TYPE_BYTES = 40;

/**
 * Creates the file that `manager` has named, with its header and these entries, and gives its path. pi itself writes
 * none before the first message, and its appends would give each entry a new id and time.
 */
export function writeSessionFile(manager: SessionManager, entries: SessionEntry[]): string {
  const file = manager.getSessionFile();
  if (!file) throw new Error("This session is not saved. Start pi without --no-session.");
  const lines = [manager.getHeader(), ...entries].map((entry) => `${JSON.stringify(entry)}\n`);
  mkdirSync(dirname(file), { recursive: true });
  writeWholeFile(file, lines.join(""), { exclusive: true });
  return file;
}

/** A listed entry may be deleted before it is read, or may not be a file. Any other error is shown to the user. */
function isGone(error: unknown): boolean {
  return ["ENOENT", "ENOTDIR", "EISDIR"].includes((error as NodeJS.ErrnoException).code ?? "");
}

export async function namesIn(folder: string): Promise<string[]> {
  try {
    return await readdir(folder);
  } catch (error) {
    if (isGone(error)) return [];
    throw error;
  }
}

export async function sessionNamesIn(folder: string): Promise<string[]> {
  return (await namesIn(folder)).filter((name) => name.endsWith(".jsonl"));
}

/** The session's id, if it is a UUID and the file still has the name that pi gave it. */
export function idInFileName(name: string): string | undefined {
  return /^\d{4}-\d\d-\d\dT[\d-]+Z_([\da-f-]{36})\.jsonl$/.exec(name)?.[1];
}

/** Returns undefined when the file is not a session. */
export async function headerOf(file: string): Promise<Header | undefined> {
  let first: Entry | undefined;
  await forEachLine(file, 4096, (line) => {
    first = parse(line);
    return first !== undefined;
  });
  const { type, id, cwd } = first ?? {};
  return type === "session" && typeof id === "string" && typeof cwd === "string" && cwd ? { id, cwd } : undefined;
}

/** The latest name, which may be on any line, or else the first thing typed. */
export async function titleOf(file: string): Promise<string | undefined> {
  let name = "";
  let typed = "";
  await forEachLine(file, 256 * 1024, (line) => {
    const start = line.toString("latin1", 0, TYPE_BYTES);
    if (start.includes('"session_info"')) {
      const entry = parse(line);
      if (entry) name = typeof entry.name === "string" ? entry.name.trim() : "";
    } else if (!typed && start.includes('"message"')) typed = userTextOf(parse(line)?.message);
    return false;
  });
  return oneLine(name || typed, TITLE_CHARS) || undefined;
}

/** The time of the last entry written at or before `time`. Undefined if the session began later. */
export async function lastWriteAsOf(file: string, time: number): Promise<number | undefined> {
  let last: number | undefined;
  await forEachLine(file, 256 * 1024, (line) => {
    const at = Date.parse(String(parse(line)?.timestamp));
    if (at <= time) last = at;
    return at > time;
  });
  return last;
}

function userTextOf(message: unknown): string {
  if (!isRecord(message) || message.role !== "user") return "";
  const parts: unknown[] = Array.isArray(message.content) ? message.content : [{ text: message.content }];
  const text = parts
    .map((part) => (isRecord(part) && typeof part.text === "string" ? part.text : ""))
    .join(" ")
    .trim();
  return expandedSkillAsCommand(text) ?? text;
}

/** pi saves a skill's whole text in place of the command. This gives the command, if `text` is such a message. */
export function expandedSkillAsCommand(text: string): string | undefined {
  const skill = parseSkillBlock(text);
  return skill ? `/skill:${skill.name} ${skill.userMessage ?? ""}`.trim() : undefined;
}

/** Like pi, passes over a line that a crash left half written. */
function parse(line: Buffer): Entry | undefined {
  try {
    const entry: unknown = JSON.parse(line.toString().trim());
    return isRecord(entry) ? entry : undefined;
  } catch {
    return undefined;
  }
}

/** Calls `visit` with each undecoded line, until it returns true. */
async function forEachLine(file: string, chunkBytes: number, visit: (line: Buffer) => boolean): Promise<void> {
  let begun: Buffer[] = [];
  try {
    for await (const chunk of createReadStream(file, { highWaterMark: chunkBytes }) as AsyncIterable<Buffer>) {
      let from = 0;
      for (let end = chunk.indexOf(10); end >= 0; end = chunk.indexOf(10, from)) {
        const rest = chunk.subarray(from, end);
        if (visit(begun.length > 0 ? Buffer.concat([...begun, rest]) : rest)) return;
        begun = [];
        from = end + 1;
      }
      begun.push(chunk.subarray(from));
    }
    visit(Buffer.concat(begun));
  } catch (error) {
    if (!isGone(error)) throw error;
  }
}
