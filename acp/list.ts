// `session/list`: the user's pi sessions, last written first. Only the files of the page are read.
import { createHash } from "node:crypto";
import { statSync } from "node:fs";
import { isAbsolute } from "node:path";
import type { ListSessionsRequest, ListSessionsResponse } from "@agentclientprotocol/sdk";
import { realPath } from "../lib/base/paths.ts";
import { type Header, headerOf, lastWriteAsOf, sessionNamesIn, titleOf } from "../lib/host/session-file.ts";
import { invalidParams } from "./errors.ts";
import { rememberFolderOf, sessionDirs } from "./saved.ts";

const PAGE = 50;
const MAY_BE_GONE = { throwIfNoEntry: false } as const;

/** Pages are cut by this key and not by a count of threads, so that threads may be added and removed between pages. */
interface SortKey {
  at: number;
  name: string;
}

interface Candidate extends SortKey {
  file: string;
  updated: number;
}

interface Cursor extends SortKey {
  /** When the first page was made, and the latest write that it knew of. */
  began: number;
  latest: number;
}

export async function listThreads({ cwd, cursor }: ListSessionsRequest = {}): Promise<ListSessionsResponse> {
  if (cwd != null && !isAbsolute(cwd)) throw invalidParams("cwd must be an absolute path");
  const project = cwd == null ? undefined : realPath(cwd);
  const after = cursor == null ? undefined : decode(cursor, project);
  const all = await candidatesIn(await sessionDirs(cwd ?? undefined));
  // File times have fractions of a millisecond.
  const now = Date.now() + 1;
  const began = after?.began ?? now;
  const latest = after?.latest ?? all.reduce((most, { at }) => (at <= now && at > most ? at : most), 0);
  const waiting = (after ? await afterCursor(after, all, now) : all).sort(order);

  // Finding one thread more than a page holds shows that there is a next page.
  const found: (Candidate & Header)[] = [];
  while (found.length <= PAGE && waiting.length > 0) {
    const batch = waiting.splice(0, PAGE + 1);
    for (const [index, header] of (await Promise.all(batch.map(({ file }) => headerOf(file)))).entries()) {
      if (header && (!project || realPath(header.cwd) === project))
        found.push({ ...(batch[index] as Candidate), ...header });
    }
  }
  if (cwd && found.length > 0) await rememberFolderOf(cwd);

  const page = found.slice(0, PAGE);
  const sessions = await Promise.all(
    page.map(async (thread) => ({
      sessionId: thread.id,
      // A client that groups threads by folder knows it by the path that it gave.
      cwd: cwd ?? thread.cwd,
      title: await titleOf(thread.file),
      updatedAt: new Date(thread.updated).toISOString(),
    })),
  );
  const last = found.length > PAGE ? page.at(-1) : undefined;
  if (!last) return { sessions };
  return { sessions, nextCursor: encode({ at: last.at, name: last.name, began, latest }, project) };
}

/** Every file is asked for its time, since a terminal's write to an old thread shows nowhere else. */
async function candidatesIn(folders: string[]): Promise<Candidate[]> {
  const candidates: Candidate[] = [];
  // Other threads of the process read the next folders meanwhile.
  await Promise.all(
    folders.map(async (folder) => {
      for (const name of await sessionNamesIn(folder)) {
        const file = `${folder}/${name}`;
        // Several times as fast as the promise form.
        const at = statSync(file, MAY_BE_GONE)?.mtimeMs;
        if (at !== undefined) candidates.push({ file, name, at, updated: at });
      }
    }),
  );
  return candidates;
}

/** A thread written to since the first page keeps the place that it had then, or no page would show it. */
async function afterCursor(cursor: Cursor, all: Candidate[], now: number): Promise<Candidate[]> {
  for (const candidate of all) {
    if (candidate.at <= cursor.latest || candidate.at > now) continue;
    candidate.at = (await lastWriteAsOf(candidate.file, cursor.began - 1)) ?? candidate.at;
  }
  return all.filter((candidate) => candidate.name !== cursor.name && order(cursor, candidate) < 0);
}

function order(a: SortKey, b: SortKey): number {
  return b.at - a.at || (a.name < b.name ? 1 : -1);
}

function encode(cursor: Cursor, project: string | undefined): string {
  return withChecksum(Buffer.from(JSON.stringify(cursor)).toString("base64url"), project);
}

function decode(cursor: string, project: string | undefined): Cursor {
  const [body = ""] = cursor.split(".", 1);
  if (cursor !== withChecksum(body, project)) {
    throw invalidParams("this cursor is not from this list; list again without a cursor");
  }
  return JSON.parse(Buffer.from(body, "base64url").toString());
}

/** A checksum is enough: a cursor grants nothing, and so no key has to be stored. */
function withChecksum(body: string, project = ""): string {
  return `${body}.${createHash("sha256").update(`threads 1\0${project}\0${body}`).digest("base64url").slice(0, 16)}`;
}
