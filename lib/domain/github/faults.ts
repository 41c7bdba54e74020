// Names what went wrong with `gh`, and says how to mend it.
import { isRecord } from "../../base/schema.ts";
import { duration, oneLine } from "../../base/text.ts";

export type Fault =
  | "no-gh"
  | "no-login"
  | "no-remote"
  | "forbidden"
  | "not-found"
  | "gone"
  | "rate-limit"
  /** No complete answer, or a server error. Trying again later may work. */
  | "unreachable"
  /** The same for a write, which may have been carried out. */
  | "unconfirmed"
  /** This gh is too old for a flag that it was given. */
  | "unknown-flag"
  | "refused";

export interface GhError extends Error {
  fault: Fault;
  /** What gh said, on one line and without credentials. May be empty. */
  detail: string;
  /** How long GitHub asked us to wait before the next request. */
  retryAfterMs?: number;
}

export const INSTALL_GH = "Install it from https://cli.github.com, then run `gh auth login`.";

const FIXES: Record<Fault, string> = {
  "no-gh": `The GitHub CLI, gh, is not installed. ${INSTALL_GH}`,
  "no-login": "gh has no valid login. Run `gh auth login`, or renew GH_TOKEN if it is set.",
  "no-remote":
    "This repository has no GitHub remote. Add one with `git remote add origin URL` or `gh repo create`. For GitHub Enterprise, run `gh auth login --hostname HOST`.",
  forbidden: "GitHub refused the request. Check the token's permissions with `gh auth status`.",
  "not-found": "GitHub did not find it. Check the id, and with `gh auth status` that this account sees the repository.",
  gone: "GitHub no longer has it.",
  "rate-limit": "GitHub's rate limit is reached.",
  unreachable: "GitHub gave no usable answer. Check the network and https://www.githubstatus.com, then try again.",
  unconfirmed: "GitHub did not confirm the change. It may have been made all the same: look before you repeat it.",
  "unknown-flag": "This gh is too old. Update it from https://cli.github.com.",
  refused: "gh could not do it.",
};

const NO_REMOTE = /no git remotes|none of the git remotes|not a git repository/i;
const NO_ANSWER = /error connecting|dial (tcp|unix)|\bEOF\b|connection re|timeout|TLS|stream error|^(Get|Post) "/im;
const BY_STATUS: Record<number, Fault> = { 401: "no-login", 403: "forbidden", 404: "not-found", 410: "gone" };
const EXIT_NO_LOGIN = 4;

export function ghError(fault: Fault, said = "", retryAfterMs?: number): GhError {
  const when = fault === "rate-limit" ? ` Try again in ${duration(retryAfterMs ?? 60_000)}.` : "";
  // A failed download names its signed address, whose query is a credential.
  const detail = oneLine(said.replace(/(https?:\/\/[^\s?"]+)\?[^\s"]*/g, "$1"), 400);
  return Object.assign(new Error(`${FIXES[fault]}${when}${detail && ` (${detail})`}`), { fault, detail, retryAfterMs });
}

export function faultOf(error: unknown): Fault | undefined {
  return (error as Partial<GhError> | undefined)?.fault;
}

/** This token may not read it, or this GitHub does not have it. Asking again would not help. */
export function isUnreadable(error: unknown): boolean {
  return faultOf(error) === "forbidden" || faultOf(error) === "not-found";
}

/** The reasons in the body of a refusal. For a 422 gh's own message may be no more than "Validation Failed". */
export function reasonsIn(body: string): string[] {
  let errors: unknown;
  try {
    ({ errors } = JSON.parse(body));
  } catch {
    return [];
  }
  return [errors ?? []].flat().map((it) => {
    if (!isRecord(it)) return `${it}`;
    return `${it.message ?? [it.resource, it.field, it.code].filter(Boolean).join(" ")}`;
  });
}

/** What a failed gh meant. `status` is known only where gh was asked for the headers. */
export function diagnose(code: number, stderr: string, status = Number(stderr.match(/HTTP (\d{3})/)?.[1])): Fault {
  // gh's words for a remote on another host also mention `gh auth login`.
  if (NO_REMOTE.test(stderr)) return "no-remote";
  if (/^unknown flag/m.test(stderr)) return "unknown-flag";
  if (code === EXIT_NO_LOGIN || /no oauth token/i.test(stderr)) return "no-login";
  if (status === 429 || /rate limit/i.test(stderr)) return "rate-limit";
  if (status >= 400 && status < 500) return BY_STATUS[status] ?? "refused";
  return status >= 200 || NO_ANSWER.test(stderr) ? "unreachable" : "refused";
}
