// Where a page sends its reader by <meta http-equiv="refresh"> or the Refresh header.
import type { HttpReply } from "../../lib/base/http.ts";
import { decode, isHtml } from "./content.ts";
import { stripTags, unescapeHtml } from "./strip-tags.ts";

/** A page that waits longer is there to be read, and then times out or moves on. */
const MAX_DELAY_SECONDS = 15;
/** A page with more text has no need of the version that it offers to readers without JavaScript. */
const MAX_NOTICE_CHARACTERS = 500;
const DOWNLOAD = /\.(zip|tar|t?gz|xz|bz2|7z|exe|msi|dmg|pkg|deb|rpm|apk|jar|iso|appimage)$/i;
const INERT = /<!--.*?(?:-->|$)|<(script|style|template|textarea|title)\b.*?(?:<\/\1|$)/gis;
const ATTRIBUTE = /([^\s=/"']+)(?:\s*=\s*(?:"([^"]*)"|'([^']*)'|(\S*)))?/g;
const REFRESH = /^\s*([\d.]+)(?:\s*[;,]|\s)\s*(?:url\s*=\s*)?(?:"([^"]*)|'([^']*)|(.*))/is;

/** Nothing for a page that only reloads itself. The address is not checked here. */
export function refreshTarget(reply: HttpReply, url: URL): string | undefined {
  if (reply.status >= 300 || (reply.body.length > 0 && !isHtml(reply))) return undefined;
  const header = reply.headers.get("refresh");
  const source = decode(reply);
  if (!header && !/refresh/i.test(source)) return undefined;
  const html = source.replace(INERT, "");
  const { content, base, inNoscript } = header
    ? { content: Buffer.from(header, "latin1").toString() }
    : metaRefresh(html);
  const [, delay, ...spellings] = REFRESH.exec(content ?? "") ?? [];
  const given = spellings.join("").trim();
  const target = given && URL.parse(given, URL.parse(base ?? "", url.href)?.href ?? url.href);
  if (!target || target.href.split("#")[0] === url.href.split("#")[0]) return undefined;
  const { length } = stripTags(html);
  const isMeantToBeRead = Number.parseFloat(`${delay}`) > MAX_DELAY_SECONDS && length > 0;
  // A page may also open a program, as with `vscode:`, or start a download, and stay.
  const isOptional = inNoscript || DOWNLOAD.test(target.pathname) || !/^https?:$/.test(target.protocol);
  return isMeantToBeRead || (isOptional && length > MAX_NOTICE_CHARACTERS) ? undefined : target.href;
}

function metaRefresh(html: string): { content?: string; base?: string; inNoscript?: boolean } {
  let base: string | undefined;
  let inNoscript = false;
  for (const [, tag = "", rest = ""] of html.matchAll(/<(meta|base|\/?noscript)(?=[\s/>])([^<>]*)>/gi)) {
    const name = tag.toLowerCase();
    const attributes = new Map(
      Array.from(rest.matchAll(ATTRIBUTE), ([, key, ...value]) => [key?.toLowerCase(), unescapeHtml(value.join(""))]),
    );
    if (name === "base") base ??= attributes.get("href");
    else if (name !== "meta") inNoscript = name === "noscript";
    else if (attributes.get("http-equiv")?.trim().toLowerCase() === "refresh") {
      return { content: attributes.get("content"), base, inNoscript };
    }
  }
  return {};
}
