// Where the two tools send to, for the gate.
import { hostOf } from "../../lib/base/address.ts";
import type { Effects } from "../../lib/work/gate/call.ts";
import { parseUrl } from "./address.ts";
import { providerOf } from "./providers.ts";

export function searchEffects(): Effects {
  const { url } = providerOf(process.env).call({ query: "", count: 1, domains: [] });
  return { hosts: [hostOf(new URL(url))], openWeb: true };
}

export function fetchEffects(url: string): Effects {
  return { hosts: [hostOf(parseUrl(url))], openWeb: true };
}
