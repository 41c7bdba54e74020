// Which URLs and addresses fetch_url may reach. Nothing here touches the network.
import ipaddr from "ipaddr.js";
import { hostOf, nonPublicRange, reachOf } from "../../lib/base/address.ts";
import { oneLine } from "../../lib/base/text.ts";

const MAX_URL_LENGTH = 8192;

/** The parser turns every spelling of an address (decimal, octal, hex, full-width, escaped) into the usual one. */
export function parseUrl(given: string, base?: URL): URL {
  const text = given.trim().replace(/^<(.*)>$/, "$1");
  if (text.length > MAX_URL_LENGTH)
    throw new Error(`The URL is over ${MAX_URL_LENGTH} characters. Give a shorter one.`);
  const bare = !base && /^[^/]/.test(text) && !/^[a-z][a-z\d+.-]*:(?!\d+(?:[/?#]|$))/i.test(text);
  const url = URL.parse(bare ? `https://${text}` : text, base?.href);
  if (!url) throw new Error("That is not a valid URL. Give one such as https://example.com/page.");
  if (url.protocol !== "http:" && url.protocol !== "https:") {
    throw new Error(`Only http and https URLs can be fetched, not ${oneLine(url.protocol, 20)} ones.`);
  }
  if (url.username || url.password) throw new Error("A URL with a user name or password is refused. Leave them out.");
  return url;
}

/** Why the URL's host is not public, going by the host alone and by what it resolved to. */
export function whyNotPublic(url: URL, resolved: string[] = []): string | undefined {
  const host = hostOf(url);
  const literal = ipaddr.isValid(host);
  if (!literal && reachOf(url) !== "public") return "it is a local name";
  const range = (literal ? [host] : resolved).map(nonPublicRange).find(Boolean);
  return range && `it ${literal ? "is" : "resolves to"} a ${range} address`;
}

/** An entry is a host, `*.domain`, either with `:port`, or a pasted URL. */
export function isAllowedHost(url: URL, allowHosts: readonly string[]): boolean {
  return allowHosts.some((given) => {
    const entry = given.trim().replace(/^https?:\/\//i, "");
    const below = entry.startsWith("*.");
    const authority = ipaddr.IPv6.isValid(entry) ? `[${entry}]` : entry.slice(below ? 2 : 0);
    const named = URL.parse(`${url.protocol}//${authority}`);
    if (!named || (/^[^/]*:\d+(\/|$)/.test(authority) && named.port !== url.port)) return false;
    return below ? hostOf(url).endsWith(`.${hostOf(named)}`) : hostOf(url) === hostOf(named);
  });
}
