// Made-up secrets. They are put together here, so that no file of the project holds one for a scanner to find.
import { createHash } from "node:crypto";

/** Letters and digits that look generated, and are the same for the same seed. */
export function generated(seed, length) {
  const bytes = createHash("shake256", { outputLength: length * 2 })
    .update(String(seed))
    .digest("base64");
  return bytes.replace(/\W/g, "").slice(0, length);
}

export const githubToken = (seed) => `ghp_${generated(seed, 36)}`;
export const stripeKey = (seed) => `sk_live_${generated(seed, 24)}`;

export function privateKey(seed, kind = "OPENSSH ", width = 70) {
  const lines = `${generated(seed, width * 4 + 10)}==`.match(new RegExp(`.{1,${width}}`, "g"));
  const text = [`-----BEGIN ${kind}PRIVATE KEY-----`, ...lines, `-----END ${kind}PRIVATE KEY-----`, ""].join("\n");
  return { text, lines };
}
