// Where the two tools send to, for the gate.
import { hostOf } from "../../lib/base/address.ts";
import type { Effects } from "../../lib/work/gate/call.ts";
import { parseUrl } from "./address.ts";
import { providerOf } from "./providers.ts";

export function searchEffects(): Effects {
  const { url } = providerOf(process.env).call({ query: "", count: 1, domains: [] });
  const host = hostOf(new URL(url));
  return { says: `Sends this search to ${host}.`, hosts: [host], openWeb: true };
}

export function fetchEffects(url: string): Effects {
  const host = hostOf(parseUrl(url));
  return { says: `Fetches this page from ${host} for the model.`, hosts: [host], openWeb: true };
}
