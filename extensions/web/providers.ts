// Each search service's request and reply.
import { unescape as unescapeUrl } from "node:querystring";
import type { HttpCall } from "../../lib/base/http.ts";
import { isRecord } from "../../lib/base/schema.ts";
import { oneLine } from "../../lib/base/text.ts";
import type { SearchRequest } from "./schema.ts";
import { unescapeHtml } from "./strip-tags.ts";

const DAYS = { day: 1, week: 7, month: 31, year: 366 };

export interface Query extends SearchRequest {
  count: number;
  domains: string[];
}

export interface Hit {
  title: string;
  url: string;
  snippet: string;
  date: string;
}

export interface Provider {
  name: string;
  /** Never to be shown, even if the service repeats it. */
  secret?: string;
  /** The next step when it refuses us. */
  fix: string;
  call(query: Query): Pick<HttpCall, "url" | "init">;
  /** Nothing when the reply is not a list of results. */
  read(reply: Record<string, unknown>): Hit[] | undefined;
}

/** The first that the environment sets up. A query never goes to a second one, which the user did not choose. */
export function providerOf(env: NodeJS.ProcessEnv): Provider {
  const makers = { BRAVE_API_KEY: brave, TAVILY_API_KEY: tavily, EXA_API_KEY: exa, SEARXNG_URL: searxng };
  for (const [name, make] of Object.entries(makers)) {
    const value = env[name]?.trim();
    if (value && /[^ -~]/.test(value))
      throw new Error(`${name} holds a line break or a stray character. Set it again.`);
    if (value) return make(value);
  }
  return tavily();
}

function post(url: string, headers: Record<string, string>, body: object): ReturnType<Provider["call"]> {
  const init = { method: "POST", headers: { ...headers, "content-type": "application/json" } };
  return { url, init: { ...init, body: JSON.stringify(body) } };
}

function withSites({ query, domains }: Query): string {
  const sites = domains.map((domain) => `site:${domain}`).join(" OR ");
  return `${query} ${sites}`.trim();
}

function hits(list: unknown, snippet: string, date: string, clean = (text: string): string => text): Hit[] | undefined {
  if (!Array.isArray(list)) return undefined;
  const text = (value: unknown): string =>
    [value]
      .flat()
      .filter((it) => typeof it === "string")
      .join(" … ");
  return list.filter(isRecord).map((it) => ({
    title: clean(text(it.title)),
    url: text(it.url),
    snippet: clean(text(it[snippet]) || text(it.text)),
    date: text(it[date]),
  }));
}

function brave(key: string): Provider {
  return {
    name: "Brave",
    secret: key,
    fix: "Check BRAVE_API_KEY and its plan.",
    call(query) {
      const q = withSites(query);
      if (q.length > 400 || q.split(" ").length > 50) {
        throw new Error("Brave takes 400 characters and 50 words at most, domains included. Shorten the query.");
      }
      const search = new URLSearchParams({ q, count: `${query.count}`, text_decorations: "false" });
      if (query.recency) search.set("freshness", `p${query.recency[0]}`);
      const headers = { "x-subscription-token": key, accept: "application/json" };
      return { url: `https://api.search.brave.com/res/v1/web/search?${search}`, init: { headers } };
    },
    // With nothing found there is no `web`.
    read: ({ web, type, query }) =>
      hits(isRecord(web) ? web.results : (type === "search" || query) && [], "description", "age", unescapeHtml),
  };
}

function tavily(key?: string): Provider {
  return {
    name: key ? "Tavily" : "Tavily (keyless)",
    secret: key,
    fix: key
      ? "Check TAVILY_API_KEY and its plan."
      : "The user can set BRAVE_API_KEY, TAVILY_API_KEY, EXA_API_KEY or SEARXNG_URL.",
    call: ({ query, count, recency, domains }) =>
      post(
        "https://api.tavily.com/search",
        key ? { authorization: `Bearer ${key}` } : { "x-tavily-access-mode": "keyless" },
        { query, max_results: count, search_depth: "basic", time_range: recency, include_domains: domains },
      ),
    read: ({ results }) => hits(results, "content", "published_date"),
  };
}

function exa(key: string): Provider {
  return {
    name: "Exa",
    secret: key,
    fix: "Check EXA_API_KEY and its plan.",
    call: ({ query, count, recency, domains }) =>
      post(
        "https://api.exa.ai/search",
        { "x-api-key": key },
        {
          query,
          type: "auto",
          numResults: count,
          contents: { highlights: true },
          includeDomains: domains.length > 0 ? domains : undefined,
          startPublishedDate: recency && new Date(Date.now() - DAYS[recency] * 86_400_000).toISOString(),
        },
      ),
    read: ({ results }) => hits(results, "highlights", "publishedDate"),
  };
}

function searxng(given: string): Provider {
  const local = /^(localhost|127\.[\d.]+|\[::1\])(:|\/|$)/i.test(given);
  const url = URL.parse(given.includes("://") ? given : `${local ? "http" : "https"}://${given}`);
  if (!url || !/^https?:$/.test(url.protocol)) throw new Error("SEARXNG_URL is not an http(s) URL. Set it again.");
  const [user, password] = [unescapeUrl(url.username), unescapeUrl(url.password)];
  const headers = user
    ? { authorization: `Basic ${Buffer.from(`${user}:${password}`).toString("base64")}` }
    : undefined;
  return {
    name: "SearXNG",
    secret: password,
    fix: "Check SEARXNG_URL, that the server lists json under search.formats, and that its limiter lets programs in.",
    call(query) {
      const search = new URLSearchParams({ q: withSites(query), format: "json" });
      if (query.recency) search.set("time_range", query.recency);
      const folder = url.pathname.replace(/(\/search)?\/*$/, "");
      return { url: `${url.origin}${folder}/search?${search}`, init: { headers } };
    },
    read({ results, unresponsive_engines: down }) {
      const found = hits(results, "content", "publishedDate");
      if (found?.length !== 0 || !Array.isArray(down) || down.length === 0) return found;
      const engines = oneLine(down.map((it) => [it].flat().join(": ")).join(", "));
      throw new Error(`SearXNG found nothing, but some of its engines did not answer (${engines}). Try again later.`);
    },
  };
}
