// A query or an address that holds a secret is not sent at all. Masked, it would ask for something else.
import { unescape as percentDecoded } from "node:querystring";
import type { SecretGuard } from "./guard.ts";
import { secretNotSent } from "./prompt.ts";

/** A signed link of S3 names the key that signed it. The name opens nothing, and the link fails without it. */
const SIGNING_KEY_ID = /(?<=[?&](?:X-Amz-Credential|AWSAccessKeyId)=)A[A-Z\d]{19}(?![A-Z\d])/gi;

/** Throws if `text` holds a known value, a provider's token or a private key. `what` names it: "query", "URL". */
export function refuseSecretIn(guard: SecretGuard, what: string, text: string): void {
  const judged = text.replace(SIGNING_KEY_ID, "");
  const [found] = [judged, percentDecoded(judged)].flatMap((form) => guard.findCertain(form));
  if (found) throw new Error(secretNotSent(what, found.what));
}
