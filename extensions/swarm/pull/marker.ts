// The hidden line that ends each post. It lets GitHub itself remember what was posted, for a machine with no memory.

import { deflateRawSync, inflateRawSync } from "node:zlib";
import { type Static, Type } from "typebox";
import { Value } from "typebox/value";
import {
  authorCanPush,
  nameOf,
  type PullReview,
  type ThreadComment,
} from "../../../lib/domain/github/pull-comments.ts";
import { SEVERITIES } from "../review/findings.ts";
import { choice } from "../schema.ts";

const MARKER = /\n<!-- pi-drydock review ([\w-]+) -->\s*$/;
const MAX_INFLATED_BYTES = 2 << 20;
const ACTIONS_BOT = "github-actions[bot]";

const record = Type.Object({
  id: Type.String(),
  file: Type.String(),
  line: Type.Integer({ minimum: 1 }),
  anchor: Type.Optional(Type.String()),
  /** A hash of its own line. */
  source: Type.String(),
  /** The change had deleted its file, so the line is one of the base. */
  deleted: Type.Optional(Type.Boolean()),
  severity: choice(SEVERITIES),
  verdict: choice(["CONFIRMED", "PLAUSIBLE", "UNVERIFIED"] as const),
  title: Type.String(),
  scenario: Type.String(),
});
const schema = Type.Object({
  version: Type.Literal(1),
  commit: Type.String({ pattern: "^[0-9a-f]{40,64}$" }),
  findings: Type.Array(record),
  /** The ids of earlier findings that this post calls fixed. */
  fixed: Type.Array(Type.String()),
  /** Those of them whose own line was gone. */
  edited: Type.Optional(Type.Array(Type.String())),
});

export type FindingRecord = Static<typeof record>;
export type Marker = Static<typeof schema>;

export function withMarker(
  text: string,
  commit: string,
  findings: FindingRecord[],
  fixed: string[] = [],
  edited?: string[],
): string {
  const marker: Marker = { version: 1, commit, findings, fixed, edited };
  return `${text}\n\n<!-- pi-drydock review ${deflateRawSync(JSON.stringify(marker)).toString("base64url")} -->`;
}

/** Anyone can type a marker. It counts at the very end of a post by this account, a writer, or the repository's Actions. */
export function markerIn(post: PullReview | ThreadComment): Marker | undefined {
  const packed = post.body.match(MARKER)?.[1];
  if (!packed || !(post.viewerDidAuthor || authorCanPush(post) || nameOf(post) === ACTIONS_BOT)) return undefined;
  try {
    const json = inflateRawSync(Buffer.from(packed, "base64url"), { maxOutputLength: MAX_INFLATED_BYTES });
    const marker: unknown = JSON.parse(json.toString());
    return Value.Check(schema, marker) ? marker : undefined;
  } catch {
    return undefined;
  }
}
