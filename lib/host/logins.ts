import { readStoredCredential } from "@earendil-works/pi-coding-agent";
import { isRecord } from "../base/schema.ts";

/**
 * What pi's providers save with a login. For Copilot, `refresh` is the GitHub token and `enterpriseUrl` its host.
 * For Codex, `accountId` is the ChatGPT account.
 */
type LoginField = "type" | "key" | "refresh" | "enterpriseUrl" | "accountId";

/** One field of a login in pi's auth.json, unless it is missing or blank. */
export function storedLoginField(provider: string, field: LoginField): string | undefined {
  const login: unknown = readStoredCredential(provider);
  const value = isRecord(login) && login[field];
  return (typeof value === "string" && value.trim()) || undefined;
}
