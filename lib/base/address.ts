// Tells from a host's name or address whether it is this machine, a private network or public. It makes no DNS lookup.
import ipaddr from "ipaddr.js";

/** A name of one word, or below a suffix that only a local network resolves. */
const LOCAL_NAME = /^[^.]*$|\.(localhost|localdomain|local|internal|intranet|lan|corp|home|home\.arpa)$/;
const GLOBAL_UNICAST = ipaddr.parseCIDR("2000::/3");
/** On an IPv6-only network every IPv4 site resolves into this prefix. */
const NAT64 = ipaddr.parseCIDR("64:ff9b::/96");

export type NonPublicRange = "loopback" | "private" | "link-local" | "reserved";
export type Reach = "own" | "private" | "public";

/** The URL's host name, without an IPv6 address's brackets or a name's final dot. */
export function hostOf(url: URL): string {
  return url.hostname.replace(/^\[|\]$|\.+$/g, "");
}

/** The kind of range that an IP address is in, unless it is public. */
export function nonPublicRange(address: string): NonPublicRange | undefined {
  let ip = ipaddr.process(address);
  if (ip.kind() === "ipv6" && ip.match(NAT64)) ip = ipaddr.fromByteArray(ip.toByteArray().slice(12));
  const range = ip.range();
  if (range === "unicast") return ip.kind() === "ipv4" || ip.match(GLOBAL_UNICAST) ? undefined : "reserved";
  if (range === "linkLocal") return "link-local";
  if (range === "uniqueLocal" || range === "carrierGradeNat") return "private";
  return range === "loopback" || range === "private" ? range : "reserved";
}

export function reachOf(url: URL): Reach {
  const host = hostOf(url);
  if (ipaddr.isValid(host)) {
    const address = ipaddr.process(host);
    // Dev servers print the address that they listen on, which is often the unspecified one.
    if (address.range() === "loopback" || address.toByteArray().every((byte) => byte === 0)) return "own";
    return nonPublicRange(host) ? "private" : "public";
  }
  if (/(^|\.)localhost$/.test(host)) return "own";
  return LOCAL_NAME.test(host) ? "private" : "public";
}
