// The browser's errors in our words, each with the next step.

import { messageOf, oneLine, stripControls } from "../../lib/base/text.ts";
import type { SecretGuard } from "../../lib/work/secrets/guard.ts";
import { NEXT } from "./prompt.ts";

/** Playwright's message without the method's name, the stack and the call log. */
export function playwrightMessage(error: unknown): string {
  return (messageOf(error).split(/\nCall log:|\n +at /)[0] as string).replace(/^\w+\.\w+: (Error: )?/, "").trim();
}

/** For an error that leaves the browser's code. It has no `cause`, because Playwright's call log quotes typed passwords. */
export function maskedError(guard: SecretGuard, error: unknown): Error {
  return new Error(guard.mask(stripControls(playwrightMessage(error))));
}

export function isTimeout(error: unknown): boolean {
  return (error as Error).name === "TimeoutError";
}

export function whyNotLoaded(error: unknown, url: URL, ms: number): string {
  const cause = playwrightMessage(error);
  const code = cause.match(/\bERR_\w+/)?.[0] ?? "";
  if (code === "ERR_CONNECTION_REFUSED") return `${url.origin} refused the connection. ${NEXT.refused}`;
  if (code === "ERR_SOCKS_CONNECTION_FAILED") return `${url.href} did not load. ${NEXT.fenced}`;
  if (code.startsWith("ERR_CERT")) return `${url.origin} has a bad certificate (${code}). ${NEXT.certificate}`;
  if (code === "ERR_SSL_PROTOCOL_ERROR") return `${url.origin} does not speak https. Try http://.`;
  if (code === "ERR_NAME_NOT_RESOLVED") return `The host ${url.hostname} was not found. ${NEXT.unknownHost}`;
  if (code === "ERR_INVALID_AUTH_CREDENTIALS") return `${url.origin} asks for HTTP authentication. ${NEXT.httpAuth}`;
  if (code === "ERR_UNSAFE_PORT") return `Browsers never connect to port ${url.port}. Serve the app on another.`;
  if (code === "ERR_TOO_MANY_REDIRECTS") return `${url.href} redirects in a loop. Check the app's redirects and login.`;
  if (cause.includes("Download is starting")) return `${url.href} is a download, not a page. Fetch it with bash.`;
  if (isTimeout(error)) return `${url.href} did not answer in ${ms / 1000} s. ${NEXT.silent}`;
  return `${url.href} did not load: ${code || oneLine(cause)}. Check the address and the server's log.`;
}
