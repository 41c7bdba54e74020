/** The providers whose plan limits can be read. */
export type ProviderId = "openai-codex" | "github-copilot" | "anthropic";
