// Follows a URL to its body, checking the address at every step.
import type { LookupAddress } from "node:dns";
import dns from "node:dns/promises";
import { isIP } from "node:net";
import { aborted } from "node:util";
import { fetch as undiciFetch } from "undici/index.js";
import { hostOf } from "../../lib/base/address.ts";
import { type HttpReply, request } from "../../lib/base/http.ts";
import { messageOf, oneLine } from "../../lib/base/text.ts";
import { isAllowedHost, parseUrl, whyNotPublic } from "./address.ts";
import { dispatcherFor } from "./connection.ts";
import { notPublic } from "./prompt.ts";
import { refreshTarget } from "./refresh.ts";

const MAX_BYTES = 5 * 2 ** 20;
const MAX_REDIRECTS = 5;
const REDIRECTS = [301, 302, 303, 307, 308];
const HEADERS = {
  "user-agent": "Mozilla/5.0 (compatible; pi-drydock)",
  accept: "text/markdown, text/html;q=0.9, */*;q=0.8",
};

export interface Download extends HttpReply {
  /** After redirects. */
  url: URL;
}

/** The time that a whole call has. `signal` fires at its end, and when the call is cancelled. */
export interface Budget {
  signal: AbortSignal;
  ends: number;
}

/** `permitNext` throws if a redirect's address may not be opened. */
export async function download(
  first: URL,
  allowHosts: readonly string[],
  budget: Budget,
  permitNext?: (url: URL) => Promise<unknown>,
): Promise<Download> {
  let url = first;
  let reply = await get(url, allowHosts, budget);
  for (let redirects = 1; ; redirects++) {
    const target = locationOf(reply) ?? refreshTarget(reply, url);
    if (target === undefined) return { ...reply, url };
    if (redirects > MAX_REDIRECTS) {
      throw new Error(`${first.host} redirected more than ${MAX_REDIRECTS} times. It may need cookies or a login.`);
    }
    try {
      url = parseUrl(target, url);
      await permitNext?.(url);
      reply = await get(url, allowHosts, budget);
    } catch (error) {
      throw new Error(`After a redirect from ${first.host}: ${messageOf(error)}`, { cause: error });
    }
  }
}

function locationOf({ status, headers }: HttpReply): string | undefined {
  const location = headers.get("location");
  // Header values arrive as Latin-1, and servers send UTF-8.
  return REDIRECTS.includes(status) && location !== null ? Buffer.from(location, "latin1").toString() : undefined;
}

async function get(url: URL, allowHosts: readonly string[], { signal, ends }: Budget): Promise<HttpReply> {
  const admitted = isAllowedHost(url, allowHosts);
  const check = (addresses?: string[]): void => {
    const why = !admitted && whyNotPublic(url, addresses);
    if (why) throw new Error(notPublic(oneLine(url.host), why));
  };
  check();
  const found = isIP(hostOf(url)) ? [] : await resolve(url.hostname, signal);
  if (Array.isArray(found)) check(found.map(({ address }) => address));
  const dispatcher = dispatcherFor(url, found, admitted);
  try {
    return await request({
      service: url.host,
      url,
      init: { headers: HEADERS },
      signal,
      // The signal enforces the deadline. This limit only keeps a retry from waiting beyond it.
      seconds: Math.ceil((ends - Date.now()) / 1000),
      maxBytes: MAX_BYTES,
      fetch: ((input: URL, init: object) => undiciFetch(input, { ...init, dispatcher })) as unknown as typeof fetch,
    });
  } finally {
    await dispatcher.destroy();
  }
}

/** A DNS lookup cannot be cancelled, so on an abort this only stops waiting for it. */
async function resolve(name: string, signal: AbortSignal): Promise<LookupAddress[] | Error> {
  const lookup = dns.lookup(name, { all: true }).catch((error: Error) => error);
  await Promise.race([lookup, aborted(signal, lookup)]);
  signal.throwIfAborted();
  return lookup;
}
