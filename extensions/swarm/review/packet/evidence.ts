import { count } from "../../../../lib/base/text.ts";

/** One section of the packet, and what did not fit into it. Lanes and the report are both told of that. */
export interface Evidence {
  text: string;
  leftOut: string[];
}

export function truncateEvidence(text: string, max: number, what: string): Evidence {
  if (text.length <= max) return { text, leftOut: [] };
  return {
    text: text.slice(0, max).toWellFormed(),
    leftOut: [`the last ${count(text.length - max, "character")} of ${what}`],
  };
}
