import { formatSkillsForPrompt, type Skill } from "@earendil-works/pi-coding-agent";

/** A skill's lines in pi's system prompt. A skill that only `/skill:name` can start has none. */
export function skillListing(skill: Skill): string {
  return formatSkillsForPrompt([skill]).match(/ *<skill>.*<\/skill>\n/s)?.[0] ?? "";
}
