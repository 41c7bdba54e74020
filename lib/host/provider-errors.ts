import { type AssistantMessage, isRetryableAssistantError } from "@earendil-works/pi-ai";

/**
 * Whether the account is out of credit, so that waiting would not help. pi recognises such errors by their wording and
 * retries any other 429, so we ask whether it would retry this one.
 */
export function isOutOfCredit(error: AssistantMessage): boolean {
  return !isRetryableAssistantError({ ...error, errorMessage: `429 ${error.errorMessage}` });
}
