import { hash } from "node:crypto";

/** A short name for a JSON value, by which a later review can tell that it has not changed. */
export function digest(value: unknown): string {
  return hash("sha256", JSON.stringify(value), "base64url").slice(0, 22);
}
