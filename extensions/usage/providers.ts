// The providers that have a meter: whose login counts, and where its figures come from.

import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import type { ModelRegistry } from "@earendil-works/pi-coding-agent";
import { isRecord } from "../../lib/base/schema.ts";
import { readUtf8 } from "../../lib/base/utf8.ts";
import { storedLoginField } from "../../lib/host/logins.ts";
import type { Headers, Limit, PlanUsage } from "./limits.ts";
import { anthropicHeaders, codexHeaders, codexReply, copilotHeaders, copilotReply } from "./limits.ts";
import type { ProviderId } from "./provider-id.ts";
import { variablesAreForGitHubCom } from "./token-host.ts";

export interface Endpoint {
  url: string;
  /** Getting it may renew the login, so it is left until a request is due. */
  token(): Promise<string | undefined> | string;
  headers: Headers;
  read(reply: unknown, now: number): PlanUsage;
  /** What to do when the token is refused. */
  mend: string;
}

export interface Login {
  /** Tells one account's figures from another's. It may be a secret. */
  account: string;
  /** None where only responses carry figures. */
  endpoint?: Endpoint;
}

export interface Provider {
  name: string;
  /** Contacts nobody. */
  login(registry: ModelRegistry): Login | undefined;
  fromHeaders(headers: Headers, known: Limit[]): Limit[];
}

export const PROVIDERS: Record<ProviderId, Provider> = {
  "openai-codex": { name: "Codex", login: codexLogin, fromHeaders: codexHeaders },
  "github-copilot": { name: "Copilot", login: copilotLogin, fromHeaders: copilotHeaders },
  anthropic: { name: "Anthropic", login: anthropicLogin, fromHeaders: anthropicHeaders },
};

const LOG_IN = "Log in again with /login.";

function codexLogin(registry: ModelRegistry): Login | undefined {
  const id = "openai-codex";
  const model = registry.getAll().find(({ provider }) => provider === id);
  if (!model || !registry.getProviderAuthStatus(id).configured) return undefined;
  const account = storedLoginField(id, "accountId") ?? "";
  // Beside the model's own endpoint, so that the token goes nowhere that it does not go already.
  const url = `${model.baseUrl.replace(/(\/codex(\/responses)?)?\/*$/, "")}/wham/usage`;
  const headers: Headers = account ? { "chatgpt-account-id": account } : {};
  return { account, endpoint: { url, token: () => piToken(registry, id), headers, read: codexReply, mend: LOG_IN } };
}

function copilotLogin(registry: ModelRegistry): Login | undefined {
  const id = "github-copilot";
  const login = (account: string, mend: string, token: Endpoint["token"] = () => account, domain?: string): Login => {
    const base = process.env.DRYDOCK_GITHUB_API_URL?.trim().replace(/\/+$/, "") || githubApi(domain);
    const headers = {
      "editor-version": "vscode/1.107.0",
      "editor-plugin-version": "copilot-chat/0.35.0",
      "copilot-integration-id": "vscode-chat",
      "x-github-api-version": "2025-04-01",
    };
    return { account, endpoint: { url: `${base}/copilot_internal/user`, token, headers, read: copilotReply, mend } };
  };
  // pi keeps the GitHub token as `refresh`. Its `access` is good for the models only.
  const own = storedLoginField(id, "refresh");
  if (own) return login(own, LOG_IN, undefined, storedLoginField(id, "enterpriseUrl"));
  if (registry.getProviderAuthStatus(id).configured) {
    const account = storedLoginField(id, "key") ?? process.env.COPILOT_GITHUB_TOKEN ?? "";
    const { baseUrl = "" } = registry.getAll().find(({ provider }) => provider === id) ?? {};
    // With another address for the models, the key is for that server. Its responses may still carry figures.
    const isGitHubs = /\.githubcopilot\.com$/.test(URL.parse(baseUrl)?.hostname ?? "");
    return isGitHubs ? login(account, LOG_IN, () => piToken(registry, id)) : { account };
  }
  for (const name of variablesAreForGitHubCom() ? ["GH_TOKEN", "GITHUB_TOKEN"] : []) {
    const token = process.env[name]?.trim();
    if (token) return login(token, `The token is from ${name}: use one with Copilot access, or /login.`);
  }
  const token = editorToken();
  return token ? login(token, "The token is from apps.json: sign in again in your editor, or use /login.") : undefined;
}

export function githubApi(domain = "github.com"): string {
  return `https://api.${new URL(domain.includes("://") ? domain : `https://${domain}`).hostname}`;
}

/** The login of an editor's Copilot plugin. One for another host must not be sent to github.com. */
function editorToken(): string | undefined {
  const path = join(homedir(), ".config", "github-copilot", "apps.json");
  if (!existsSync(path)) return undefined;
  const saved = readUtf8(path);
  try {
    const apps = Object.entries(JSON.parse(saved.trim() || "{}"));
    return apps
      .map(([key, app]) => (/^github\.com(:|$)/i.test(key) && isRecord(app) ? text(app.oauth_token) : undefined))
      .find(Boolean);
  } catch {
    // The parser's error quotes the file, which holds tokens, so it is neither shown nor kept as the cause.
    throw new Error(`${path} cannot be read (not valid JSON). Mend it, or use /login.`);
  }
}

/** Its usage endpoint answers other clients than its own with lasting 429s, so it is never asked. */
function anthropicLogin(registry: ModelRegistry): Login | undefined {
  if (!registry.getProviderAuthStatus("anthropic").configured) return undefined;
  return { account: storedLoginField("anthropic", "type") ?? "" };
}

async function piToken(registry: ModelRegistry, id: ProviderId): Promise<string | undefined> {
  // A failed renewal's message may quote the server's reply, tokens and all.
  return (await registry.getProviderAuth(id).catch(() => undefined))?.auth.apiKey;
}

function text(value: unknown): string | undefined {
  return (typeof value === "string" && value.trim()) || undefined;
}
