// Made-up secrets. They are put together here, so that no file of the project holds one for a scanner to find.
import { createHash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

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

/** The secrets of which `text` holds the first twelve characters. A text that was cut before it was masked has those. */
export const leakedIn = (text, secrets) => secrets.filter((secret) => text.includes(secret.slice(0, 12)));

/** The text of every file below a folder. */
export const textBelow = (folder) =>
  readdirSync(folder, { recursive: true, withFileTypes: true })
    .flatMap((entry) => (entry.isFile() ? readFileSync(join(entry.parentPath, entry.name), "utf8") : []))
    .join("\n");
