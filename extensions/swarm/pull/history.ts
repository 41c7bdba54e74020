// Sorts what was said on a pull request: our findings that still stand, people's open threads, and dismissals.

import { listSome, oneLine } from "../../../lib/base/text.ts";
import type { Gh } from "../../../lib/domain/github/gh.ts";
import { authorCanPush, nameOf, type ThreadComment } from "../../../lib/domain/github/pull-comments.ts";
import { canPush, type Discussion } from "../../../lib/domain/github/pull-discussion.ts";
import type { ReviewedCode } from "../review/code.ts";
import { digest } from "../review/digest.ts";
import type { Finding, Raised } from "../review/findings.ts";
import type { Dismissal } from "../review/memory/dismissals.ts";
import { placeAt } from "../review/place.ts";
import { type FindingRecord, markerIn } from "./marker.ts";

const MAX_ACCESS_LOOKUPS = 30;
const MAX_NEIGHBOURS = 20;

type Thread = Discussion["threads"][number];

/** A finding of an earlier post, at its present line. */
export interface Posted {
  finding: Finding & { raised: Raised };
  commit: string;
  /** Its own line is no longer in the file. */
  edited: boolean;
  /** What people with write access have answered. */
  replies: ThreadComment[];
}

export interface OpenThread extends Pick<Thread, "path" | "line" | "comments"> {
  raised: Raised;
}

export interface History {
  /** Neither fixed nor dismissed. */
  posted: Posted[];
  /** Called fixed when their line went, and it is back. They are no longer raised. */
  returned: Finding[];
  /** Begun by others than us, writers' first. */
  threads: OpenThread[];
  /** Their ids are negative, and their code may have changed since. */
  dismissals: Dismissal[];
  warnings: string[];
}

export async function historyOf(gh: Gh, discussion: Discussion, code: ReviewedCode): Promise<History> {
  const history: History = { posted: [], returned: [], threads: [], dismissals: [], warnings: [] };
  const posts = [
    ...discussion.reviews.map((post) => ({ post, thread: undefined })),
    ...discussion.threads.map((thread) => ({ post: thread.comments[0] as ThreadComment, thread })),
  ].map((it) => ({ ...it, marker: markerIn(it.post) }));
  const fixed = new Set(posts.flatMap(({ marker }) => marker?.fixed ?? []));
  const edited = new Set(posts.flatMap(({ marker }) => marker?.edited ?? []));
  const records = posts.flatMap(({ marker }) => marker?.findings ?? []).filter(({ id }) => !fixed.has(id));
  const access = new Map<string, boolean | undefined>();
  const isDismissed = async (thread?: Thread): Promise<boolean> => {
    const login = thread?.isResolved && thread.resolvedBy?.login;
    if (!login) return false;
    if (!access.has(login))
      access.set(login, access.size < MAX_ACCESS_LOOKUPS ? await canPush(gh, discussion, login) : undefined);
    return access.get(login) === true;
  };

  for (const { post, thread, marker } of posts) {
    const replies = thread?.comments.slice(1).filter(authorCanPush) ?? [];
    for (const record of marker?.findings.filter(({ id }) => !fixed.has(id) || edited.has(id)) ?? []) {
      const file = await code.fileOf({ ...record, lineHash: record.source });
      if (code.isWithheld(file)) continue;
      if (fixed.has(record.id)) {
        const placed = await placeOf(code, { ...record, file }, { key: record.id, url: post.url });
        if (!placed.edited) history.returned.push({ ...placed.finding, raised: undefined });
      } else if (await isDismissed(thread)) {
        const beside = neighboursOf(record, records);
        history.dismissals.push({ ...record, ...dismissalBy(record.id, replies), file, beside });
      } else {
        const placed = await placeOf(code, { ...record, file }, { key: record.id, url: post.url });
        history.posted.push({ ...placed, commit: marker?.commit ?? "", replies });
      }
    }
    if (marker || !thread || code.isWithheld(thread.path)) continue;
    // An outsider can rewrite their comment after it was resolved, so their thread dismisses nothing.
    if (thread.isResolved && !authorCanPush(post)) continue;
    const { id, path: file, line } = thread;
    if (!(await isDismissed(thread))) {
      history.threads.push({ ...thread, raised: { key: id, url: post.url, by: nameOf(post) } });
    } else if (line) {
      const words = { title: oneLine(post.body), scenario: post.body, severity: "critical" as const };
      const place = { file, line, anchor: await code.anchor(file, line), beside: [] };
      history.dismissals.push({ ...words, ...place, ...dismissalBy(id, replies) });
    }
  }
  history.threads.sort((a, b) => +b.comments.some(authorCanPush) - +a.comments.some(authorCanPush));
  const unknown = [...access].flatMap(([login, known]) => (known === undefined ? oneLine(login, 60) : []));
  if (unknown.length > 0) {
    history.warnings.push(
      `Threads resolved by ${listSome(unknown)} dismiss nothing: GitHub did not say who has write access. It does once they have reviewed or replied.`,
    );
  }
  return history;
}

function dismissalBy(key: string, replies: ThreadComment[]): Pick<Dismissal, "id" | "repo" | "reason"> {
  const id = -1 - Buffer.from(digest([key]), "base64url").readUIntBE(0, 6);
  return { id, repo: "", reason: replies.at(-1)?.body ?? "resolved on GitHub" };
}

function neighboursOf(record: FindingRecord, all: FindingRecord[]): Dismissal["beside"] {
  return all
    .filter(({ id, file, title }) => file === record.file && id !== record.id && title !== record.title)
    .map(({ line, anchor, title, scenario }) => ({ offset: line - record.line, anchor, title, scenario }))
    .sort((a, b) => Math.abs(a.offset) - Math.abs(b.offset))
    .slice(0, MAX_NEIGHBOURS);
}

async function placeOf(
  code: ReviewedCode,
  record: FindingRecord,
  raised: Raised,
): Promise<Pick<Posted, "finding" | "edited">> {
  const { file, severity, title, scenario, verdict } = record;
  const lines = await code.lines(file);
  const line = (await code.currentLineOf(record)) ?? (await code.lineWith({ ...record, lineHash: record.source }));
  const isDeleted = code.changed(file)?.note === "deleted";
  // A file that has become unreadable was not thereby mended.
  const isUnread = code.changed(file) !== undefined && lines.length === 0 && !isDeleted;
  const place = await placeAt(code, file, line ?? record.line);
  const judged = { verdict, reason: "Posted by an earlier review.", status: "still open" as const };
  return {
    finding: { ...place, ...judged, severity, title, scenario, angles: ["correctness"], duplicates: [], raised },
    edited: !isUnread && (line === undefined || isDeleted !== (record.deleted ?? false)),
  };
}
