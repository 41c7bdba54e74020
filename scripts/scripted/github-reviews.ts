// The stand-in GitHub's GraphQL: threads, reviews, permissions and the merge state, which it computes from a real remote.
import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import type { GitHub, Pull } from "./github.ts";
import type { Reply, Request } from "./github-http.ts";

/** The account that gh is logged in to, unless `Reviews.viewer` is changed. */
export const VIEWER = "me";
const MAX_PAGE = 100;
const MAX_BODY = 65_536;

export interface Comment {
  /** A bot's ends in `[bot]`. */
  by: string;
  body: string;
  /** It is in a review that its author has not sent. */
  pending?: boolean;
}

export interface Thread {
  comments: Comment[];
  path?: string;
  /** Null once the thread is outdated. */
  line?: number | null;
  /** The first line of a range. */
  startLine?: number;
  /** Who resolved it. `true` is the pull request's author. */
  resolved?: boolean | string;
  /** Default: 1. */
  pull?: number;
}

export interface Reviews {
  /** These are only added to. The comments are on pull request 1, as are the others unless they name another. */
  threads: Thread[];
  reviews: (Comment & { state: "APPROVED" | "CHANGES_REQUESTED" | "COMMENTED"; pull?: number; commit?: string })[];
  comments: Comment[];
  author: string;
  /** `github-actions[bot]` for the token of Actions. */
  viewer: string;
  writers: string[];
  /** The base's rules. */
  rules: { upToDate?: boolean; approval?: boolean; resolvedThreads?: boolean };
  merged: boolean;
  /** How many reads after a push to either branch find the merge state unknown. */
  unknownReads: number;
  /** The points that GraphQL has left. */
  points: number;
  /** The REST requests that were answered 304, and so are free. */
  free: number;
  onReady?(): void;
}

type Node = Record<string, unknown>;

export function addReviews(github: GitHub, origin: string): Reviews {
  const state: Reviews = {
    ...{ threads: [], reviews: [], comments: [], author: VIEWER, viewer: VIEWER, writers: [VIEWER, "ada"], rules: {} },
    ...{ merged: false, unknownReads: 0, points: 5000, free: 0 },
  };
  const merges = mergeStates(origin, state);
  const answer = (request: Request): Reply => {
    const { query, variables } = JSON.parse(request.body);
    const errors = (type: string, message: string): Reply => ({ body: { data: null, errors: [{ type, message }] } });
    // Each connection is fetched once for each node of the one around it.
    const cost = Math.max(1, Math.round((/reviewThreads/.test(query) ? MAX_PAGE + 2 : 1) / 100));
    if (state.points < cost) return errors("RATE_LIMITED", "API rate limit exceeded");
    state.points -= cost;
    if ([...query.matchAll(/first: (\d+)/g)].some(([, size]) => Number(size) > MAX_PAGE))
      return errors("EXCESSIVE_PAGINATION", "Requesting more than 100 records exceeds the limit");
    if (variables.body?.length > MAX_BODY) return errors("UNPROCESSABLE", "Body is too long");
    const number = variables.number ?? Number(variables.id.match(/^PR_(\d+)$/)?.[1] ?? 1);
    const pull = github.pulls.find((it) => it.number === number);
    const data = pull && resolve(state, pull, query, variables, () => merges(pull));
    return data ? { body: { data } } : errors("NOT_FOUND", "Could not resolve to a node");
  };
  const glance = ({ headers }: Request, number = ""): Reply | undefined => {
    const pull = github.pulls.find((it) => it.number === Number(number));
    if (!pull) return undefined;
    const { headRefOid: sha, baseRefOid, mergeStateStatus } = merges(pull);
    // Resolving a thread does not count as an update.
    const updates = [pull.draft, state.threads.flatMap((it) => it.comments).length, state.reviews.length];
    const head = {
      sha,
      ref: pull.head.replace(/^.*:/, ""),
      label: pull.head.includes(":") ? pull.head : `o:${pull.head}`,
      repo: { full_name: `${pull.head.match(/^(.*):/)?.[1] ?? "o"}/r` },
    };
    const more = { updated_at: updates.join(), mergeable_state: mergeStateStatus.toLowerCase() };
    const base = { ref: pull.base, sha: baseRefOid, repo: { full_name: "o/r" } };
    const merged = pull.state === "closed" && state.merged;
    const body = { ...pull, head, base, merged, user: { login: state.author }, ...more };
    const etag = `W/"${createHash("sha1").update(JSON.stringify(body)).digest("hex")}"`;
    if (headers["if-none-match"] !== etag) return { body, headers: { etag } };
    state.free++;
    return { status: 304, headers: { etag }, chunks: [] };
  };
  github.routes.unshift([/^POST (?:\/api)?\/graphql$/, answer], [/^GET \/pulls\/(\d+)$/, glance]);
  return state;
}

interface MergeState {
  headRefOid: string;
  baseRefOid: string;
  mergeable: string;
  mergeStateStatus: string;
  reviewDecision: string | null;
}

function mergeStates(origin: string, state: Reviews): (pull: Pull) => MergeState {
  const git = (...args: string[]): { status: number | null; stdout: string } =>
    spawnSync("git", args, { cwd: origin, encoding: "utf8" });
  let known = { tips: "", conflicts: false, behind: false, reads: 0 };
  return (pull) => {
    const pullRef = `refs/pull/${pull.number}/head`;
    const onlyThere = pull.head.includes(":") && git("rev-parse", "--verify", pullRef).status === 0;
    const tips = git("rev-parse", onlyThere ? pullRef : pull.head.replace(/^.*:/, ""), pull.base).stdout;
    const [headRefOid = "", base = ""] = tips.split("\n");
    if (tips !== known.tips) {
      const behind = git("merge-base", "--is-ancestor", base, headRefOid).status !== 0;
      known = {
        tips,
        behind,
        conflicts: behind && git("merge-tree", "--write-tree", headRefOid, base).status === 1,
        reads: 0,
      };
    }
    const opinions = latestOpinions(state).filter(({ by }) => state.writers.includes(by));
    const has = (word: string): boolean => opinions.some((it) => it.state === word);
    const decision = has("CHANGES_REQUESTED") ? "CHANGES_REQUESTED" : has("APPROVED") ? "APPROVED" : "REVIEW_REQUIRED";
    const reviewDecision = state.rules.approval ? decision : null;
    const is = (mergeable: string, mergeStateStatus: string): MergeState => ({
      headRefOid,
      baseRefOid: base,
      mergeable,
      mergeStateStatus,
      reviewDecision,
    });
    if (known.reads++ < state.unknownReads) return is("UNKNOWN", "UNKNOWN");
    if (known.conflicts) return is("CONFLICTING", "DIRTY");
    if (known.behind && state.rules.upToDate) return is("MERGEABLE", "BEHIND");
    const unresolved = state.rules.resolvedThreads && state.threads.some((it) => !it.resolved);
    return is("MERGEABLE", unresolved || (reviewDecision ?? "APPROVED") !== "APPROVED" ? "BLOCKED" : "CLEAN");
  };
}

function latestOpinions({ reviews }: Reviews): Reviews["reviews"] {
  return [...new Map(reviews.filter((it) => it.state !== "COMMENTED").map((it) => [it.by, it])).values()];
}

function page(nodes: Node[], after?: string | null): Node {
  const end = Number(after ?? 0) + MAX_PAGE;
  return {
    nodes: nodes.slice(end - MAX_PAGE, end),
    pageInfo: { hasNextPage: end < nodes.length, endCursor: `${end}` },
  };
}

function resolve(
  state: Reviews,
  pull: Pull,
  query: string,
  { id = "", after, body = "" }: Record<string, string | undefined>,
  mergeState: () => MergeState,
): Node | undefined {
  const comment = ({ by, body }: Comment, id: string): Node => {
    const author = { login: by.replace(/\[bot\]$/, ""), __typename: by.endsWith("[bot]") ? "Bot" : "User" };
    return { id, url: `${pull.html_url}#${id}`, body, author, viewerDidAuthor: by === state.viewer };
  };
  const canPush = ({ by }: Comment): Node => ({
    authorCanPushToRepository: state.writers.includes(by) && !by.endsWith("[bot]"),
  });
  const inThread = ({ comments }: Thread, thread: number): Node[] =>
    comments.flatMap((it, at) => {
      const pullRequestReview = { state: it.pending ? "PENDING" : "COMMENTED", ...canPush(it) };
      return it.pending && it.by !== state.viewer ? [] : { ...comment(it, `C_${thread}_${at}`), pullRequestReview };
    });
  const isHere = (it: { pull?: number }): boolean => (it.pull ?? 1) === pull.number;
  const own = { ...state, reviews: state.reviews.filter(isHere), comments: pull.number === 1 ? state.comments : [] };
  const lists: Record<string, Node[]> = {
    reviewThreads: state.threads.flatMap((it, at) => {
      const { resolved, path = "src/cart.js", line = 1 } = it;
      const resolvedBy = resolved ? { login: resolved === true ? state.author : resolved } : null;
      const facts = { id: `T_${at}`, isResolved: !!resolved, resolvedBy, isOutdated: line === null, path, line };
      return isHere(it) ? { ...facts, comments: page(inThread(it, at)) } : [];
    }),
    reviews: own.reviews.flatMap((it, at) =>
      it.pending && it.by !== state.viewer
        ? []
        : { ...comment(it, `R_${at}`), state: it.pending ? "PENDING" : it.state, ...canPush(it) },
    ),
    latestOpinionatedReviews: latestOpinions(own).map((it) => {
      return { ...comment(it, `R_${own.reviews.indexOf(it)}`), state: it.state, ...canPush(it) };
    }),
    comments: own.comments.map((it, at) => comment(it, `I_${at}`)),
  };
  const threadAt = Number(id.match(/^T_(\d+)$/)?.[1]);
  const thread = state.threads[threadAt];
  if (query.includes("addPullRequestReviewThreadReply")) {
    // A review that the user has begun takes the reply in.
    const pending = state.threads.some((it) => it.comments.some(({ by, pending }) => pending && by === state.viewer));
    thread?.comments.push({ by: state.viewer, body, pending });
    return thread && { reply: { comment: { state: pending ? "PENDING" : "SUBMITTED" } } };
  }
  if (query.includes("addComment"))
    return { addComment: { clientMutationId: `${state.comments.push({ by: state.viewer, body })}` } };
  if (query.includes("markPullRequestReadyForReview")) {
    pull.draft = false;
    state.onReady?.();
    return { markPullRequestReadyForReview: { clientMutationId: null } };
  }
  const paged = query.match(/page: (\w+)/)?.[1];
  if (paged) return { node: { page: page(thread ? inThread(thread, threadAt) : (lists[paged] ?? []), after) } };
  const facts = {
    id: `PR_${pull.number}`,
    state: pull.state === "open" ? "OPEN" : state.merged ? "MERGED" : "CLOSED",
    isDraft: pull.draft,
    viewerDidAuthor: state.author === state.viewer,
    baseRefName: pull.base,
  };
  const asked = Object.entries(lists).filter(([name]) => name !== "comments" && query.includes(` ${name}(`));
  const pages = Object.fromEntries(asked.map(([name, nodes]) => [name, page(nodes)]));
  return { repository: { pullRequest: { ...facts, ...mergeState(), ...pages } } };
}
