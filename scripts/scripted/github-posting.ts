// The stand-in GitHub takes a review, by the rules of the real one, against the diff in a real remote.
import { spawnSync } from "node:child_process";
import { parsePatch } from "diff";
import type { GitHub } from "./github.ts";
import { paged, type Reply, type Route, refusal } from "./github-http.ts";
import type { Reviews } from "./github-reviews.ts";

const MAX_BODY = 65_536;
const MAX_FILES = { pull: 3000, compare: 300 };

interface LineComment {
  path: string;
  body: string;
  line: number;
  side?: string;
  start_line?: number;
}

/** As on GitHub, it names no comment. */
function unprocessable(reason: string): Reply {
  return { status: 422, body: { message: "Unprocessable Entity", errors: [reason] } };
}

export function postingRoutes(github: GitHub, state: Reviews, origin: string): Route[] {
  const git = (...args: string[]): { status: number | null; stdout: string } =>
    spawnSync("git", ["--literal-pathspecs", ...args], { cwd: origin, encoding: "utf8" });
  const filesOf = (range: string): { filename: string; patch?: string }[] =>
    git("diff", "--name-only", "-z", range)
      .stdout.split("\0")
      .filter(Boolean)
      .map((filename) => ({ filename, patch: git("diff", range, "--", filename).stdout.match(/^@@.*(?=\n$)/ms)?.[0] }));
  const ofPull =
    (use: (pull: GitHub["pulls"][number], head: string, request: Parameters<Route[1]>[0]) => Reply): Route[1] =>
    (request, number) => {
      const pull = github.pulls.find((it) => it.number === Number(number));
      return pull && use(pull, pull.head.includes(":") ? `refs/pull/${number}/head` : pull.head, request);
    };
  const review = ofPull(({ number: pull, base, html_url }, head, request) => {
    const { commit_id: commit = head, event, body, comments: given = [] } = JSON.parse(request.body);
    const [by, comments] = [state.viewer, given as LineComment[]];
    if (event && !body) return unprocessable("Body is required");
    if (event && event !== "COMMENT") return unprocessable("The stand-in takes no approval and no request for changes");
    if ([...state.reviews, ...state.threads.flatMap((it) => it.comments)].some((it) => it.pending && it.by === by))
      return unprocessable("User can only have one pending review per pull request");
    if ([{ body }, ...comments].some((it) => it.body?.length > MAX_BODY))
      return unprocessable("Body is too long (maximum is 65536 characters)");
    if (git("merge-base", "--is-ancestor", commit, head).status !== 0)
      return unprocessable("The commitOID is not part of the pull request");
    const files = filesOf(`${base}...${commit}`);
    for (const { path, line, side, start_line } of comments) {
      const hunks = parsePatch(files.find((it) => it.filename === path)?.patch ?? "")[0]?.hunks ?? [];
      const hunkOf = (at: number): number =>
        hunks.findIndex(({ oldStart, oldLines, newStart, newLines }) =>
          side === "LEFT" ? at >= oldStart && at < oldStart + oldLines : at >= newStart && at < newStart + newLines,
        );
      if (hunkOf(line) < 0) return unprocessable("Line could not be resolved");
      if (start_line !== undefined && (start_line >= line || hunkOf(start_line) !== hunkOf(line)))
        return unprocessable("Start line must precede the end line, and be part of the same hunk");
    }
    const pending = !event;
    for (const { path, line, start_line: startLine, body } of comments)
      state.threads.push({ pull, path, line, startLine, comments: [{ by, body, pending }] });
    const id = state.reviews.push({ pull, commit, by, body, pending, state: "COMMENTED" });
    return { body: { id, html_url: `${html_url}#pullrequestreview-${id}` } };
  });
  const permission: Route[1] = (_request, login = "") => {
    const mayAsk = !github.readOnly && (state.writers.includes(state.viewer) || state.viewer.endsWith("[bot]"));
    if (!mayAsk) return refusal(403, "Must have push access to view collaborator permission.");
    return { body: { permission: state.writers.includes(login) ? "write" : "read" } };
  };
  const issue: Route[1] = (_request, number) => {
    const pull = github.pulls.find((it) => it.number === Number(number));
    const body = github.issues[Number(number)] ?? (pull && { title: pull.title, body: pull.body, pull_request: {} });
    return body && { body };
  };
  return [
    [/^POST \/pulls\/(\d+)\/reviews$/, review],
    [
      /^GET \/pulls\/(\d+)\/files$/,
      ofPull(({ base }, head, request) => paged(request, filesOf(`${base}...${head}`).slice(0, MAX_FILES.pull))),
    ],
    [
      /^GET \/compare\/(\w+\.\.\.\w+)$/,
      (_request, range = "") => ({ body: { files: filesOf(range).slice(0, MAX_FILES.compare) } }),
    ],
    [/^GET \/collaborators\/(.+)\/permission$/, permission],
    [/^GET \/issues\/(\d+)$/, issue],
  ];
}
