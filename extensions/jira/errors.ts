// What a bad reply means, and what to do about it.
import { type HttpReply, retryAfterMs } from "../../lib/base/http.ts";
import { duration, oneLine } from "../../lib/base/text.ts";

/** An expired token can get 200 and an empty list. Only this header tells. */
export function isRefused({ status, headers }: HttpReply): boolean {
  return status === 401 || /AUTHENTICATED_FAILED|AUTHENTICATION_DENIED/.test(headers.get("x-seraph-loginreason") ?? "");
}

export function isNotFound(error: unknown): boolean {
  return (error as { status?: number }).status === 404;
}

export function loginError(reason: string, cloud: boolean): Error {
  if (/scope does not match/i.test(reason)) {
    return new Error(
      "The Jira token lacks a scope. Make one with read:jira-user, read:jira-work and write:jira-work, and run /jira auth.",
    );
  }
  const what = cloud ? "email and token" : "token";
  return new Error(`Jira refused the ${what}${reason && ` (${reason})`}. The token may have expired: run /jira auth.`);
}

export function statusError(reply: HttpReply, path: string, reason: string): Error {
  const { status } = reply;
  const key = path.match(/^\/issue\/(\w+-\d+)/)?.[1];
  const said = `Jira answered ${status}${key ? ` for ${key}` : ""}${reason && ` (${reason})`}.`;
  return Object.assign(new Error(`${said} ${nextStep(reply)}`), { status });
}

function nextStep({ status, headers }: HttpReply): string {
  const wait = retryAfterMs(headers);
  const later = wait ? `Try again in ${duration(wait)}.` : "Try again later.";
  if (status < 400) {
    // The rest of the address may hold a secret.
    const host = oneLine(URL.parse(headers.get("location") ?? "")?.host ?? "another page");
    return `It redirects to ${host}, where the token is not sent. If the site has moved, run /jira auth.`;
  }
  if (status === 403) return "This account lacks the permission. Ask a Jira administrator.";
  if (status === 404) return "It does not exist, or this account may not see it. Check the key and the site.";
  if (status === 429) return `Its rate limit is reached. ${later}`;
  return status >= 500 ? `The fault is on its side. ${later}` : "Correct the request and send it again.";
}
