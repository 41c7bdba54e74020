// Which hosts the subject of a deny pattern names.
import { isIPv6 } from "node:net";
import { hostOf } from "../../lib/base/address.ts";
import { matchesWildcard } from "./patterns.ts";

/** Stands in for `*` while the subject is read as a URL, which gives a host the spelling that a call's has. */
const STAR = "wildcard-star";

/** The host of a name or URL, less its port and path. Nothing if it has none. */
export function hostIn(subject: string): string | undefined {
  const bare = subject.replace(/^[\w*]+:\/\//, "").replace(/^\.|:\*(?=\/|$)/g, "");
  const url = URL.parse(`http://${isIPv6(bare) ? `[${bare}]` : bare.replaceAll("*", STAR)}`);
  return url ? hostOf(url).replaceAll(STAR, "*") : undefined;
}

/** A domain stands for its subdomains too. */
export function matchesHost(subject: string, host: string): boolean {
  const pattern = hostIn(subject);
  return pattern !== undefined && (matchesWildcard(pattern, host) || matchesWildcard(`*.${pattern}`, host));
}
