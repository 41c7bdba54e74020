import type { Skill } from "@earendil-works/pi-coding-agent";
import { skillListing } from "../../lib/host/skills.ts";

/** At four characters a token, which is pi's own estimate. */
export function tokensOf(skill: Skill): number {
  return Math.ceil(skillListing(skill).length / 4);
}
