// The web_search tool.

import { type HttpReply, jsonOf, request, retryAfterMs } from "../../lib/base/http.ts";
import { isRecord } from "../../lib/base/schema.ts";
import { asData, count, duration, oneLine } from "../../lib/base/text.ts";
import type { Dock } from "../../lib/session/dock.ts";
import { secretGuard } from "../../lib/work/secrets/guard.ts";
import { refuseSecretIn } from "../../lib/work/secrets/outgoing.ts";
import { OUTSIDE } from "./prompt.ts";
import { type Hit, type Provider, providerOf } from "./providers.ts";
import type { SearchRequest } from "./schema.ts";

const MAX_QUERY = 400;
const DEFAULT_COUNT = 8;

export async function search(dock: Dock, given: SearchRequest, signal?: AbortSignal): Promise<string> {
  const guard = secretGuard(dock);
  refuseSecretIn(guard, "query", [given.query, ...(given.domains ?? [])].join("\n"));
  const text = given.query.replace(/\s+/g, " ").trim();
  if (!text || text.length > MAX_QUERY) throw new Error(`Give a query of 1 to ${MAX_QUERY} characters.`);
  const domains = (given.domains ?? [])
    .flatMap((it) => it.split(","))
    .filter((it) => it.trim())
    .map(domainOf);
  const query = { ...given, query: text, count: given.count ?? DEFAULT_COUNT, domains };
  const provider = providerOf(process.env);
  // pi's own `fetch` honours the proxy variables.
  const reply = await request({ service: provider.name, ...provider.call(query), signal, maxBytes: 5 * 2 ** 20 });
  const json = jsonOf(reply) ?? {};
  const found = reply.status === 200 ? provider.read(guard.maskAll(json, guard.maskKnown)) : undefined;
  if (!found) throw failure(provider, reply, guard.with([provider.secret]).maskAll(json));
  const hits = found.filter((hit) => isOn(domains, hit)).slice(0, query.count);
  if (hits.length === 0) return `${provider.name} found nothing. Try other words or fewer filters.`;
  const heading = `${count(hits.length, "result")} from ${provider.name}.`;
  return `${heading}\n${OUTSIDE}\n${asData("search_results", hits.map(describe).join("\n\n"))}`;
}

function domainOf(given: string): string {
  const host = URL.parse(`https://${given.trim().replace(/^(site:)?(https?:\/\/)?(\*?\.)?/i, "")}`)?.hostname;
  if (!host) throw new Error(`${JSON.stringify(oneLine(given))} is not a domain. Give one such as nodejs.org.`);
  return host.replace(/^www\./, "");
}

/** Not every engine obeys `site:`. */
function isOn(domains: string[], { url }: Hit): boolean {
  const host = /^https?:/i.test(url) && URL.parse(url)?.hostname;
  return !!host && (domains.length === 0 || domains.some((domain) => `.${host}`.endsWith(`.${domain}`)));
}

function describe({ title, url, snippet, date }: Hit, at: number): string {
  const when = date && ` (${oneLine(date.replace(/T\d\d:.*/, ""), 30)})`;
  const lines = [`${at + 1}. ${oneLine(title) || "Untitled"}${when}`, oneLine(url, 2000), oneLine(snippet, 500)];
  return lines.filter(Boolean).join("\n");
}

function failure({ name, fix }: Provider, { status, headers }: HttpReply, json: Record<string, unknown>): Error {
  const error = json.error ?? json.detail ?? json.message;
  const details = isRecord(error) ? error : { message: error };
  const said = [details.message, details.detail, details.error].find((it) => typeof it === "string") ?? "";
  const words = oneLine(said, 300);
  const wait = retryAfterMs(headers) ?? Number(details.retry_after_seconds) * 1000;
  const what = status === 200 ? "sent no list of results" : `answered ${status}`;
  const later = wait > 0 ? `Try again in ${duration(wait)}. ` : "";
  const next = status >= 500 ? later || "Try again later." : later + fix;
  return new Error(`The search failed: ${name} ${what}${words && ` (${words})`}. ${next}`.trim());
}
