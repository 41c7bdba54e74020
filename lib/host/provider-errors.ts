import { type AssistantMessage, isRetryableAssistantError } from "@earendil-works/pi-ai";

/** Waiting does not help then. pi knows such errors by their wording, and retries any other that names a 429. */
export function isOutOfCredit(error: AssistantMessage): boolean {
  return !isRetryableAssistantError({ ...error, errorMessage: `429 ${error.errorMessage}` });
}
