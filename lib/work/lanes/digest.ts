import { createHash } from "node:crypto";

/** The SHA-256 of a value's JSON. It has 64 characters, the most that OpenAI takes as a cache key. */
export function digest(value: unknown): string {
  return createHash("sha256").update(JSON.stringify(value)).digest("hex");
}
