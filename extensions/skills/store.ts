import { field } from "../../lib/base/fields.ts";
import { equalsIgnoringCase } from "../../lib/base/schema.ts";
import type { RepoStore } from "../../lib/domain/repos/store.ts";

/** `"ALL"` also covers skills that are installed later. */
export type Disabled = string[] | "ALL";

export const STORE: RepoStore<Disabled> = {
  folder: "repo-skills",
  parse(entry) {
    const value = field(entry, "disabled");
    if (typeof value === "string" && equalsIgnoringCase(value, "ALL")) return "ALL";
    // Other text is refused: taken as a name, a mistyped "ALL" would turn nothing off and say nothing.
    if (Array.isArray(value) && value.every((name) => typeof name === "string")) {
      return value.map((name) => name.trim()).filter(Boolean);
    }
    throw new Error('"disabled" must be a list of skill names, or "ALL"');
  },
};

export function isOff(disabled: Disabled, name: string): boolean {
  return disabled === "ALL" || disabled.some((it) => equalsIgnoringCase(it, name));
}
