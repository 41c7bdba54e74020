import { RequestError } from "@agentclientprotocol/sdk";
import { oneLine } from "../lib/base/text.ts";

export function invalidParams(why: string): RequestError {
  return RequestError.invalidParams(undefined, why);
}

export function noModelError(): RequestError {
  return RequestError.authRequired(
    undefined,
    "pi has no model that it can use. Run `pi-drydock-acp --setup` in a terminal to log in.",
  );
}

/** How providers, and pi for them, say that a key or a login is missing, wrong or too old. */
const LOGIN_FAILURES = [
  /(^|\b(?:status|code|error|http)\W{0,3})401\b|\(401\):|^unauthori[sz]ed\b/i,
  /\b(log|sign)(g?ing)?[ -]?in again\b|\bre-?auth|\b(session|jwt)\b[^.;\n]{0,40}expired/i,
  /\b(bad|invalid|could not load)( \w+){0,2} credentials\b|\binvalid subscription key|^403\b.*\binvalid token/i,
  /\b(authentication[_ ](error|failed)|unauthenticated|invalid_grant|ExpiredToken|UnrecognizedClient)/i,
  /\b(invalid|incorrect|expired|revoked|missing|no)[_ ](x-)?(api[_ -]?key|(access|bearer|refresh|auth\w*)[_ ]token)\b/i,
  /\b(api[_ -]?key|(access|bearer|refresh|security|sso|o?auth\w*)[_ ]token|credentials?)\b[^.;\n]{0,40}(expired|revoked|invalid|not valid|disabled|leaked)/i,
  /\b(token|key)[_ ](is |has )?expired|\boauth\b.{0,20}refresh failed|failed to refresh\b.{0,20}token/i,
];
/** The provider's own status, which outranks the words after it. */
const STATUS_401 = /^401\b|^[\w -]+ \(401\):/;
/** A login that could not be checked is not one that was refused. */
const OUTAGE = /fetch failed|ECONN|ENOTFOUND|ETIMEDOUT|timed out|(^|\(|\bstatus\W{0,3})(429|5\d\d)\b/i;

/** The error that lets an editor offer its login, if that is what the failure needs. */
export function loginErrorOf(failure: string): RequestError | undefined {
  const isOutage = OUTAGE.test(failure) && !STATUS_401.test(failure);
  if (isOutage || !LOGIN_FAILURES.some((words) => words.test(failure))) return undefined;
  const next = "Log in again with `pi-drydock-acp --setup` in a terminal, or replace the key.";
  return RequestError.authRequired(undefined, `${oneLine(failure, 2000)}\n${next}`);
}
