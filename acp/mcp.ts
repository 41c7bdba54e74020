// pi's MCP extension for one thread: the user's own servers, and those that the client passes.
import type { McpServer } from "@agentclientprotocol/sdk";
import type { ExtensionFactory } from "@earendil-works/pi-coding-agent";
import { stripControls } from "../lib/base/text.ts";
import { type McpProblem, registerMcpExtension } from "../lib/host/mcp-extension.ts";
import { entriesOf, isSameName, redactorOf } from "./mcp-servers.ts";
import { Transports } from "./mcp-transport.ts";

/** With the work around the wait, a turn is late by less than 10 s. */
const WAIT_MS = 9500;

/** Use one factory for the thread's whole life: it knows what was reported before a reload. */
export function clientMcp(
  servers: McpServer[],
  cwd: string,
  report: (text: string) => void,
  waitMs = WAIT_MS,
): ExtensionFactory {
  const { entries, problems } = entriesOf(servers);
  const redact = redactorOf(entries);
  const reported = new Set<string>();

  function once(text: string, key = text): void {
    if (reported.has(key)) return;
    reported.add(key);
    report(stripControls(text));
  }

  function onProblem(problem: McpProblem): void {
    switch (problem.kind) {
      case "notice":
        once(redact(problem.text));
        break;
      case "settings":
        once(`MCP settings: ${problem.text}`);
        break;
      case "sign-in":
        once(`MCP server "${problem.server}" needs a sign-in. Run /mcp login ${problem.server}.`);
        break;
      case "other":
        once(`MCP server "${problem.server}": ${problem.text}`);
        break;
      case "failed": {
        const sse = /\b405\b/.test(problem.text) ? " It may need legacy SSE, which pi does not speak." : "";
        const cause = redact(problem.text).replace(/[.\s]+$/, "");
        once(`MCP server "${problem.server}" failed: ${cause}.${sse} Run /mcp for details.`, problem.server);
        break;
      }
    }
  }

  return async (pi) => {
    const transports = new Transports();
    pi.on("session_start", () => {
      for (const problem of problems) once(problem);
    });
    await registerMcpExtension(pi, {
      createTransport: (entry, _cwd, authProvider) => transports.create(entry, cwd, authProvider),
      startupWaitMs: waitMs,
      // Not `registerMcpServer`, which would show the client's secrets to every other extension.
      getMcpServers: () => [
        ...pi.getMcpServers().filter((other) => !entries.some(({ name }) => isSameName(name, other.name))),
        ...entries.map(({ name, config, source }) => ({ name, config, extensionPath: source })),
      ],
      onProblem,
      redact,
    });

    // A call that has to reconnect fails with the server's own words.
    pi.on("tool_result", ({ toolName, isError, content }) => {
      if (!isError || !/^mcp__|_mcp_resource/.test(toolName)) return undefined;
      const hidden = content.map((part) => (part.type === "text" ? { ...part, text: redact(part.text) } : part));
      return JSON.stringify(hidden) === JSON.stringify(content) ? undefined : { content: hidden };
    });
    pi.on("session_shutdown", () => transports.close());
  };
}
