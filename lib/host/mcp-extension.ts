// pi's MCP extension has few options. It is steered here by changing the API and the contexts that it is given.
import {
  createMcpExtension,
  type ExtensionAPI,
  type ExtensionContext,
  type McpTransportFactory,
} from "@earendil-works/pi-coding-agent";

type Handler = (event: unknown, ctx: ExtensionContext) => unknown;

export type McpProblem =
  | { kind: "settings" | "notice"; text: string }
  | { kind: "failed" | "other"; server: string; text: string }
  | { kind: "sign-in"; server: string };

export interface McpOptions {
  createTransport: McpTransportFactory;
  startupWaitMs: number;
  /** In place of the servers that extensions have registered. */
  getMcpServers: ExtensionAPI["getMcpServers"];
  /** Gets what pi would show by itself, at start and again after each reload. */
  onProblem(problem: McpProblem): void;
  /** Changes the answers of `/mcp` before they are shown. */
  redact(text: string): string;
}

export async function registerMcpExtension(pi: ExtensionAPI, options: McpOptions): Promise<void> {
  const { createTransport, startupWaitMs, getMcpServers, onProblem, redact } = options;
  let startupWait: AbortSignal | undefined;
  pi.on("session_start", () => {
    startupWait = AbortSignal.timeout(startupWaitMs);
  });
  const onNotice = (text: string): void => problemsIn(text).forEach(onProblem);
  const on = (name: string, handler: Handler): unknown =>
    (pi.on as (name: string, handler: Handler) => unknown)(name, (event, ctx) => {
      if (name !== "tool_call") return handler(event, withNotify(ctx, onNotice));
      // Before a tool search pi waits for every server, for a minute, unless this signal ends the wait.
      const signal = AbortSignal.any([ctx.signal, startupWait].filter((it) => it !== undefined));
      return handler(event, overlay(ctx, { signal }));
    });
  const registerCommand: ExtensionAPI["registerCommand"] = (name, command) =>
    pi.registerCommand(name, {
      ...command,
      handler: (args, ctx) =>
        command.handler(
          args,
          withNotify(ctx, (text, level) => ctx.ui.notify(redact(text), level)),
        ),
    });
  const extension = createMcpExtension({ createTransport, startupWaitMs });
  await extension(overlay(pi, { on: on as ExtensionAPI["on"], registerCommand, getMcpServers }));
}

/** pi lists all its problems in one notice, an indented line for each. */
function problemsIn(notice: string): McpProblem[] {
  const [first, ...lines] = notice.split("\n");
  const listed = first === "MCP servers need attention:" ? lines.filter((line) => line.startsWith("  ")) : [];
  if (listed.length === 0) return [{ kind: "notice", text: notice }];
  return listed.map((line) => {
    const [, server = "", text = ""] = /^ {2}([^:]*): (.*)/s.exec(line) ?? [];
    if (server === "config") return { kind: "settings", text };
    if (text === "needs sign-in") return { kind: "sign-in", server };
    if (text.startsWith("failed: ")) return { kind: "failed", server, text: text.slice("failed: ".length) };
    return { kind: "other", server, text };
  });
}

function withNotify<Context extends ExtensionContext>(ctx: Context, notify: ExtensionContext["ui"]["notify"]): Context {
  return overlay(ctx, { ui: overlay(ctx.ui, { notify }) } as Partial<Context>);
}

/** Not a spread, which would freeze what pi's getters give. */
function overlay<T extends object>(base: T, changes: Partial<T>): T {
  return Object.create(base, Object.getOwnPropertyDescriptors(changes));
}
