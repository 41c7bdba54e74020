import { type AssistantMessage, isRetryableAssistantError } from "@earendil-works/pi-ai";

/**
 * Whether the account is out of credit, so that waiting would not help. pi recognises such errors by their wording and
 * retries any other 429, so we ask whether it would retry this one.
 */
export function isOutOfCredit(error: AssistantMessage): boolean {
  return !isRetryableAssistantError({ ...error, errorMessage: `429 ${error.errorMessage}` });
}

/** Whether the request had too many bytes. pi keeps no status with an error, but providers word it in these ways. */
export function isTooLarge({ stopReason, errorMessage = "" }: AssistantMessage): boolean {
  const wording =
    /^413\b|^[\w -]+ \(413\):|\brequest_too_large\b|\b(request entity|payload|content) too large\b|"code":\s*413\b|\bpayload size exceeds\b/i;
  return stopReason === "error" && wording.test(errorMessage);
}
