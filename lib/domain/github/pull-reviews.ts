// Posts one review on a pull request, and tells which lines can take a comment.

import { apiPath, get, list, send } from "./api.ts";
import { faultOf, type GhError } from "./faults.ts";
import type { Gh } from "./gh.ts";

/** GitHub's limit for a review's text, and for each comment's. */
export const MAX_BODY_CHARS = 65_536;

/** Lines of the new file, both included. */
export interface LineRange {
  from: number;
  to: number;
}

export interface LineComment extends LineRange {
  path: string;
  body: string;
}

/** By path. One comment that is not within one hunk makes GitHub refuse the whole review. */
export type Hunks = Map<string, LineRange[]>;

/** A binary or very large file has no patch. */
type FileJson = { filename: string; patch?: string };

/** For the pull request's present head. GitHub lists 3,000 files at most. */
export async function hunksOfPull(gh: Gh, number: number): Promise<Hunks> {
  return hunksIn(await list<FileJson>(gh, `pulls/${number}/files`));
}

/** For an earlier head. GitHub lists 300 files at most. */
export async function hunksBetween(gh: Gh, base: string, head: string): Promise<Hunks> {
  return hunksIn((await get<{ files?: FileJson[] }>(gh, apiPath`compare/${base}...${head}`)).files ?? []);
}

function hunksIn(files: FileJson[]): Hunks {
  const rangesOf = (patch: string): LineRange[] =>
    [...patch.matchAll(/(?:^|\n)@@ -[\d,]+ \+(\d+)(?:,(\d+))? @@/g)].map(([, start, lines = 1]) => ({
      from: Number(start),
      to: Number(start) + Number(lines) - 1,
    }));
  return new Map(files.map(({ filename, patch = "" }) => [filename, rangesOf(patch)]));
}

export function isInOneHunk(hunks: Hunks, path: string, { from, to }: LineRange): boolean {
  return hunks.get(path)?.some((hunk) => hunk.from <= from && to <= hunk.to) ?? false;
}

/** It neither approves nor requests changes. Gives the review's address. */
export async function postReview(
  gh: Gh,
  number: number,
  review: { commit: string; body: string; comments: LineComment[] },
): Promise<string> {
  const comments = review.comments.map(({ path, body, from, to }) => ({
    ...{ path, body, line: to, side: "RIGHT" },
    ...(from < to && { start_line: from, start_side: "RIGHT" }),
  }));
  const sent = { commit_id: review.commit, event: "COMMENT", body: review.body, comments };
  return (await send<{ html_url: string }>(gh, "POST", `pulls/${number}/reviews`, sent)).html_url;
}

/** A 422: GitHub has kept nothing of the review. */
export function isUnprocessable(error: unknown): error is GhError {
  return faultOf(error) === "refused" && /HTTP 422/.test((error as GhError).detail);
}
