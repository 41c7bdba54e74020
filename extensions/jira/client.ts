// Talking to one Jira site. This is the only place that holds the token, and decides where it may go.

import { type HttpCall, type HttpReply, jsonOf, request } from "../../lib/base/http.ts";
import { isRecord } from "../../lib/base/schema.ts";
import { oneLine } from "../../lib/base/text.ts";
import type { Dock } from "../../lib/session/dock.ts";
import { type SecretGuard, secretGuard } from "../../lib/work/secrets/guard.ts";
import { isRefused, loginError, statusError } from "./errors.ts";
import { isLoopback, type Login } from "./login.ts";
import type { Attachment } from "./types.ts";

const MAX_REDIRECTS = 3;

/** What the session has learnt of where a login's calls go. */
interface Route {
  root?: string;
  gateway?: Promise<string | undefined>;
}

interface Options extends Pick<HttpCall, "writes" | "maxBytes"> {
  body?: unknown;
}

/** Where scoped tokens work. A site on loopback is a stand-in or a tunnel, and serves the gateway's paths itself. */
export function gatewayOf(site: string, cloudId: string): string {
  return `${isLoopback(new URL(site)) ? site : "https://api.atlassian.com"}/ex/jira/${encodeURIComponent(cloudId)}`;
}

export class Jira {
  readonly cloud: boolean;
  readonly site: string;
  /** It also knows this login, which may not be saved yet. */
  readonly guard: SecretGuard;
  readonly #credential: string;
  readonly #route: Route;
  readonly #closing: AbortSignal;
  readonly #signal: AbortSignal;

  constructor(dock: Dock, { site, email, token }: Login, signal?: AbortSignal) {
    this.cloud = email !== undefined;
    this.site = site;
    this.#credential = email ? Buffer.from(`${email}:${token}`).toString("base64") : token;
    this.guard = secretGuard(dock).with([token, this.#credential]);
    this.#route = dock.service(`jira.route ${site} ${this.#credential}`, (): Route => ({}));
    this.#closing = dock.closing;
    this.#signal = AbortSignal.any(signal ? [signal, dock.closing] : [dock.closing]);
  }

  urlOf(key: string): string {
    return `${this.site}/browse/${key}`;
  }

  /** The reply must have one of the keys in `expected`: a proxy's `{}` is no empty result. */
  async read<T>(path: string, expected: string[], body?: unknown): Promise<T> {
    const data = jsonOf(this.#checked(path, await this.#call(path, { body })));
    if (expected.some((key) => data?.[key] != null)) return data as T;
    throw new Error(`${this.site} did not answer as Jira does. Check the site, and any proxy or sign-in before it.`);
  }

  /** Gives the reply's `id` and `key`, if it has a body. */
  async write(path: string, body: unknown): Promise<{ id?: string; key?: string }> {
    const reply = this.#checked(path, await this.#call(path, { body, writes: true }));
    const data = reply.status === 204 ? {} : jsonOf(reply);
    if (data) return data;
    throw new Error(
      `${this.site} did not answer as Jira does. The change may have been made: look before you repeat it.`,
    );
  }

  async download({ id, content, mimeType }: Attachment, maxBytes: number): Promise<Buffer> {
    const path = `/attachment/content/${encodeURIComponent(id)}?redirect=false`;
    // Data Center spells links with its own idea of its address, which behind a proxy is not ours.
    const link = new URL(content ?? "", this.site);
    let url = new URL(this.cloud ? this.#api(this.#root(), path) : new URL(this.site).origin + link.pathname);
    let own = true;
    for (let hops = 0; hops <= MAX_REDIRECTS; hops++) {
      const reply = await this.#send(url, own, { maxBytes });
      if (own && isRefused(reply)) throw loginError(this.#reason(reply), this.cloud);
      const next = reply.status >= 300 && URL.parse(reply.headers.get("location") ?? "#", url.href);
      if (!next || reply.status >= 400) {
        const { body, headers } = this.#checked(path, reply);
        if (!headers.get("content-type")?.startsWith("text/html") || mimeType?.includes("html")) return body;
        throw new Error("Jira sent a web page in its place, probably a sign-in page.");
      }
      if (next.protocol !== "https:" && !(isLoopback(url) && isLoopback(next))) break;
      own &&= next.origin === url.origin;
      url = next;
    }
    throw new Error("Jira redirected too often, or to plain http.");
  }

  /** The id by which a document names a Cloud attachment. Only the download's redirect tells it for certain. */
  async mediaIdOf({ id }: Attachment): Promise<string | undefined> {
    const url = this.#api(this.#root(), `/attachment/content/${encodeURIComponent(id)}`);
    const { headers } = await this.#send(url, true, { maxBytes: 1 << 20 });
    return headers.get("location")?.match(/\/file\/([\w-]+)\//)?.[1];
  }

  async #call(path: string, options: Options): Promise<HttpReply> {
    const route = this.#route;
    const root = this.#root();
    const unsure = this.cloud && !route.root;
    // Asked alongside the first call, so that a scoped token costs one more round trip and not two.
    if (unsure) route.gateway ??= this.#findGateway();
    const { gateway } = route;
    const reply = await this.#send(this.#api(root, path), true, options);
    // Jira may treat an unknown token as an anonymous request, and answer as if the card did not exist.
    const hidden = unsure && [400, 403, 404].includes(reply.status) && !isRefused(reply);
    const verdict = hidden ? await this.#send(this.#api(root, "/myself"), true, {}) : reply;
    if (!isRefused(verdict)) {
      if (verdict.status < 300) route.root ??= root;
      return reply;
    }
    if (options.writes && reply.status < 300) {
      throw new Error("Jira refused the token but made the change anonymously. Do not repeat it; run /jira auth.");
    }
    const other = unsure ? await gateway : undefined;
    if (!other) route.gateway = undefined;
    const last = other ? await this.#send(this.#api(other, path), true, options) : verdict;
    if (isRefused(last)) throw loginError(this.#reason(last), this.cloud);
    route.root = other;
    return last;
  }

  /** Gives nothing if the site does not tell its cloud id. The site's own refusal of the token is then reported. */
  async #findGateway(): Promise<string | undefined> {
    const call = { service: "Jira", url: `${this.site}/_edge/tenant_info`, signal: this.#closing, seconds: 10 };
    const cloudId = await request(call).then(
      (reply) => jsonOf(reply)?.cloudId,
      () => undefined,
    );
    return typeof cloudId === "string" ? gatewayOf(this.site, cloudId) : undefined;
  }

  #root(): string {
    return this.#route.root ?? this.site;
  }

  #api(root: string, path: string): string {
    return `${root}/rest/api/${this.cloud ? 3 : 2}${path}`;
  }

  #send(url: string | URL, withToken: boolean, { body, ...options }: Options): Promise<HttpReply> {
    const headers = {
      accept: "application/json, */*",
      ...(withToken && { authorization: `${this.cloud ? "Basic" : "Bearer"} ${this.#credential}` }),
      ...(body !== undefined && { "content-type": "application/json" }),
    };
    const init = body === undefined ? { headers } : { headers, method: "POST", body: JSON.stringify(body) };
    return request({ service: "Jira", url, init, signal: this.#signal, ...options });
  }

  #checked(path: string, reply: HttpReply): HttpReply {
    if (reply.status >= 300) throw statusError(reply, path, this.#reason(reply));
    return reply;
  }

  /** Jira's own words for an error. A proxy may quote our request back. */
  #reason(reply: HttpReply): string {
    const { errorMessages = [], errors, message = [] } = jsonOf(reply) ?? {};
    const byField = Object.entries(isRecord(errors) ? errors : {}).map(
      ([field, why]) => `${field}: ${typeof why === "string" ? why : JSON.stringify(why)}`,
    );
    const words = [errorMessages, byField, message].flat().join("; ");
    return oneLine(this.guard.mask(words), 1000);
  }
}
