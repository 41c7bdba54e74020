// Makes a connection go only to the addresses that were checked, both directly and through a proxy.
import type { LookupAddress } from "node:dns";
import type { LookupFunction } from "node:net";
// Under Bun the bare name is a stand-in that ignores its dispatcher, and would look the host up again.
import { type buildConnector, type Dispatcher, EnvHttpProxyAgent, Pool } from "undici/index.js";
import { hostOf } from "../../lib/base/address.ts";
import { messageOf } from "../../lib/base/text.ts";
import { noTunnel } from "./prompt.ts";

type Connector = buildConnector.connector;

/**
 * `found` is what the name resolved to here. A proxy gets the name when there is nothing to hold it to: the user
 * admitted the host, or this machine cannot resolve it, as on many networks that have a proxy.
 */
export function dispatcherFor(url: URL, found: LookupAddress[] | Error, admitted: boolean): Dispatcher {
  const lookup: LookupFunction = (_name, _options, answer) =>
    process.nextTick(() => (Array.isArray(found) ? answer(null, found) : answer(found, [])));
  const connect = { lookup, autoSelectFamily: true };
  if (admitted || !Array.isArray(found) || found.length === 0)
    return new EnvHttpProxyAgent({ allowH2: false, connect });
  return new EnvHttpProxyAgent({
    allowH2: false,
    // The certificate must still be the name's, whatever the tunnel is asked for.
    connect: { ...connect, servername: hostOf(url) },
    // A proxy that forwards plain http takes the site's name from the URL, so only a tunnel can go by address.
    proxyTunnel: true,
    factory(origin, options: Pool.Options) {
      const { connect: open } = options;
      // Only a proxy's route comes with a function, the one that opens its tunnel.
      return new Pool(origin, typeof open === "function" ? { ...options, connect: tunnel(open, url, found) } : options);
    },
  });
}

/**
 * Many proxies accept only host names, so with https the name is tried last. That is safe, since no request goes to a
 * server that lacks the name's certificate.
 */
function tunnel(open: Connector, url: URL, found: LookupAddress[]): Connector {
  const secure = url.protocol === "https:";
  const port = url.port || (secure ? "443" : "80");
  const [v4, v6] = [4, 6].map((family) => found.find((it) => it.family === family)?.address);
  const hosts = [v4, v6 && `[${v6}]`, secure && url.hostname].filter(Boolean);
  return (options, done) => {
    const attempt = (at: number): void =>
      open({ ...options, host: `${hosts[at]}:${port}`, port }, (error, socket) => {
        if (!error) done(null, socket);
        else if (at + 1 < hosts.length) attempt(at + 1);
        else done(secure ? error : new Error(noTunnel(messageOf(error)), { cause: error }), null);
      });
    attempt(0);
  };
}
