// pi's own MCP transports, which it does not export.
import { globSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import {
  createMcpExtension,
  getPackageDir,
  type McpServerEntry,
  type McpTransportFactory,
  VERSION,
} from "@earendil-works/pi-coding-agent";

export type Transport = ReturnType<McpTransportFactory>;

/**
 * pi lets its transport factory be replaced but does not export it. It must come from the build that is running,
 * the bundle or the plain one, since pi knows a call for sign-in by the error's class.
 */
export function defaultTransportFactory(): McpTransportFactory {
  const plain = join(getPackageDir(), "dist", "extensions", "mcp");
  const chunks = join(getPackageDir(), "dist", "bundle", "chunks");
  const files = readFileSync(join(plain, "index.js"), "utf8").includes(String(createMcpExtension))
    ? [join(plain, "runtime.js")]
    : globSync("runtime-*.js", { cwd: chunks }).map((name) => join(chunks, name));
  const factory = files.map((file) => createRequire(file)(file).createDefaultTransport).find(Boolean);
  if (!factory) throw new Error(`pi ${VERSION} keeps its MCP transports in an unknown place. Update pi-drydock.`);
  return factory;
}

/** The process of a stdio server, from the moment that `start` is called. */
export function pidOf(transport: Transport): number | undefined {
  return (transport as { pid?: number }).pid;
}

/**
 * A transport whose values stay text, and whose server gets only `baseEnv` beside its own `env`. pi's factory expands
 * `${VAR}`, runs `!command` and passes on our environment, so `create` is shown none of the values.
 */
export function literalTransport(
  entry: McpServerEntry,
  create: (entry: McpServerEntry) => Transport,
  baseEnv: NodeJS.ProcessEnv,
): Transport {
  const { config } = entry;
  const bare = create({ ...entry, config: "url" in config ? { url: config.url } : { command: config.command } });
  const { options } = bare as { options?: object };
  const Kind = bare.constructor as new (options: object) => Transport;
  if ("url" in config) return new Kind({ ...options, headers: config.headers, fetch: fetchWithin(config.headers) });
  return new Kind({ ...options, args: config.args, env: { ...baseEnv, ...config.env }, inheritEnv: false });
}

const MAX_REDIRECTS = 5;

/** `fetch` would carry a header such as `X-API-Key` along a redirect to any host. With one of `given`, it stays in its origin. */
function fetchWithin(given: Record<string, string> = {}): typeof fetch {
  return async (input, init) => {
    const headers = new Headers(init?.headers);
    if (input instanceof Request || !Object.keys(given).some((name) => headers.has(name))) return fetch(input, init);
    let url = new URL(input);
    for (let hops = 0; hops <= MAX_REDIRECTS; hops++) {
      const response = await fetch(url, { ...init, redirect: "manual" });
      const location = response.status >= 300 && response.status < 400 && response.headers.get("location");
      if (!location) return response;
      await response.body?.cancel();
      const next = new URL(location, url);
      if (next.origin !== url.origin)
        throw new Error(
          `it redirects to ${next.origin}, which its headers were not given for. Give that address instead`,
        );
      url = next;
    }
    throw new Error(`it redirects more than ${MAX_REDIRECTS} times`);
  };
}
