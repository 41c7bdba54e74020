// One request to a provider's usage endpoint.
import { jsonOf, request, retryAfterMs } from "../../lib/base/http.ts";
import { messageOf } from "../../lib/base/text.ts";
import type { PlanUsage } from "./limits.ts";
import type { Endpoint } from "./providers.ts";

export interface Failure {
  error: string;
  /** Set if the server asked us to wait before the next request: the time in milliseconds, or 0 if it gave none. */
  awayMs?: number;
}

export async function fetchUsage(
  service: string,
  endpoint: Endpoint,
  signal: AbortSignal,
): Promise<PlanUsage | Failure> {
  try {
    const token = (await endpoint.token())?.trim();
    // `fetch` would quote a token that is no valid header.
    if (!token || /[^!-~]/.test(token)) return { error: `The login gave no usable token. ${endpoint.mend}` };
    const headers = { ...endpoint.headers, accept: "application/json", authorization: `Bearer ${token}` };
    const limits = { seconds: 10, attempts: 1, maxBytes: 2 ** 20 };
    const reply = await request({ service, url: endpoint.url, init: { headers }, signal, ...limits });
    const { status } = reply;
    const awayMs = retryAfterMs(reply.headers) ?? (status === 429 ? 0 : undefined);
    if (status !== 200) {
      const refused = awayMs === undefined && [401, 403, 404].includes(status);
      return { error: `${service} answered ${status}. ${refused ? endpoint.mend : "Try again later."}`, awayMs };
    }
    const figures = endpoint.read(jsonOf(reply), Date.now());
    if (figures.limits.length > 0 || figures.plan || figures.credits) return figures;
  } catch (error) {
    return { error: messageOf(error) };
  }
  return { error: `${service} sent no figures that this release can read. Try again later, or update pi-drydock.` };
}
