import { createHash } from "node:crypto";

/** A short stand-in for a value, to compare by. It has 64 characters, the most that OpenAI takes as a cache key. */
export function digest(value: unknown): string {
  return createHash("sha256").update(JSON.stringify(value)).digest("hex");
}
