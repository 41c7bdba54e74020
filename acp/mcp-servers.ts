// A client's MCP servers in pi's terms, and the secrets in them.

import { existsSync } from "node:fs";
import { isAbsolute } from "node:path";
import { unescape as percentDecode } from "node:querystring";
import type { McpServer } from "@agentclientprotocol/sdk";
import type { McpServerConfig, McpServerEntry } from "@earendil-works/pi-coding-agent";
import { oneLine } from "../lib/base/text.ts";
import { SecretGuard } from "../lib/work/secrets/guard.ts";

export const FROM_CLIENT = "the editor";
const MAX_SERVERS = 64;
/** Hiding a value such as `1` or `true` would only garble a message. */
const MIN_SECRET_CHARS = 5;

export function entriesOf(servers: McpServer[]): { entries: McpServerEntry[]; problems: string[] } {
  const entries: McpServerEntry[] = [];
  const problems: string[] = [];
  for (const server of servers) {
    const config = entries.length < MAX_SERVERS ? configOf(server) : `a thread takes at most ${MAX_SERVERS} servers`;
    if (typeof config === "string") {
      problems.push(`MCP server "${oneLine(server.name, 60)}" was not connected: ${config}.`);
      continue;
    }
    // An editor takes any name, and pi only these characters.
    const base =
      server.name
        .trim()
        .replace(/[^\w-]+/g, "_")
        .slice(0, 40) || "server";
    let name = base;
    for (let n = 2; entries.some((entry) => isSameName(entry.name, name)); n++) name = `${base}_${n}`;
    entries.push({ name, config, source: FROM_CLIENT });
  }
  return { entries, problems };
}

export function isSameName(a: string, b: string): boolean {
  return a.replaceAll("-", "_") === b.replaceAll("-", "_");
}

function configOf(server: McpServer): McpServerConfig | string {
  const exposure = "direct";
  if ("command" in server) {
    if (!server.command.trim()) return "its command is empty. Give one in the editor's settings";
    return { command: server.command, args: server.args, env: byName(server.env), exposure };
  }
  if (server.type !== "http")
    return "it needs legacy SSE, which pi does not speak. Use its streamable HTTP address, often /mcp in place of /sse";
  const url = URL.parse(server.url);
  if (!url || !/^https?:$/.test(url.protocol))
    return "its address is not an http or https URL. Correct it in the editor's settings";
  return { url: url.href, headers: byName(server.headers), exposure };
}

function byName(pairs: { name: string; value: string }[]): Record<string, string> {
  return Object.fromEntries(pairs.map(({ name, value }) => [name, value]));
}

/** Hides whatever may be a credential of these servers. A server that fails often quotes what it was given. */
export function redactorOf(entries: McpServerEntry[]): (text: string) => string {
  const secrets = entries
    .flatMap(({ config }) => valuesOf(config))
    .flatMap((value) => [value, ...value.split(/[\s=&]+/)])
    .flatMap((value) => [value, percentDecode(value)])
    .filter((value) => value.length >= MIN_SECRET_CHARS);
  const names = new Set(entries.map(({ name }) => name));
  return new SecretGuard([]).with(secrets.filter((secret) => !names.has(secret))).mask;
}

function valuesOf(config: McpServerConfig): string[] {
  if ("url" in config) {
    const { username, password, search, pathname } = new URL(config.url);
    return [...Object.values(config.headers ?? {}), username, password, search.slice(1), ...pathname.split("/")];
  }
  const args = (config.args ?? []).map((arg) => arg.replace(/^--[\w-]+(=|$)/, ""));
  return [...Object.values(config.env ?? {}), ...args.filter((arg) => !(isAbsolute(arg) && existsSync(arg)))];
}
