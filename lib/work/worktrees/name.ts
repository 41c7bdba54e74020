import { slugify } from "../../base/text.ts";

const MAX_LENGTH = 40;
const SMALL_WORDS =
  /(-(a|an|the|and|or|but|if|when|while|that|which|than|as|at|by|for|from|in|into|of|on|to|with|without|is|are|its|no|not))+$/;

/** The name of a lane's folder and branch. A long title is cut after a whole word, and not after one such as "the". */
export function laneName(title: string): string {
  const slug = slugify(title, Infinity);
  if (slug.length <= MAX_LENGTH) return slug;
  const end = slug.lastIndexOf("-", MAX_LENGTH);
  return slug.slice(0, end < 0 ? MAX_LENGTH : end).replace(SMALL_WORDS, "");
}
