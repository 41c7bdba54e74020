// pi's own MCP transports, with a client's values kept as text, and every stdio server tied to this process.
import type { McpServerEntry, McpTransportFactory } from "@earendil-works/pi-coding-agent";
import { defaultTransportFactory, literalTransport, pidOf, type Transport } from "../lib/host/mcp-transport.ts";
import { onWindows } from "../lib/host/windows.ts";
import { Lifeline } from "../lib/work/process/lifeline.ts";
import { endTrees } from "../lib/work/process/tree.mjs";
import { FROM_CLIENT } from "./mcp-servers.ts";

const SAFE_ENV = ["HOME", "LANG", "LC_ALL", "LOGNAME", "PATH", "SHELL", "TERM", "TMPDIR", "TZ", "USER"];
/** Windows spells its names in any letter case, as in `Path`. */
const WINDOWS_ENV =
  /^(PATH|PATHEXT|COMSPEC|(LOCAL)?APPDATA|HOME(DRIVE|PATH)|USER(NAME|PROFILE)|SYSTEM(DRIVE|ROOT)|WINDIR|PROGRAM(DATA|FILES)|PROCESSOR_ARCHITECTURE|TE?MP)$/i;
/** What a server needs to reach the network from behind a company's proxy. */
const NETWORK_ENV = [
  /(^|_)(https?|all|no|ftp|socks|grpc)_proxy$|^(npm_config_(no)?|pip_)proxy$|^NODE_USE_ENV_PROXY$/i,
  /_CA_?(BUNDLE|CERTS(_FILE)?|INFO|PATH|FILE|STORE)$|_SYSTEM_(CA|CERTS)$|_SSL_ROOTS_FILE_PATH$/i,
  /^((NIX_)?SSL_CERT_(FILE|DIR)|(PIP|DENO)_CERT|UV_NATIVE_TLS)$/i,
];

export class Transports {
  readonly #lifeline = new Lifeline();
  readonly #ending = new Set<Promise<unknown>>();
  #factory: McpTransportFactory | undefined;

  readonly create: McpTransportFactory = (entry, cwd, authProvider) => {
    this.#factory ??= defaultTransportFactory();
    const factory = this.#factory;
    const usual = (it: McpServerEntry): Transport => factory(it, cwd, authProvider);
    const transport = entry.source === FROM_CLIENT ? literalTransport(entry, usual, safeEnv()) : usual(entry);
    // Windows ends a server with this process, and may give the id of one that has ended to another program at once.
    if ("command" in entry.config && !onWindows()) this.#guard(transport);
    return transport;
  };

  /** Call it once pi has closed its connections. */
  async close(): Promise<void> {
    await Promise.all(this.#ending);
    this.#lifeline.close();
  }

  #guard(transport: Transport): void {
    const start = transport.start.bind(transport);
    transport.start = (): Promise<void> => {
      this.#lifeline.open();
      const started = start();
      const pid = pidOf(transport);
      if (pid === undefined) return started;
      this.#lifeline.add(pid);
      transport.onClose(() => {
        // pi sends what a server leaves behind only SIGTERM.
        const ending: Promise<unknown> = endTrees([pid]).then(() => {
          this.#lifeline.remove(pid);
          this.#ending.delete(ending);
        });
        this.#ending.add(ending);
      });
      return started;
    };
  }
}

export function safeEnv(): NodeJS.ProcessEnv {
  return Object.fromEntries(
    Object.entries(process.env).filter(
      ([name]) =>
        SAFE_ENV.includes(name) || NETWORK_ENV.some((it) => it.test(name)) || (onWindows() && WINDOWS_ENV.test(name)),
    ),
  );
}
