// One request to an outside service: a deadline, a size limit, and retries that never repeat a write.
import { withRetries } from "./retry.ts";
import { isRecord } from "./schema.ts";
import { duration, messageOf, oneLine } from "./text.ts";

const TRANSIENT_STATUSES = [500, 502, 503, 504];
/** Failures that come before any byte of the request has left. */
const NEVER_SENT = /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|UND_ERR_CONNECT_TIMEOUT)$|CERT/;
/** Errors for a certificate from an unknown authority, as a company's own Jira or proxy often has. */
const UNTRUSTED_CERTIFICATE = /SELF_SIGNED|UNABLE_TO_(VERIFY|GET_ISSUER)/;

export interface HttpCall {
  /** What errors call the other side, such as `Jira`. */
  service: string;
  url: string | URL;
  /** Redirects are never followed: the caller decides where its headers may go. */
  init?: Omit<RequestInit, "signal" | "redirect">;
  /** The request changes something. It is then retried only after a 429, which says that it was not carried out. */
  writes?: boolean;
  signal?: AbortSignal;
  /** The time limit for all attempts together. */
  seconds?: number;
  /** The most attempts to make. A caller that retries by itself passes 1. */
  attempts?: number;
  maxBytes?: number;
  fetch?: typeof fetch;
}

export interface HttpReply {
  status: number;
  headers: Headers;
  body: Buffer;
}

/**
 * Returns the last reply, whatever its status. Throws if no complete reply came, or if it is unknown whether a write
 * was carried out.
 */
export async function request(call: HttpCall): Promise<HttpReply> {
  const timeoutMs = (call.seconds ?? 30) * 1000;
  const limits = { timeoutMs, attempts: call.attempts, signal: call.signal };
  const last = await withRetries<HttpReply | Error>(limits, async (signal) => {
    const reply = await send(call, signal).catch((error: Error) => error);
    if (reply === "too large") throw tooLarge(call);
    if (reply instanceof Error) {
      call.signal?.throwIfAborted();
      const why = signal.aborted ? `no answer within ${duration(timeoutMs)}` : reply;
      return { outcome: requestFailed(call, why), retry: !call.writes };
    }
    const fault = TRANSIENT_STATUSES.includes(reply.status);
    if (fault && call.writes) throw requestFailed(call, `status ${reply.status}`);
    return { outcome: reply, retry: fault || reply.status === 429, retryAfterMs: retryAfterMs(reply.headers) };
  });
  if (last instanceof Error) throw last;
  return last;
}

/** How long the server asked us to wait. Its header may give seconds, milliseconds or a date. */
export function retryAfterMs(headers: { get(name: string): string | null | undefined }): number | undefined {
  const header = (name: string): string => headers.get(name)?.trim() ?? "";
  const number = (text: string): number => (/^\d+(\.\d+)?$/.test(text) ? Number(text) : Number.NaN);
  const after = header("retry-after");
  // A date is compared with the server's own clock, since ours may be wrong.
  const untilDate = /[a-z]/i.test(after) ? Date.parse(after) - (Date.parse(header("date")) || Date.now()) : Number.NaN;
  const ms = [number(header("retry-after-ms")), number(after) * 1000, untilDate].find(Number.isFinite);
  return ms === undefined ? undefined : Math.max(ms, 0);
}

/** The body, if it is a JSON object. */
export function jsonOf({ body }: HttpReply): Record<string, unknown> | undefined {
  try {
    const data: unknown = JSON.parse(new TextDecoder().decode(body));
    return isRecord(data) ? data : undefined;
  } catch {
    return undefined;
  }
}

async function send(call: HttpCall, signal: AbortSignal): Promise<HttpReply | "too large"> {
  const response = await (call.fetch ?? fetch)(call.url, { ...call.init, redirect: "manual", signal });
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of response.body ?? []) {
    size += chunk.length;
    if (size > limitOf(call)) return "too large";
    chunks.push(chunk);
  }
  return { status: response.status, headers: response.headers, body: Buffer.concat(chunks) };
}

function limitOf(call: HttpCall): number {
  return call.maxBytes ?? 20 * 2 ** 20;
}

function tooLarge(call: HttpCall): Error {
  return new Error(`${call.service} sent more than the limit of ${limitOf(call) / 2 ** 20} MB. Ask for less.`);
}

/** `fetch` wraps the real error in `cause`, and wraps a proxy's refusal twice. An error that quotes its cause says more than it. */
function rootCause(error: Error): NodeJS.ErrnoException {
  const { cause, message } = error;
  return cause instanceof Error && !(cause.message && message.includes(cause.message)) ? rootCause(cause) : error;
}

function requestFailed(call: HttpCall, why: Error | string): Error {
  const cause = typeof why === "string" ? undefined : rootCause(why);
  const reason = cause ? oneLine(messageOf(cause) || String(cause.code)) : why;
  let next = "Check the address and the network, then try again.";
  if (UNTRUSTED_CERTIFICATE.test(cause?.code ?? ""))
    next = "If its authority is your own, name it in NODE_EXTRA_CA_CERTS.";
  else if (call.writes && !NEVER_SENT.test(cause?.code ?? "")) {
    next = "The change may have been made all the same: look before you repeat it.";
  }
  return new Error(`The request to ${call.service} failed (${reason}). ${next}`, cause && { cause });
}
